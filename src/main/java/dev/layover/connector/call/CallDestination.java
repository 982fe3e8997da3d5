package dev.layover.connector.call;

import static dev.layover.text.Messages.count;

import dev.layover.run.StoppedException;
import dev.layover.run.UserChannel;
import dev.layover.spi.Capability;
import dev.layover.spi.Destination;
import dev.layover.spi.RecordTraits;
import dev.layover.spi.Session;
import dev.layover.spi.WriteLimits;
import dev.layover.spi.WriteRules;
import dev.layover.spi.record.ReferringColumns;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.schema.Catalog;
import dev.layover.spi.schema.Table;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;

/**
 * The base of a destination without transactions, such as a web API. A subclass supplies a {@link
 * Resource} for each table, and this class provides the sessions that call them. The defaults
 * assume that keys are never reused and that any number of threads may write.
 */
public abstract class CallDestination
    implements Destination, WriteRules, WriteLimits, RecordTraits {
  /**
   * When this many rows in a row get a server error or no reply, the server is at fault and the run
   * stops.
   */
  private static final int MAX_SERVER_FAILURES = 8;

  final String name;
  final UserChannel user;
  private final String place;
  private final IntConsumer limit;
  private final AtomicInteger consecutiveFailures = new AtomicInteger();

  /**
   * Creates the destination.
   *
   * @param name the connection's name, for messages
   * @param place where the system is, in a form that holds no secret and does not depend on how the
   *     URL is spelt
   * @param limit receives the most calls that may be in flight at once
   */
  protected CallDestination(String name, UserChannel user, String place, IntConsumer limit) {
    this.limit = limit;
    this.name = name;
    this.user = user;
    this.place = place;
  }

  protected abstract Resource resource(Table table);

  /**
   * Returns a destination in the same system whose only table is the given files. The path is "" if
   * the files have none of their own.
   */
  protected final Destination forResource(String path, Resource files) {
    return of(name, user, (place + " " + path).strip(), limit, files);
  }

  /** Returns a destination that has a single table. */
  public static Destination of(
      String connection, UserChannel user, String place, IntConsumer limit, Resource only) {
    return new CallDestination(connection, user, place, limit) {
      @Override
      protected Resource resource(Table table) {
        return only;
      }

      @Override
      public Set<Capability> capabilities() {
        return Set.of(Capability.BLANK_IS_NULL);
      }

      @Override
      public Catalog catalog() {
        return new Catalog(List.of(only.table()));
      }

      @Override
      public Optional<Table> find(String table) {
        return Optional.of(only.table());
      }
    };
  }

  @Override
  public String address(Table table) {
    return place + " " + table.fullName();
  }

  @Override
  public boolean reusesKeys(Table table) {
    return false;
  }

  @Override
  public boolean mayHideRecords(Table table) {
    return resource(table).mayHideRecords();
  }

  @Override
  public int maxThreads(Table table) {
    return Integer.MAX_VALUE;
  }

  @Override
  public void limitCalls(int atOnce) {
    limit.accept(atOnce);
  }

  @Override
  public int rowsPerCall(Table table) {
    return resource(table).maxRowsPerCall();
  }

  @Override
  public List<String> edits(Table table, String earlier, String later) {
    return resource(table).edits(earlier, later);
  }

  @Override
  public List<String> activityFields(Table table, String record) {
    return resource(table).activityFields(record);
  }

  @Override
  public Optional<Rejection> hiddenComments(
      Table table, StoredRecord record, List<ReferringColumns> children) {
    return resource(table).hiddenComments(record, children);
  }

  @Override
  public boolean mayShowActivity(Table table) {
    return resource(table).mayShowActivity();
  }

  @Override
  public Session open() {
    return new CallSession(this);
  }

  @Override
  public void close() {}

  /**
   * Records whether the server gave a row a proper answer, as opposed to a server error or no
   * reply.
   */
  void recordAnswer(boolean properly) {
    consecutiveFailures.updateAndGet(rows -> properly ? 0 : rows + 1);
  }

  void requireAnswers() {
    if (consecutiveFailures.get() >= MAX_SERVER_FAILURES) {
      throw new StoppedException(
          "\""
              + name
              + "\" gave a server error or no reply for "
              + count(consecutiveFailures.get(), "row")
              + ", one after another.\nSee them with: layover errors. The rest were not sent.");
    }
  }
}
