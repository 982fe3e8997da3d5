package dev.layover.restore;

import static dev.layover.postgres.Quoting.literal;
import static dev.layover.postgres.Quoting.quote;

import dev.layover.connector.ColumnType;
import dev.layover.connector.Kind;
import dev.layover.connector.Table;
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
import dev.layover.staging.State;
import dev.layover.staging.Verification;
import dev.layover.text.Json;
import dev.layover.text.Names;
import dev.layover.text.Template;
import dev.layover.text.Words;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Works a project's totals out in staging and in the destination, each by its own SQL, and compares
 * them.
 */
final class Totals {
  private static final String COMPARE =
      """
      with sides as (select s.key, s.size * {slack} as slack, round(s.total, 6) as staged, round(coalesce(d.total, 0), 6) as held
        from (select {key} as key, coalesce(sum({total}), 0) as total, coalesce(sum(abs({total})), 0) as size from {relation} group by 1) s
        left join (select {theirs} as key, sum(total) as total from layover_totals group by 1) d on array[d.key] = array[s.key])
      select count(*), count(*) filter (where abs(staged - held) > slack), trim_scale(coalesce(sum(staged), 0)), trim_scale(coalesce(sum(held), 0)),
        array(select json_build_object('which', coalesce(key::text, 'none'), 'meant', trim_scale(staged)::text, 'found', trim_scale(held)::text)::text from sides where abs(staged - held) > slack order by key limit 3) as examples
      from sides""";

  private Totals() {}

  static List<Verification.Total> of(Migration migration, Mapping mapping, Consumer<String> notes) {
    List<Proof.Total> totals = mapping.spec().proof().totals();
    if (totals.isEmpty()) {
      return List.of();
    }
    if (!migration.destinations.get(mapping.destination()).hasTransactions()) {
      notes.accept("Its totals are not checked: an API cannot be asked for sums.");
      return List.of();
    }
    Sql sql = migration.sql();
    // A row that failed is missing from the destination's sum, and should show as that.
    String meant =
        "(result_id <> '' or not "
            + State.among(State.EXCLUDED, State.MERGED, State.GONE, State.SKIPPED)
            + ")";
    PlanTable table =
        migration.planner().table(new Plan(sql, mapping, new Selection(meant, 0, true)), false);
    try (Sql destination = migration.destinations.connect(mapping.destination())) {
      return totals.stream().map(total -> compare(sql, destination, table, total)).toList();
    }
  }

  private static Verification.Total compare(
      Sql sql, Sql destination, PlanTable table, Proof.Total total) {
    Mapping mapping = table.mapping();
    int sum = field(mapping, total, total.sum());
    int by = field(mapping, total, total.by());
    String mark =
        destination.with(connection -> connection.getMetaData().getIdentifierQuoteString());
    UnaryOperator<String> quoted = name -> mark + name.replace(mark, mark + mark) + mark;
    Table there = mapping.target().table();
    String group = by < 0 ? "" : quoted.apply(mapping.fields().get(by).name());
    ColumnType summed = sum < 0 ? null : mapping.fields().get(sum).destination().type();
    // Single precision is summed as double, and money has no plain spelling.
    String addend =
        summed == null
            ? ""
            : (summed.declared().endsWith("money")
                    ? "cast(%s as decimal(38, 4))"
                    : summed.kind() == Kind.FLOAT ? "%s * 1.0" : "%s")
                .formatted(quoted.apply(mapping.fields().get(sum).name()));
    boolean padded =
        by >= 0 && mapping.fields().get(by).destination().type().staged().equals("bpchar");
    String query =
        "select "
            + (by < 0 ? "'all'" : padded ? "rtrim(" + group + ")" : group)
            + ", "
            + (sum < 0 ? "count(*)" : "sum(" + addend + ")")
            + " from "
            + (there.schema().isEmpty() ? "" : quoted.apply(there.schema()) + ".")
            + quoted.apply(there.name())
            + (by < 0 ? "" : " group by " + group);
    boolean isText = by < 0 || mapping.isReference(by);
    try {
      sql.execute(
          "drop table if exists pg_temp.layover_totals; create temp table layover_totals (key text, total numeric)");
      destination.inTransaction(
          () ->
              destination.with(
                  connection -> {
                    try (Statement statement = connection.createStatement()) {
                      statement.setFetchSize(10_000);
                      List<String> lines = new ArrayList<>();
                      for (ResultSet rows = statement.executeQuery(query); rows.next(); ) {
                        lines.add(
                            CopyText.encode(new String[] {rows.getString(1), rows.getString(2)}));
                        if (lines.size() == 10_000) {
                          CopyWriter.lines(sql, "layover_totals", lines.stream());
                          lines.clear();
                        }
                      }
                      return CopyWriter.lines(sql, "layover_totals", lines.stream());
                    }
                  }));
      String type = isText ? "text" : mapping.fields().get(by).type();
      return sql.list(
              Template.fill(
                  COMPARE,
                  Map.of(
                      "relation",
                      table.relation(),
                      "key",
                      by < 0 ? "'all'::text" : isText ? table.key(by, true) : table.field(by),
                      "theirs",
                      "case when layover.is_valid(key, "
                          + literal(type)
                          + ") then key::"
                          + quote(type)
                          + " end",
                      "total",
                      sum < 0 ? "1::numeric" : "layover.number_in(" + table.field(sum) + "::text)",
                      "slack",
                      summed == null
                          ? "0"
                          : summed.staged().equals("float4")
                              ? "1e-7"
                              : summed.kind() == Kind.FLOAT
                                      || summed.staged().equals(ColumnType.ANY)
                                  ? "1e-12"
                                  : "0")),
              row ->
                  new Verification.Total(
                      total.label(),
                      IntStream.of(sum, by)
                          .filter(field -> field >= 0)
                          .boxed()
                          .flatMap(field -> mapping.fields().get(field).inputs().stream())
                          .toList(),
                      row.getLong(1),
                      row.getLong(2),
                      row.getString(3),
                      row.getString(4),
                      Sql.strings(row, "examples").stream()
                          .map(json -> Json.read(json, Verification.Example.class))
                          .toList()))
          .get(0);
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
