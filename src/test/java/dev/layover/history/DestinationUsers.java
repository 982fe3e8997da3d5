package dev.layover.history;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The people who work in the destination, and what no command may take from them. */
final class DestinationUsers {
  private final World world;
  private final Client destination;
  private final Dice dice;

  /**
   * The tags of the records that they made, which include the staff that are there to be linked.
   */
  final Set<String> own = new HashSet<>();

  /** The values that they typed. Nobody else ever writes the same value into the same field. */
  private final Map<Cell, Set<String>> typed = new HashMap<>();

  /** Records that they have edited or deleted, or whose children they have changed. */
  private final Set<String> touched = new HashSet<>();

  DestinationUsers(World world, Dice dice) {
    this.world = world;
    this.destination = world.destination;
    this.dice = dice;
  }

  /** Whether the source never had this entity. */
  static boolean isStranger(String tag) {
    return tag.endsWith("-user");
  }

  boolean hasTyped(Cell cell, String value) {
    return typed.getOrDefault(cell, Set.of()).contains(value);
  }

  /** Whether they typed this value, or may have caused this null by deleting a parent. */
  boolean hasChanged(Cell cell, String value) {
    return hasTyped(cell, value) || (value.isEmpty() && hasTouched(cell.tag()));
  }

  boolean hasTouched(String tag) {
    return touched.contains(tag);
  }

  /** Their own record of someone whom the source has too. */
  void addStaff(String tag) {
    add(
        new Row(
            tag, Map.of("name", dice.fresh("user", "name"), "note", dice.fresh("user", "note"))));
  }

  /**
   * Adds a record of their own under one of the parents that pass a test of their tags, and returns
   * that parent.
   */
  Optional<String> add(Table table, Predicate<String> parents) {
    Row row = stranger(table);
    if (table == Table.STAFF) {
      add(row);
      return Optional.empty();
    }
    Optional<String> parent = dice.any(records(table.parent()).map(Row::tag).filter(parents));
    parent.ifPresent(tag -> add(row.with(table.reference, tag)));
    return parent;
  }

  private void add(Row row) {
    destination.change(row.insert());
    own.add(row.tag());
    touched.add(row.parent());
  }

  private Row stranger(Table table) {
    Row row = new Row(table.toString().substring(0, 1) + dice.next() + "-user", Map.of());
    for (String field : table.fields) {
      if (!field.equals(table.reference)) {
        row = row.with(field, field.equals("status") ? "open" : dice.fresh("user", field));
      }
    }
    return row;
  }

  /** Edits a migrated or linked record, if possible in one of the given fields. */
  Optional<Cell> edit(List<Cell> preferred) {
    Map<String, Row> records = destination.entities();
    Optional<Cell> chosen =
        dice.any(preferred.stream().filter(cell -> records.containsKey(cell.tag())))
            .or(
                () ->
                    dice.any(records.values().stream().filter(row -> !isStranger(row.tag())))
                        .map(row -> new Cell(row.tag(), dice.of(row.table().fields))));
    chosen.ifPresent(
        cell -> {
          Row record = records.get(cell.tag());
          Optional<String> value =
              cell.field().equals(record.table().reference)
                  ? dice.any(
                      records(record.table().parent())
                          .map(Row::tag)
                          .filter(DestinationUsers::isStranger))
                  : Optional.of(dice.fresh("user", cell.field()));
          value.ifPresent(
              each -> {
                set(record, cell.field(), each);
                typed.computeIfAbsent(cell, key -> new HashSet<>()).add(each);
              });
        });
    return chosen;
  }

  void set(Row record, String field, String value) {
    destination.change(Row.update(record.tag(), field, value));
    touched.addAll(List.of(record.tag(), record.parent(), record.with(field, value).parent()));
  }

  void delete() {
    dice.any(destination.entities().values().stream().filter(row -> !own.contains(row.tag())))
        .ifPresent(this::delete);
  }

  /** Deletes a client with its invoices, or a member of staff, whose clients then have none. */
  void delete(Row record) {
    for (Row child : destination.entities().values()) {
      if (child.parent().equals(record.tag())) {
        if (record.table() == Table.STAFF) {
          set(child, "staff_id", "");
        } else {
          delete(child);
        }
      }
    }
    destination.change(Row.delete(record.tag()));
    touched.addAll(List.of(record.tag(), record.parent()));
  }

  /**
   * Deletes a table's last record and adds another, to which SQLite gives the same key. Returns the
   * deleted tag.
   */
  Optional<String> replaceLast() {
    Table table = dice.of(List.of(Table.values()));
    return records(table)
        .max(Comparator.comparing(row -> Integer.parseInt(row.get("id"))))
        .filter(row -> !own.contains(row.tag()))
        .map(
            last -> {
              delete(last);
              Row row =
                  table == Table.STAFF
                      ? stranger(table)
                      : stranger(table).with(table.reference, last.parent());
              add(
                  world.destinationReusesKeys && dice.oneIn(2)
                      ? row.with("note", last.get("note"))
                      : row);
              return last.tag();
            });
  }

  private Stream<Row> records(Table table) {
    return destination.entities().values().stream().filter(row -> row.table() == table);
  }

  /** Asserts that a command kept their records and edits, but for the fields that it may write. */
  void assertSpared(
      Map<String, Row> before, Map<String, Row> after, BiPredicate<Cell, String> mayWrite) {
    for (Row old : before.values()) {
      Row now = after.get(old.tag());
      for (String field : old.values().keySet()) {
        Cell cell = new Cell(old.tag(), field);
        if (own.contains(old.tag()) || hasTyped(cell, old.get(field))) {
          assertThat(now).as("%s, which is a user's or has a user's %s", old, field).isNotNull();
          if (!mayWrite.test(cell, now.get(field))) {
            assertThat(now.get(field))
                .as("the user's %s of %s", field, old)
                .isEqualTo(old.get(field));
          }
        }
      }
    }
    for (Row now : after.values()) {
      if (isStranger(now.parent()) && !own.contains(now.tag())) {
        assertThat(hasTyped(new Cell(now.tag(), now.table().reference), now.parent()))
            .as("a user put %s under that stranger", now)
            .isTrue();
      }
    }
  }
}
