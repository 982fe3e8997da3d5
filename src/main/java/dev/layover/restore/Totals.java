package dev.layover.restore;

import static dev.layover.postgres.Quoting.literal;
import static dev.layover.postgres.Quoting.quote;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.ColumnType;
import dev.layover.connector.Held;
import dev.layover.connector.Kind;
import dev.layover.connector.Numbers;
import dev.layover.mapping.Mapping;
import dev.layover.postgres.CopyText;
import dev.layover.postgres.CopyWriter;
import dev.layover.postgres.ServerErrors;
import dev.layover.postgres.Sql;
import dev.layover.postgres.SqlFailure;
import dev.layover.project.Proof;
import dev.layover.restore.plan.Plan;
import dev.layover.restore.plan.PlanTable;
import dev.layover.restore.plan.Selection;
import dev.layover.staging.Dispositions;
import dev.layover.staging.StagedTable;
import dev.layover.staging.Verification;
import dev.layover.text.Json;
import dev.layover.text.Names;
import dev.layover.text.Template;
import dev.layover.text.Words;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Accounts for a project's totals, group by group, from the rows as they were backed up to what the
 * destination's own SQL gives.
 */
final class Totals {
  private static final int MOST_GROUPS = 100;

  /**
   * Each row's group and value as staged, and as the source had them. A row that was deleted in
   * staging has only the second.
   */
  private static final String ROWS =
      """
      create temp table layover_accounted as
      with line as (select c0 as row_id, {label}::text as label, {key} as key, {value} as value from {lines} {kept}),
        known as (select distinct on (label) label, key from line order by label, key)
      select d.*, l.label, coalesce(l.key, k.key, {sourceKey}) as key, case when l.row_id is null then o.value else l.value end as value, o.label as source_label,
        case when l.row_id is not null and l.label is not distinct from o.label then l.key else coalesce(k.key, {sourceKey}) end as source_key, o.value as source_value
      from {dispositions} d left join line l using (row_id) left join layover_source_values o using (row_id) left join known k on k.label = o.label""";

  /** The first line is that of all groups together. */
  private static final String ACCOUNT =
      """
      with entry(key, label, term, amount) as (
          select source_key, source_label, 'source', source_value from layover_accounted where in_source
          union all select source_key, null, 'changed', source_value from layover_accounted where in_source and disposition <> 'lost'
          union all select key, null, 'changed', -value from layover_accounted where disposition not in ('lost', 'surplus')
          union all select key, coalesce(label, source_label), case when disposition = 'open' and has_record then 'arrived' else disposition end, value
                    from layover_accounted where disposition <> 'lost'
          union all select {theirs}, null, 'destination', total from layover_totals),
        account as (
          select coalesce(min(label), key::text, 'none') as label, coalesce(sum(abs(amount)) filter (where term = 'arrived'), 0) * {slack} as slack, {sums}
          from entry group by key having bool_or(term <> 'destination')),
        balanced as (
          select *, case when abs(source + surplus - left_out - merged - changed - open - destination) > greatest(slack, 0.0000005)
                         then source + surplus - left_out - merged - changed - open - destination else 0 end as left_over from account)
      (select 'all', {totals}, count(*), count(*) filter (where left_over <> 0) from balanced)
      union all
      (select label, {figures}, 0, 0 from balanced
       order by left_over = 0, source = destination, length(label), label limit {most})""";

  private static final List<String> TERMS =
      List.of(
          "source", "left out", "merged", "changed", "open", "surplus", "destination", "arrived");

  private final Migration migration;
  private final Sql sql;
  private final Mapping mapping;
  private final Consumer<String> notes;
  private final List<Proof.Total> totals;
  private final boolean canBeAsked;

  /**
   * Where the destination cannot be asked for sums: the fields in question of each record that was
   * read back.
   */
  private final List<JsonNode> seen = new ArrayList<>();

  private final List<String> needed;

  Totals(Migration migration, Mapping mapping, Consumer<String> notes) {
    this.migration = migration;
    this.mapping = mapping;
    this.notes = notes;
    sql = migration.sql();
    totals = mapping.spec().proof().totals();
    canBeAsked = migration.destinations.get(mapping.destination()).hasTransactions();
    needed =
        totals.stream()
            .flatMap(
                total ->
                    Stream.of(
                        field(mapping, total, total.sum()), field(mapping, total, total.by())))
            .filter(field -> field >= 0)
            .map(this::name)
            .toList();
  }

  /** Takes a record that was read back. */
  void see(Held record) {
    if (!canBeAsked && !totals.isEmpty()) {
      seen.add(((ObjectNode) Json.read(record.json())).retain(needed));
    }
  }

