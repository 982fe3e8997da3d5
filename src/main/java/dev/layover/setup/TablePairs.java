package dev.layover.setup;

import dev.layover.connector.Catalog;
import dev.layover.connector.Table;
import dev.layover.project.StagedNames;
import dev.layover.text.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Names a source's tables for staging, and finds each its namesake in the destination. */
final class TablePairs {
  /** A source table, and its namesake if it has one. */
  record Pair(String name, Table from, @Nullable Table to) {}

  private TablePairs() {}

  static List<Pair> of(Catalog source, @Nullable Catalog destination) {
    List<Table> tables = source.tables().stream().filter(table -> !table.view()).toList();
    Map<String, Long> uses =
        tables.stream()
            .collect(
                Collectors.groupingBy(
                    table -> StagedNames.table(table.name()), Collectors.counting()));
    List<String> names =
        StagedNames.distinct(
            tables.stream()
                .map(
                    table ->
                        table.qualified()
                                && uses.getOrDefault(StagedNames.table(table.name()), 0L) > 1
                            ? table.schema() + "_" + table.name()
                            : table.name())
                .toList(),
            StagedNames::table,
            List.of());
    List<Table> free =
        new ArrayList<>(
            destination == null
                ? List.of()
                : destination.tables().stream().filter(table -> !table.view()).toList());
    Table[] partners = new Table[tables.size()];
    // The closest likeness goes first, and a name that two tables could claim goes to neither.
    for (Function<Table, String> spelling :
        List.<Function<Table, String>>of(
            Table::shortName,
            table -> Names.loose(table.shortName()),
            table -> Names.loose(table.name()))) {
      Map<String, List<Table>> offered = free.stream().collect(Collectors.groupingBy(spelling));
      Map<String, List<Integer>> wanted =
          IntStream.range(0, partners.length)
              .filter(i -> partners[i] == null)
              .boxed()
              .collect(Collectors.groupingBy(i -> spelling.apply(tables.get(i))));
      wanted.forEach(
          (name, claimants) -> {
            List<Table> found = offered.getOrDefault(name, List.of());
            if (claimants.size() == 1 && found.size() == 1) {
              partners[claimants.get(0)] = found.get(0);
              free.remove(found.get(0));
            }
          });
    }
    return IntStream.range(0, partners.length)
        .mapToObj(i -> new Pair(names.get(i), tables.get(i), partners[i]))
        .toList();
  }
}
