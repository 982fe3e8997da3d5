package dev.layover.history;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The people who go on working in the source. */
final class SourceUsers {
  private final Client source;
  private final Dice dice;
  private final Map<String, Row> rows = new TreeMap<>();
  private final List<Row> deleted = new ArrayList<>();

  /** The entities that have taken over a key. */
  private final Set<String> successors = new HashSet<>();

  SourceUsers(Client source, Dice dice) {
    this.source = source;
    this.dice = dice;
  }

  /** What a backup must read. */
  Map<String, Row> selected() {
    Map<String, Row> selected = new TreeMap<>(rows);
    selected.values().removeIf(row -> row.get("status").equals("closed"));
    return selected;
  }

  /**
   * Whether the source has a row with this one's key, be it the same or not, that fails the filter.
   */
  boolean isUnselected(Row row) {
    return all(row.table())
        .anyMatch(
            each -> each.get("id").equals(row.get("id")) && each.get("status").equals("closed"));
  }

  /** Whether the source has the entity, under a key that no other has had. */
  boolean hasKeyOfItsOwn(String tag) {
    return rows.containsKey(tag) && !hasReusedKey(tag);
  }

  boolean hasReusedKey(String tag) {
    return successors.contains(tag);
  }

  void assertUnchangedByOthers() {
    assertThat(source.entities()).as("the source").isEqualTo(rows);
  }

  Optional<Row> insert(Table table) {
    return insert(table, Integer.toString(dice.next()), table.fields);
  }

  private Optional<Row> insert(Table table, String id, List<String> fields) {
    Row row = new Row(table.toString().substring(0, 1) + dice.next(), Map.of("id", id));
    for (String field : table.fields) {
      row = row.with(field, fields.contains(field) ? valueFor(table, field) : "");
    }
    if (table == Table.INVOICES && row.parent().isEmpty()) {
      return Optional.empty();
    }
    source.change(row.insert());
    rows.put(row.tag(), row);
    return Optional.of(row);
  }

  void edit() {
    dice.any(rows.values().stream())
        .ifPresent(row -> edit(new Cell(row.tag(), dice.of(row.table().fields))));
  }

  /** Does nothing if the source has lost the entity. Only {@link #crossFilter} changes a status. */
  void edit(Cell cell) {
    Row row = rows.get(cell.tag());
    if (row != null && !cell.field().equals("status")) {
      set(row, cell.field(), valueFor(row.table(), cell.field()));
    }
  }

  void crossFilter() {
    dice.any(all(Table.INVOICES))
        .ifPresent(row -> set(row, "status", row.get("status").equals("open") ? "closed" : "open"));
  }

  void delete() {
    dice.any(rows.values().stream()).ifPresent(this::delete);
  }

  void delete(String tag) {
    Optional.ofNullable(rows.get(tag)).ifPresent(this::delete);
  }

  private void delete(Row row) {
    for (Row child :
        rows.values().stream().filter(each -> each.parent().equals(row.tag())).toList()) {
      if (row.table() == Table.STAFF) {
        set(child, "staff_id", "");
      } else {
        delete(child);
      }
    }
    source.change(Row.delete(row.tag()));
    deleted.add(rows.remove(row.tag()));
  }

  /**
   * Gives a deleted row's key to a new entity. A reference that was typed in staging means whoever
   * has that key, so the keys of such parents are spared.
   */
  void reuseKey(Set<String> spared) {
    if (deleted.isEmpty()) {
      delete();
    }
    dice.any(deleted.stream().filter(row -> !spared.contains(row.tag())))
        .ifPresent(
            old -> {
              deleted.remove(old);
              insert(old.table(), old.get("id"), old.table().fields)
                  .ifPresent(row -> successors.add(row.tag()));
            });
  }

  /** Replaces the last of the staff, as SQLite would, with one who has only a tag and a name. */
  void reuseLastKey(Set<String> spared) {
    all(Table.STAFF)
        .max(Comparator.comparing(row -> Integer.parseInt(row.get("id"))))
        .filter(row -> !spared.contains(row.tag()))
        .ifPresent(
            old -> {
              delete(old);
              deleted.remove(old);
              insert(Table.STAFF, old.get("id"), List.of("name"))
                  .ifPresent(row -> successors.add(row.tag()));
            });
  }

  private void set(Row row, String field, String value) {
    source.change(Row.update(row.tag(), field, value));
    rows.put(row.tag(), row.with(field, value));
  }

  private String valueFor(Table table, String field) {
    if (field.equals(table.reference)) {
      return table == Table.CLIENTS && dice.oneIn(5)
          ? ""
          : dice.any(all(table.parent())).map(Row::tag).orElse("");
    }
    if (field.equals("status")) {
      return dice.oneIn(5) ? "closed" : "open";
    }
    return dice.fresh("source", field);
  }

  private Stream<Row> all(Table table) {
    return rows.values().stream().filter(row -> row.table() == table);
  }
}
