package dev.layover.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.project.Project;
import dev.layover.project.StagedNames;
import dev.layover.restore.Tables;
import dev.layover.restore.Trace;
import dev.layover.staging.Staging;
import dev.layover.text.Json;
import dev.layover.text.Words;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "trace",
    description = "Show one record: original, staged, sent, result, log, parents and children.")
final class TraceCommand extends ProjectCommand {
  @Parameters(index = "0", paramLabel = "TABLE", description = "A table of layover.yml.")
  String table = "";

  @Parameters(
      index = "1",
      paramLabel = "KEY",
      description =
          "The source's key, with commas between its parts; or a result_id or reference code; or '#ROW_ID'.")
  String key = "";

  @Mixin final Given given = new Given();

  @Override
  List<String> tables() {
    return List.of(table);
  }

  @Override
  int run(Project project, Staging staging) {
    boolean restores = project.tables().stream().anyMatch(spec -> spec.destination() != null);
    List<Trace> rows =
        reading(
            project,
            staging,
            given,
            migration ->
                Trace.of(
                    project,
                    staging.sql(),
                    restores ? Tables.forVerifying(migration, List.of()) : null,
                    project.table(table).orElseThrow(),
                    key));
    report(
        object(
            "rows",
            rows.stream()
                .map(
                    row ->
                        object(
                            "table",
                            row.table(),
                            "row_id",
                            row.rowId(),
                            "state",
                            row.state(),
                            "original",
                            row.original(),
                            "staged",
                            row.staged(),
                            "sent",
                            row.sent(),
                            "result",
                            row.result(),
                            "log",
                            row.log(),
                            "parents",
                            json(row.parents()),
                            "children",
                            json(row.children())))
                .toList()),
        out -> rows.forEach(row -> print(row, out)));
    return Exit.DONE;
  }

  private static List<?> json(List<Trace.Kin> all) {
    return all.stream()
        .map(
            kin ->
                object(
                    "table",
                    kin.table(),
                    "by",
                    kin.by(),
                    "rows",
                    kin.rows(),
                    "first",
                    kin.first().stream()
                        .map(
                            row ->
                                object(
                                    "row_id",
                                    row.rowId(),
                                    "key",
                                    row.key(),
                                    "state",
                                    row.state(),
                                    "result_id",
                                    row.resultId()))
                        .toList()))
        .toList();
  }

  private static void print(Trace row, PrintWriter out) {
    JsonNode staged = row.staged();
    out.println(
        TextTable.printable(
            row.table()
                + ", row_id "
                + row.rowId()
                + ": "
                + row.state()
                + ", in batch "
                + staged.path("batch_number")
                + Stream.of(
                        "result_id",
                        "result_referencecode",
                        "status_subject",
                        "row_exclusion",
                        "row_merged_into")
                    .filter(staged::hasNonNull)
                    .map(name -> "; " + name + " " + staged.get(name).asText())
                    .collect(joining())));
    TextTable values = new TextTable(List.of("Column", "Original", "Staged", "Sent", "Result"));
    Stream.of(
            staged.properties().stream()
                .map(Map.Entry::getKey)
                .filter(name -> !StagedNames.OWN_COLUMNS.contains(name)),
            row.sent().keySet().stream(),
            row.result().properties().stream().map(Map.Entry::getKey))
        .flatMap(names -> names)
        .distinct()
        .forEach(
            name ->
                values.add(
                    name,
                    cell(row.original(), name),
                    StagedNames.OWN_COLUMNS.contains(name) ? "" : cell(staged, name),
                    row.sent().containsKey(name) ? shown(row.sent().get(name)) : "",
                    cell(row.result(), name)));
    values.print(out);
    row.log().forEach(line -> out.println("Log: " + TextTable.printable(line)));
    row.parents()
        .forEach(
            kin ->
                out.println(
                    "Parent by "
                        + kin.by()
                        + ": "
                        + (kin.rows() == 0
                            ? "no one row of " + kin.table() + " that can be restored"
                            : kin.table() + " " + words(kin))));
    row.children()
        .forEach(
            kin ->
                out.println(
                    "Children by "
                        + kin.table()
                        + "."
                        + kin.by()
                        + ": "
                        + words(kin)
                        + (kin.rows() > kin.first().size()
                            ? ", and " + Words.number(kin.rows() - kin.first().size()) + " more"
                            : "")));
    out.println();
  }

  private static String words(Trace.Kin kin) {
    return TextTable.printable(
        kin.first().stream()
            .map(
                row ->
                    row.key()
                        + " ("
                        + row.state()
                        + (row.resultId() == null ? "" : " as " + row.resultId())
                        + ")")
            .collect(joining(", ")));
  }

  private static String cell(JsonNode values, String name) {
    return values.has(name) ? shown(Json.text(values.get(name))) : "";
  }

  private static String shown(@Nullable String value) {
    return TextTable.cell(value, 40);
  }
}
