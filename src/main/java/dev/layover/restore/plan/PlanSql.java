package dev.layover.restore.plan;

import static dev.layover.sql.Quoting.literal;
import static java.util.stream.Collectors.joining;

import dev.layover.mapping.model.Mapping;
import dev.layover.mapping.model.Reference;
import dev.layover.text.SqlTemplate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Builds the queries that give a plan's lines, in the order of a restore and with their references
 * looked up.
 */
record PlanSql(
    Plan plan,
    Mapping mapping,
    Selection selection,
    List<ReferenceKeys> keys,
    Set<String> playbookColumns) {
  /** The joins give each reference an alias: {@code k0}, {@code k1} and so on. */
  private static final String QUERY =
      """
      with selected as ({selected})
      select {columns}
      from selected s
      {joins}""";

  private static final String JOIN_ORIGINAL = "left join {original} o on o.row_id = s.row_id";
  private static final String JOIN_WAVES =
      "left join pg_temp.layover_waves w on w.table_id = {id} and w.row_id = s.row_id";
  private static final String JOIN_FAULTS =
      "left join pg_temp.layover_faulty x on x.table_id = {id} and x.row_id = s.row_id";

  /**
   * Returns the query for the lines in restore order. Lower batches come first, unless rows wait
   * for each other across batches.
   */
  String ordered(Set<Plan.Extra> extras) {
    boolean waves = extras.contains(Plan.Extra.WAVES);
    String wave;
    List<String> order = new ArrayList<>();
    if (waves) {
      order.addAll(List.of("s.batch_group", "coalesce(w.level, 0)", "coalesce(w.pack, 0)"));
      wave = "0, " + String.join(", ", order);
    } else if (selection.oneGroup()) {
      wave = "0, 0, 0, 0";
    } else {
      order.addAll(List.of("s.batch_number", "s.batch_group"));
      wave = String.join(", ", order) + ", 0, 0";
    }
    String parent = parent();
    String siblings = "0";
    if (!mapping.parent().isEmpty()) {
      String partition = Stream.concat(Stream.of(parent), order.stream()).collect(joining(", "));
      siblings =
          "case when %s is null then 0 else count(*) over (partition by %s) end"
              .formatted(parent, partition);
      // PostgreSQL is fastest on the first sort key, so a numeric parent and its size are packed
      // into
      // one. Any other parent is sorted by the numbers of its output columns, which count from 1.
      order.add(
          mapping.parentReference() < 0
              ? "%s desc, %s".formatted(Plan.SIBLINGS + 1, Plan.PARENT + 1)
              : "%s - ((%s) << 32)".formatted(parent, siblings));
    }
    List<Mapping.Order> sorting = mapping.sorting();
    IntStream.range(0, sorting.size())
        .forEach(i -> order.add("s.o" + i + (sorting.get(i).descending() ? " desc" : "")));
    order.add("s.row_id");
    return select(String.join(", ", wave, parent, siblings), extras)
        + " order by "
        + String.join(", ", order);
  }

  String unordered(Set<Plan.Extra> extras) {
    return select("0, 0, 0, 0, null, 0", extras);
  }

  /**
   * Returns a query for {@code row_id, batch_group, t0, t1...}, where each {@code t} is the row
   * that a reference waits for, or null.
   */
  String waiting(Set<Plan.Extra> extras) {
    StringJoiner columns = new StringJoiner(", ").add("s.row_id, s.batch_group");
    for (int i = 0; i < keys.size(); i++) {
      columns.add(
          "case when k%1$s.v0 is null and k%1$s.target > 0 then k%1$s.target end as t%1$s"
              .formatted(i));
    }
    return query(columns, extras);
  }

  /**
   * Returns the query for whole lines. {@code place} is SQL for the wave, the parent and its size.
   */
  private String select(String place, Set<Plan.Extra> extras) {
    StringJoiner columns = new StringJoiner(", ");
    columns.add("s.row_id").add(place);
    if (extras.contains(Plan.Extra.ORDER_ONLY)) {
      return query(columns, extras);
    }
    columns
        .add(extras.contains(Plan.Extra.WAVES) ? "w.cycle_group, w.deferred" : "null, null")
        .add(
            extras.contains(Plan.Extra.FAULTS)
                ? "coalesce(s.unread, x.position || ' ' || x.message)"
                : "s.unread")
        .add("s.untouched");
    IntStream.range(0, mapping.fields().size()).forEach(i -> columns.add("s.f" + i));
    IntStream.range(0, mapping.fields().size())
        .filter(plan::isComputed)
        .forEach(i -> columns.add("s.i" + i));
    for (int i = 0; i < keys.size(); i++) {
      columns.add(keys.get(i).target("k" + i, inputs(i)));
      for (int slot = 0; slot < mapping.references().get(i).slots().size(); slot++) {
        columns.add("k" + i + ".v" + slot);
      }
    }
    IntStream.range(plan.plannedAt(), plan.baselineAt())
        .forEach(at -> columns.add("s.p" + (at - plan.plannedAt())));
    if (extras.contains(Plan.Extra.BASELINE)) {
      columns.add(BaselineSql.columns(mapping));
    } else if (extras.contains(Plan.Extra.RESULT)) {
      columns.add("s.result_id, null, s.result_action");
    }
    return query(columns, extras);
  }

  private String query(StringJoiner columns, Set<Plan.Extra> extras) {
    return SqlTemplate.fill(
        QUERY,
        Map.of(
            "selected",
            new SelectedRowsSql(plan, extras, playbookColumns).query(),
            "columns",
            columns,
            "joins",
            joins(extras)));
  }

  private String joins(Set<Plan.Extra> extras) {
    Map<String, ?> table =
        Map.of("id", mapping.staged().id(), "original", mapping.staged().original());
    boolean withBaselines = extras.contains(Plan.Extra.BASELINE);
    boolean fewRows = withBaselines || extras.contains(Plan.Extra.ORDER_ONLY);
    StringJoiner joins = new StringJoiner("\n");
    if (keys.stream().anyMatch(ReferenceKeys::needsHistory)) {
      joins.add(SqlTemplate.fill(JOIN_ORIGINAL, table));
    }
    for (int i = 0; i < keys.size(); i++) {
      joins.add(
          keys.get(i)
              .join(
                  "k" + i,
                  inputs(i),
                  "s.row_source",
                  keys.get(i).isUnchanged(mapping.staged(), inputs(i)),
                  storedValue(i, "s"),
                  fewRows));
    }
    if (extras.contains(Plan.Extra.WAVES)) {
      joins.add(SqlTemplate.fill(JOIN_WAVES, table));
    }
    if (extras.contains(Plan.Extra.FAULTS)) {
      joins.add(SqlTemplate.fill(JOIN_FAULTS, table));
    }
    if (withBaselines) {
      joins.add(BaselineSql.joins(mapping));
    }
    return joins.toString();
  }

  /** Returns SQL for a value that the rows of one parent share. */
  private String parent() {
    if (mapping.parent().isEmpty()) {
      // Rows with an "order:" have to be sent one after another, so they are treated as one
      // parent's children.
      return mapping.spec().order().isEmpty() ? "null" : "0";
    }
    if (mapping.parentReference() < 0) {
      return "s.parent";
    }
    List<Reference> all = mapping.references();
    Reference first = all.get(mapping.parentReference());
    if (!first.isPolymorphic()) {
      return "k" + mapping.parentReference() + ".family";
    }
    List<String> tables = all.stream().map(reference -> reference.table().name()).toList();
    return IntStream.range(0, all.size())
        .filter(i -> all.get(i).label().equals(first.label()))
        .mapToObj(i -> "k" + i + ".family * " + all.size() + " + " + tables.indexOf(tables.get(i)))
        .collect(joining(", ", "coalesce(", ")"));
  }

  private List<String> inputs(int reference) {
    return IntStream.range(0, mapping.references().get(reference).inputs().size())
        .mapToObj(part -> "s.r" + reference + "_" + part)
        .toList();
  }

  /**
   * Returns SQL for what the record of the row with this alias holds in a reference's first field.
   */
  String storedValue(int reference, String row) {
    return mapping.references().get(reference).slots().stream()
        .findFirst()
        .map(
            slot ->
                "layover.field("
                    + row
                    + ".result_raw_content, "
                    + literal(mapping.fields().get(slot.field()).destination().name())
                    + ")")
        .orElse("null");
  }
}
