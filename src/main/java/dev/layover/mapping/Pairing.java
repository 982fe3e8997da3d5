package dev.layover.mapping;

import dev.layover.connector.Column;
import dev.layover.connector.Table;
import dev.layover.staging.Shape;
import dev.layover.text.Names;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.UnaryOperator;

/** Finds for staged columns their namesakes in a destination table, and who makes its keys. */
public final class Pairing {
  private Pairing() {}

  /**
   * Staged name to destination column, whatever their case and underscores. No column is paired
   * twice.
   */
  public static Map<String, Column> namesakes(
      Shape shape, Collection<String> staged, Collection<Column> destination) {
    Map<String, Column> pairs = new HashMap<>();
    List<Column> free = new ArrayList<>(destination);
    List<BiPredicate<String, String>> likenesses =
        List.of(
            String::equals,
            (a, b) -> Names.snake(a).equals(Names.snake(b)),
            (a, b) -> !Names.loose(a).isEmpty() && Names.loose(a).equals(Names.loose(b)));
    for (BiPredicate<String, String> alike : likenesses) {
      for (UnaryOperator<String> spelling :
          List.<UnaryOperator<String>>of(
              name -> shape.column(name).map(Shape.Part::sourceName).orElse(name), name -> name)) {
        for (String name : staged) {
          if (!pairs.containsKey(name)) {
            String spelt = spelling.apply(name);
            List<Column> found =
                free.stream().filter(column -> alike.test(spelt, column.name())).toList();
            if (found.size() == 1) {
              pairs.put(name, found.get(0));
              free.remove(found.get(0));
            }
          }
        }
      }
    }
    return pairs;
  }

  /**
   * The key columns that the destination can make. One that refers to another table is never its to
   * make.
   */
  public static List<String> generated(Table table) {
    return table.key().stream()
        .filter(
            name ->
                table.column(name).filled() == Column.Filled.BY_GENERATOR
                    || table.column(name).filled() == Column.Filled.COMPUTED)
        .filter(
            name ->
                table.foreignKeys().stream().noneMatch(key -> key.columns().equals(List.of(name))))
        .toList();
  }
}
