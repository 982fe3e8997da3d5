package dev.layover.history;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.testing.Ran;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Puts right what people did, by the remedies that the manual gives. It corrects only records that
 * users have touched, so that it never covers up a fault of Layover's.
 */
final class Repairs {
  private final World world;
  private final Dice dice;
  private final Oracle oracle;
  private final SourceUsers source;
  private final Consultant consultant;
  private final DestinationUsers users;
  private final LinkedRecords linked;
  private final Commands commands;
  private final Tally tally;

  Repairs(
      World world,
      Dice dice,
      Oracle oracle,
      SourceUsers source,
      Consultant consultant,
      DestinationUsers users,
      LinkedRecords linked,
      Commands commands,
      Tally tally) {
    this.world = world;
    this.dice = dice;
    this.oracle = oracle;
    this.source = source;
    this.consultant = consultant;
    this.users = users;
    this.linked = linked;
    this.commands = commands;
    this.tally = tally;
  }

  /** One round of every remedy that is called for. */
  void apply() {
    settleDoubts();
    settleConflicts(true);
    separateFromGoneSurvivors();
    leaveOutWhatCannotGo();
    correctRecords();
    forgetLostRecords();
    Ran delta = commands.write("delta", "--delete", "--yes");
    if (delta.status() == 1) {
      commands.write("retry");
    }
    for (Table table : Table.values()) {
      if (delta.err().contains("If none is: layover conflicts " + table + " --as new")) {
        commands.write("conflicts", table.toString(), "--as", "new").expect(0);
      }
    }
    removeLeftOut();
  }

  /** Removes the records of rows that are left out, if there are any. */
  void removeLeftOut() {
    Set<String> wanted = oracle.wanted();
    if (commands.discrepancies.contains("excluded:")
        || world.destination.entities().keySet().stream()
            .anyMatch(tag -> !wanted.contains(tag) && !users.own.contains(tag))) {
      commands.write("remove", "--yes");
      // A gone parent may have stayed for the sake of those records.
      commands.write("delta", "--delete", "--yes");
    }
  }

  /**
   * Looks up each row that is in doubt. Only users' edits can cause that, so its record is deleted
   * and sent again.
   */
  private void settleDoubts() {
    List<Row> doubts =
        consultant.results().values().stream()
            .filter(row -> row.get("code").equals("IN_DOUBT"))
            .toList();
    if (!doubts.isEmpty()) {
      tally.add("doubts settled");
      doubts.forEach(
          row ->
              Optional.ofNullable(world.destination.entities().get(row.tag()))
                  .filter(each -> !users.own.contains(each.tag()))
                  .ifPresent(users::delete));
      commands.write("retry", "--resend");
      doubts.stream()
          .map(Row::table)
          .distinct()
          .forEach(
              table ->
                  commands.read(
                      Set.of(0, 2), "accept", "resent:" + table, "--reason", "looked up"));
    }
  }

  /** Decides the conflicts of one table, or of all. Each must be one that somebody caused. */
  void settleConflicts(boolean all) {
    if (commands.playbookIsStale()) {
      commands.write("playbook");
    }
    forgetLostRecords();
    Map<Table, List<Cell>> disputed = new EnumMap<>(Table.class);
    Set<Table> held = EnumSet.noneOf(Table.class);
    Map<String, Row> rows = consultant.results();
    for (JsonNode conflict :
        commands.read(Set.of(0), "conflicts", "--json").json().get("conflicts")) {
      Row row =
          rows.values().stream()
              .filter(
                  each ->
                      each.table().toString().equals(conflict.get("table").asText())
                          && each.get("row_id").equals(conflict.get("row_id").asText()))
              .findFirst()
              .orElseThrow();
      Cell cell = new Cell(row.tag(), conflict.get("field").asText());
      String with = conflict.get("with").asText();
      assertThat(
              switch (with) {
                case "held" -> source.hasReusedKey(row.tag());
                case "source" ->
                    consultant.typed.containsKey(cell)
                        || oracle.isEdited(cell)
                        || cell.field().equals(row.table().reference);
                default -> users.hasTouched(row.tag());
              })
          .as("somebody caused the conflict of %s, %s", row.tag(), conflict)
          .isTrue();
      if (with.equals("held")) {
        held.add(row.table());
      } else {
        disputed.computeIfAbsent(row.table(), table -> new ArrayList<>()).add(cell);
      }
    }
    for (Table table : held) {
      commands.write("conflicts", table.toString(), "--as", "new").expect(0);
      tally.add("reused keys settled");
    }
    disputed.entrySet().stream()
        .limit(all ? disputed.size() : 1)
        .forEach(each -> take(each.getKey(), each.getValue()));
  }

