package dev.layover.check;

import static java.util.stream.Collectors.joining;

import dev.layover.mapping.model.Mapping;
import dev.layover.restore.plan.PlanTable;
import dev.layover.restore.plan.ReferenceWalker;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.sql.CopyWriter;
import dev.layover.sql.Sql;
import dev.layover.staging.ledger.FindingStore;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.SqlTemplate;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Collects the findings of one check in temporary tables. Causes are numbered from 1, and a cause's
 * number is the mark that a {@link ReferenceWalker} puts on its rows and on the rows that they
 * block.
 *
 * <p>A field of a row is <i>covered</i> once a finding has reported its value, or when the value
 * cannot be known yet. Later validators leave covered fields out, so one bad value is reported
 * once.
 */
final class Findings {
  /** The most causes of single rows that are listed apart. Further ones share one per table. */
  private static final int MAX_CAUSES = 200;

  private static final String CREATE_COVERED =
      """
      create temp table layover_covered (table_id int, row_id bigint, field int);
      create index on layover_covered (table_id, row_id)""";

  private static final String COVER_MARKED =
      """
      insert into layover_covered
      select table_id, row_id, unnest({fields}) from {marks} where step = 0 and mark = {mark}""";

  private static final String IS_UNCOVERED =
      """
      not exists (select from layover_covered c
                  where c.table_id = {table} and c.row_id = s.{id} and c.field = any ({fields}))""";

  private static final String ROWS_WHERE = "select * from ({rowIds}) s({id}) where {condition}";

  private static final String IS_UNMARKED =
      "not exists (select from {marks} m where m.table_id = {table} and m.row_id = s.{id})";

  private static final String HAS_NO_CAUSE =
      """
      not exists (select from {marks} m
                  where m.step = 0 and m.table_id = {table} and m.row_id = s.{id} and mark = any ({causes}))""";

  private static final String ROWS_WITH_CAUSE =
      "select row_id from {marks} where step = 0 and table_id = {table} and mark = any ({causes})";

  private static final String WITHDRAW =
      """
      delete from {marks}
      where step = 0 and table_id = {table} and mark = any ({causes}) and row_id in ({rowIds})""";

  private static final String COUNT_BY_CAUSE =
      """
      select mark, count(*) filter (where step = 0), count(*) filter (where step > 0),
             min(row_id) filter (where step = 0)
      from {marks} group by 1 having min(step) = 0 order by count(*) desc, 1""";

  private static final String COUNT_BY_FATE =
      """
      select count(*) filter (where fails), count(*) filter (where not fails and not skipped)
      from (select bool_or(step = 0 and not (mark = any ({causes}))) as fails, bool_or(step = 0) as skipped
            from {marks} where table_id = {table} group by row_id) r""";

  private final Sql sql;
  private final ReferenceWalker walker;
  private final List<Cause> causes = new ArrayList<>();
  private final List<String> untested = new ArrayList<>();

  /** By cause number, a plain condition that selects the cause's rows, where there is one. */
  private final Map<Integer, String> stagedConditions = new HashMap<>();

  /** The numbers of the causes of single rows, by table id and text. */
  private final Map<String, Integer> causeNumbers = new HashMap<>();

  /** By cause number, the staged columns whose values are at fault, where that is known. */
  private final Map<Integer, List<String>> columnsAtFault = new HashMap<>();

  private final Map<Integer, List<Long>> unflushedRows = new HashMap<>();
  private final List<String> unflushedCovers = new ArrayList<>();

  Findings(Sql sql, ReferenceWalker walker) {
    this.sql = sql;
    this.walker = walker;
    sql.execute(CREATE_COVERED);
  }

  /** Adds a cause for the rows whose ids a query returns. */
  void add(Cause cause, String rowIds) {
    causes.add(cause);
    walker.mark(causes.size(), cause.table(), rowIds);
    if (cause.kind() == Cause.Kind.SKIPPED) {
      withdrawForSkippedRows(cause.table());
    }
  }

