package dev.layover.setup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.layover.run.RefusedException;
import dev.layover.setup.app.Samples;
import dev.layover.spi.Source;
import dev.layover.spi.schema.Catalog;
import dev.layover.spi.schema.Table;
import dev.layover.text.Messages;
import java.util.List;

/** Selects the source tables that {@code init} writes a project for, and finds their columns. */
final class ChosenTables {
  private static final int SAMPLE = 200;

  private ChosenTables() {}

  /** Returns the named tables, or all that the source lists if there are no names. */
  static Catalog of(Source source, List<String> names) {
    List<Table> tables =
        names.isEmpty()
            ? source.catalog().tables()
            : names.stream()
                .map(
                    name ->
                        source
                            .find(name)
                            .orElseThrow(
                                () ->
                                    new RefusedException(
                                        "--table: the source has no \""
                                            + name
                                            + "\". "
                                            + Messages.suggest(name, source.catalog().names()))))
                .distinct()
                .toList();
    if (tables.isEmpty()) {
      throw new RefusedException(
          source.hasUnknownColumns()
              ? "An API does not list what it has. Name its paths, as in: --table /contacts,/matters"
              : "The source has no tables. Check that its URL names the right database, or a folder with .csv, .xlsx, .json or other files of tables."
                  + (source.nonTableNames().isEmpty()
                      ? ""
                      : "\nIt has: " + Messages.list(source.nonTableNames()) + "."));
    }
    return new Catalog(
        tables.stream()
            .map(table -> source.hasUnknownColumns() ? sampled(source, table) : table)
            .toList());
  }

  private static Table sampled(Source source, Table table) {
    if (!source.parentColumns(table).isEmpty()) {
      throw new RefusedException(
          table.name()
              + " is read parent by parent. Leave it out here, and then add it to layover.yml with a reference to its parent.");
    }
    return table.asRead(Samples.extract(source, table, Samples.request(SAMPLE, UTF_8)).columns());
  }
}
