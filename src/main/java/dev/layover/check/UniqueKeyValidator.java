package dev.layover.check;

import static dev.layover.sql.Quoting.literal;
import static java.util.Objects.requireNonNull;

import dev.layover.mapping.model.Mapping;
import dev.layover.restore.plan.PlanTable;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Constraints;
import dev.layover.sql.Sql;
import dev.layover.text.SqlTemplate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows that would break a unique key of the destination, because a record has the same
 * values already or because a row that is sent earlier has them.
 */
final class UniqueKeyValidator {
  private static final String CREATE_TABLES =
      """
      drop table if exists pg_temp.layover_rivals, pg_temp.layover_lost;
      create temp table layover_rivals (id bigint, n bigint, label text, first bigint);
      create temp table layover_lost (id bigint, label text)""";

  /** Rivals are rows that share a key's value. {@code first} identifies their group. */
  private static final String ADD_RIVALS =
      """
      insert into layover_rivals
      select id, n, {label}, first
      from (select {id} as id, n, min(n) over same as first, count(*) over same as rivals
            from {rows} s where {condition}
            window same as (partition by {key})) d
      where rivals > 1""";

  /**
   * A row wins if it is the earliest in every group that it belongs to. The other rows of those
   * groups lose. Winners and losers leave all their groups, and the rest compete again in the next
   * round.
   */
  private static final String SETTLE_ROUND =
      """
      analyze layover_rivals;
      with ranked as (select *, bool_and(ahead) over (partition by id) as wins
                      from (select *, n = min(n) over (partition by label, first) as ahead from layover_rivals) r),
      judged as (select *, bool_or(wins) over (partition by label, first) as decided from ranked),
      lost as (insert into layover_lost
               select distinct on (id) id, label from judged where decided and not wins order by id, label)
      delete from layover_rivals where id in (select id from judged where decided)""";

  /** A unique key's fields, and SQL that is equal for rows that have the same values in them. */
  private record Key(List<Integer> fields, String comparable) {}

  private final CheckContext context;
  private final OutgoingValues values;
  private final Mapping mapping;
  private final Constraints constraints;
  private final Findings findings;
  private final KeyLookup lookup;

  UniqueKeyValidator(
      CheckContext context, OutgoingValues values, Constraints constraints, Findings findings) {
    this.context = context;
    this.values = values;
    this.constraints = constraints;
    this.findings = findings;
    mapping = values.mapping();
    lookup = new KeyLookup(context, values, findings);
  }

  /** Tests the rows that meet the condition {@code isCreated} and have no other finding. */
  void run(String isCreated, ScratchTableValidator scratch) {
    String isInserted = isCreated + " and " + values.hasNoFinding();
    Map<String, Key> keysByLabel = new LinkedHashMap<>();
    constraints
        .unique()
        .forEach(
            (name, columns) -> {
              List<Integer> fields = columns.stream().map(values::field).toList();
              if (fields.contains(-1)) {
                if (columns.stream().noneMatch(this::neverCollides)) {
                  findings.addUntested(mapping, "the unique key " + name);
                }
                return;
              }
              String label = String.join(", ", columns);
              addTakenKeys(label, fields, isInserted, scratch.takenRows().get(name));
              keysByLabel.put(
                  keysByLabel.containsKey(label) ? label + " (by " + name + ")" : label,
                  new Key(
                      fields,
                      scratch.keyGroups().getOrDefault(name, lookup.comparable(fields, false))));
            });
    if (!keysByLabel.isEmpty()) {
      addRepeatedKeys(keysByLabel, isInserted);
    }
  }

  /** Returns whether a column gets a new value for each record, or is always left null. */
  private boolean neverCollides(String name) {
    return mapping.target().generated().contains(name)
        || (values.field(name) < 0
            && mapping.target().table().columns().stream()
                .anyMatch(
                    column ->
                        column.name().equals(name) && column.filled() == Column.Filled.NEVER));
  }

  /**
   * Adds the rows whose key a record has already.
   *
   * @param takenRows a query for those rows, or null if no scratch table has found them
   */
  private void addTakenKeys(
      String label, List<Integer> fields, String isInserted, @Nullable String takenRows) {
    String cause = "a record in the destination has the same " + label + ", which is unique";
    String isCandidate = values.hasValues(fields) + " and " + isInserted;
    if (takenRows != null) {
      findings.add(
          Cause.rejected(mapping.staged(), cause),
          values.rowIdsWhere(PlanTable.ROW_ID + " in (" + takenRows + ") and " + isCandidate),
          mapping.inputsOf(fields));
    } else if (!constraints.isEmpty()) {
      Rejection rejection = new Rejection("", cause);
      lookup.find(
          fields,
          isCandidate,
          false,
          recordsByRow ->
              recordsByRow
                  .keySet()
                  .forEach(
                      rowId ->
                          findings.addRow(
                              mapping.staged(), rowId, rejection, mapping.inputsOf(fields))));
    }
  }

  /**
   * Adds the rows whose key an earlier row takes. A row that fails on one key leaves its other keys
   * free for later rows, so rows that share any key are settled in rounds.
   */
  private void addRepeatedKeys(Map<String, Key> keysByLabel, String isInserted) {
    Sql sql = context.sql();
    sql.execute(CREATE_TABLES);
    keysByLabel.forEach(
        (label, key) ->
            sql.execute(
                SqlTemplate.fill(
                    ADD_RIVALS,
                    Map.of(
                        "label", literal(label),
                        "id", PlanTable.ROW_ID,
                        "rows", values.relation(),
                        "condition", values.hasValues(key.fields()) + " and " + isInserted,
                        "key", key.comparable()))));
    while (sql.exists("select from layover_rivals")) {
      context.stop().check();
      sql.execute(SETTLE_ROUND);
    }
    for (String label : keysByLabel.keySet()) {
      findings.add(
          Cause.rejected(
              mapping.staged(), "an earlier row has the same " + label + ", which is unique"),
          "select id from layover_lost where label = " + literal(label),
          mapping.inputsOf(requireNonNull(keysByLabel.get(label)).fields()));
    }
  }
}
