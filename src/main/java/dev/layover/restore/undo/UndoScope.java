package dev.layover.restore.undo;

import static java.util.Objects.requireNonNull;

import dev.layover.restore.Descendants;
import dev.layover.sql.CopyText;
import dev.layover.sql.Sql;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The rows whose writes an undo takes back: all of them, or those that {@code --only} chooses. */
public final class UndoScope {
  static final UndoScope ALL = new UndoScope(null);

  /** The ids of each table's chosen rows; null for all rows. */
  private final @Nullable Map<Integer, BitSet> rows;

  private UndoScope(@Nullable Map<Integer, BitSet> rows) {
    this.rows = rows;
  }

  /** Returns the scope of the rows that {@link Descendants} has just found on this connection. */
  static UndoScope ofFound(Sql sql) {
    Map<Integer, BitSet> rows = new HashMap<>();
    sql.copyOut(
        "select table_id, row_id from " + Descendants.ROWS,
        line -> {
          @Nullable String[] values = CopyText.decode(line, 2);
          rows.computeIfAbsent(Integer.valueOf(requireNonNull(values[0])), table -> new BitSet())
              .set(Integer.parseInt(requireNonNull(values[1])));
        });
    return new UndoScope(rows);
  }

  boolean isAll() {
    return rows == null;
  }

  boolean contains(int table, long rowId) {
    return rows == null
        || (rows.containsKey(table) && requireNonNull(rows.get(table)).get(Math.toIntExact(rowId)));
  }

  /** Returns {@link #contains} as SQL, for the connection that found the rows. */
  String condition(String table, String rowId) {
    return rows == null
        ? "true"
        : "exists (select from "
            + Descendants.ROWS
            + " chosen where chosen.table_id = "
            + table
            + " and chosen.row_id = "
            + rowId
            + ")";
  }
}