  /** Like {@link #add(Cause, String)}, for a cause that lies in some staged columns. */
  void add(Cause cause, String rowIds, List<String> columns) {
    add(cause, rowIds);
    columnsAtFault.put(causes.size(), columns);
  }

  /**
   * Adds a cause that is about the given fields, and covers those fields. Rows in which one of them
   * is covered already are left out.
   *
   * @param stagedCondition selects the same rows in the staged table, for the user to run; null if
   *     no plain condition does
   */
  void addForFields(
      Cause cause,
      Mapping mapping,
      Collection<Integer> fields,
      String rowIds,
      @Nullable String stagedCondition) {
    String uncovered = isUncovered(cause.table(), fields);
    add(cause, rowsWhere(rowIds, uncovered), mapping.inputsOf(fields));
    if (stagedCondition != null && !sql.exists(rowsWhere(rowIds, "not " + uncovered))) {
      stagedConditions.put(causes.size(), stagedCondition);
    }
    sql.execute(
        SqlTemplate.fill(
            COVER_MARKED,
            Map.of(
                "fields",
                intArray(fields),
                "marks",
                ReferenceWalker.MARKS,
                "mark",
                causes.size())));
  }

  /** Adds one row. SQL sees it after the next {@link #flush}. */
  void addRow(StagedTable table, long rowId, Rejection rejection) {
    addRow(table, rowId, rejection, List.of());
  }

  /** Adds one row whose fault lies in some staged columns. */
  void addRow(StagedTable table, long rowId, Rejection rejection, List<String> columns) {
    // A message ends with the row's own value in quotes. Rows are grouped by the part before it.
    String general = rejection.subject().replaceFirst("(?s): \".*", "");
    String text =
        causeNumbers.containsKey(table.id() + general) || causeNumbers.size() < MAX_CAUSES
            ? general
            : "other causes, such as the example's";
    Cause.Kind kind =
        rejection.code().equals(StatusCodes.SKIPPED) ? Cause.Kind.SKIPPED : Cause.Kind.REJECTED;
    int number =
        causeNumbers.computeIfAbsent(
            table.id() + text,
            key -> {
              causes.add(new Cause(table, kind, text, null, rejection.subject()));
              return causes.size();
            });
    columnsAtFault.merge(
        number, columns, (earlier, now) -> earlier.equals(now) ? earlier : List.of());
    unflushedRows.computeIfAbsent(number, key -> new ArrayList<>()).add(rowId);
  }

  /** Covers one field of one row. SQL sees this after the next {@link #flush}. */
  void cover(StagedTable table, long rowId, int field) {
    unflushedCovers.add(table.id() + "\t" + rowId + "\t" + field);
  }

  void flush() {
    unflushedRows.forEach(
        (number, rowIds) -> walker.mark(number, causes.get(number - 1).table(), queryOf(rowIds)));
    unflushedRows.clear();
    if (!unflushedCovers.isEmpty()) {
      CopyWriter.copyLines(sql, "layover_covered", unflushedCovers.stream());
      unflushedCovers.clear();
    }
  }

  /** Records something that the check cannot test, for the user to read. */
  void addUntested(String description) {
    untested.add(description);
  }

  void addUntested(Mapping mapping, String description) {
    addUntested(mapping.name() + ": " + description);
  }

  List<String> untested() {
    return untested;
  }

  /** Withdraws the causes that arise only on a write, for rows that will not be written. */
  void withdrawWriteFaults(StagedTable table, String rowIds) {
    withdraw(table, Cause.Kind::needsWrite, rowIds);
  }

  /** Withdraws the causes that arise only on a write, for all rows that would be skipped. */
  void withdrawForSkippedRows(StagedTable table) {
    withdrawWriteFaults(table, forCauses(ROWS_WITH_CAUSE, table, Cause.Kind.SKIPPED::equals));
  }

  /** Withdraws missing values, for rows that update a record and leave their blank fields out. */
  void withdrawMissingValues(StagedTable table, String rowIds) {
    withdraw(table, Cause.Kind.MISSING_VALUE::equals, rowIds);
  }

