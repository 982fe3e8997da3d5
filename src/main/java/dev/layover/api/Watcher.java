package dev.layover.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.api.result.ErrorsResult;
import dev.layover.api.result.Listings;
import dev.layover.api.result.RowExample;
import dev.layover.api.result.StatusResult;
import dev.layover.project.StagedNames;
import dev.layover.review.Redactor;
import dev.layover.review.RunDetail;
import dev.layover.review.RunRecord;
import dev.layover.review.Trace;
import dev.layover.run.RefusedException;
import dev.layover.text.Json;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.commons.lang3.StringUtils;

/**
 * What someone who only watches a migration may see of it. The values of {@code sensitive:} columns
 * are masked. In a project that has any, so is every text that could quote one: messages, logs,
 * options, and records as they were sent.
 */
final class Watcher implements ProjectView {
  private final Layover layover;

  Watcher(Layover layover) {
    this.layover = layover;
  }

  @Override
  public List<String> tableNames() {
    return layover.tableNames();
  }

  @Override
  public StatusResult status(List<String> tables) {
    StatusResult all = withholding(() -> layover.status(tables));
    StatusResult.ActiveRun run = all.runUnderWay();
    return run == null || !masks()
        ? all
        : new StatusResult(
            all.states(),
            all.running(),
            all.unsettled(),
            all.unfinishedBackup(),
            all.stalePlaybook(),
            new StatusResult.ActiveRun(run.run(), nameOf(run.command())));
  }

  @Override
  public ErrorsResult errors(List<String> tables, Map<String, String> variables) {
    ErrorsResult all = withholding(() -> layover.errors(tables, variables));
    return masks()
        ? new ErrorsResult(masked(all.failed()), masked(all.blocked()), masked(all.inOtherTables()))
        : all;
  }

  /**
   * A search by key would show whether a sensitive value is there, so a project that has any takes
   * only a row's id.
   */
  @Override
  public Listings.TracedRows trace(String table, String key, Map<String, String> variables) {
    Map<String, Set<String>> sensitive = layover.sensitiveColumns();
    if (sensitive.isEmpty()) {
      return layover.trace(table, key, variables);
    } else if (!key.matches("#\\d{1,18}")) {
      throw new RefusedException(
          "This project has sensitive columns, so name the row by its row_id, as in #12.");
    }
    return new Listings.TracedRows(
        withholding(() -> layover.trace(table, key, variables)).rows().stream()
            .map(row -> masked(row, sensitive.getOrDefault(row.table(), Set.of())))
            .toList());
  }

  @Override
  public Listings.Runs runs() {
    Listings.Runs all = layover.runs();
    return masks() ? new Listings.Runs(all.runs().stream().map(Watcher::masked).toList()) : all;
  }

  @Override
  public RunDetail runDetail(int number) {
    RunDetail all = layover.runDetail(number);
    return masks()
        ? new RunDetail(
            masked(all.run()),
            all.steps().stream()
                .map(
                    step ->
                        new RunDetail.Step(
                            step.step(), step.name(), step.state(), step.seconds(), null))
                .toList(),
            Map.of(),
            List.of(),
            List.of())
        : all;
  }

  private boolean masks() {
    return !layover.sensitiveColumns().isEmpty();
  }

  /** A failure may quote a value too. */
  private <T> T withholding(Supplier<T> call) {
    try {
      return call.get();
    } catch (RuntimeException e) {
      throw masks()
          ? new RefusedException(
              "This is not there, or cannot be read. The reason is withheld, as it may quote a sensitive value.",
              e)
          : e;
    }
  }

  private static List<ErrorsResult.Group> masked(List<ErrorsResult.Group> groups) {
    return groups.stream()
        .map(
            group ->
                new ErrorsResult.Group(
                    group.table(),
                    group.state(),
                    group.code(),
                    "The cause is withheld, as it may quote a sensitive value",
                    group.rows(),
                    new RowExample(group.example().rowId(), ""),
                    "",
                    group.blocks(),
                    List.of(),
                    List.of(),
                    group.traced()))
        .toList();
  }

  private static Trace masked(Trace row, Set<String> columns) {
    UnaryOperator<JsonNode> values =
        json -> {
          ObjectNode copy = json.<ObjectNode>deepCopy().without(StagedNames.OWN_COLUMNS);
          // A column that was added, renamed or dropped in staging may have a sensitive column's
          // values.
          copy.propertyStream().map(Map.Entry::getKey).toList().stream()
              .filter(
                  column ->
                      columns.contains(column)
                          || (!columns.isEmpty()
                              && !(row.original().has(column) && row.staged().has(column))))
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

  private static RunRecord masked(RunRecord run) {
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
