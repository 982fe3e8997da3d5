package dev.layover.history;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the destination must hold: the source as of the last backup, with the playbook and the edits
 * by hand. It knows entities by their tags, and nothing of keys, runs or results.
 */
final class Oracle {
  static final String EXCLUSION = "row_exclusion";
  static final String MERGED_INTO = "row_merged_into";

  private Map<String, Row> backedUp = Map.of();
  private final Map<String, Row> shaped = new TreeMap<>();
  private final Map<String, Row> staged = new TreeMap<>();

  /** For each conflict settled for the destination, staging's value and then the destination's. */
  private final Map<Cell, List<String>> kept = new HashMap<>();

  void backUp(Map<String, Row> source) {
    backedUp = new TreeMap<>(source);
  }

  boolean isBackupOf(Map<String, Row> source) {
    return backedUp.equals(source);
  }

  /** A field takes its new value unless it was edited by hand. */
  void replay(Set<PlaybookStatement> playbook) {
    for (Row row : backedUp.values()) {
      for (PlaybookStatement statement : playbook) {
        row = statement.apply(row);
      }
      Row before = shaped.getOrDefault(row.tag(), row);
      Row edited = staged.getOrDefault(row.tag(), row);
      shaped.put(row.tag(), row);
      for (String field : edited.values().keySet()) {
        row =
            edited.get(field).equals(before.get(field)) ? row : row.with(field, edited.get(field));
      }
      staged.put(row.tag(), row);
    }
  }

  void edit(String tag, String field, String value) {
    staged.put(tag, staged.get(tag).with(field, value));
  }

  boolean isEdited(Cell cell) {
    return !staged
        .get(cell.tag())
        .get(cell.field())
        .equals(shaped.get(cell.tag()).get(cell.field()));
  }

  void takeSource(Cell cell) {
    edit(cell.tag(), cell.field(), shaped.get(cell.tag()).get(cell.field()));
  }

  void takeDestination(Cell cell, String value) {
    kept.put(cell, List.of(expected(cell), value));
  }

  Row staged(String tag) {
    return staged.get(tag);
  }

  /** Every entity that was ever backed up. */
  Stream<Row> rows() {
    return List.copyOf(staged.values()).stream();
  }

  boolean isGone(String tag) {
    return !backedUp.containsKey(tag);
  }

  /** The entity that stands for this one, through any merges. */
  String survivor(String tag) {
    String into = tag.isEmpty() ? "" : staged.get(tag).get(MERGED_INTO);
    return into.isEmpty() ? tag : survivor(into);
  }

  /** The entities that must have a record. A gone one does while it stands for a duplicate. */
  Set<String> wanted() {
    return backedUp.keySet().stream()
        .filter(tag -> staged.get(tag).get(EXCLUSION).isEmpty())
        .map(this::survivor)
        .filter(tag -> staged.get(tag).get(EXCLUSION).isEmpty())
        .collect(Collectors.toCollection(TreeSet::new));
  }

  String expected(Cell cell) {
    String value = staged.get(cell.tag()).get(cell.field());
    return cell.field().equals(Table.of(cell.tag()).reference) ? survivor(value) : value;
  }

  boolean allows(Cell cell, String value) {
    return value.equals(expected(cell)) || List.of(expected(cell), value).equals(kept.get(cell));
  }

  /** How the records differ from what they must be. Foreign ones are only looked for. */
  List<String> differences(Map<String, Row> records, Set<String> foreign) {
    List<String> found = new ArrayList<>();
    Set<String> wanted = wanted();
    wanted.stream()
        .filter(tag -> !records.containsKey(tag))
        .forEach(tag -> found.add(tag + " is missing"));
    for (Row record : records.values()) {
      if (foreign.contains(record.tag())) {
        continue;
      }
      if (!wanted.contains(record.tag())) {
        found.add(record + " should not be there");
        continue;
      }
      for (String field : record.table().fields) {
        Cell cell = new Cell(record.tag(), field);
        if (!allows(cell, record.get(field))) {
          found.add(record + " should have " + field + " = " + expected(cell));
        }
      }
    }
    return found;
  }
}
