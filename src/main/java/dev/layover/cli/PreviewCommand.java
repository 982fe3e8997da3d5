package dev.layover.cli;

import static java.util.stream.Collectors.joining;

import dev.layover.postgres.SqlScript;
import dev.layover.project.Project;
import dev.layover.restore.Preview;
import dev.layover.restore.Tables;
import dev.layover.run.RefusedException;
import dev.layover.staging.Staging;
import dev.layover.text.Words;
import java.io.PrintWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "preview",
    description = "Show what would be sent for a few rows, and write nothing.")
final class PreviewCommand extends TablesCommand {
  private static final int MOST_ROWS = 10_000;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "How many rows of each table. Default: 5.")
  int limit = 5;

  @Option(
      names = "--where",
      paramLabel = "SQL",
      description = "Which rows. Default: the first that are still to be created.")
  @Nullable String where;

  @Mixin final Given given = new Given();

  @Override
  int run(Project project, Staging staging) {
    if (limit < 1 || limit > MOST_ROWS) {
      throw new RefusedException(
          "--limit takes a number from 1 to " + Words.number(MOST_ROWS) + ".");
    }
    if (where != null && SqlScript.split("select (" + where + "\n)").size() != 1) {
      throw new RefusedException("--where takes one condition, with no semicolon.");
    }
    List<Preview.Row> rows =
        reading(
            project,
            staging,
            given,
            migration ->
                staging
                    .sql()
                    .inTransaction(
                        true, () -> Preview.of(new Tables(migration, tables), where, limit)));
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
                            "outcome",
                            row.outcome(),
                            "code",
                            row.code(),
                            "message",
                            row.message(),
                            "warnings",
                            row.warnings(),
                            "fields",
                            row.fields()))
                .toList()),
        out -> {
          rows.forEach(row -> print(row, out));
          out.println(
              rows.isEmpty()
                  ? "There is no such row."
                  : "This was a preview. Nothing was written.");
        });
    return Exit.DONE;
  }

  private static void print(Preview.Row row, PrintWriter out) {
    out.println(
        row.table()
            + ", row_id "
            + row.rowId()
            + ": "
            + row.outcome()
            + (row.message() == null ? "" : ", as " + TextTable.printable(row.message())));
    row.warnings().forEach(warning -> out.println("Warning: " + TextTable.printable(warning)));
    TextTable table = new TextTable(List.of("Source", "Field", "Destination"));
    for (Preview.Cell cell : row.fields()) {
      String source =
          cell.source().entrySet().stream()
              .map(column -> column.getKey() + " = " + shown(column.getValue()))
              .collect(joining(", "));
      table.add(
          source,
          cell.field(),
          cell.remark() != null ? "(" + cell.remark() + ")" : shown(cell.value()));
    }
    table.print(out);
    out.println();
  }

  private static String shown(@Nullable String value) {
    return TextTable.cell(value, 60);
  }
}