  /** Returns the condition that none of these fields is covered in the row with alias {@code s}. */
  static String isUncovered(StagedTable table, Collection<Integer> fields) {
    return SqlTemplate.fill(
        IS_UNCOVERED,
        Map.of("table", table.id(), "id", PlanTable.ROW_ID, "fields", intArray(fields)));
  }

  /** Returns the condition that the row with alias {@code s} has no finding and is not blocked. */
  static String hasNoFinding(StagedTable table) {
    return SqlTemplate.fill(
        IS_UNMARKED,
        Map.of("marks", ReferenceWalker.MARKS, "table", table.id(), "id", PlanTable.ROW_ID));
  }

  /** Returns the condition that the values of the row with alias {@code s} suit their columns. */
  String fitsTypes(StagedTable table) {
    return forCauses(
        HAS_NO_CAUSE,
        table,
        kind -> kind != Cause.Kind.MISSING_VALUE && kind != Cause.Kind.CHECK_CONSTRAINT);
  }

  /** Returns a query whose result is the given row ids. */
  static String queryOf(List<Long> rowIds) {
    return rowIds.stream()
        .map(String::valueOf)
        .collect(joining(",", "select unnest('{", "}'::bigint[])"));
  }

  /** Returns the faults, those with most rows first, and then the causes that only skip rows. */
  List<Finding> all() {
    return sql
        .list(
            SqlTemplate.fill(COUNT_BY_CAUSE, Map.of("marks", ReferenceWalker.MARKS)), this::finding)
        .stream()
        .sorted(Comparator.comparing(Finding::skips))
        .toList();
  }

  /** Counts a table's failing and blocked rows. A row that is only skipped is neither. */
  RowInspector.TableCounts tally(StagedTable table, long rows) {
    return sql.list(
            forCauses(COUNT_BY_FATE, table, Cause.Kind.SKIPPED::equals),
            row -> new RowInspector.TableCounts(table.name(), rows, row.getLong(1), row.getLong(2)))
        .get(0);
  }

  private Finding finding(ResultSet counts) throws SQLException {
    int number = counts.getInt(1);
    Cause cause = causes.get(number - 1);
    String condition = stagedConditions.getOrDefault(number, FindingStore.rowHas(number));
    return new Finding(
        number,
        cause.table().name(),
        cause.text(),
        cause.missingField(),
        cause.kind() == Cause.Kind.SKIPPED,
        counts.getLong(2),
        counts.getLong(3),
        counts.getLong(4),
        cause.example(),
        "select * from " + cause.table().name() + " where " + condition,
        columnsAtFault.getOrDefault(number, List.of()));
  }

  private void withdraw(StagedTable table, Predicate<Cause.Kind> kinds, String rowIds) {
    sql.execute(
        SqlTemplate.fill(
            WITHDRAW,
            Map.of(
                "marks",
                ReferenceWalker.MARKS,
                "table",
                table.id(),
                "causes",
                numbersOf(kinds),
                "rowIds",
                rowIds)));
  }

  /** Fills a template that is about a table's marks for the causes of some kinds. */
  private String forCauses(String template, StagedTable table, Predicate<Cause.Kind> kinds) {
    return SqlTemplate.fill(
        template,
        Map.of(
            "marks",
            ReferenceWalker.MARKS,
            "table",
            table.id(),
            "id",
            PlanTable.ROW_ID,
            "causes",
            numbersOf(kinds)));
  }

  private String numbersOf(Predicate<Cause.Kind> kinds) {
    return intArray(
        IntStream.rangeClosed(1, causes.size())
            .filter(number -> kinds.test(causes.get(number - 1).kind()))
            .boxed()
            .toList());
  }

  private static String rowsWhere(String rowIds, String condition) {
    return SqlTemplate.fill(
        ROWS_WHERE, Map.of("rowIds", rowIds, "id", PlanTable.ROW_ID, "condition", condition));
  }

  private static String intArray(Collection<Integer> numbers) {
    return numbers.stream().map(String::valueOf).collect(joining(",", "'{", "}'::int[]"));
  }
}
