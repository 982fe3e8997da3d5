package dev.layover.check;

import static dev.layover.sql.Quoting.literal;
import static java.util.stream.Collectors.joining;

import dev.layover.mapping.model.Mapping;
import dev.layover.project.TableSpec;
import dev.layover.restore.destination.ChosenRecords;
import dev.layover.restore.plan.PlanTable;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.schema.Constraints;
import dev.layover.sql.CopyText;
import dev.layover.sql.CopyWriter;
import dev.layover.sql.Sql;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Json;
import dev.layover.text.SqlTemplate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Predicts which rows would be matched to a record instead of being created, and adds the findings
 * that follow from the table's {@code match:} and {@code create:} settings.
 */
final class MatchValidator {
  private static final String NO_MATCH = "the table says \"create: false\", and no record matches";

  private static final String IS_NOT_LISTED = "not exists (select from {list} where id = s.{id})";

  /** Of the new rows that share a key, the first creates the record and the others match it. */
  private static final String ADD_LATER_ROWS =
      """
      insert into {matched}
      select id from (select {id} as id, row_number() over (partition by {key} order by n) as nth
                      from {rows} s where {condition}) d
      where nth > 1""";

  private static final String CREATE_COLLAPSED =
      """
      create temp table {collapsed} as
      select id from (select {id} as id,
                             {values} = first_value({values}) over same and row_number() over same > 1 as repeats
                      from {rows} s where {condition}
                      window same as (partition by {key} order by n)) d
      where repeats""";

  private final Sql sql;
  private final OutgoingValues values;
  private final Mapping mapping;
  private final Constraints constraints;
  private final Findings findings;
  private final KeyLookup lookup;

  MatchValidator(
      CheckContext context, OutgoingValues values, Constraints constraints, Findings findings) {
    this.values = values;
    this.constraints = constraints;
    this.findings = findings;
    sql = context.sql();
    mapping = values.mapping();
    lookup = new KeyLookup(context, values, findings);
  }

  /** Returns the condition that a row would be created, and not matched. */
  String run() {
    TableSpec.Match match = mapping.spec().match();
    if (match != null) {
      return predictMatches(match);
    }
    if (!mapping.spec().create()) {
      findings.add(Cause.rejected(mapping.staged(), NO_MATCH), values.rowIdsWhere("true"));
    }
    return values.table().plan().refersToMerges() && !mapping.linkKey().isEmpty()
        ? predictCollapsedLinks(mapping.linkKey())
        : "true";
  }

  private String predictMatches(TableSpec.Match match) {
    StagedTable table = mapping.staged();
    String matched = values.table().relation() + "_matched";
    sql.execute("create temp table " + matched + " (id bigint, record text)");
    String key = lookup.comparable(mapping.matchBy(), match.ignoreCase());
    String hasKey =
        mapping.matchBy().stream()
            .map(field -> "btrim(" + values.value(field) + "::text) not in ('', '\"\"')")
            .collect(joining(" and "));
    String chosen = match.choosesRecords() ? predictChosen(match) : "false";
    hasKey += " and not " + chosen;
    lookup.find(
        mapping.matchBy(),
        hasKey + " and " + findings.fitsTypes(table),
        match.ignoreCase(),
        recordsByRow -> storeMatches(match, matched, recordsByRow));
    String isCreated = isNotListedIn(matched) + " and not " + chosen;
    if (match.choosesRecords()) {
      findings.withdrawWriteFaults(
          table, values.rowIdsWhere(match.otherwise() != null ? "true" : chosen));
      if (match.otherwise() != null) {
        requireRecord(match, match.otherwise(), isCreated);
        isCreated = "false";
      }
    }
    if (mapping.spec().create()) {
      sql.execute(
          SqlTemplate.fill(
              ADD_LATER_ROWS,
              Map.of(
                  "matched",
                  matched,
                  "id",
                  PlanTable.ROW_ID,
                  "key",
                  key,
                  "rows",
                  values.relation(),
                  "condition",
                  String.join(" and ", hasKey, isCreated, values.hasNoFinding()))));
    } else {
      findings.add(Cause.rejected(table, NO_MATCH), values.rowIdsWhere(isCreated));
    }
    String matchedRows = "select id from " + matched;
    switch (match.then()) {
      case LINK -> findings.withdrawWriteFaults(table, matchedRows);
      case ERROR -> findings.add(Cause.rejected(table, "a record matches"), matchedRows);
      case SKIP ->
          findings.add(Cause.of(table, Cause.Kind.SKIPPED, "a record matches"), matchedRows);
      case UPDATE -> {
        if (!match.copyEmpty()) {
          findings.withdrawMissingValues(table, matchedRows);
        }
      }
    }
    if (match.then() == TableSpec.Then.LINK || match.then() == TableSpec.Then.UPDATE) {
      new SharedMatchValidator(values, findings).run(matched, hasKey, key);
    }
    return isCreated;
  }

