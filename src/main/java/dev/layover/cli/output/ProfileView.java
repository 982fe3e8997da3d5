package dev.layover.cli.output;

import static dev.layover.text.Messages.count;
import static java.util.Objects.requireNonNullElse;

import dev.layover.api.result.Listings;
import dev.layover.profile.ColumnRoles;
import dev.layover.profile.DuplicateGroup;
import dev.layover.profile.Profile;
import dev.layover.text.Messages;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Prints a profile, and groups of duplicates. */
public final class ProfileView {
  private static final int SHOWN_GROUPS = 20;
  private static final int SHOWN_COLUMNS = 7;

  private ProfileView() {}

  public static void print(Profile profile, PrintWriter out) {
    profile.tables().forEach(table -> printTable(table, out));
    printSummary(profile, out);
  }

  /** Prints a line for each table, and for each table of documents. */
  public static void printSummary(Profile profile, PrintWriter out) {
    TextTable tables =
        new TextTable(
            List.of("Table", "Rows", "Columns", "Dirty values", "Orphans", "Likely duplicates"));
    profile
        .tables()
        .forEach(
            table ->
                tables.add(
                    table.table(),
                    table.rows(),
                    (long) table.columns().size(),
                    table.dirtyValues(),
                    table.orphans(),
                    table.duplicates().surplus()));
    tables.printWithTotal(out);
    if (!profile.documents().isEmpty()) {
      TextTable files =
          new TextTable(List.of("Documents of", "Files", "Bytes", "Missing", "Belong to no row"));
      profile
          .documents()
          .forEach(
              each ->
                  files.add(
                      each.of(), each.files(), each.bytes(), each.missing(), each.unclaimed()));
      out.println();
      files.printWithTotal(out);
    }
  }

  public static void printDuplicates(Listings.DuplicateGroups found, PrintWriter out) {
    found.groups().stream()
        .collect(
            Collectors.groupingBy(DuplicateGroup::table, LinkedHashMap::new, Collectors.toList()))
        .forEach((table, groups) -> printGroups(table, groups, out));
    out.println(
        found.groups().isEmpty()
            ? "No duplicates were found. To go by columns of your choice: layover duplicates TABLE --by COLUMN,COLUMN"
            : "Next: ask the client with layover sheet duplicates -o duplicates.xlsx, or merge with: layover duplicates TABLE --merge");
  }

  private static void printGroups(String name, List<DuplicateGroup> groups, PrintWriter out) {
    List<String> all = List.copyOf(groups.get(0).rows().get(0).values().keySet());
    List<String> columns =
        all.stream()
            .sorted(
                Comparator.comparing(
                    column ->
                        !(column.equals(all.get(0))
                            || ColumnRoles.isName(column)
                            || ColumnRoles.isContactDetail(column))))
            .limit(SHOWN_COLUMNS)
            .toList();
    out.println(
        name
            + ": "
            + count(groups.size(), "group")
            + (groups.size() > SHOWN_GROUPS ? ", of which --json shows all" : "")
            + ". The first row of each would stay.");
    TextTable table =
        new TextTable(
            Stream.of(Stream.of("Group", "row_id"), columns.stream(), Stream.of("They differ in"))
                .flatMap(part -> part)
                .toList());
    for (int i = 0; i < Math.min(SHOWN_GROUPS, groups.size()); i++) {
      DuplicateGroup group = groups.get(i);
      for (DuplicateGroup.Row row : group.rows().stream().limit(SHOWN_GROUPS).toList()) {
        boolean isFirst = row.equals(group.rows().get(0));
        table.add(
            Stream.of(
                    Stream.of(isFirst ? Integer.toString(i + 1) : "", Long.toString(row.rowId())),
                    columns.stream()
                        .map(
                            column ->
                                Messages.brief(
                                    requireNonNullElse(row.values().get(column), ""), 28)),
                    Stream.of(isFirst ? Messages.list(group.differences()) : ""))
                .flatMap(part -> part)
                .toArray());
      }
    }
    table.print(out);
    out.println();
  }

  private static void printTable(Profile.TableProfile profile, PrintWriter out) {
    out.println(
        profile.table()
            + ": "
            + count(profile.rows(), "row")
            + (profile.leftOut() == 0
                ? ""
                : ", and " + Messages.number(profile.leftOut()) + " left out")
            + ". Key: "
            + profile.keysInWords()
            + ".");
    TextTable table =
        new TextTable(List.of("Column", "Holds", "Filled", "Distinct", "Range", "Commonest"));
    table.alignRight(2);
    profile
        .columns()
        .forEach(
            column ->
                table.add(
                    column.column(),
                    column.holds(),
                    100 * column.filled() / Math.max(1, profile.rows()) + "%",
                    column.distinct(),
                    column.range(),
                    Messages.brief(column.commonestInWords(), 60)));
    table.print(out);
    List<String> lines = new ArrayList<>();
    profile
        .columns()
        .forEach(
            column ->
                column
                    .dirty()
                    .forEach(
                        dirt ->
                            lines.add(
                                "Dirty: "
                                    + column.column()
                                    + ", "
                                    + count(dirt.rows(), "row")
                                    + ": "
                                    + dirt.problem()
                                    + examples(dirt.examples())
                                    + ".")));
    profile
        .references()
        .forEach(
            link ->
                lines.add(
                    String.join(", ", link.columns())
                        + " "
                        + link.verb()
                        + " "
                        + link.table()
                        + (link.evidence().isEmpty() ? "" : " (" + link.evidence() + ")")
                        + (link.orphans() == 0
                            ? ""
                            : ", with "
                                + count(link.orphans(), "orphan")
                                + examples(link.examples()))
                        + "."));
    if (profile.duplicates().groups() > 0) {
      lines.add(
          "Likely duplicates: "
              + count(profile.duplicates().groups(), "group")
              + ". See: layover duplicates "
              + profile.table());
    }
    lines.forEach(line -> out.println(TextTable.printable(line)));
    out.println();
  }

  private static String examples(List<String> values) {
    List<String> shown =
        values.stream()
            .filter(value -> !value.isEmpty())
            .map(value -> "\"" + Messages.brief(value, 40) + "\"")
            .toList();
    return shown.isEmpty() ? "" : ", such as " + String.join(", ", shown);
  }
}
