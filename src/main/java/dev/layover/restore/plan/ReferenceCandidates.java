package dev.layover.restore.plan;

import static dev.layover.sql.Quoting.quote;
import static java.util.stream.Collectors.joining;

import dev.layover.mapping.model.Reference;
import dev.layover.staging.table.Dispositions;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.SqlTemplate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/**
 * Builds the query for the rows that a reference's keys may mean. Its columns are the key ({@code
 * k0}, {@code k1} and so on), {@code row_source}, {@code target}, the destination's values ({@code
 * v0}, {@code v1} and so on) and {@code rank}. Of the rows with one key, the lowest rank wins.
 *
 * <p>In the SQL, {@code r} is the row that has the key, and {@code t} is its survivor if any rows
 * are merged.
 *
 * @param findsExcluded whether an excluded row's target is its id, and not a code
 */
record ReferenceCandidates(
    Reference reference,
    ReferredTableFacts facts,
    KeyComparison comparison,
    boolean findsExcluded) {
  private static final String BY_CURRENT_KEY =
      "select {currentKey}, {values}, {rank} as rank from {rows}";

  /** Ranks each row under both its keys, once for unedited referring values and once for edited. */
  private static final String BY_EITHER_KEY =
      """
      select {currentKey}, {values}, unchanged, {rank} + 2 * unchanged::int as rank
      from {rows} cross join (values (true), (false)) u(unchanged)
      union all
      select {originalKey}, {values}, unchanged, {rank} + 2 * (not unchanged)::int
      from {rows} join {original} o on o.row_id = r.row_id cross join (values (true), (false)) u(unchanged)""";

  private static final String STAGED_ROWS =
      """
      select row_id, row_source, row_exclusion, row_merged_into, result_id, result_raw_content, {key}, false as deleted
      from {stage} s""";

  private static final String AND_DELETED_ROWS =
      """
      {staged}
      union all
      select row_id, row_source, row_exclusion, row_merged_into, result_id, result_raw_content, {key}, true
      from {deleted} d""";

  private static final String WITH_SURVIVORS =
      """
      ({rows}) r left join {survivors} m using (row_id)
      join ({rows}) t on t.row_id = coalesce(m.survivor, r.row_id)""";

  private static final String WITH_HAND_LINKS =
      "{rows} left join layover.hand_link l on l.table_id = {id} and l.row_id = {row}.row_id";

  private static final String IS_EXCLUDED =
      "(coalesce({row}.result_id, '') = '' and ({row}.deleted or coalesce({row}.row_exclusion, '') <> ''))";

  private static final String KEYS_OF =
      "select {key}, p.due, {resultId} as result_id from parents p join {rows} s using (row_id)";

  String query() {
    String row = facts.anyMerged() ? "t" : "r";
    String from = rowsWithSurvivors();
    String record = row + ".result_raw_content";
    // A value outside the key comes from the record, which a row that was linked by hand keeps
    // apart.
    if (reference.slots().stream().anyMatch(slot -> slot.keyPart() < 0)) {
      from =
          SqlTemplate.fill(WITH_HAND_LINKS, Map.of("rows", from, "id", table().id(), "row", row));
      record = "coalesce(" + record + ", l.held)";
    }
    String excluded = SqlTemplate.fill(IS_EXCLUDED, Map.of("row", row));
    StringJoiner values = new StringJoiner(", ").add("r.row_source");
    values.add(
        "case when %s then %s else %s.row_id end as target"
            .formatted(findsExcluded ? "false" : excluded, ReferenceKeys.EXCLUDED, row));
    for (int i = 0; i < reference.slots().size(); i++) {
      values.add(
          ReferenceKeys.value(reference.slots().get(i), row + ".result_id", record) + " as v" + i);
    }
    String rank = "4 * r.deleted::int + " + excluded + "::int";
    if (facts.earlierHolders() != null) {
      String isEarlier = "(r.row_id in (" + facts.earlierHolders() + "))";
      values.add(isEarlier + " as is_earlier");
      rank += " + 8 * " + isEarlier + "::int";
    }
    String currentKey =
        IntStream.range(0, reference.referred().size())
            .mapToObj(i -> "r.k" + i)
            .collect(joining(", "));
    return SqlTemplate.fill(
        facts.rekeyed() ? BY_EITHER_KEY : BY_CURRENT_KEY,
        Map.of(
            "currentKey",
            currentKey,
            "originalKey",
            keyColumns("o"),
            "values",
            values,
            "rank",
            rank,
            "rows",
            from,
            "original",
            table().original()));
  }

  /**
   * Turns a query for {@code row_id, due} into one for {@code due}, the staged {@code result_id},
   * and each key that such a row can be referred to by.
   */
  String keysOf(String rows) {
    List<String> relations = new ArrayList<>(List.of(table().stage()));
    if (facts.rekeyed()) {
      relations.add(table().original());
    }
    if (facts.anyDeleted()) {
      relations.add(table().deleted());
    }
    return relations.stream()
        .map(
            relation ->
                SqlTemplate.fill(
                    KEYS_OF,
                    Map.of(
                        "key",
                        keyColumns("s"),
                        "resultId",
                        relation.equals(table().stage()) ? "s.result_id" : "null",
                        "rows",
                        relation)))
        .collect(joining(" union all ", "with parents as (" + rows + ") ", ""));
  }

  private String rowsWithSurvivors() {
    String rows =
        SqlTemplate.fill(STAGED_ROWS, Map.of("key", keyColumns("s"), "stage", table().stage()));
    // Deleted rows are read only if there are any, since reading them prevents a parallel query.
    if (facts.anyDeleted()) {
      rows =
          SqlTemplate.fill(
              AND_DELETED_ROWS,
              Map.of("staged", rows, "key", keyColumns("d"), "deleted", table().deleted()));
    }
    return SqlTemplate.fill(
        facts.anyMerged() ? WITH_SURVIVORS : "({rows}) r",
        Map.of("rows", rows, "survivors", Dispositions.survivors(table())));
  }

  private String keyColumns(String alias) {
    return IntStream.range(0, reference.referred().size())
        .mapToObj(
            i -> comparison.of(i, alias + "." + quote(reference.referred().get(i))) + " as k" + i)
        .collect(joining(", "));
  }

  private StagedTable table() {
    return reference.table();
  }
}
