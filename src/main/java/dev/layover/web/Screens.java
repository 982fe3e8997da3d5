package dev.layover.web;

import static java.util.Objects.requireNonNullElse;

import dev.layover.api.ProjectView;
import dev.layover.api.result.RowStates;
import dev.layover.api.result.StatusResult;
import dev.layover.project.StagedNames;
import dev.layover.review.Trace;
import dev.layover.run.RefusedException;
import dev.layover.staging.table.RowState;
import dev.layover.text.Json;
import io.javalin.http.Context;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;

/** Asks the facade for what each screen shows. A screen has no rule of its own. */
public record Screens(ProjectView view) {
  /**
   * What a page shows.
   *
   * @param command the words after {@code layover} that give the same in a terminal
   */
  record Screen(String template, String title, List<String> command, Map<String, ?> values) {}

  /** A table's rows, with a share for each state that any table has. */
  public record Line(String table, long rows, List<Share> shares) {}

  /** The rows in one state. */
  public record Share(RowState state, long rows) {}

  /** One column of a row, as it was backed up and as it is staged. */
  public record Field(
      String name, @Nullable String original, @Nullable String staged, boolean isEdited) {}

  /** A traced row, with its JSON as text. */
  public record Row(Trace trace, List<Field> fields, Map<String, @Nullable String> result) {}

  Screen overview(Context request) {
    StatusResult status = view.status(List.of());
    List<RowState> states =
        Stream.of(RowState.values())
            .filter(state -> status.states().total().rows(state) > 0)
            .toList();
    BiFunction<String, RowStates.ByState, Line> line =
        (name, counts) ->
            new Line(
                name,
                counts.rows(),
                states.stream().map(state -> new Share(state, counts.rows(state))).toList());
    return new Screen(
        "overview",
        "Overview",
        List.of("status"),
        Map.of(
            "status",
            status,
            "total",
            line.apply("", status.states().total()),
            "tables",
            status.states().tables().stream()
                .filter(table -> !table.unused())
                .map(table -> line.apply(table.table(), table.counts()))
                .toList()));
  }

  Screen errors(Context request) {
    List<String> tables = request.queryParams("table");
    return new Screen(
        "errors",
        "Errors",
        Stream.concat(Stream.of("errors"), tables.stream()).toList(),
        Map.of("errors", view.errors(tables, Map.of()), "tables", tables));
  }

  Screen record(Context request) {
    String table = requireNonNullElse(request.queryParam("table"), "");
    String key = requireNonNullElse(request.queryParam("key"), "").strip();
    List<Row> rows = List.of();
    String problem = "";
    try {
      rows =
          key.isEmpty()
              ? rows
              : view.trace(table, key, Map.of()).rows().stream().map(Screens::rowOf).toList();
    } catch (RefusedException e) {
      problem = String.valueOf(e.getMessage());
    }
    return new Screen(
        "record",
        "Record",
        key.isEmpty() ? List.of("trace", "TABLE", "KEY") : List.of("trace", table, key),
        Map.of(
            "tables",
            view.tableNames(),
            "table",
            table,
            "key",
            key,
            "rows",
            rows,
            "problem",
            problem));
  }

  Screen runs(Context request) {
    return new Screen("runs", "Runs", List.of("runs"), Map.of("runs", view.runs().runs()));
  }

  Screen run(Context request) {
    int number = NumberUtils.toInt(request.pathParam("number"));
    return new Screen(
        "run",
        "Run " + number,
        List.of("runs", Integer.toString(number)),
        Map.of("detail", view.runDetail(number)));
  }

  private static Row rowOf(Trace trace) {
    Map<String, @Nullable String> result = new LinkedHashMap<>();
    trace
        .result()
        .properties()
        .forEach(field -> result.put(field.getKey(), Json.text(field.getValue())));
    List<Field> fields =
        Stream.concat(trace.staged().propertyStream(), trace.original().propertyStream())
            .map(Map.Entry::getKey)
            .distinct()
            .filter(name -> !StagedNames.OWN_COLUMNS.contains(name))
            .map(
                name -> {
                  String original = Json.text(trace.original().get(name));
                  String staged = Json.text(trace.staged().get(name));
                  return new Field(name, original, staged, !Objects.equals(original, staged));
                })
            .toList();
    return new Row(trace, fields, result);
  }
}