  /** Checks the records that {@code pairs:} names, and returns the condition that a row has one. */
  private String predictChosen(TableSpec.Match match) {
    UnaryOperator<String> folded = text -> match.ignoreCase() ? "lower(" + text + ")" : text;
    String value = folded.apply(values.value(mapping.matchBy().get(0)) + "::text");
    Map<String, String> pairs = new TreeMap<>(match.pairs());
    Stream.concat(match.pairs().values().stream(), Stream.ofNullable(match.otherwise()))
        .forEach(key -> pairs.putIfAbsent(key, key));
    pairs.forEach(
        (key, record) -> requireRecord(match, record, value + " = " + folded.apply(literal(key))));
    return "coalesce("
        + value
        + " in ("
        + pairs.keySet().stream().map(key -> folded.apply(literal(key))).collect(joining(", "))
        + "), false)";
  }

  private void requireRecord(TableSpec.Match match, String key, String rows) {
    int field = mapping.matchBy().get(0);
    int found = lookup.count(field, key, match.ignoreCase());
    if (found != 1) {
      findings.add(
          Cause.rejected(
              mapping.staged(),
              new ChosenRecords(match, mapping.target().fields().get(field))
                  .rejection(key, found)
                  .subject()),
          values.rowIdsWhere(rows));
    }
  }

  private void storeMatches(
      TableSpec.Match match, String matched, Map<Long, List<StoredRecord>> recordsByRow) {
    List<String> lines = new ArrayList<>();
    recordsByRow.forEach(
        (rowId, records) -> {
          if (records.size() > 1 && match.then() != TableSpec.Then.ERROR) {
            findings.addRow(
                mapping.staged(),
                rowId,
                new Rejection(StatusCodes.MATCH_AMBIGUOUS, "several records match"));
          }
          lines.add(CopyText.encode(new String[] {rowId.toString(), records.get(0).resultId()}));
        });
    CopyWriter.copyLines(sql, matched, lines.stream());
  }

  /**
   * Finds the rows of a link table that became identical when their parents were merged. They share
   * one record, which exists already or is created by the first of them.
   */
  private String predictCollapsedLinks(List<Integer> key) {
    String collapsed = values.table().relation() + "_collapsed";
    List<Integer> fields = IntStream.range(0, mapping.fields().size()).boxed().toList();
    String isCandidate = values.hasValues(key) + " and " + values.hasNoFinding();
    sql.execute(
        SqlTemplate.fill(
            CREATE_COLLAPSED,
            Map.of(
                "collapsed",
                collapsed,
                "id",
                PlanTable.ROW_ID,
                "values",
                fields.stream().map(values::value).collect(joining(", ", "row(", ")::text")),
                "rows",
                values.relation(),
                "condition",
                isCandidate,
                "key",
                lookup.comparable(key, false))));
    if (!constraints.isEmpty()) {
      addRowsWithIdenticalRecords(collapsed, fields, isCandidate);
    }
    return isNotListedIn(collapsed);
  }

  /**
   * A destination cannot be searched for a null, so rows are looked up in groups that have the same
   * fields filled. A group's mask has one character for each field: 1 if it is filled, and 0 if
   * not.
   */
  private void addRowsWithIdenticalRecords(
      String collapsed, List<Integer> fields, String isCandidate) {
    String maskSql =
        fields.stream()
            .map(field -> "num_nonnulls(" + values.value(field) + ")")
            .collect(joining(", ", "concat(", ")"));
    for (String mask :
        sql.texts(
            "select distinct "
                + maskSql
                + " from "
                + values.relation()
                + " s where "
                + isCandidate)) {
      Predicate<StoredRecord> hasSameNulls =
          record ->
              fields.stream()
                  .filter(field -> mask.charAt(field) == '0')
                  .noneMatch(
                      field ->
                          Json.read(record.json()).hasNonNull(mapping.fields().get(field).name()));
      lookup.find(
          fields.stream().filter(field -> mask.charAt(field) == '1').toList(),
          isCandidate + " and " + maskSql + " = " + literal(mask),
          false,
          recordsByRow ->
              CopyWriter.copyLines(
                  sql,
                  collapsed,
                  recordsByRow.entrySet().stream()
                      .filter(row -> row.getValue().stream().anyMatch(hasSameNulls))
                      .map(row -> row.getKey().toString())));
    }
  }

  private static String isNotListedIn(String list) {
    return SqlTemplate.fill(IS_NOT_LISTED, Map.of("list", list, "id", PlanTable.ROW_ID));
  }
}