  /** {@code allSeen} says whether every record was read back. */
  List<Verification.Total> compare(boolean allSeen) {
    if (totals.isEmpty()) {
      return List.of();
    }
    if (!canBeAsked && !allSeen) {
      notes.accept(
          "Its totals are not checked: those of an API need all its records to be read back.");
      return List.of();
    }
    if (canBeAsked
        && new DestinationSums(migration, mapping).countsOnlyOwn()
        && !OwnRecords.isNone(sql, mapping.staged())) {
      notes.accept(
          "Its totals count only its own records, as they were not in the project before its first write.");
    }
    PlanTable lines =
        migration.planner().table(new Plan(sql, mapping, new Selection("true", 0, true)), false);
    return totals.stream()
        .map(
            total -> {
              try {
                return compare(
                    lines,
                    total,
                    field(mapping, total, total.sum()),
                    field(mapping, total, total.by()));
              } catch (SqlFailure e) {
                throw ServerErrors.isPassing(e.reason())
                    ? e
                    : total
                        .place()
                        .refuse(
                            "the "
                                + total.label()
                                + " cannot be worked out: "
                                + ServerErrors.sentence(e.reason()));
              }
            })
        .toList();
  }

  private Verification.Total compare(PlanTable lines, Proof.Total total, int sum, int by) {
    sql.execute(
        "drop table if exists pg_temp.layover_totals, pg_temp.layover_accounted, pg_temp.layover_source_values; create temp table layover_totals (key text, total numeric, result_id text)");
    if (canBeAsked) {
      new DestinationSums(migration, mapping).load(sum, by);
    } else {
      CopyWriter.lines(
          sql,
          DestinationSums.TABLE,
          seen.stream()
              .map(
                  record ->
                      CopyText.encode(
                          new String[] {
                            by < 0 ? "all" : Json.text(record.get(name(by))),
                            sum < 0 ? "1" : number(record.get(name(sum))),
                            null
                          })));
    }
    readSource(total, sum, by);
    boolean isReference = by >= 0 && mapping.isReference(by);
    String type = by < 0 || isReference ? "text" : mapping.fields().get(by).type();
    UnaryOperator<String> typed =
        text ->
            type.equals("text")
                ? text
                : "case when layover.is_valid("
                    + text
                    + ", "
                    + literal(type)
                    + ") then "
                    + text
                    + "::"
                    + quote(type)
                    + " end";
    boolean anyKept =
        sql.exists("select from layover.kept_value where table_id = ?", mapping.staged().id());
    // Where a conflict was settled for the destination, its value counts as a change.
    BiFunction<Integer, String, String> orKept =
        (field, staged) ->
            !anyKept
                ? staged
                : "(case when c0 in (select row_id from layover.kept_value where table_id = "
                    + mapping.staged().id()
                    + " and field = "
                    + literal(name(field))
                    + ") then layover.field(s.result_raw_content, "
                    + literal(name(field))
                    + ") else "
                    + staged
                    + " end)";
    sql.without(
        "nestloop",
        () ->
            sql.execute(
                Template.fill(
                    ROWS,
                    Map.of(
                        "lines",
                        lines.relation(),
                        "dispositions",
                        Dispositions.of(sql, mapping.staged()),
                        "kept",
                        anyKept
                            ? "join (select row_id as c0, result_raw_content from "
                                + mapping.staged().stage()
                                + ") s using (c0)"
                            : "",
                        "label",
                        by < 0 ? "'all'" : lines.field(by),
                        "key",
                        by < 0
                            ? "'all'::text"
                            : isReference
                                ? orKept.apply(
                                    by,
                                    "coalesce("
                                        + lines.key(by, false)
                                        + ", 'source key ' || "
                                        + lines.field(by)
                                        + ")")
                                : anyKept
                                    ? typed.apply(orKept.apply(by, lines.field(by) + "::text"))
                                    : lines.field(by),
                        "sourceKey",
                        isReference ? "'source key ' || o.label" : typed.apply("o.label"),
                        "value",
                        sum < 0
                            ? "1::numeric"
                            : "layover.number_in("
                                + orKept.apply(sum, lines.field(sum) + "::text")
                                + ")"))));
    return account(total, sum, by, typed.apply("key"));
  }

