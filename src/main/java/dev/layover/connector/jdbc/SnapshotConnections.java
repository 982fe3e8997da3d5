package dev.layover.connector.jdbc;

import dev.layover.run.StoppedException;
import dev.layover.spi.UnavailableException;
import dev.layover.sql.Sql;
import dev.layover.sql.SqlFailure;
import java.sql.Connection;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/** A pool of connections that read one source from the same snapshot. Thread-safe. */
public final class SnapshotConnections implements AutoCloseable {
  private final Deque<Sql> idle = new ArrayDeque<>();
  private final List<Sql> all = new ArrayList<>();
  private final Supplier<Optional<Sql>> another;
  private boolean growing = true;

  /**
   * Creates the pool. Once {@code another} gives no more connections, threads share those that are
   * open.
   */
  public SnapshotConnections(Sql first, Supplier<Optional<Sql>> another) {
    this.another = another;
    idle.add(first);
    all.add(first);
  }

  public void with(Consumer<Sql> work) {
    Sql reader = take();
    try {
      // Another thread's failure may have closed it, and drivers word that in different ways.
      if (reader.with(Connection::isClosed)) {
        throw new UnavailableException("The connection is closed.");
      }
      work.accept(reader);
    } finally {
      give(reader);
    }
  }

  @Override
  public synchronized void close() {
    for (Sql reader : all) {
      // Roll back first. Some drivers commit on close, and a project's query may have tried to
      // write.
      try (reader) {
        if (!reader.with(Connection::getAutoCommit)) {
          reader.rollback();
        }
      } catch (SqlFailure broken) {
        LoggerFactory.getLogger(SnapshotConnections.class)
            .debug("A reader was closed already", broken);
      }
    }
  }

  private synchronized Sql take() {
    if (idle.isEmpty() && growing) {
      Optional<Sql> opened = another.get();
      opened.ifPresent(all::add);
      opened.ifPresent(idle::add);
      growing = opened.isPresent();
    }
    try {
      while (idle.isEmpty()) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new StoppedException("Interrupted.", e);
    }
    return idle.pop();
  }

  private synchronized void give(Sql reader) {
    idle.push(reader);
    notifyAll();
  }
}
