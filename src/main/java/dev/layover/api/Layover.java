package dev.layover.api;

import dev.layover.api.callback.Confirmation;
import dev.layover.api.callback.FrontEnd;
import dev.layover.api.callback.SqlListener;
import dev.layover.api.request.AcceptRequest;
import dev.layover.api.request.BackupRequest;
import dev.layover.api.request.CheckRequest;
import dev.layover.api.request.ConflictsRequest;
import dev.layover.api.request.DeltaRequest;
import dev.layover.api.request.ExcludeRequest;
import dev.layover.api.request.InitRequest;
import dev.layover.api.request.MergeRequest;
import dev.layover.api.request.NewAppRequest;
import dev.layover.api.request.PreviewRequest;
import dev.layover.api.request.ProcedureRequest;
import dev.layover.api.request.ResetRequest;
import dev.layover.api.request.RestoreRequest;
import dev.layover.api.request.RetryRequest;
import dev.layover.api.request.SendOptions;
import dev.layover.api.request.SheetRequest;
import dev.layover.api.request.SqlRequest;
import dev.layover.api.request.SuggestRequest;
import dev.layover.api.request.TweakRequest;
import dev.layover.api.request.UndoRequest;
import dev.layover.api.request.VerifyRequest;
import dev.layover.api.result.AppResult;
import dev.layover.api.result.CheckResult;
import dev.layover.api.result.EditResult;
import dev.layover.api.result.ErrorsResult;
import dev.layover.api.result.InitResult;
import dev.layover.api.result.Listings;
import dev.layover.api.result.MappingPreview;
import dev.layover.api.result.PackResult;
import dev.layover.api.result.PlaybookResult;
import dev.layover.api.result.ReportResult;
import dev.layover.api.result.ResultRows;
import dev.layover.api.result.RunResult;
import dev.layover.api.result.SheetResult;
import dev.layover.api.result.StagingResult;
import dev.layover.api.result.StatusResult;
import dev.layover.api.result.SuggestResult;
import dev.layover.api.result.VerifyResult;
import dev.layover.api.result.WriteResult;
import dev.layover.api.setup.AppUseCase;
import dev.layover.api.setup.InitUseCase;
import dev.layover.api.usecase.BackupUseCase;
import dev.layover.api.usecase.CheckUseCase;
import dev.layover.api.usecase.ConflictsUseCase;
import dev.layover.api.usecase.DeltaUseCase;
import dev.layover.api.usecase.ErrorsUseCase;
import dev.layover.api.usecase.MappingUseCase;
import dev.layover.api.usecase.PackUseCase;
import dev.layover.api.usecase.ProcedureUseCase;
import dev.layover.api.usecase.ProfileUseCase;
import dev.layover.api.usecase.ReportUseCase;
import dev.layover.api.usecase.RestoreUseCase;
import dev.layover.api.usecase.RowEditUseCase;
import dev.layover.api.usecase.RowsUseCase;
import dev.layover.api.usecase.SheetUseCase;
import dev.layover.api.usecase.SqlUseCase;
import dev.layover.api.usecase.StagingUseCase;
import dev.layover.api.usecase.StatusUseCase;
import dev.layover.api.usecase.SuggestUseCase;
import dev.layover.api.usecase.UndoUseCase;
import dev.layover.api.usecase.VerifyUseCase;
import dev.layover.api.usecase.Workspace;
import dev.layover.backup.merge.IdentityAnswers;
import dev.layover.check.LastCheck;
import dev.layover.profile.Profile;
import dev.layover.project.ProjectFile;
import dev.layover.restore.tweak.ConflictSettlement;
import dev.layover.review.Recipe;
import dev.layover.review.RowFile;
import dev.layover.review.RunDetail;
import dev.layover.review.SensitiveColumns;
import dev.layover.review.WriteTargets;
import dev.layover.review.report.Diagram;
import dev.layover.review.rows.GridColumn;
import dev.layover.review.rows.GridRow;
import dev.layover.review.rows.MaskedRows;
import dev.layover.review.rows.RowBrowser;
import dev.layover.review.rows.RowChange;
import dev.layover.review.rows.RowEditor;
import dev.layover.review.rows.RowQuery;
import dev.layover.schedule.ScheduleKeeper;
import dev.layover.spi.Connectors;
import dev.layover.suggest.edit.MappingEdit;
import dev.layover.suggest.edit.TableMapping;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Everything that can be done with the project in one folder. A front end parses its input into a
 * request, calls one method, and shows the result.
 *
 * <p>Each call reads the project afresh, and keeps staging open until it returns. A call that backs
 * up, replays the playbook or writes to a destination takes the project's lock, recovers any
 * interrupted run, and is recorded as a run. {@link #reset} does so too, but recovers nothing. All
 * other calls take no lock, and can be made beside a run. A dry run, a check and a preview roll
 * staging back.
 *
 * <p>Any method may throw a {@code RefusedException} if the request or the project is wrong. Any
 * other exception means that the work stopped early and can be resumed; {@link StopMessage} puts it
 * into words.
 */
public final class Layover implements ProjectView {
  private final Path folder;
  private final Connectors connectors;
  private final FrontEnd frontEnd;

  /** {@code folder} must be an absolute path. */
  public Layover(Path folder, Connectors connectors, FrontEnd frontEnd) {
    this.folder = folder;
    this.connectors = connectors;
    this.frontEnd = frontEnd;
  }

  /** Writes a new project. */
  public InitResult init(InitRequest request) {
    return new InitUseCase(folder, connectors).init(request);
  }

  /**
   * Connects to a new project's source or else its destination, and lists that side's tables. It
   * writes nothing.
   */
  public List<String> tryConnection(InitRequest request) {
    return new InitUseCase(folder, connectors).tryConnection(request);
  }

  /** Describes one application's definition or, for null, all that ship with Layover. */
  public AppResult.Listed applications(@Nullable String type) {
    return new AppUseCase(folder, connectors, frontEnd).list(type);
  }

  /** Writes the draft of an application's definition. */
  public AppResult.Drafted newApplication(NewAppRequest request) {
    return new AppUseCase(folder, connectors, frontEnd).draft(request);
  }

  /** Creates, reads, finds, updates and deletes a record of each kind. It asks first. */
  public AppResult.Probed probe(String connection, Confirmation confirmation) {
    return new AppUseCase(folder, connectors, frontEnd).probe(connection, confirmation);
  }

  /** Gets a connection's first OAuth tokens. {@code show} gets the page that the user must open. */
  public AppResult.SignedIn signIn(String connection, Consumer<URI> show) {
    return new AppUseCase(folder, connectors, frontEnd).signIn(connection, show);
  }

  /** Reads the source into staging. Edits and results that are there stay. */
  public WriteResult backup(BackupRequest request) {
    return with(request.tables(), workspace -> new BackupUseCase(workspace).backup(request));
  }

  /** Replays the playbook on the backed-up rows. */
  public PlaybookResult playbook(boolean dryRun) {
    return with(workspace -> new BackupUseCase(workspace).playbook(dryRun));
  }

  /** Adds a script to the end of the playbook, and returns its file. It is not run. */
  public String addToPlaybook(String name, String script) {
    return with(workspace -> new BackupUseCase(workspace).addToPlaybook(name, script));
  }

  /**
   * Describes the staged data of the given tables, or of all. It is written to the file, if any.
   */
  public Profile profile(List<String> tables, @Nullable Path file) {
    return with(tables, workspace -> new ProfileUseCase(workspace).profile(tables, file));
  }

  @Override
  public Profile profile(List<String> tables) {
    return profile(tables, null);
  }

  /** Finds the rows that may be duplicates, by the given columns or else by Layover's own rules. */
  public Listings.DuplicateGroups duplicates(List<String> tables, List<String> by) {
    return with(tables, workspace -> new ProfileUseCase(workspace).duplicates(tables, by));
  }

  /** Merges a table's duplicates. It asks first. */
  public EditResult merge(MergeRequest request, Confirmation confirmation) {
    return with(
        List.of(request.table()),
        workspace -> new RowEditUseCase(workspace).merge(request, confirmation));
  }

  /** Leaves rows out with everything under them, or takes that back. It asks first. */
  public EditResult exclude(ExcludeRequest request, Confirmation confirmation) {
    return with(workspace -> new RowEditUseCase(workspace).exclude(request, confirmation));
  }

  /** Proposes a mapping, and writes it into the project if that is asked for. */
  public SuggestResult suggest(SuggestRequest request) {
    return with(request.tables(), workspace -> new SuggestUseCase(workspace).suggest(request));
  }

  /** Shows a table's staged columns beside its destination's. */
  public TableMapping mapping(String table) {
    return with(workspace -> new MappingUseCase(workspace).describe(table));
  }

  /**
   * Shows what a table's first rows would send if a change were saved. The condition may be empty.
   */
  public MappingPreview previewMapping(String table, @Nullable MappingEdit edit, String where) {
    return with(workspace -> new MappingUseCase(workspace).preview(table, edit, where));
  }

  /** Writes a change into {@code layover.yml}, unless the file has changed since it was shown. */
  public TableMapping editMapping(MappingEdit edit) {
    return with(workspace -> new MappingUseCase(workspace).save(edit));
  }

  /** Writes a workbook of questions for the client. */
  public SheetResult.Written writeSheet(SheetRequest request) {
    return with(request.tables(), workspace -> new SheetUseCase(workspace).write(request));
  }

  /**
   * Keeps the answers of a workbook in the project. An answer that cannot be used refuses them all,
   * unless {@code partial} is true.
   */
  public SheetResult.Loaded loadSheet(Path file, boolean partial) {
    return with(workspace -> new SheetUseCase(workspace).load(file, partial));
  }

  /** Writes the whole engagement into a file. After a handover, the project refuses to write. */
  public PackResult.Packed pack(Path file, boolean handsOver) {
    return with(workspace -> new PackUseCase(workspace).pack(file, handsOver));
  }

  /** Lets a project that was handed over write again. It asks first. */
  public PackResult.TakenBack takeBack(Confirmation confirmation) {
    return with(workspace -> new PackUseCase(workspace).takeBack(confirmation));
  }

  /** Opens a pack into this folder, which must be new or empty. */
  public PackResult.Unpacked unpack(Path file) {
    return PackUseCase.unpack(file, folder, frontEnd);
  }

  /** Removes staging, the stored files and the logs. It asks first. */
  public PackResult.Purged purge(Confirmation confirmation) {
    return with(workspace -> new PackUseCase(workspace).purge(confirmation));
  }

  /** Runs SQL against staging. */
  public void sql(SqlRequest request, SqlListener listener) {
    new SqlUseCase(request, listener)
        .run(Workspace.project(folder, connectors, frontEnd), frontEnd.progress());
  }

  /** Lists the SQL recipes. */
  public Listings.Recipes recipes() {
    return new Listings.Recipes(
        Recipe.all().stream()
            .map(each -> new Listings.RecipeSummary(each.name(), each.summary(), each.variables()))
            .toList());
  }

  /** One recipe, whose text can be filled in and given to {@link #sql}. */
  public Recipe recipe(String name) {
    return Recipe.named(name);
  }

  /** Finds the rows that a restore would fail or block. */
  public CheckResult check(CheckRequest request) {
    return with(request.tables(), workspace -> new CheckUseCase(workspace).check(request));
  }

  @Override
  public Optional<LastCheck> lastCheck() {
    return with(workspace -> new CheckUseCase(workspace).last());
  }

  /** Shows what would be sent for a few rows. */
  public Listings.PreviewRows preview(PreviewRequest request) {
    return with(request.tables(), workspace -> new CheckUseCase(workspace).preview(request));
  }

  /** Creates the rows of each table's lowest batch. */
  public WriteResult restore(RestoreRequest request) {
    return with(
        request.options().tables(), workspace -> new RestoreUseCase(workspace).restore(request));
  }

  /** Tries failed, blocked and skipped rows again. */
  public WriteResult retry(RetryRequest request) {
    return with(
        request.options().tables(), workspace -> new RestoreUseCase(workspace).retry(request));
  }

  /** Sends later edits of restored rows. */
  public WriteResult tweak(TweakRequest request) {
    return with(
        request.options().tables(), workspace -> new RestoreUseCase(workspace).tweak(request));
  }

  /**
   * Backs up, replays the playbook, and sends what is new or changed. It asks before it deletes.
   */
  public WriteResult delta(DeltaRequest request, Confirmation confirmation) {
    return with(
        request.options().tables(),
        workspace -> new DeltaUseCase(workspace).delta(request, confirmation));
  }

  /** Runs a procedure. If it stops early, {@code stopped} is given the run as far as it got. */
  public RunResult runProcedure(ProcedureRequest request, Consumer<RunDetail> stopped) {
    return with(workspace -> new ProcedureUseCase(workspace).run(request, stopped));
  }

  @Override
  public Listings.Schedules schedules() {
    return with(workspace -> new ProcedureUseCase(workspace).schedules());
  }

  /** Pauses a procedure's schedule on every machine, or lets it go on. */
  public Listings.Schedules pauseSchedule(String procedure, boolean paused) {
    return with(workspace -> new ProcedureUseCase(workspace).pauseSchedule(procedure, paused));
  }

  /** Has each procedure run at the times of its schedule, until the result is closed. */
  public ScheduleKeeper keepSchedules(ScheduleKeeper.Runner runner) {
    return new ScheduleKeeper(
        folder, () -> Workspace.project(folder, connectors, frontEnd), runner, frontEnd.progress());
  }

  /** Takes a run back. */
  public WriteResult undo(UndoRequest request, Confirmation confirmation) {
    return with(workspace -> new UndoUseCase(workspace).undo(request, confirmation));
  }

  /** Deletes the records that were created for rows that are now excluded, merged or deleted. */
  public WriteResult remove(SendOptions options, Confirmation confirmation) {
    return with(
        options.tables(), workspace -> new UndoUseCase(workspace).remove(options, confirmation));
  }

  /** Frees staging from the destination that its results belong to. */
  public WriteResult reset(ResetRequest request, Confirmation confirmation) {
    return with(workspace -> new UndoUseCase(workspace).reset(request, confirmation));
  }

  /** Lists the fields in dispute, up to a limit. */
  public Listings.DisputedFields conflicts(ConflictsRequest request, long limit) {
    return with(
        request.tables(), workspace -> new ConflictsUseCase(workspace).list(request, limit));
  }

  /** Lets one side's values stand, and sends what that takes. */
  public WriteResult settleConflicts(ConflictsRequest request, ConflictSettlement.Side side) {
    return with(
        request.tables(), workspace -> new ConflictsUseCase(workspace).settle(request, side));
  }

  /** Says whether rows that are held for a reused or respelt key are the same as the gone ones. */
  public WriteResult answerHeldRows(ConflictsRequest request, IdentityAnswers.Answer answer) {
    return with(
        request.tables(), workspace -> new ConflictsUseCase(workspace).answer(request, answer));
  }

  @Override
  public boolean hasProject() {
    return Files.exists(folder.resolve(ProjectFile.NAME));
  }

  @Override
  public boolean isStagingStopped() {
    return staging().isStopped();
  }

  @Override
  public List<Listings.StagedName> stagedTables() {
    return with(workspace -> new RowsUseCase(workspace).tables());
  }

  @Override
  public Optional<StatusResult.ActiveRun> runUnderWay() {
    return with(workspace -> new StatusUseCase(workspace).runUnderWay());
  }

  /** Asks a run to stop between chunks, wherever it was started. */
  public Listings.StopAsked stopRun(int number) {
    return with(workspace -> new StatusUseCase(workspace).stop(number));
  }

  /** Says where the project's commands and procedures write. */
  public WriteTargets writeTargets() {
    return with(workspace -> new StatusUseCase(workspace).writeTargets());
  }

  @Override
  public Diagram diagram() {
    return with(workspace -> new RowsUseCase(workspace).diagram());
  }

  @Override
  public List<GridColumn> gridColumns(String table) {
    return with(workspace -> new RowsUseCase(workspace).columns(table));
  }

  @Override
  public RowBrowser.Ids rowIds(RowQuery query, long offset) {
    return browsing(query.table(), rows -> rows.ids(query, offset));
  }

  @Override
  public RowBrowser.Count countRows(RowQuery query, boolean withVersion) {
    return browsing(query.table(), rows -> rows.count(query, withVersion));
  }

  @Override
  public List<GridRow> rows(String table, List<Long> rowIds) {
    return browsing(table, rows -> rows.rows(rowIds));
  }

  @Override
  public GridRow cell(String table, long rowId, String column) {
    return browsing(table, rows -> rows.cell(rowId, column));
  }

  /** Counts the rows that have each of a column's commonest values. */
  public Map<String, Long> commonestValues(String table, String column) {
    return browsing(table, rows -> rows.values(column));
  }

  /** Sets a column of some rows, unless one of them has changed since it was shown. */
  public RowEditor.Done changeRows(RowChange change) {
    return with(workspace -> new RowsUseCase(workspace).change(change));
  }

  @Override
  public List<RowFile> filesOf(String table, long rowId) {
    return with(workspace -> new RowsUseCase(workspace).files(table, rowId));
  }

  /** Finds a backed-up file in the store. */
  public Path storedFile(String sha256) {
    return with(workspace -> new RowsUseCase(workspace).storedFile(sha256));
  }

  /** Finds one of the artifacts that {@link #runDetail} lists. */
  public Path artifact(int run, String path) {
    return with(workspace -> new StatusUseCase(workspace).artifact(run, path));
  }

  @Override
  public StatusResult status(List<String> tables) {
    return with(tables, workspace -> new StatusUseCase(workspace).status(tables));
  }

  @Override
  public ErrorsResult errors(List<String> tables, Map<String, String> variables, boolean traces) {
    return with(
        tables, workspace -> new ErrorsUseCase(workspace).grouped(tables, variables, traces));
  }

  /** Streams every row in error. */
  public void errorRows(List<String> tables, Consumer<ResultRows> receiver) {
    try (Workspace workspace = open(tables)) {
      new ErrorsUseCase(workspace).rows(tables, receiver);
    }
  }

  @Override
  public Listings.Runs runs() {
    return with(workspace -> new StatusUseCase(workspace).runs());
  }

  @Override
  public RunDetail runDetail(int number) {
    return with(workspace -> new StatusUseCase(workspace).run(number));
  }

  @Override
  public Listings.TracedRows trace(
      String table, String key, Map<String, String> variables, boolean inFull) {
    return with(
        List.of(table),
        workspace -> new StatusUseCase(workspace).trace(table, key, variables, inFull));
  }

  /** Reads restored records back, and compares them with what was meant. */
  public VerifyResult verify(VerifyRequest request) {
    return with(request.tables(), workspace -> new VerifyUseCase(workspace).verify(request));
  }

  /** Lists discrepancies, accepts some, or withdraws their acceptance. */
  public Listings.DiscrepancyList accept(AcceptRequest request) {
    return with(workspace -> new VerifyUseCase(workspace).accept(request));
  }

  /** Writes the sign-off report to a file. */
  public ReportResult report(Path file, Map<String, String> variables) {
    return with(workspace -> new ReportUseCase(workspace).report(file, variables));
  }

  /** Streams each source key beside its destination key. */
  public void crossReference(Consumer<ResultRows> receiver) {
    try (Workspace workspace = open(List.of())) {
      new ReportUseCase(workspace).crossReference(receiver);
    }
  }

  /** Starts staging if need be, and gives its URL. */
  public StagingResult.Url stagingUrl() {
    return staging().url();
  }

  /** Makes this project the owner of a staging database that was refused as another's. */
  public StagingResult.Adopted adoptStaging() {
    return staging().adopt();
  }

  /** Stops the embedded server, unless a command is writing. */
  public StagingResult.Stopped stopStaging() {
    return staging().stop();
  }

  /** Returns the view for someone who may not see the sensitive columns. */
  public ProjectView forWatcher() {
    return new Watcher(this);
  }

  /** It does not open staging. */
  boolean hasSensitiveColumns() {
    return SensitiveColumns.areNamedIn(ProjectFile.read(folder));
  }

  <T> T watching(String table, Function<MaskedRows, T> work) {
    return with(workspace -> work.apply(new RowsUseCase(workspace).masked(table)));
  }

  private StagingUseCase staging() {
    return new StagingUseCase(folder, connectors, frontEnd);
  }

  private <T> T browsing(String table, Function<RowBrowser, T> work) {
    return with(workspace -> new RowsUseCase(workspace).reading(table, work));
  }

  private <T> T with(Function<Workspace, T> work) {
    return with(List.of(), work);
  }

  /** Does work with staging open, and first refuses an unknown name among the tables. */
  private <T> T with(List<String> tables, Function<Workspace, T> work) {
    try (Workspace workspace = open(tables)) {
      return work.apply(workspace);
    }
  }

  private Workspace open(List<String> tables) {
    return Workspace.open(folder, tables, connectors, frontEnd);
  }
}
