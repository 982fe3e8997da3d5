package dev.layover.staging.journal;

import static dev.layover.staging.schema.JournalTables.LOOKUP_RECORD;
import static dev.layover.staging.schema.RunTables.RUN;

import dev.layover.spi.record.StoredRecord;
import dev.layover.sql.Sql;
import dev.layover.sql.SqlFragments;
import dev.layover.staging.ledger.Run;
import dev.layover.staging.ledger.RunRequest;
import dev.layover.staging.ledger.RunStore;
import java.util.List;
import org.jooq.Condition;
import org.jooq.Record;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Stores the records that lookups have created in a destination, in {@code layover.lookup_record}.
 * Each is saved before its transaction commits.
 */
public final class LookupRecordStore {
  /**
   * A record that a lookup created.
   *
   * @param receipt identifies its transaction until the commit is confirmed, and is null afterwards
   */
  public record LookupRecord(
      long id,
      int run,
      String destination,
      String table,
      StoredRecord record,
      @Nullable String receipt) {}

  /** Adds nothing if the run has lost the write lock. */
  private static final String ADD =
      """
      insert into layover.lookup_record (run_id, destination, destination_table, result_id, held, receipt)
      select id, ?, ?, ?, ?, ? from layover.run where id = ? and attempt = ? and state = 'running' for share
      returning id""";

  private final Sql sql;

  public LookupRecordStore(Sql sql) {
    this.sql = sql;
  }

  /** Saves a record whose transaction is still open, and returns its id in this store. */
  public long add(Run run, String destination, String table, StoredRecord record, String receipt) {
    return sql.text(
            ADD,
            destination,
            table,
            record.resultId(),
            record.json(),
            receipt,
            run.id(),
            run.attempt())
        .map(Long::valueOf)
        .orElseThrow(Journal::lostLock);
  }

  /** Notes that a record's transaction has committed. */
  public long confirm(long id) {
    return sql.dsl()
        .update(LOOKUP_RECORD)
        .setNull(LOOKUP_RECORD.receipt)
        .where(LOOKUP_RECORD.id.eq(id))
        .execute();
  }

  public long forget(long id) {
    return sql.dsl().deleteFrom(LOOKUP_RECORD).where(LOOKUP_RECORD.id.eq(id)).execute();
  }

  /** Returns the records whose commit has not been confirmed, oldest first. */
  public List<LookupRecord> unconfirmed() {
    return sql.dsl()
        .selectFrom(LOOKUP_RECORD)
        .where(isNotReset(), LOOKUP_RECORD.receipt.isNotNull())
        .orderBy(LOOKUP_RECORD.id)
        .fetch(LookupRecordStore::read);
  }

  /** Returns a run's records, and those that an earlier undo had to leave, latest first. */
  public List<LookupRecord> toUndo(int run) {
    Condition isOfUndoneRun =
        LOOKUP_RECORD.runId.in(
            DSL.select(RUN.undoes)
                .from(RUN)
                .where(
                    RunStore.isIn(RunStore.State.DONE),
                    RUN.command.eq(RunRequest.Kind.UNDO.word())));
    return sql.dsl()
        .selectFrom(LOOKUP_RECORD)
        .where(isNotReset(), LOOKUP_RECORD.runId.eq(run).or(isOfUndoneRun))
        .orderBy(LOOKUP_RECORD.id.desc())
        .fetch(LookupRecordStore::read);
  }

  /** Returns the text of a query for the ids of the runs that have such records. */
  public static String runIdsQuery() {
    return SqlFragments.text(
        DSL.select(LOOKUP_RECORD.runId).from(LOOKUP_RECORD).where(isNotReset()));
  }

  /** Matches the records that were created after the last reset. */
  private static Condition isNotReset() {
    return DSL.notExists(
        DSL.selectOne()
            .from(RUN)
            .where(
                RUN.id.gt(LOOKUP_RECORD.runId),
                RUN.command.eq(RunRequest.Kind.RESET.word()),
                RunStore.isIn(RunStore.State.DONE)));
  }

  private static LookupRecord read(Record row) {
    return new LookupRecord(
        row.get(LOOKUP_RECORD.id),
        row.get(LOOKUP_RECORD.runId),
        row.get(LOOKUP_RECORD.destination),
        row.get(LOOKUP_RECORD.destinationTable),
        new StoredRecord(row.get(LOOKUP_RECORD.resultId), row.get(LOOKUP_RECORD.held)),
        row.get(LOOKUP_RECORD.receipt));
  }
}
