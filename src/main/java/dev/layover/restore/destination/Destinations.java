package dev.layover.restore.destination;

import static java.util.Objects.requireNonNull;

import dev.layover.connector.document.FileColumns;
import dev.layover.project.Project;
import dev.layover.run.RefusedException;
import dev.layover.run.UserChannel;
import dev.layover.spi.Capability;
import dev.layover.spi.Connectors;
import dev.layover.spi.Destination;
import dev.layover.spi.Session;
import dev.layover.spi.UnavailableException;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.schema.Table;
import dev.layover.sql.Sql;
import dev.layover.staging.journal.JournalEntry;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Opens the project's destinations when first needed, and pools their sessions. Thread-safe. */
public final class Destinations implements AutoCloseable {
  private final Project project;
  private final Connectors connectors;
  private final UserChannel user;
  private final OutageRetry retry;
  private final ReadOnlyConnections readers;
  private final Map<String, Destination> opened = new HashMap<>();
  private final Map<String, FileColumns> fileColumns = new HashMap<>();
  private final Map<String, Deque<Session>> idle = new HashMap<>();

  public Destinations(Project project, Connectors connectors, UserChannel user) {
    retry = new OutageRetry(user);
    readers = new ReadOnlyConnections(name -> connectors.connect(project.endpoint(name), true));
    this.user = user;
    this.project = project;
    this.connectors = connectors;
  }

  public synchronized Destination get(String name) {
    if (!opened.containsKey(name)) {
      opened.put(
          name,
          project
              .filesAt(name)
              .map(files -> new FileDestinations(project, connectors, user).open(files, this::get))
              .orElseGet(() -> openConnection(name)));
    }
    return requireNonNull(opened.get(name));
  }

  /** Returns the columns of a destination that the project fills with files. */
  public synchronized FileColumns fileColumns(String name) {
    return fileColumns.computeIfAbsent(
        name, same -> FileDestinations.columnsIn(project, name, get(name)));
  }

  /**
   * Returns how many threads can usefully work on a table. Files in columns allow one, as each
   * takes several times its size in heap.
   */
  public int maxThreads(String name, Table table) {
    return fileColumns(name).of(table).isEmpty() ? get(name).writeLimits().maxThreads(table) : 1;
  }

  /** Runs work on a read-only connection, for querying a destination by SQL. */
  <T> T withReader(String name, Function<Sql, T> work) {
    return readers.with(name, work);
  }

  private Destination openConnection(String name) {
    if (!project.connections().containsKey(name)) {
      throw new RefusedException(
          "An earlier run wrote to \""
              + name
              + "\", which layover.yml no longer has. Give the connection, or the attachments, that name again.");
    }
    Destination destination = connectors.destination(project.endpoint(name).withUser(user));
    return destination.has(Capability.FILE_TREE)
        ? destination.readingFrom(project.fileStore())
        : destination;
  }

  /**
   * Runs work on a pooled session, and rolls back what it did not commit. After any failure but a
   * rejection, the session is closed and not reused.
   */
  public <T> T withSession(String name, Function<Session, T> work) {
    Session session = takeIdle(name).orElseGet(() -> openSession(name));
    boolean reusable = false;
    try {
      T result = work.apply(session);
      session.rollback();
      reusable = true;
      return result;
    } catch (RejectedException e) {
      session.rollback();
      reusable = true;
      throw e;
    } catch (UnavailableException e) {
      // An outage breaks the idle sessions too, so they must not be handed out again.
      closeIdle();
      throw e;
    } finally {
      if (reusable) {
        putIdle(name, session);
      } else {
        session.close();
      }
    }
  }

  /**
   * Like {@link #withSession}, but retries through a short outage with {@link OutageRetry}. The
   * work must be safe to repeat.
   */
  public <T> T withRetry(String name, Function<Session, T> work) {
    return retrying(name, failures -> withSession(name, work));
  }

  /**
   * Retries work through a short outage. The work is given the number of times that it has failed
   * so far.
   */
  public <T> T retrying(String name, IntFunction<T> work) {
    return retry.run(name, work);
  }

  /** Makes the next use of a destination read its catalogue again. */
  public synchronized void reopen(String name) {
    closeIdle();
    fileColumns.remove(name);
    Optional.ofNullable(opened.remove(name)).ifPresent(Destination::close);
  }

  /** Returns the table that a journal entry was written to, and refuses to go on if it is gone. */
  public Table tableOf(JournalEntry.Header header) {
    Destination destination = get(header.destination());
    return destination
        .find(header.destinationTable())
        .map(
            table ->
                destination.has(Capability.ANY_COLUMN)
                    ? table.with(
                        Stream.concat(
                                header.fields().stream(), Stream.ofNullable(header.referenceCode()))
                            .toList())
                    : table)
        .orElseThrow(
            () ->
                new RefusedException(
                    "An earlier run wrote to "
                        + header.destinationTable()
                        + ", which \""
                        + header.destination()
                        + "\" does not have.\n"
                        + DestinationGuard.RESET_ADVICE));
  }

  @Override
  public synchronized void close() {
    closeIdle();
    opened.values().forEach(Destination::close);
  }

  private Session openSession(String name) {
    // The user's connections may be limited, and an idle one must not take a writer's place.
    readers.closeIdle();
    return fileColumns(name).exchangingIn(get(name).open());
  }

  private synchronized Optional<Session> takeIdle(String name) {
    return Optional.ofNullable(idle.get(name)).map(Deque::poll);
  }

  private synchronized void putIdle(String name, Session session) {
    idle.computeIfAbsent(name, key -> new ArrayDeque<>()).push(session);
  }

  private synchronized void closeIdle() {
    idle.values().forEach(sessions -> sessions.forEach(Session::close));
    idle.clear();
    readers.closeIdle();
  }
}
