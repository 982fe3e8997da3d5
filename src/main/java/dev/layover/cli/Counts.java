package dev.layover.cli;

import dev.layover.backup.Changes;
import dev.layover.postgres.Sql;
import dev.layover.text.Names;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Numbers for each table, under headings, for people and for scripts. */
final class Counts {
  private final List<String> headings = new ArrayList<>();
  private final Map<String, Map<String, Long>> byTable = new LinkedHashMap<>();

  Counts add(String heading, Map<String, Long> numbers) {
    headings.add(heading);
    numbers.forEach(
        (table, number) ->
            byTable.computeIfAbsent(table, name -> new HashMap<>()).put(heading, number));
    return this;
  }

  <T> Counts add(
      String heading, List<T> items, Function<T, String> table, ToLongFunction<T> number) {
    Map<String, Long> numbers = new LinkedHashMap<>();
    items.forEach(item -> numbers.put(table.apply(item), number.applyAsLong(item)));
    return add(heading, numbers);
  }

  /** What backups found. */
  static Counts of(List<Changes> changes, Sql sql) {
    Map<String, Long> conflicts = new HashMap<>();
    sql.list(
            "select t.name, count(distinct row_id) from layover.conflict c join layover.staged_table t on t.id = table_id where settled is null group by 1",
            row -> Map.entry(row.getString(1), row.getLong(2)))
        .forEach(entry -> conflicts.put(entry.getKey(), entry.getValue()));
    return new Counts()
        .add("Read", changes, Changes::table, Changes::read)
        .add("New", changes, Changes::table, Changes::added)
        .add("Changed", changes, Changes::table, Changes::changed)
        .add("Gone", changes, Changes::table, Changes::gone)
        .add(
            "In conflict",
            changes,
            Changes::table,
            each -> conflicts.getOrDefault(each.table(), 0L));
  }

  long total(String heading) {
    return byTable.values().stream().mapToLong(numbers -> numbers.getOrDefault(heading, 0L)).sum();
  }

  List<Map<String, @Nullable Object>> json() {
    return byTable.entrySet().stream()
        .map(
            table -> {
              Map<String, @Nullable Object> object = Subcommand.object("table", table.getKey());
              headings.forEach(
                  heading ->
                      object.put(Names.snake(heading), table.getValue().getOrDefault(heading, 0L)));
              return object;
            })
        .toList();
  }

  void print(PrintWriter out) {
    TextTable table = new TextTable(Stream.concat(Stream.of("Table"), headings.stream()).toList());
    byTable.forEach(
        (name, numbers) ->
            table.add(
                Stream.concat(
                        Stream.of(name),
                        headings.stream().map(heading -> numbers.getOrDefault(heading, 0L)))
                    .toArray()));
    table.printWithTotal(out);
  }
}