  private void take(Table table, List<Cell> cells) {
    String side = dice.of(List.of("source", "staging", "destination"));
    Map<String, Row> records = world.destination.entities();
    if (side.equals("destination")
        && !cells.stream().allMatch(cell -> records.containsKey(cell.tag()))) {
      side = "staging";
    }
    String tags =
        cells.stream()
            .map(cell -> "'" + cell.tag() + "'")
            .distinct()
            .collect(joining(", ", "tag in (", ")"));
    Set<Cell> given = side.equals("destination") ? Set.of() : Set.copyOf(cells);
    String[] command = {"conflicts", table.toString(), "--where", tags, "--take", side};
    Ran ran =
        commands.write(
            dice.oneIn(4)
                ? Optional.of(new Stop(Stop.Kind.KILL, dice.oneIn(2), 1))
                : Optional.empty(),
            given,
            command);
    if (ran.status() > 2) {
      commands.write(Optional.empty(), given, command);
    }
    if (ran.status() == 2) {
      return;
    }
    tally.add("--take " + side);
    for (Cell cell : cells) {
      linked.settled(cell);
      if (side.equals("source")) {
        oracle.takeSource(cell);
      } else if (side.equals("destination")) {
        oracle.takeDestination(cell, records.get(cell.tag()).get(cell.field()));
      }
    }
  }

  /** Clears the results of rows whose records users have deleted. */
  private void forgetLostRecords() {
    Map<String, Row> records = world.destination.entities();
    for (Row row : consultant.results().values()) {
      if (!row.get("result_id").isEmpty()
          && !records.containsKey(row.tag())
          && users.hasTouched(row.tag())) {
        world.staging.change(Row.update(row.tag(), "result_id", ""));
      }
    }
  }

  /**
   * Gives duplicates records of their own, if the report says that their survivor is out of date.
   */
  private void separateFromGoneSurvivors() {
    oracle
        .rows()
        .filter(row -> commands.discrepancies.contains("survivor:" + row.table()))
        .filter(row -> !oracle.isGone(row.tag()) && oracle.isGone(oracle.survivor(row.tag())))
        .toList()
        .forEach(row -> consultant.set(row.tag(), Oracle.MERGED_INTO, ""));
  }

  /**
   * Excludes invoices that have left the filter or whose client is left out, and frees clients of
   * such staff.
   */
  private void leaveOutWhatCannotGo() {
    Set<String> recorded = world.destination.entities().keySet();
    for (Table table : List.of(Table.CLIENTS, Table.INVOICES)) {
      Set<String> wanted = oracle.wanted();
      for (Row row : oracle.rows().filter(each -> each.table() == table).toList()) {
        boolean isOrphan =
            wanted.contains(row.tag())
                && !row.parent().isEmpty()
                && !wanted.contains(oracle.survivor(row.parent()));
        boolean isUnselected =
            source.isUnselected(row)
                && recorded.contains(row.tag())
                && row.get(Oracle.EXCLUSION).isEmpty();
        if (isOrphan && table == Table.CLIENTS) {
          consultant.set(row.tag(), table.reference, "");
        } else if (isOrphan || isUnselected) {
          consultant.exclude(row.tag());
        }
      }
    }
  }

  /** Users take their edits back, and delete what Layover must leave because of them. */
  private void correctRecords() {
    Set<String> wanted = oracle.wanted();
    Map<String, Row> records = world.destination.entities();
    for (Row record : records.values()) {
      String tag = record.tag();
      if (users.own.contains(tag)) {
        // Their invoice under a migrated client is left over in its total.
        if (!record.parent().isEmpty()
            && !users.own.contains(record.parent())
            && (record.table() == Table.INVOICES || !wanted.contains(record.parent()))) {
          users.delete(record);
        }
        continue;
      }
      if (users.hasTouched(tag) && !wanted.contains(tag)) {
        users.delete(record);
      }
    }
    records = world.destination.entities();
    for (Row record : records.values()) {
      for (String field : record.table().fields) {
        Cell cell = new Cell(record.tag(), field);
        String value = record.get(field);
        if (!users.own.contains(record.tag())
            && users.hasChanged(cell, value)
            && !oracle.allows(cell, value)) {
          String expected = oracle.expected(cell);
          if (!field.equals(record.table().reference)
              || expected.isEmpty()
              || records.containsKey(expected)) {
            users.set(record, field, expected);
          }
        }
      }
    }
  }
}
