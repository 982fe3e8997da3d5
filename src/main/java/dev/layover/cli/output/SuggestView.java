package dev.layover.cli.output;

import static dev.layover.text.Messages.count;
import static java.util.Objects.requireNonNullElse;

import dev.layover.api.result.SuggestResult;
import dev.layover.suggest.Confidence;
import dev.layover.suggest.Suggestion;
import java.io.PrintWriter;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Prints proposals for a mapping. */
public final class SuggestView {
  private SuggestView() {}

  public static void print(
      SuggestResult result, boolean accepts, boolean tookLikely, PrintWriter out) {
    result.tables().forEach(table -> printTable(table, out));
    out.println("Tables: " + tally(result.tables().stream().map(Suggestion::confidence)) + ".");
    out.println(
        "Fields: "
            + tally(
                result.tables().stream()
                    .flatMap(table -> table.fields().stream())
                    .map(Suggestion.Field::confidence))
            + ".");
    if (!accepts) {
      out.println(
          "Nothing was written. To put the sure ones into layover.yml, and the rest there as comments, add --accept.");
      return;
    }
    out.println(
        (result.written() ? "Wrote layover.yml." : "layover.yml has all that already.")
            + (result.open() == 0
                ? ""
                : " Left for you to decide: "
                    + count(result.open(), "line")
                    + ", marked #?. Delete the mark to take one."));
    out.println(
        result.toModel()
            ? "Next: layover backup, which fills the model's tables"
            : result.open() == 0
                ? "Next: layover check"
                : "Next: decide them, then layover check. "
                    + (tookLikely ? "" : "--accept --likely takes the likely ones. ")
                    + "To ask the client about values: layover sheet values -o values.xlsx");
  }

  private static void printTable(Suggestion table, PrintWriter out) {
    out.println(
        TextTable.printable(
            table.table()
                + (table.confidence() == null
                    ? ": no table is proposed ("
                    : " -> " + table.to() + " (" + table.confidence().word() + ": ")
                + table.reason()
                + ")"));
    TextTable lines = new TextTable(List.of("  Staged", "Goes to", "How sure", "Why"));
    for (Suggestion.Field field : table.fields()) {
      lines.add(
          "  " + String.join(" + ", field.from()),
          field.field(),
          field.confidence().word(),
          field.reason());
      field
          .values()
          .forEach(
              value ->
                  lines.add(
                      "    " + TextTable.cell(value.value(), 30),
                      "  " + requireNonNullElse(value.to(), "?"),
                      value.confidence() == null ? "" : value.confidence().word(),
                      value.reason()));
    }
    table
        .references()
        .forEach(
            reference ->
                lines.add(
                    "  " + String.join(", ", reference.columns()),
                    "refers to " + reference.table(),
                    reference.confidence().word(),
                    reference.reason()));
    if (!table.fields().isEmpty() || !table.references().isEmpty()) {
      lines.print(out);
    }
    if (!table.match().isEmpty()) {
      out.println(
          TextTable.printable(
              "  It could match by "
                  + String.join(", ", table.match())
                  + ": the destination has some of these records."));
    }
    table
        .unfilled()
        .forEach(
            column ->
                out.println(
                    TextTable.printable(
                        "  Required, with no sure field: "
                            + column.column()
                            + " ("
                            + column.inWords()
                            + ")")));
    if (!table.unplaced().isEmpty()) {
      out.println("  No place for: " + String.join(", ", table.unplaced()));
    }
    out.println();
  }

  private static String tally(Stream<@Nullable Confidence> confidences) {
    Map<String, Long> counts = new LinkedHashMap<>();
    confidences
        .sorted(Comparator.nullsLast(Comparator.<Confidence>naturalOrder()))
        .forEach(
            each -> counts.merge(each == null ? "with no proposal" : each.word(), 1L, Long::sum));
    return counts.isEmpty() ? "none" : RunsView.words(counts);
  }
}
