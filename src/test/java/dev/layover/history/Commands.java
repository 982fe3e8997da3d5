package dev.layover.history;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.cli.Main;
import dev.layover.testing.CrashingMain;
import dev.layover.testing.Ran;
import dev.layover.testing.Reads;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Runs a history's commands, asserts what must hold after each, and tells the oracle what they did.
 */
final class Commands {
  private final World world;
  private final Oracle oracle;
  private final SourceUsers source;
  private final Consultant consultant;
  private final DestinationUsers users;
  private final LinkedRecords linked;
  private final Tally tally;

  private boolean playbookIsStale;
  private boolean playbookHasRun;
  private boolean wasAnyStopped;
  private boolean isUnsettled;
  private boolean backupIsKnownStale;
  private int userChangesAtVerify;
  private Set<PlaybookStatement> replayed = Set.of();

  /** The names of the discrepancies in the last report. */
  String discrepancies = "";

  /** What the last command printed. */
  String lastOutput = "";

  Commands(
      World world,
      Oracle oracle,
      SourceUsers source,
      Consultant consultant,
      DestinationUsers users,
      LinkedRecords linked,
      Tally tally) {
    this.world = world;
    this.oracle = oracle;
    this.source = source;
    this.consultant = consultant;
    this.users = users;
    this.linked = linked;
    this.tally = tally;
  }

  void playbookChanged() {
    playbookIsStale = true;
  }

  boolean wasAnyStopped() {
    return wasAnyStopped;
  }

  boolean playbookIsStale() {
    return playbookIsStale;
  }

  /** Runs a command that must change nothing. */
  Ran read(Set<Integer> statuses, String... arguments) {
    // A dry run takes the lock, and so records in staging what a killed run had written.
    boolean settles = isUnsettled && List.of(arguments).contains("--dry-run");
    List<String> staged = staged(!settles, "stage", "original");
    Map<String, Row> before = world.destination.entities();
    Ran ran = run(Optional.empty(), statuses, arguments);
    assertThat(world.destination.entities())
        .as("the destination after a command that only reads")
        .isEqualTo(before);
    assertThat(staged(!settles, "stage", "original"))
        .as("staging after a command that only reads")
        .isEqualTo(staged);
    return ran;
  }

  /** Runs a backup that loses its source after a few rows, which must leave staging as it was. */
  void backUpInTwoGoes(int rows) {
    world.transcript.add("# the source is lost after " + rows + " rows");
    world.project.through(new Reads(rows).connectors());
    List<String> before = staged(true, "original");
    int status = run(Optional.empty(), Set.of(0, 1, 3), "backup").status();
    world.project.through(Main.standardConnectors());
    if (status == 3) {
      assertThat(staged(true, "original"))
          .as("what is backed up, after a backup that was cut short")
          .isEqualTo(before);
    }
    write("backup");
  }

  private List<String> staged(boolean withResults, String... schemas) {
    String values =
        withResults
            ? "t::text"
            : "(select jsonb_object_agg(key, value)::text from jsonb_each(to_jsonb(t)) where key !~ '^(result_|status_|batch_|row_stamp)')";
    return world.staging.texts(
        Stream.of(schemas)
            .flatMap(
                schema ->
                    Stream.of(Table.values())
                        .map(table -> "select " + values + " from " + schema + "." + table + " t"))
            .collect(joining(" union all ", "", " order by 1")));
  }

  Ran write(String... arguments) {
    return write(Optional.empty(), Set.of(), arguments);
  }

