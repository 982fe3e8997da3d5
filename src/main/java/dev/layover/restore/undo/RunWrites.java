package dev.layover.restore.undo;

import static java.util.Objects.requireNonNull;

import dev.layover.restore.MappedTables;
import dev.layover.restore.destination.DestinationGuard;
import dev.layover.spi.record.Rejection;
import dev.layover.sql.Sql;
import dev.layover.staging.Staging;
import dev.layover.staging.journal.JournalEntry;
import dev.layover.staging.journal.JournalStore;
import dev.layover.staging.journal.WriteBack;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.SqlTemplate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Reads from the journal the writes of one run that have not been undone. */
public final class RunWrites implements AutoCloseable {
  private static final String RESULT_IDS =
      """
      select u.result_id from layover.journal j, unnest(j.row_ids, j.result_ids) u(row_id, result_id)
      where run_id = {run} and table_id = {id} and action = 'create' and {inScope}""";

  private static final String NOT_CREATED_BY_RUN =
      """
      not exists (select from layover.journal j where j.id = s.result_entry and j.action = 'create' and j.run_id = {run})""";

  private static final String PARTS =
      """
      select id, table_id, action, mapping, cardinality(row_ids), coalesce(pg_column_size(held), 0), tally -> 'linked' is not null,
        written_at || ' ' || receipt
      from layover.journal
      where run_id = ? and state = 'recorded' and (action = 'create' or (action = 'update' and before is not null)) and {inScope}
      order by id desc""";

  /**
   * One journal entry of the run.
   *
   * @param links whether it set references that had been deferred
   * @param transaction equal for the entries that were written in one transaction
   */
  record Part(
      long entry,
      int tableId,
      JournalEntry.Action action,
      String mapping,
      long rows,
      long bytes,
      boolean links,
      String transaction) {}

  /** Opens the writes of a run. */
  public record Factory(
      Staging staging,
      WriteBack writeBack,
      DestinationGuard guard,
      RevertOperations reverts,
      SharedRecordGuard sharing) {
    RunWrites of(MappedTables tables, int run, UndoScope scope) {
      return new RunWrites(staging, writeBack, guard, reverts, sharing, tables, run, scope);
    }
  }

  private final int run;
  private final UndoScope scope;
  private final List<Part> parts;

  private final MappedTables tables;
  private final DestinationGuard guard;
  private final RevertOperations reverts;
  private final SharedRecordGuard sharing;
  private final Sql sql;
  private final Map<Integer, StagedTable> staged;
  private final EntryReader entries;

  RunWrites(
      Staging staging,
      WriteBack writeBack,
      DestinationGuard guard,
      RevertOperations reverts,
      SharedRecordGuard sharing,
      MappedTables tables,
      int run,
      UndoScope scope) {
    this.scope = scope;
    this.tables = tables;
    this.run = run;
    this.guard = guard;
    this.reverts = reverts;
    this.sharing = sharing;
    sql = staging.sql();
    staged =
        StagedTable.all(sql).values().stream()
            .collect(Collectors.toMap(StagedTable::id, table -> table));
    parts =
        sql.list(
            SqlTemplate.fill(
                PARTS,
                Map.of(
                    "inScope",
                    scope.isAll()
                        ? "true"
                        : "exists (select from unnest(row_ids) u(row_id) where "
                            + scope.condition("journal.table_id", "u.row_id")
                            + ")")),
            row ->
                new Part(
                    row.getLong(1),
                    row.getInt(2),
                    JournalEntry.Action.valueOf(row.getString(3).toUpperCase(Locale.ROOT)),
                    row.getString(4),
                    row.getLong(5),
                    row.getLong(6),
                    row.getBoolean(7),
                    row.getString(8)),
            run);
    entries = new EntryReader(staging.connect(), writeBack, run);
  }

  /**
   * Returns the entries, last first. Entries that created records of several tables in one
   * transaction share a list.
   */
  List<List<Part>> transactions() {
    List<List<Part>> transactions = new ArrayList<>();
    for (List<Part> ofOneTransaction :
        parts.stream()
            .collect(
                Collectors.groupingBy(Part::transaction, LinkedHashMap::new, Collectors.toList()))
            .values()) {
      if (ofOneTransaction.size() > 1
          && reverts.canGoTogether(ofOneTransaction.stream().map(this::header).toList())) {
        transactions.add(ofOneTransaction);
      } else {
        ofOneTransaction.forEach(part -> transactions.add(List.of(part)));
      }
    }
    return transactions;
  }

  int run() {
    return run;
  }

  UndoScope scope() {
    return scope;
  }

  /** Returns the run's entries, last first. */
  List<Part> parts() {
    return parts;
  }

  StagedTable table(int id) {
    return requireNonNull(staged.get(id));
  }

  JournalEntry.Header header(Part part) {
    return new JournalStore(sql).header(part.entry());
  }

  /**
   * Returns a thread-safe function that reads the writes of one of a table's entries, last first.
   *
   * @param staysBelow the condition that a restored row {@code s} of another table will still have
   *     its record when these are deleted
   */
  Function<Part, List<JournalledWrite>> reader(JournalEntry.Header header, String staysBelow) {
    StagedTable table = table(header.tableId());
    guard.requireSame(List.of(table), header);
    Map<String, Rejection> shared =
        sharing.among(
            tables,
            header,
            SqlTemplate.fill(
                RESULT_IDS,
                Map.of(
                    "run",
                    run,
                    "id",
                    table.id(),
                    "inScope",
                    scope.condition("j.table_id", "u.row_id"))),
            "("
                + SqlTemplate.fill(NOT_CREATED_BY_RUN, Map.of("run", run))
                + " or not "
                + scope.condition("{child}", "s.row_id")
                + ")",
            staysBelow);
    entries.catchUp(table);
    return part ->
        entries.read(table, header, part, shared).stream()
            .filter(write -> scope.contains(table.id(), write.rowId()))
            .toList();
  }

  @Override
  public void close() {
    entries.close();
  }
}
