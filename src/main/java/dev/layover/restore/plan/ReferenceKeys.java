package dev.layover.restore.plan;

import static dev.layover.sql.Quoting.literal;
import static dev.layover.sql.Quoting.quoted;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.layover.mapping.model.Reference;
import dev.layover.sql.Sql;
import dev.layover.staging.table.RowConditions;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.SqlTemplate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Builds the SQL that turns one reference's source keys into the rows that they point at and those
 * rows' destination values.
 *
 * <p>An unedited value means the row that had that key when it was backed up, so renumbering a
 * table does not part it from its children. An edited value means the row that has that key now. If
 * there is no such row, the other meaning is tried, and then the deleted rows.
 *
 * <p>When the key of a gone row has passed to a later row, the gone row keeps the children whose
 * records are already under its record. All other children belong to the later row.
 */
public final class ReferenceKeys {
  /**
   * This and the next three codes take the place of a row id, and say why there is no row to refer
   * to.
   */
  public static final long MISSING = -1;

  static final long AMBIGUOUS = -2;
  static final long EXCLUDED = -3;
  static final long PARTLY_NULL = -4;

  /**
   * This query and the next give one row for each key, so that no referring row is planned twice.
   * This one needs no sort.
   */
  private static final String ONLY_BY_KEY =
      """
      select {keys}, {onlyValues}, case when min(target) = max(target) then min(target) else {ambiguous} end as target
      from ({candidates}) c group by {keys}""";

  private static final String BEST_BY_KEY =
      """
      select distinct on ({keys}) {keys}, {values},
             case when min(target) over alike = max(target) over alike then target else {ambiguous} end as target
      from ({candidates}) c window alike as (partition by {keys}, rank) order by {keys}, rank""";

  private static final String JOIN =
      """
      left join (select *, case when target > 0 then {family} end as family from ({byKey}) k) {alias} on {matches}""";

  /** The lowest id of the rows that have the same record. */
  private static final String SHARED_FAMILY =
      "case when v0 is null then target else min(target) filter (where target > 0) over (partition by {values}) end";

  /** Lists each earlier holder of a key a second time, under the value of its own record. */
  private static final String WITH_EARLIER_HOLDERS =
      """
      select *, '' as held from ({candidates}) a
      union all
      select *, v0 from ({candidates}) e where is_earlier and v0 <> ''\
      """;

  /** The referring record's value, if that is the record of an earlier holder of the key. */
  private static final String EARLIER_HOLDERS_VALUE =
      """
      case when ({referring}, {stored}) in (select {keys}, v0 from ({candidates}) e where is_earlier and v0 <> '')
        then {stored} else '' end""";

  private static final String ONLY_SELECTED =
      "select * from ({candidates}) a where k0 in (select {firstPart} from selected s)";

  private static final String REFERRING =
      """
      select r.row_id from (select row_id, result_entry, result_raw_content, {inputs} from {stage} where {restored}) r
      join ({parents}) p using ({key}) where p.due > r.result_entry and ({pointsAtParent}) is not true""";

  private static final String TARGETS =
      "select s.row_id, {target} as target from (select row_id, row_source, {inputs} from {stage}) s {original} {join}";

  private final Reference reference;
  private final ReferredTableFacts facts;
  private final KeyComparison comparison;
  private final ReferenceCandidates candidates;

  ReferenceKeys(Sql sql, StagedTable referring, Reference reference) {
    this(sql, referring, reference, false);
  }

  private ReferenceKeys(
      Sql sql, StagedTable referring, Reference reference, boolean findsExcluded) {
    this.reference = reference;
    facts = ReferredTableFacts.read(sql, referring, reference);
    comparison = new KeyComparison(sql, reference, facts.rekeyed());
    candidates = new ReferenceCandidates(reference, facts, comparison, findsExcluded);
  }

  /**
   * Returns a query for each referring row's {@code row_id}, and its {@code target} as {@link
   * #target} gives it, except that an excluded row is found like any other.
   */
  public static String targets(Sql sql, StagedTable referring, Reference reference) {
    ReferenceKeys keys = new ReferenceKeys(sql, referring, reference, true);
    List<String> inputs =
        IntStream.range(0, reference.inputs().size()).mapToObj(i -> "s.r" + i).toList();
    return SqlTemplate.fill(
        TARGETS,
        Map.of(
            "target", keys.target("k", inputs),
            "inputs",
                IntStream.range(0, inputs.size())
                    .mapToObj(i -> reference.inputs().get(i).expression() + " as r" + i)
                    .collect(joining(", ")),
            "stage", referring.stage(),
            "original",
                keys.needsHistory()
                    ? "left join " + referring.original() + " o on o.row_id = s.row_id"
                    : "",
            "join",
                keys.join(
                    "k",
                    inputs,
                    "s.row_source",
                    keys.isUnchanged(referring, inputs),
                    "null::text",
                    false)));
  }

  /** Returns the condition that the inputs are as in the original row {@code o}. */
  String isUnchanged(StagedTable referring, List<String> inputs) {
    List<String> columns =
        reference.inputs().stream().map(input -> requireNonNullElse(input.column(), "")).toList();
    return referring.schema().names().containsAll(columns)
        ? "(row(%s)::text = row(%s)::text)"
            .formatted(String.join(", ", inputs), quoted("o", columns))
        : "false";
  }

  /** Returns whether any row of the referred table is merged into another. */
  boolean hasMerges() {
    return facts.anyMerged();
  }