  /** Runs a command that may write, and may overwrite users' edits in the given fields alone. */
  Ran write(Optional<Stop> stop, Set<Cell> given, String... arguments) {
    String command = arguments[0];
    boolean backsUp = command.equals("backup") || command.equals("delta");
    boolean replays =
        command.equals("playbook") || command.equals("delta") || (backsUp && playbookHasRun);
    Set<Integer> statuses = new HashSet<>(Set.of(0, 1));
    if (!backsUp
        && ((playbookIsStale && !replays) || Set.of("undo", "conflicts").contains(command))) {
      statuses.add(2);
    }
    stop.ifPresent(each -> statuses.add(each.kind() == Stop.Kind.CTRL_C ? 3 : CrashingMain.KILLED));
    Map<String, Row> before = world.destination.entities();

    Ran ran = run(stop, statuses, arguments);

    Map<String, Row> after = world.destination.entities();
    boolean isUndo = command.equals("undo");
    users.assertSpared(
        before,
        after,
        (cell, value) ->
            given.contains(cell)
                || linked.mayWrite(cell, before.get(cell.tag()).get(cell.field()), value, isUndo));
    if (ran.status() == 2) {
      assertThat(after).as("the destination after a refusal").isEqualTo(before);
      return ran;
    }
    isUnsettled = ran.status() == CrashingMain.KILLED;
    if (ran.status() > 2) {
      wasAnyStopped = true;
      tally.add("stopped by " + stop.orElseThrow().kind());
    }
    if (isUndo) {
      linked.undone();
    }
    if (backsUp) {
      oracle.backUp(source.selected());
      backupIsKnownStale = false;
    }
    if (replays) {
      replayed = Set.copyOf(consultant.playbook);
      playbookHasRun |= playbookIsStale;
      playbookIsStale = false;
    }
    if (backsUp || replays) {
      oracle.replay(replayed);
    }
    consultant.followPromotions();
    return ran;
  }

  void verify(boolean sourceToo) {

    Ran ran = read(inspectionStatuses(), (sourceToo ? "verify --source" : "verify").split(" ", -1));
    if (ran.status() == 2) {
      return;
    }
    userChangesAtVerify = world.destination.changes;
    if (sourceToo) {
      backupIsKnownStale = !oracle.isBackupOf(source.selected());
      if (backupIsKnownStale) {
        ran.expect(1);
      }
    }
  }

  /** What a command that looks for faults may end with. */
  Set<Integer> inspectionStatuses() {
    return playbookIsStale ? Set.of(0, 1, 2) : Set.of(0, 1);
  }

  boolean isVerified() {
    verify(false);
    return report();
  }

  /**
   * Returns whether the report says verified, which it may only if the oracle agrees. It cannot
   * know what users did after the last verification, so that is repeated first if they did
   * anything.
   */
  boolean report() {
    if (userChangesAtVerify != world.destination.changes) {
      verify(false);
    }
    JsonNode report = read(Set.of(0), "report", "--json").json();
    discrepancies = report.get("discrepancies").toString();
    String verdict = report.get("verdict").asText();
    Map<String, Row> records = world.destination.entities();
    List<String> wrong = new ArrayList<>(oracle.differences(records, users.own));
    wrong.addAll(linked.unsent(records));
    if (playbookIsStale) {
      wrong.add("the playbook has not run as it stands");
    }
    if (backupIsKnownStale) {
      wrong.add("verify --source found changes");
    }
    world.transcript.add(
        "# " + verdict + " " + report.get("reasons") + "; the oracle finds " + wrong);
    tally.add(verdict + (wrong.isEmpty() ? " and right" : " and wrong"));
    if (verdict.equals("verified")) {
      assertThat(wrong).as("what is wrong in a verified migration").isEmpty();
    }
    return verdict.equals("verified");
  }

  private Ran run(Optional<Stop> stop, Set<Integer> statuses, String... arguments) {
    world.transcript.add(
        Stream.of(arguments)
            .map(each -> each.contains(" ") ? '"' + each + '"' : each)
            .collect(joining(" ", "layover ", "")));
    stop.ifPresent(each -> world.transcript.add("# with " + each));
    Ran ran =
        stop.map(each -> each.run(world, arguments)).orElseGet(() -> world.project.run(arguments));
    lastOutput = ran.out() + ran.err();
    world.transcript.add("# status " + ran.status());
    if (Boolean.getBoolean("histories.verbose")) {
      lastOutput.lines().forEach(line -> world.transcript.add("#   " + line));
    }
    tally.add("commands");
    assertThat(ran.status()).as("the exit status").isIn(statuses);
    assertThat(lastOutput).doesNotContain("did not expect", "Exception");
    return ran;
  }
}
