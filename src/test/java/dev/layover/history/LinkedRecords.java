package dev.layover.history;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The users' records that staged rows are linked to. Only what is typed after the link may reach
 * them.
 */
final class LinkedRecords {
  private final Consultant consultant;
  private final DestinationUsers users;
  private final Oracle oracle;

  /** Fields that were typed while their row was linked, and so must be sent. */
  private final Set<Cell> typedSinceLink = new HashSet<>();

  /**
   * Fields that a user edited while their row was linked, and that a typed value must not
   * overwrite.
   */
  private final Set<Cell> editedSinceLink = new HashSet<>();

  /** Fields whose conflict was decided, which may since have got the value of the source. */
  private final Set<Cell> settled = new HashSet<>();

  LinkedRecords(Consultant consultant, DestinationUsers users, Oracle oracle) {
    this.consultant = consultant;
    this.users = users;
    this.oracle = oracle;
  }

  void typedInStaging(Cell cell) {
    if (isLinked(cell.tag())) {
      typedSinceLink.add(cell);
    }
  }

  void editedByUser(Cell cell) {
    typedSinceLink.remove(cell);
    if (isLinked(cell.tag())) {
      editedSinceLink.add(cell);
    }
  }

  /** A decided conflict ends the claims of both sides. */
  void settled(Cell cell) {
    typedSinceLink.remove(cell);
    editedSinceLink.remove(cell);
    settled.add(cell);
  }

  /** An undo may have ended any link, and the next one starts afresh. */
  void undone() {
    typedSinceLink.clear();
    editedSinceLink.clear();
  }

  boolean mayWrite(Cell cell, String old, String value, boolean isUndo) {
    if (!users.own.contains(cell.tag())) {
      return false;
    }
    Set<String> typed = consultant.typed.getOrDefault(cell, Set.of());
    if (settled.contains(cell) && !users.hasTyped(cell, old)) {
      return true;
    }
    return isUndo ? typed.contains(old) : typed.contains(value) && !editedSinceLink.contains(cell);
  }

  List<String> unsent(Map<String, Row> records) {
    return typedSinceLink.stream()
        .filter(
            cell ->
                oracle.wanted().contains(cell.tag())
                    && !oracle.allows(cell, records.get(cell.tag()).get(cell.field())))
        .map(cell -> cell + " lacks the value that was typed after the link")
        .toList();
  }

  private boolean isLinked(String tag) {
    Row row = users.own.contains(tag) ? consultant.results().get(tag) : null;
    return row != null && !row.get("result_id").isEmpty();
  }
}