  /**
   * Builds the query of {@link Plan#referringTo}. Where a key can mean only the row that has it
   * now, the query leaves out the rows whose records already point at that row's record.
   *
   * @param stored gives SQL for what the record of a row with some alias holds in the first slot's
   *     field
   */
  String referringTo(StagedTable referring, String parents, UnaryOperator<String> stored) {
    boolean isDirect =
        !facts.needsRanking()
            && !facts.anyMerged()
            && !facts.bySource()
            && reference.slots().size() == 1
            && reference.slots().get(0).keyPart() >= 0;
    List<String> inputs =
        comparable(reference.inputs().stream().map(Reference.Input::expression).toList());
    return SqlTemplate.fill(
        REFERRING,
        Map.of(
            "stage", referring.stage(),
            "restored", RowConditions.HAS_RESULT,
            "inputs",
                IntStream.range(0, inputs.size())
                    .mapToObj(i -> inputs.get(i) + " as k" + i)
                    .collect(joining(", ")),
            "key", IntStream.range(0, inputs.size()).mapToObj(i -> "k" + i).collect(joining(", ")),
            "parents", candidates.keysOf(parents),
            "pointsAtParent",
                isDirect
                    ? stored.apply("r")
                        + " = "
                        + value(reference.slots().get(0), "p.result_id", "null")
                    : "false"));
  }

  /** Returns whether {@link #join} needs to know if the referring value is as it was backed up. */
  boolean needsHistory() {
    return facts.rekeyed();
  }

  /**
   * Returns SQL for the value that a slot takes from a row with this {@code result_id} and record.
   * The value is null if the row has no result.
   */
  static String value(Reference.Slot slot, String resultId, String record) {
    if (slot.keyPart() < 0) {
      return "case when %s <> '' then layover.field(%s, %s) end"
          .formatted(resultId, record, literal(slot.column()));
    }
    return slot.keySize() == 1
        ? "case %1$s when '' then null when '[\"\"]' then '' else %1$s end".formatted(resultId)
        : "layover.key_part(%s, %s)".formatted(resultId, slot.keyPart());
  }

  /**
   * Returns SQL for what a reference points at: null for nothing, a row id, or one of the negative
   * codes.
   */
  String target(String alias, List<String> inputs) {
    return SqlTemplate.fill(
        "case num_nulls({inputs}) when 0 then coalesce({alias}.target, {missing}) when {all} then null else {partlyNull} end",
        Map.of(
            "inputs",
            String.join(", ", inputs),
            "alias",
            alias,
            "missing",
            MISSING,
            "all",
            inputs.size(),
            "partlyNull",
            PARTLY_NULL));
  }

  /**
   * Returns a left join that adds the columns {@code target}, {@code family} (equal for rows that
   * share a record) and {@code v0}, {@code v1} and so on.
   *
   * @param stored SQL for what the referring row's record holds in the first slot's field
   * @param fewRows whether to look only at the keys that the relation {@code selected} has
   */
  String join(
      String alias,
      List<String> inputs,
      String source,
      String unchanged,
      String stored,
      boolean fewRows) {
    // Each column of the candidates that is joined on, with the referring row's side of it.
    Map<String, String> keys = new LinkedHashMap<>();
    comparable(inputs).forEach(input -> keys.put("k" + keys.size(), input));
    if (facts.bySource()) {
      keys.put("row_source", source);
    }
    if (facts.rekeyed()) {
      keys.put("unchanged", unchanged);
    }
    String rows = candidates.query();
    if (facts.earlierHolders() != null) {
      keys.put(
          "held",
          SqlTemplate.fill(
              EARLIER_HOLDERS_VALUE,
              Map.of(
                  "referring",
                  String.join(", ", keys.values()),
                  "stored",
                  stored,
                  "keys",
                  String.join(", ", keys.keySet()),
                  "candidates",
                  rows)));
      rows = SqlTemplate.fill(WITH_EARLIER_HOLDERS, Map.of("candidates", rows));
    }
    if (fewRows) {
      rows =
          SqlTemplate.fill(
              ONLY_SELECTED,
              Map.of("candidates", rows, "firstPart", comparison.of(0, inputs.get(0))));
    }
    String values = eachValue("%s");
    String byKey =
        SqlTemplate.fill(
            facts.needsRanking() ? BEST_BY_KEY : ONLY_BY_KEY,
            Map.of(
                "keys",
                String.join(", ", keys.keySet()),
                "values",
                values,
                "onlyValues",
                eachValue("min(%1$s collate \"C\") as %1$s"),
                "ambiguous",
                AMBIGUOUS,
                "candidates",
                rows));
    String family =
        facts.anyShared() ? SqlTemplate.fill(SHARED_FAMILY, Map.of("values", values)) : "target";
    String matches =
        keys.entrySet().stream()
            .map(key -> alias + "." + key.getKey() + " = " + key.getValue())
            .collect(joining(" and "));
    return SqlTemplate.fill(
        JOIN, Map.of("family", family, "byKey", byKey, "alias", alias, "matches", matches));
  }

  private String eachValue(String format) {
    return IntStream.range(0, reference.slots().size())
        .mapToObj(i -> format.formatted("v" + i))
        .collect(joining(", "));
  }

  private List<String> comparable(List<String> inputs) {
    return IntStream.range(0, inputs.size())
        .mapToObj(i -> comparison.of(i, inputs.get(i)))
        .toList();
  }
}
