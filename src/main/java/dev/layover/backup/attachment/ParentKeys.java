package dev.layover.backup.attachment;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.layover.spi.ParentRows;
import dev.layover.sql.Sql;
import dev.layover.staging.table.SourceSchema;
import dev.layover.text.Json;
import dev.layover.value.ValueKind;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a table's parent rows, kept in a temporary table. As one text, a composite key is a
 * JSON array. Thread-safe.
 *
 * @param further the parent's other columns that each row has, before its key
 * @param isPartial whether the project leaves some of the source's parents out
 */
public record ParentKeys(
    Sql sql,
    String relation,
    List<SourceSchema.SourceColumn> further,
    List<SourceSchema.SourceColumn> key,
    boolean isPartial)
    implements ParentRows {
  private static final int PAGE_SIZE = 50;

  @Override
  public void eachPage(Consumer<List<List<String>>> receiver) {
    for (long offset = 0; ; offset += PAGE_SIZE) {
      List<List<String>> page = select("n > ? order by n limit " + PAGE_SIZE, List.of(offset));
      if (page.isEmpty()) {
        return;
      }
      receiver.accept(page);
    }
  }

  /** Returns the columns by which a parent's folder is found: the further ones, or else the key. */
  List<SourceSchema.SourceColumn> sought() {
    return further.isEmpty() ? key : further;
  }

  List<String> soughtOf(List<String> row) {
    return row.subList(0, sought().size());
  }

  String keyOf(List<String> row) {
    return join(row.subList(further.size(), row.size()));
  }

  static String join(List<? extends @Nullable String> parts) {
    return parts.size() == 1 ? requireNonNullElse(parts.get(0), "") : Json.write(parts);
  }

  /** Returns one value for each column of the key. */
  List<@Nullable String> partsOf(@Nullable String parent) {
    return parent == null || key.size() == 1
        ? Collections.nCopies(key.size(), parent)
        : Json.read(parent).valueStream().map(Json::text).toList();
  }

  /** Returns whether a parent has this key, ignoring case and surrounding spaces. */
  boolean has(@Nullable String parent) {
    return !similar(further.size(), partsOf(parent)).isEmpty();
  }

  /**
   * Returns the keys of the parents with these {@link #sought} values. Case, surrounding spaces and
   * a number's leading zeros count only to tell several apart.
   */
  List<String> having(List<String> given) {
    List<String> values =
        IntStream.range(0, given.size())
            .mapToObj(
                i ->
                    ValueKind.ofStaged(sought().get(i).type()) == ValueKind.INTEGER
                        ? given.get(i).strip().replaceFirst("^0+(?=\\d)", "")
                        : given.get(i))
            .toList();
    List<List<String>> rows = similar(0, values);
    List<List<String>> exact = rows.stream().filter(row -> soughtOf(row).equals(values)).toList();
    return (exact.isEmpty() ? rows : exact).stream().map(this::keyOf).toList();
  }

  /**
   * Returns SQL for some of a row's values as they are compared, for which the table needs an
   * index.
   */
  public static List<String> folded(int first, int count) {
    return IntStream.rangeClosed(first + 1, first + count)
        .mapToObj(i -> "lower(btrim(parts[" + i + "]))")
        .toList();
  }

  private List<List<String>> similar(int first, List<? extends @Nullable String> values) {
    return select(
        folded(first, values.size()).stream()
            .map(part -> part + " = lower(btrim(?))")
            .collect(joining(" and ")),
        values);
  }

  private List<List<String>> select(String condition, List<?> values) {
    synchronized (sql) {
      return sql.list(
          "select parts from " + relation + " where " + condition,
          row -> Sql.strings(row, "parts"),
          values.toArray());
    }
  }
}
