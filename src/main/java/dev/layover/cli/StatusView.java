package dev.layover.cli;

import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.review.Status;
import dev.layover.staging.Census;
import dev.layover.staging.State;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts by state, for people and for scripts. */
final class StatusView {
  private StatusView() {}

  static void print(Project project, Status status, PrintWriter out) {
    printCounts(status, out);
    advice(project, status).forEach(out::println);
  }

  /** Only the states that some row is in get a column, so each line adds up to its rows. */
  static void printCounts(Status status, PrintWriter out) {
    List<State> states =
        Arrays.stream(State.values()).filter(state -> status.rows(state) > 0).toList();
    boolean anyAdded = status.tables().stream().anyMatch(census -> census.added() != 0);
    List<String> headings =
        new ArrayList<>(
            anyAdded ? List.of("Table", "Read", "Added", "Rows") : List.of("Table", "Rows"));
    states.forEach(state -> headings.add(state.name().charAt(0) + state.word().substring(1)));
    TextTable table = new TextTable(headings);
    for (Census census : status.tables()) {
      // A model's table that no source fills.
      if (census.rows() == 0
          && census.table().shape().columns().stream()
              .allMatch(part -> part.declared().isEmpty())) {
        continue;
      }
      List<Long> numbers =
          new ArrayList<>(
              anyAdded ? List.of(census.table().rowsRead(), census.added()) : List.of());
      numbers.add(census.rows());
      states.forEach(state -> numbers.add(census.rows(state)));
      table.add(Stream.concat(Stream.of(census.table().name()), numbers.stream()).toArray());
    }
    table.printWithTotal(out);
  }

  static Map<String, @Nullable Object> json(Project project, Status status) {
    List<Object> tables = new ArrayList<>();
    for (Census census : status.tables()) {
      Map<String, @Nullable Object> table =
          Subcommand.object(
              "table",
              census.table().name(),
              "read",
              census.table().rowsRead(),
              "added",
              census.added());
      table.putAll(counts(census.rows(), census::rows));
      tables.add(table);
    }
    return Subcommand.object(
        "tables",
        tables,
        "total",
        counts(status.rows(), status::rows),
        "waiting",
        status.waiting().stream()
            .map(
                each ->
                    Subcommand.object(
                        "table", each.table(), "batch", each.batch(), "rows", each.rows()))
            .toList(),
        "next",
        advice(project, status));
  }

  private static Map<String, @Nullable Object> counts(long rows, ToLongFunction<State> inState) {
    Map<String, @Nullable Object> counts = Subcommand.object("rows", rows);
    Arrays.stream(State.values())
        .forEach(
            state -> counts.put(state.name().toLowerCase(Locale.ROOT), inState.applyAsLong(state)));
    return counts;
  }

  static List<String> advice(Project project, Status status) {
    Set<String> restored =
        project.tables().stream()
            .filter(table -> table.destination() != null)
            .map(TableSpec::name)
            .collect(Collectors.toSet());
    return status.advice(restored::contains);
  }
}
