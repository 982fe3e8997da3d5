package dev.layover.profile;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.layover.review.Pages;
import dev.layover.run.RefusedException;
import dev.layover.text.OutputFiles;
import dev.layover.text.Spreadsheet;
import java.io.OutputStreamWriter;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes a profile as a page or as a workbook. */
public final class ProfileFiles {
  private ProfileFiles() {}

  /** Refuses a file whose name does not say which of the two it is to be. */
  public static void requireKnownKind(Path file) {
    if (!file.toString().matches("(?i).*\\.(html?|xlsx)")) {
      throw new RefusedException(
          "A profile is a page or a workbook: give it a name that ends in .html or .xlsx. For JSON, use --json.");
    }
  }

  public static void write(Profile profile, Path file) {
    OutputFiles.replace(
        file,
        out -> {
          if (file.toString().matches("(?i).*\\.xlsx")) {
            Spreadsheet.write(tabs(profile), out);
          } else {
            Pages.write(
                "profile.ftlh", Map.of("profile", profile), new OutputStreamWriter(out, UTF_8));
          }
        });
  }

  private static List<Spreadsheet.Tab> tabs(Profile profile) {
    return List.of(
        tab(
            profile,
            "Tables",
            "Table:28|Rows:12|Left out:10|Columns:10|Keys:40|Dirty values:14|Orphans:10|Groups of likely duplicates:16|Surplus rows:14",
            profile.tables().stream()
                .map(
                    table ->
                        row(
                            table.table(),
                            table.rows(),
                            table.leftOut(),
                            table.columns().size(),
                            table.keysInWords(),
                            table.dirtyValues(),
                            table.orphans(),
                            table.duplicates().groups(),
                            table.duplicates().surplus()))),
        tab(
            profile,
            "Columns",
            "Table:24|Column:24|Name in the source:24|Type:12|Holds:28|Filled:12|Filled, %:10|Distinct:12|Range:30|Longest:10|Commonest:70",
            profile.tables().stream()
                .flatMap(
                    table ->
                        table.columns().stream()
                            .map(
                                column ->
                                    row(
                                        table.table(),
                                        column.column(),
                                        column.sourceName(),
                                        column.type(),
                                        column.holds(),
                                        column.filled(),
                                        100 * column.filled() / Math.max(1, table.rows()),
                                        column.distinct(),
                                        column.range(),
                                        column.longest(),
                                        column.commonestInWords())))),
        tab(
            profile,
            "Dirty values",
            "Table:24|Column:24|Problem:40|Rows:12|Examples:70",
            profile.tables().stream()
                .flatMap(
                    table ->
                        table.columns().stream()
                            .flatMap(
                                column ->
                                    column.dirty().stream()
                                        .map(
                                            dirt ->
                                                row(
                                                    table.table(),
                                                    column.column(),
                                                    dirt.problem(),
                                                    dirt.rows(),
                                                    String.join(" | ", dirt.examples())))))),
        tab(
            profile,
            "References",
            "Table:24|Columns:24|Refer to:24|Certainty:12|Orphans:12|Examples:30|Evidence:60",
            profile.tables().stream()
                .flatMap(
                    table ->
                        table.references().stream()
                            .map(
                                link ->
                                    row(
                                        table.table(),
                                        String.join(", ", link.columns()),
                                        link.table(),
                                        link.certainty(),
                                        link.orphans(),
                                        String.join(" | ", link.examples()),
                                        link.evidence())))),
        tab(
            profile,
            "Documents",
            "Table:28|Of:24|Files:12|Bytes:18|Largest:16|Missing:10|Unclaimed:12|Types:60",
            profile.documents().stream()
                .map(
                    files ->
                        row(
                            files.table(),
                            files.of(),
                            files.files(),
                            files.bytes(),
                            files.largest(),
                            files.missing(),
                            files.unclaimed(),
                            files.typesInWords()))));
  }

  /** {@code columns} has each heading with its width, as in {@code Table:24|Rows:12}. */
  private static Spreadsheet.Tab tab(
      Profile profile, String name, String columns, Stream<List<@Nullable Object>> rows) {
    return new Spreadsheet.Tab(
        name,
        List.of(
            name + " of " + profile.project(),
            "As staged at " + profile.madeAt() + ", without excluded, merged and gone rows."),
        Stream.of(columns.split("\\|", -1))
            .map(column -> column.split(":", -1))
            .map(parts -> Spreadsheet.Column.shown(parts[0], Integer.parseInt(parts[1])))
            .toList(),
        rows.toList());
  }

  private static List<@Nullable Object> row(@Nullable Object... cells) {
    return Arrays.asList(cells);
  }
}
