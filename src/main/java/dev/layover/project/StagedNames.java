package dev.layover.project;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.layover.sql.Quoting;
import dev.layover.text.Digest;
import dev.layover.text.Names;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Converts source names to table and column names that need no quotes in staging. The same input
 * always gives the same names.
 */
public final class StagedNames {
  /** The columns that Layover adds to every staged table. */
  public static final List<String> OWN_COLUMNS =
      List.of(
          "row_id",
          "batch_number",
          "batch_group",
          "result_id",
          "result_referencecode",
          "result_raw_content",
          "status_referencecode",
          "status_subject",
          "status_description",
          "row_exclusion",
          "row_gone",
          "row_merged_into",
          "row_source",
          "row_stamp",
          "result_action",
          "result_entry",
          "batch_first",
          "batch_last");

  private static final int MAX_BYTES = 63;
  private static final Set<String> SYSTEM_COLUMNS =
      Set.of("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid");

  /**
   * PostgreSQL's reserved words, including those that are allowed only as type and function names.
   */
  private static final Set<String> RESERVED =
      Set.of(
          """
          all analyse analyze and any array as asc asymmetric authorization binary both case cast \
          check collate collation column concurrently constraint create cross current_catalog \
          current_date current_role current_schema current_time current_timestamp current_user \
          default deferrable desc distinct do else end except false fetch for foreign freeze from \
          full grant group having ilike in initially inner intersect into is isnull join lateral \
          leading left like limit localtime localtimestamp natural not notnull null offset on only or \
          order outer overlaps placing primary references returning right select session_user similar \
          some symmetric system_user table tablesample then to trailing true union unique user using \
          variadic verbose when where window with\
          """
              .split(" ", -1));

  private StagedNames() {}

  public static String table(String name) {
    String staged = identifier(name, "table");
    // A table whose name starts with pg_ could be hidden by a system table.
    return staged.equals(TableSpec.NONE)
        ? staged + "_"
        : shorten(staged.startsWith("pg_") ? "source_" + staged : staged);
  }

  public static String column(String name) {
    String staged = identifier(name, "column");
    return shorten(
        OWN_COLUMNS.contains(staged) || SYSTEM_COLUMNS.contains(staged)
            ? "source_" + staged
            : staged);
  }

  /**
   * Returns a unique staged name for each name, in order, avoiding those that are {@code taken}. A
   * name that needs no change has priority. Other names that clash get a number.
   */
  public static List<String> distinct(
      List<String> names, UnaryOperator<String> staged, Collection<String> taken) {
    Set<String> used = new HashSet<>(taken);
    String[] result = new String[names.size()];
    for (int i = 0; i < result.length; i++) {
      if (staged.apply(names.get(i)).equals(names.get(i)) && used.add(names.get(i))) {
        result[i] = names.get(i);
      }
    }
    for (int i = 0; i < result.length; i++) {
      String base = staged.apply(names.get(i));
      for (int number = 1; result[i] == null; number++) {
        String candidate = number == 1 ? base : shorten(base + "_" + number);
        if (used.add(candidate)) {
          result[i] = candidate;
        }
      }
    }
    return List.of(result);
  }

  /** Returns a name for SQL that a user will read: in quotes only if it needs them. */
  public static String inSql(String name) {
    return name.matches("[a-z_][a-z0-9_]*") && !RESERVED.contains(name)
        ? name
        : Quoting.quote(name);
  }

  private static String identifier(String name, String kind) {
    String snake = Names.snake(name);
    if (snake.isEmpty()) {
      return "unnamed_" + kind;
    }
    if (Character.isDigit(snake.charAt(0))) {
      return "_" + snake;
    }
    return RESERVED.contains(snake) ? snake + "_" : snake;
  }

  private static String shorten(String name) {
    if (name.getBytes(UTF_8).length <= MAX_BYTES) {
      return name;
    }
    String ending = "_" + Digest.of(name).substring(0, 8);
    String start = name;
    while (start.getBytes(UTF_8).length + ending.length() > MAX_BYTES) {
      start = start.substring(0, start.offsetByCodePoints(start.length(), -1));
    }
    return start + ending;
  }
}
