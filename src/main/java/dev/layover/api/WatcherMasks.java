package dev.layover.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.api.result.ErrorsResult;
import dev.layover.api.result.Listings;
import dev.layover.api.result.RowExample;
import dev.layover.api.result.StatusResult;
import dev.layover.check.Finding;
import dev.layover.profile.Profile;
import dev.layover.project.StagedNames;
import dev.layover.review.Redactor;
import dev.layover.review.RunDetail;
import dev.layover.review.RunRecord;
import dev.layover.review.Trace;
import dev.layover.review.rows.GridColumn;
import dev.layover.review.rows.GridRow;
import dev.layover.run.RefusedException;
import dev.layover.schedule.ScheduleStatus;
import dev.layover.text.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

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
    return new StatusResult.ActiveRun(run.run(), nameOf(run.command()), run.tasks());
  }

  /** Layover's own texts, such as a result or a message, may have any value in them. */
  static GridColumn masked(GridColumn column, Set<String> sensitive) {
    boolean hides =
        column.isOwn()
            ? column.name().matches("result_id|status_subject|row_exclusion")
            : column.isAdded() || sensitive.contains(column.name());
    return hides ? column.masked() : column;
  }

  static GridRow masked(GridRow row, List<GridColumn> columns) {
    if (row.values().size() != columns.size()) {
      throw new RefusedException("The table's columns have just changed. Load the page again.");
    }
    List<@Nullable String> values = new ArrayList<>(row.values());
    Map<Integer, @Nullable String> originals = new HashMap<>(row.originals());
    for (int i = 0; i < columns.size(); i++) {
      if (columns.get(i).isMasked() && !(columns.get(i).isOwn() && values.get(i) == null)) {
        values.set(i, Redactor.MASK);
        originals.remove(i);
      }
    }
    return new GridRow(row.rowId(), row.version(), values, originals, row.isAdded());
  }

  static Listings.LastCheck masked(Listings.LastCheck check) {
    return new Listings.LastCheck(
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

  static Profile.TableProfile masked(Profile.TableProfile table, List<GridColumn> columns) {
    Set<String> shown =
        columns.stream()
            .filter(column -> !column.isMasked())
            .map(GridColumn::name)
            .collect(Collectors.toSet());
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

  static Trace masked(Trace row, Set<String> columns) {
    UnaryOperator<JsonNode> values =
        json -> {
          ObjectNode copy = json.<ObjectNode>deepCopy().without(StagedNames.OWN_COLUMNS);
          // A column that was added, renamed or dropped in staging may have a sensitive column's
          // values.
          copy.propertyStream().map(Map.Entry::getKey).toList().stream()
              .filter(
                  column ->
                      columns.contains(column)
                          || !(row.original().has(column) && row.staged().has(column)))
              .forEach(column -> copy.put(column, Redactor.MASK));
          return copy;
        };
    UnaryOperator<List<Trace.RelatedRows>> byId =
        groups ->
            groups.stream()
                .map(
                    group ->
                        new Trace.RelatedRows(
                            group.table(),
                            group.by(),
                            group.rows(),
                            group.first().stream()
                                .map(
                                    other ->
                                        new Trace.RelatedRow(
                                            other.rowId(),
                                            "#" + other.rowId(),
                                            other.state(),
                                            null))
                                .toList()))
                .toList();
    return new Trace(
        row.table(),
        row.rowId(),
        row.state(),
        values.apply(row.original()),
        values.apply(row.staged()),
        Map.of(),
        Json.object(),
        List.of(),
        byId.apply(row.parents()),
        byId.apply(row.children()));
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