  /**
   * A column that only the playbook or a hand has made has no value in the source, and starts from
   * where it was made.
   */
  private void readSource(Proof.Total total, int sum, int by) {
    StagedTable table = mapping.staged();
    for (String relation : List.of(table.original(), table.layer(sql), table.stage())) {
      try {
        sql.tentatively(
            () ->
                sql.execute(
                    "create temp table layover_source_values as select row_id, ("
                        + (by < 0 ? "'all'" : mapping.fields().get(by).expression())
                        + ")::text as label, "
                        + (sum < 0
                            ? "1::numeric"
                            : "layover.number_in(("
                                + mapping.fields().get(sum).expression()
                                + ")::text)")
                        + " as value from "
                        + relation
                        + " as "
                        + quote(table.name())));
        if (!relation.equals(table.original())) {
          notes.accept(
              "The "
                  + total.label()
                  + " cannot be worked out from the source's own columns. Its figure for the source is that of the source's rows "
                  + (relation.equals(table.stage())
                      ? "as they are staged."
                      : "after the playbook."));
        }
        return;
      } catch (SqlFailure e) {
        if (!e.is("22", "42") || relation.equals(table.stage())) {
          throw e;
        }
      }
    }
  }

  private Verification.Total account(Proof.Total total, int sum, int by, String theirs) {
    ColumnType summed = sum < 0 ? null : mapping.fields().get(sum).destination().type();
    List<String> columns =
        Stream.concat(TERMS.stream().map(Names::snake), Stream.of("left_over")).toList();
    List<List<String>> found =
        sql.list(
            Template.fill(
                ACCOUNT,
                Map.of(
                    "theirs",
                    theirs,
                    "most",
                    by < 0 ? 0 : MOST_GROUPS,
                    "slack",
                    summed == null
                        ? "0"
                        : summed.staged().equals("float4")
                            ? "1e-7"
                            : summed.kind() == Kind.FLOAT || summed.staged().equals(ColumnType.ANY)
                                ? "1e-12"
                                : "0",
                    "sums",
                    TERMS.stream()
                        .map(
                            term ->
                                "coalesce(sum(amount) filter (where term = "
                                    + literal(term)
                                    + "), 0) as "
                                    + Names.snake(term))
                        .collect(joining(", ")),
                    "totals",
                    columns.stream()
                        .map(column -> "trim_scale(round(coalesce(sum(" + column + "), 0), 6))")
                        .collect(joining(", ")),
                    "figures",
                    columns.stream()
                        .map(column -> "trim_scale(round(" + column + ", 6))")
                        .collect(joining(", ")))),
            row -> {
              List<String> values = new ArrayList<>();
              for (int i = 1; i <= columns.size() + 3; i++) {
                values.add(row.getString(i));
              }
              return values;
            });
    List<String> all = found.get(0);
    return new Verification.Total(
        total.label(),
        IntStream.of(sum, by)
            .filter(field -> field >= 0)
            .boxed()
            .flatMap(field -> mapping.fields().get(field).inputs().stream())
            .toList(),
        Long.parseLong(all.get(10)),
        Long.parseLong(all.get(11)),
        all.get(8),
        all.get(7),
        found.stream()
            .skip(by < 0 ? 0 : 1)
            .filter(line -> !line.get(9).equals("0"))
            .limit(3)
            .map(line -> new Verification.Example(line.get(0), line.get(8), line.get(7)))
            .toList(),
        found.stream()
            .map(
                line ->
                    new Verification.Line(
                        line.get(0),
                        line.get(1),
                        line.get(2),
                        line.get(3),
                        line.get(4),
                        line.get(5),
                        line.get(6),
                        line.get(7),
                        line.get(9)))
            .toList());
  }

  private static @Nullable String number(@Nullable JsonNode value) {
    return Optional.ofNullable(Json.text(value))
        .map(Numbers::parse)
        .map(BigDecimal::toPlainString)
        .orElse(null);
  }

  private String name(int field) {
    return mapping.fields().get(field).name();
  }

  /** By the destination's name or the staged one; -1 for none. */
  private static int field(Mapping mapping, Proof.Total total, @Nullable String name) {
    if (name == null) {
      return -1;
    }
    List<String> names = mapping.target().fieldNames();
    int field =
        Names.find(name, names)
            .map(names::indexOf)
            .or(
                () ->
                    IntStream.range(0, names.size())
                        .filter(
                            i ->
                                mapping
                                    .fields()
                                    .get(i)
                                    .inputs()
                                    .equals(mapping.staged().readable(name).stream().toList()))
                        .boxed()
                        .findFirst())
            .orElseThrow(
                () ->
                    total
                        .place()
                        .refuse(
                            "a total names \""
                                + name
                                + "\", which is not among the fields that are sent. "
                                + Words.suggest(name, names)));
    if (mapping.fields().get(field).isLate() && !mapping.isReference(field)) {
      throw total
          .place()
          .refuse(
              "a total names \""
                  + name
                  + "\", which Python or a lookup gives. Name a field that SQL can work out.");
    }
    return field;
  }
}
