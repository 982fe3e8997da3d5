package dev.layover.setup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.layover.connector.Catalog;
import dev.layover.connector.Extract;
import dev.layover.connector.FileOptions;
import dev.layover.connector.Request;
import dev.layover.connector.Source;
import dev.layover.connector.Table;
import dev.layover.run.RefusedException;
import dev.layover.text.Words;
import java.util.ArrayList;
import java.util.List;

/** The tables of a source that {@code init} writes a project for, with their columns. */
final class ChosenTables {
  private static final int SAMPLE = 200;

  private ChosenTables() {}

  /** With no names: all that it lists. */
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
                                            + Words.suggest(name, source.catalog().names()))))
                .distinct()
                .toList();
    if (tables.isEmpty()) {
      throw new RefusedException(
          source.isPacked()
              ? "An API does not list what it has. Name its paths, as in: --table /contacts,/matters"
              : "The source has no tables. Check that its URL names the right database, or a folder with .csv, .xlsx or .json files."
                  + (source.leftOut().isEmpty()
                      ? ""
                      : "\nIt has: " + Words.list(source.leftOut()) + "."));
    }
    return new Catalog(
        tables.stream().map(table -> source.isPacked() ? sampled(source, table) : table).toList());
  }

  private static Table sampled(Source source, Table table) {
    if (!source.readBy(table).isEmpty()) {
      throw new RefusedException(
          table.name()
              + " is read parent by parent. Leave it out here, and then add it to layover.yml with a reference to its parent.");
    }
    Request request = new Request(null, SAMPLE, SAMPLE, 1, FileOptions.in(UTF_8), 1, null);
    List<byte[]> packed = new ArrayList<>();
    source.extract(table, request).rows().read(Extract.Bookmark.START, packed::add);
    return table.asRead(
        source.unpack(table, request, (from, receiver) -> packed.forEach(receiver)).columns());
  }
}
