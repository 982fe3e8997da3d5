package dev.layover.history;

import static java.util.stream.Collectors.joining;

import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The person who edits staging and the playbook, and tells the oracle. */
final class Consultant {
  private final World world;
  private final Client staging;
  private final Oracle oracle;
  private final Dice dice;

  /** What the playbook's file says now. */
  final Set<PlaybookStatement> playbook = EnumSet.noneOf(PlaybookStatement.class);

  /** The parents that references were pointed at by hand. */
  final Set<String> typedParents = new HashSet<>();

  /** Every value that was typed into a field. */
  final Map<Cell, Set<String>> typed = new LinkedHashMap<>();

  Consultant(World world, Oracle oracle, Dice dice) {
    this.world = world;
    this.staging = world.staging;
    this.oracle = oracle;
    this.dice = dice;
  }

  void changePlaybook() {
    PlaybookStatement statement = dice.of(List.of(PlaybookStatement.values()));
    if (!playbook.remove(statement)) {
      playbook.add(statement);
    }
    String text =
        playbook.stream().map(each -> each.sql + "; ").collect(joining())
            + "select "
            + dice.next()
            + ";";
    world.transcript.add("playbook/10.sql: " + text);
    world.project.write("playbook/10.sql", text + "\n");
  }

  /** Types a value. A new parent is one of those that pass a test of their tags. */
  Optional<Cell> edit(Predicate<String> parents) {
    return dice.any(live())
        .flatMap(
            row -> {
              Table table = row.table();
              Cell cell = new Cell(row.tag(), dice.of(table.fields));
              if (cell.field().equals(table.reference)) {
                dice.any(
                        live()
                            .filter(each -> each.table() == table.parent())
                            .map(Row::tag)
                            .filter(parents))
                    .ifPresent(
                        parent -> {
                          set(row.tag(), cell.field(), parent);
                          typedParents.add(parent);
                        });
                return Optional.empty();
              }
              String value = dice.fresh("hand", cell.field());
              set(row.tag(), cell.field(), value);
              typed.computeIfAbsent(cell, key -> new HashSet<>()).add(value);
              return Optional.of(cell);
            });
  }

  void exclude() {
    dice.any(live()).ifPresent(row -> exclude(row.tag()));
  }

  void exclude(String tag) {
    set(tag, Oracle.EXCLUSION, "not wanted");
  }

  void deleteInvoice() {
    dice.any(live().filter(row -> row.table() == Table.INVOICES))
        .ifPresent(
            row -> {
              staging.change(Row.delete(row.tag()));
              oracle.edit(row.tag(), Oracle.EXCLUSION, "deleted");
            });
  }

  void merge() {
    dice.any(live())
        .ifPresent(
            duplicate ->
                dice.any(
                        live()
                            .filter(
                                row ->
                                    row.table() == duplicate.table()
                                        && !leadsTo(row.tag(), duplicate.tag())))
                    .ifPresent(
                        survivor -> {
                          if (staging.change(
                              "update %1$s d set row_merged_into = s.row_id from %1$s s where d.tag = '%2$s' and s.tag = '%3$s'"
                                  .formatted(duplicate.table(), duplicate.tag(), survivor.tag()))) {
                            oracle.edit(duplicate.tag(), Oracle.MERGED_INTO, survivor.tag());
                          }
                        }));
  }

  private boolean leadsTo(String tag, String other) {
    return !tag.isEmpty()
        && (tag.equals(other) || leadsTo(oracle.staged(tag).get(Oracle.MERGED_INTO), other));
  }

  /** Clears one exclusion or merge. */
  void takeBack() {
    String column = dice.of(List.of(Oracle.EXCLUSION, Oracle.MERGED_INTO));
    dice.any(live().filter(row -> !row.get(column).isEmpty()))
        .ifPresent(row -> set(row.tag(), column, ""));
  }

  void set(String tag, String field, String value) {
    if (staging.change(Row.update(tag, field, value))) {
      oracle.edit(tag, field, value);
    }
  }

  /**
   * Layover may make a duplicate the survivor in place of a gone one. The oracle follows its
   * choice.
   */
  void followPromotions() {
    Map<String, String> orphans = new TreeMap<>();
    oracle
        .rows()
        .filter(
            row ->
                !row.get(Oracle.MERGED_INTO).isEmpty() && oracle.isGone(oracle.survivor(row.tag())))
        .forEach(row -> orphans.put(row.tag(), oracle.survivor(row.tag())));
    if (orphans.isEmpty()) {
      return;
    }
    Map<String, Row> rows = results();
    for (String gone : new TreeSet<>(orphans.values())) {
      List<String> group =
          Stream.concat(
                  Stream.of(gone),
                  orphans.keySet().stream().filter(tag -> orphans.get(tag).equals(gone)))
              .toList();
      group.stream()
          .filter(
              tag ->
                  !oracle.isGone(tag)
                      && rows.containsKey(tag)
                      && rows.get(tag).get(Oracle.MERGED_INTO).isEmpty())
          .findFirst()
          .ifPresent(
              promoted ->
                  group.forEach(
                      tag ->
                          oracle.edit(
                              tag, Oracle.MERGED_INTO, tag.equals(promoted) ? "" : promoted)));
    }
  }

  /** Layover's columns of each staged row. */
  Map<String, Row> results() {
    Map<String, Row> rows = new TreeMap<>();
    for (Table table : Table.values()) {
      staging
          .rows(
              "select tag, row_id, result_id, status_referencecode as code, row_merged_into from "
                  + table)
          .forEach(row -> rows.put(row.tag(), row));
    }
    return rows;
  }

  private Stream<Row> live() {
    return oracle.rows().filter(row -> !oracle.isGone(row.tag()));
  }
}
