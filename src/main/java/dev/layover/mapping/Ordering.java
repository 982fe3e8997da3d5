package dev.layover.mapping;

import static dev.layover.sql.Quoting.quote;

import dev.layover.mapping.column.ColumnLayout;
import dev.layover.mapping.model.Mapping;
import dev.layover.mapping.model.Reference;
import dev.layover.spi.TextOrigin;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Decides which columns group a table's rows by parent, and how the rows are sorted. */
final class Ordering {
  private Ordering() {}

  /**
   * Returns the staged columns that group rows by parent, or empty if there is no parent.
   *
   * @param nullabilityUnknown whether the destination does not say which references are mandatory,
   *     in which case any reference to another table may be the parent
   */
  static List<String> parent(
      ColumnLayout layout, List<Reference> references, boolean nullabilityUnknown) {
    List<String> named = layout.spec().parent();
    if (named != null) {
      return layout.staged().resolve(named, message -> layout.spec().refuse("parent", message));
    }
    return references.stream()
        .filter(
            reference ->
                !reference.nullable()
                    || (nullabilityUnknown && reference.table().id() != layout.staged().id()))
        .sorted(Comparator.comparing(Reference::nullable))
        .map(Ordering::columnsOf)
        .filter(columns -> !columns.isEmpty())
        .findFirst()
        .orElse(List.of());
  }

  /** Returns the position of the reference whose columns are the parent's, or -1. */
  static int parentReference(List<String> parent, List<Reference> references) {
    return IntStream.range(0, references.size())
        .filter(
            i ->
                Set.copyOf(columnsOf(references.get(i))).equals(Set.copyOf(parent))
                    && !parent.isEmpty())
        .findFirst()
        .orElse(-1);
  }

  /**
   * Returns the sort order: the columns of {@code order:}, and then the key.
   *
   * @param parsed the SQL of each text column that is parsed as a date or a number
   */
  static List<Mapping.Order> sorting(ColumnLayout layout, Map<String, String> parsed) {
    List<Mapping.Order> sorting = new ArrayList<>();
    for (String item : layout.spec().order()) {
      String column =
          layout
              .staged()
              .resolve(
                  List.of(item.replaceFirst("(?i)\\s+(asc|desc)$", "")),
                  message -> layout.spec().refuse("order", message))
              .get(0);
      if (layout.staged().type(column).matches("json|point|line|lseg|box|path|polygon|circle")) {
        throw layout
            .spec()
            .refuse(
                "order",
                "cannot be ordered by \""
                    + column
                    + "\", a "
                    + layout.staged().type(column)
                    + ". Name another column.");
      }
      sorting.addAll(
          by(
              layout,
              column,
              parsed.getOrDefault(column, quote(column)),
              item.matches("(?i).*\\s+desc")));
    }
    layout.key().forEach(column -> sorting.addAll(by(layout, column, quote(column), false)));
    if (layout.spec().model() != null
        && layout.staged().schema().origin() == TextOrigin.API
        && !layout.key().isEmpty()) {
      // An application's ids say nothing of order unless they are numbers. Its lists do.
      sorting.set(sorting.size() - 1, new Mapping.Order("row_id", false));
    }
    return sorting;
  }

  /**
   * Sorts by one column. Text that may hold numbers, such as a file's, is sorted by its numeric
   * value first, so that 2 comes before 10.
   */
  private static List<Mapping.Order> by(
      ColumnLayout layout, String column, String value, boolean descending) {
    boolean maybeNumber =
        layout.staged().type(column).equals("text")
            && (layout.staged().schema().origin() != TextOrigin.DATABASE
                || layout.spec().model() != null
                || !value.equals(quote(column)));
    return (maybeNumber ? Stream.of("layover.number_in(" + value + ")", value) : Stream.of(value))
        .map(sql -> new Mapping.Order(sql, descending))
        .toList();
  }

  private static List<String> columnsOf(Reference reference) {
    return reference.inputs().stream().flatMap(input -> Stream.ofNullable(input.column())).toList();
  }
}
