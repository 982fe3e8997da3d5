package dev.layover.api.usecase;

import dev.layover.api.result.ErrorsResult;
import dev.layover.api.result.ResultRows;
import dev.layover.api.result.RowExample;
import dev.layover.review.BlockedRows;
import dev.layover.review.ErrorGroup;
import dev.layover.review.ErrorRows;
import dev.layover.review.RootCauses;
import dev.layover.run.RefusedException;
import dev.layover.run.StoppedException;
import dev.layover.spi.UnavailableException;
import dev.layover.sql.Sql;
import dev.layover.staging.table.RowState;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Messages;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Shows the rows that are in error. */
public record ErrorsUseCase(Workspace workspace) {

  /**
   * Without {@code traces} it does not work out which cause blocks which rows, and is much quicker.
   */
  public ErrorsResult grouped(List<String> tables, Map<String, String> variables, boolean traces) {
    Sql sql = workspace.sql();
    List<ErrorGroup> groups = ErrorGroup.of(sql, staged(tables));
    RootCauses roots = new RootCauses();
    List<ErrorGroup> all =
        tables.isEmpty() || !traces || groups.stream().noneMatch(ErrorGroup::lacksParents)
            ? groups
            : ErrorGroup.of(sql, staged(List.of()));
    if (traces && groups.stream().anyMatch(ErrorGroup::lacksParents) && all.size() > 1) {
      trace(roots, all, groups, variables);
    }
    return new ErrorsResult(
        results(groups, group -> group.state() != RowState.BLOCKED, roots),
        results(groups, group -> group.state() == RowState.BLOCKED, roots),
        results(all, group -> roots.blockedBy(group) > 0 && !groups.contains(group), roots));
  }

  public void rows(List<String> tables, Consumer<ResultRows> receiver) {
    List<StagedTable> staged = staged(tables);
    if (staged.isEmpty()) {
      throw RefusedException.nothingStaged();
    }
    workspace.stream(ErrorRows.query(workspace.project(), staged), receiver);
  }

  private List<StagedTable> staged(List<String> tables) {
    List<String> names = workspace.namesOf(tables);
    return StagedTable.all(workspace.sql()).values().stream()
        .filter(table -> tables.isEmpty() || names.contains(table.name()))
        .toList();
  }

  /** The errors are still worth showing when the destination cannot be reached. */
  private void trace(
      RootCauses roots,
      List<ErrorGroup> all,
      List<ErrorGroup> shown,
      Map<String, String> variables) {
    try {
      workspace.reading(
          variables,
          engine ->
              workspace.rolledBack(
                  () -> {
                    roots.trace(
                        new BlockedRows(
                            workspace.sql(),
                            engine.planner,
                            engine.resolver.forVerifying(List.of())),
                        all,
                        shown);
                    return roots;
                  }));
    } catch (RefusedException | UnavailableException | StoppedException e) {
      workspace.note(
          "Blocked rows are not traced to their causes, which needs the destination's catalogue: "
              + Messages.withoutPasswords(String.valueOf(e.getMessage())));
    }
  }

  private static List<ErrorsResult.Group> results(
      List<ErrorGroup> groups, Predicate<ErrorGroup> wanted, RootCauses roots) {
    return groups.stream()
        .filter(wanted)
        .map(
            group ->
                new ErrorsResult.Group(
                    group.table(),
                    group.state(),
                    group.code(),
                    group.heading(),
                    group.rows(),
                    new RowExample(group.exampleRow(), group.example()),
                    group.sql(),
                    roots.blockedBy(group),
                    roots.from(group).stream()
                        .map(each -> related(each.blocked(), each.rows()))
                        .toList(),
                    roots.to(group).stream()
                        .map(each -> related(each.cause(), each.rows()))
                        .toList(),
                    roots.traced(group)))
        .toList();
  }

  private static ErrorsResult.Related related(ErrorGroup other, long blockedRows) {
    return new ErrorsResult.Related(other.table(), other.heading(), blockedRows);
  }
}
