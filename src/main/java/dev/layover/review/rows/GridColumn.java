package dev.layover.review.rows;

import dev.layover.project.StagedNames;
import dev.layover.staging.table.RowState;
import dev.layover.value.ValueKind;

/**
 * One column of the grid: one of the data, one of Layover's, or the row's state.
 *
 * @param type its name in {@code pg_type}
 * @param isAdded whether it is a data column that the original lacks
 * @param isMasked whether its values are withheld
 */
public record GridColumn(
    String name,
    String type,
    boolean isOwn,
    boolean isEditable,
    boolean isAdded,
    boolean isMasked) {
  /** No staged column can have this name without quotes. */
  public static final String STATE = "row state";

  GridColumn masked() {
    return new GridColumn(name, type, isOwn, false, isAdded, true);
  }

  /** Returns SQL for its value in the row that is in scope. */
  String sql() {
    return name.equals(STATE) ? RowState.OF_ROW : StagedNames.inSql(name);
  }

  ValueKind kind() {
    return ValueKind.ofStaged(type);
  }

  /** Returns whether values are compared and sorted as what they are, and not as text. */
  boolean hasOrder() {
    return kind().isNumber() || kind().hasDate() || type.matches("text|bool|uuid|time|interval");
  }

  String orderedSql() {
    return hasOrder() ? sql() : sql() + "::text";
  }
}
