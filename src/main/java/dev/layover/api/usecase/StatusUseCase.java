package dev.layover.api.usecase;

import dev.layover.api.result.Listings;
import dev.layover.api.result.RowStates;
import dev.layover.api.result.StatusResult;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.review.RunDetail;
import dev.layover.review.RunRecord;
import dev.layover.review.Status;
import dev.layover.review.SurplusRecords;
import dev.layover.review.Trace;
import dev.layover.review.WriteTargetReader;
import dev.layover.review.WriteTargets;
import dev.layover.run.RefusedException;
import dev.layover.sql.Sql;
import dev.layover.staging.ProgressStore;
import dev.layover.staging.WriteLock;
import dev.layover.staging.journal.JournalStore;
import dev.layover.staging.ledger.PlaybookState;
import dev.layover.staging.ledger.RunStore;
import dev.layover.staging.source.LandingTableStore;
import dev.layover.staging.table.RowState;
import dev.layover.staging.table.StagedTable;
import dev.layover.staging.table.StagedTableStore;
import dev.layover.staging.table.StateCounts;
import dev.layover.text.Messages;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Says where things stand: status, runs and trace. */
public record StatusUseCase(Workspace workspace) {

  public StatusResult status(List<String> tables) {
    Sql sql = workspace.sql();
    Set<String> names = new LinkedHashSet<>(workspace.namesOf(tables));
    if (tables.isEmpty()) {
      names.addAll(new StagedTableStore(sql).names());
    }
    Status status = Status.of(sql, List.copyOf(names));
    Optional<StatusResult.ActiveRun> running = runUnderWay();
    long unsettled = new JournalStore(sql).unsettledRows();
    List<String> unfinished =
        running.isPresent() ? List.of() : new LandingTableStore(sql).tablesWithUnfinishedBackup();
    Optional<String> stale =
        status.tables().isEmpty()
            ? Optional.empty()
            : PlaybookState.staleness(workspace.project(), sql);
    RowStates counted = states(workspace.project(), status);
    RowStates states =
        SurplusRecords.advice(sql, status).map(counted::alsoAdvising).orElse(counted);
    return new StatusResult(
        stale
            .map(
                why ->
                    states.advising(
                        List.of(why + " Nothing is sent until you run: layover playbook")))
            .orElse(states),
        running.isPresent(),
        unsettled,
        unfinished,
        stale.orElse(null),
        running.orElse(null));
  }

  public Optional<StatusResult.ActiveRun> runUnderWay() {
    Sql sql = workspace.sql();
    return new RunStore(sql)
        .findRunning()
        .filter(run -> WriteLock.isHeld(sql))
        .map(
            run ->
                new StatusResult.ActiveRun(
                    run.id(), run.command(), new ProgressStore(sql).tasks()));
  }

  public Listings.StopAsked stop(int run) {
    if (!new ProgressStore(workspace.sql()).askToStop(run)) {
      throw new RefusedException("Run " + run + " is not under way. See: layover runs");
    }
    return new Listings.StopAsked(run);
  }

  public Path artifact(int run, String path) {
    if (!run(run).artifacts().contains(path)) {
      throw new RefusedException("Run " + run + " has no such artifact. See: layover runs " + run);
    }
    return workspace.project().folder().resolve(path);
  }

  public WriteTargets writeTargets() {
    return new WriteTargetReader(workspace.project(), workspace.sql()).targets();
  }

  public Listings.Runs runs() {
    return new Listings.Runs(RunRecord.all(workspace.sql()));
  }

  public RunDetail run(int number) {
    return RunDetail.of(workspace.project(), workspace.sql(), number);
  }

  /**
   * Without {@code inFull} it leaves out what was sent, the parents and the children, which need
   * the destination and take far longer.
   */
  public Listings.TracedRows trace(
      String table, String key, Map<String, String> variables, boolean inFull) {
    Project project = workspace.project();
    boolean restores =
        inFull && project.tables().stream().anyMatch(spec -> spec.destination() != null);
    return new Listings.TracedRows(
        workspace.reading(
            variables,
            engine ->
                Trace.of(
                    project,
                    workspace.sql(),
                    engine.planner,
                    restores ? engine.resolver.forVerifying(List.of()).mappings() : List.of(),
                    project.table(table).orElseThrow(),
                    key)));
  }

  static RowStates states(Project project, Status status) {
    Set<String> restored =
        project.tables().stream()
            .filter(table -> table.destination() != null)
            .map(TableSpec::name)
            .collect(Collectors.toSet());
    List<String> advice = status.advice(restored::contains);
    return new RowStates(
        status.tables().stream().map(StatusUseCase::states).toList(),
        byState(status.rows(), status::rows),
        status.waiting().stream()
            .map(each -> new RowStates.Waiting(each.table(), each.batch(), each.rows()))
            .toList(),
        advice.isEmpty() ? List.of(nothingLeft(status, restored)) : advice,
        advice.isEmpty());
  }

  /** The rows of a table that has no destination stay pending, which needs explaining. */
  private static String nothingLeft(Status status, Set<String> restored) {
    List<String> onlyBackedUp =
        status.tables().stream()
            .filter(counts -> counts.rows(RowState.PENDING) > 0)
            .map(counts -> counts.table().name())
            .filter(table -> !restored.contains(table))
            .toList();
    return "Nothing is left to restore."
        + (onlyBackedUp.isEmpty()
            ? ""
            : " The pending rows are of tables that are only backed up: "
                + Messages.list(onlyBackedUp)
                + ".");
  }

  private static RowStates.TableStates states(StateCounts counts) {
    StagedTable table = counts.table();
    boolean unused =
        counts.rows() == 0
            && table.schema().columns().stream()
                .allMatch(sourceColumn -> sourceColumn.declared().isEmpty());
    return new RowStates.TableStates(
        table.name(),
        table.rowsRead(),
        counts.added(),
        byState(counts.rows(), counts::rows),
        unused);
  }

  private static RowStates.ByState byState(long rows, Function<RowState, Long> inState) {
    return new RowStates.ByState(
        rows, Arrays.stream(RowState.values()).collect(Collectors.toMap(state -> state, inState)));
  }
}
