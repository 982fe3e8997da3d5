package dev.layover.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.api.result.ErrorsResult;
import dev.layover.api.result.RowExample;
import dev.layover.api.result.StatusResult;
import dev.layover.check.Finding;
import dev.layover.check.LastCheck;
import dev.layover.profile.Profile;
import dev.layover.project.StagedNames;
import dev.layover.review.Redactor;
import dev.layover.review.RunDetail;
import dev.layover.review.RunRecord;
import dev.layover.review.Trace;
import dev.layover.run.InFlight;
import dev.layover.run.TaskProgress;
import dev.layover.schedule.ScheduleStatus;
import dev.layover.text.Json;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.commons.lang3.StringUtils;

/** Takes out of each result what could show a sensitive value to someone who only watches. */
final class WatcherMasks {
  private static final String CAUSE = "The cause is withheld, as it may quote a sensitive value";

  private WatcherMasks() {}

  static StatusResult masked(StatusResult all) {
    StatusResult.ActiveRun run = all.runUnderWay();
    return new StatusResult(
        all.states(),
        all.running(),
        all.unsettled(),
        all.unfinishedBackup(),
        all.stalePlaybook(),
        run == null ? null : masked(run));
  }

  static StatusResult.ActiveRun masked(StatusResult.ActiveRun run) {
    return new StatusResult.ActiveRun(
        run.run(), nameOf(run.command()), run.tasks().stream().map(WatcherMasks::masked).toList());
  }

  /** SQL may have made a sensitive value the batch group. */
  private static TaskProgress masked(TaskProgress task) {
    InFlight all = task.sending();
    return new TaskProgress(
        task.name(),
        task.done(),
        task.total(),
        task.millis(),
        all == null
            ? null
            : new InFlight(all.rows(), all.batch(), null, all.parents(), all.firstParents()));
  }

  static LastCheck masked(LastCheck check) {
    return new LastCheck(
        check.checkedAt(),
        check.precedesRun(),
        check.findings().stream()
            .map(
                each ->
                    new Finding(
                        each.number(),
                        each.table(),
                        CAUSE,
                        each.missingField(),
                        each.skips(),
                        each.rows(),
                        each.blocks(),
                        each.exampleRow(),
                        "",
                        "",
                        List.of()))
            .toList());
  }

  static Profile.TableProfile masked(Profile.TableProfile table, Set<String> shown) {
    return new Profile.TableProfile(
        table.table(),
        table.rows(),
        table.leftOut(),
        table.keys(),
        table.references().stream()
            .map(
                link ->
                    new Profile.Link(
                        link.columns(),
                        link.table(),
                        link.certainty(),
                        "",
                        link.orphans(),
                        List.of()))
            .toList(),
        table.duplicates(),
        table.columns().stream()
            .map(column -> shown.contains(column.column()) ? column : column.shown(true))
            .toList());
  }

  static Profile.Documents masked(Profile.Documents all) {
    return new Profile.Documents(
        all.table(),
        all.of(),
        all.files(),
        all.bytes(),
        all.largest(),
        all.missing(),
        all.unclaimed(),
        List.of());
  }

  static RunDetail masked(RunDetail all) {
    return new RunDetail(
        masked(all.run()),
        all.steps().stream()
            .map(step -> new RunDetail.Step(step.step(), "", step.state(), step.seconds(), null))
            .toList(),
        Map.of(),
        List.of(),
        List.of());
  }

  static ScheduleStatus masked(ScheduleStatus all) {
    return new ScheduleStatus(
        all.procedure(), all.cron(), all.timeZone(), all.paused(), all.next(), all.last(), null);
  }

  static ErrorsResult masked(ErrorsResult all) {
    return new ErrorsResult(
        masked(all.failed()), masked(all.blocked()), masked(all.inOtherTables()));
  }

  private static List<ErrorsResult.Group> masked(List<ErrorsResult.Group> groups) {
    return groups.stream()
        .map(
            group ->
                new ErrorsResult.Group(
                    group.table(),
                    group.state(),
                    group.code(),
                    CAUSE,
                    group.rows(),
                    new RowExample(group.example().rowId(), ""),
                    "",
                    group.blocks(),
                    List.of(),
                    List.of(),
                    group.traced()))
        .toList();
  }

  /**
   * A column that was renamed or dropped in staging may have been sensitive. A staged value may be
   * a copy of a sensitive one, and a parent or a child shows what a reference holds.
   */
  static Trace masked(Trace row, Set<String> columns) {
    return new Trace(
        row.table(),
        row.rowId(),
        row.state(),
        masked(row.original(), column -> columns.contains(column) || !row.staged().has(column)),
        masked(row.staged(), column -> true),
        Map.of(),
        Json.object(),
        List.of(),
        List.of(),
        List.of());
  }

  private static JsonNode masked(JsonNode row, Predicate<String> isMasked) {
    ObjectNode copy = row.<ObjectNode>deepCopy().without(StagedNames.OWN_COLUMNS);
    copy.propertyStream()
        .map(Map.Entry::getKey)
        .filter(isMasked)
        .toList()
        .forEach(column -> copy.put(column, Redactor.MASK));
    return copy;
  }

  static RunRecord masked(RunRecord run) {
    return new RunRecord(
        run.id(),
        nameOf(run.command()),
        run.state(),
        run.startedAt(),
        run.seconds(),
        run.rows(),
        null,
        run.by());
  }

  private static String nameOf(String command) {
    return StringUtils.substringBefore(command, " ");
  }
}
