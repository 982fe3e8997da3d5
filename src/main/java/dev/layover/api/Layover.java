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
import dev.layover.api.usecase.AppUseCase;
import dev.layover.api.usecase.BackupUseCase;
import dev.layover.api.usecase.CheckUseCase;
import dev.layover.api.usecase.ConflictsUseCase;
import dev.layover.api.usecase.DeltaUseCase;
import dev.layover.api.usecase.ErrorsUseCase;
import dev.layover.api.usecase.InitUseCase;
import dev.layover.api.usecase.PackUseCase;
import dev.layover.api.usecase.ProcedureUseCase;
import dev.layover.api.usecase.ProfileUseCase;
import dev.layover.api.usecase.ReportUseCase;
import dev.layover.api.usecase.RestoreUseCase;
import dev.layover.api.usecase.RowEditUseCase;
import dev.layover.api.usecase.SheetUseCase;
import dev.layover.api.usecase.SqlUseCase;
import dev.layover.api.usecase.StagingUseCase;
import dev.layover.api.usecase.StatusUseCase;
import dev.layover.api.usecase.SuggestUseCase;
import dev.layover.api.usecase.UndoUseCase;
import dev.layover.api.usecase.VerifyUseCase;
import dev.layover.api.usecase.Workspace;
import dev.layover.backup.merge.IdentityAnswers;
import dev.layover.profile.Profile;
import dev.layover.project.TableSpec;
import dev.layover.restore.tweak.ConflictSettlement;
import dev.layover.review.Recipe;
import dev.layover.review.RunDetail;
import dev.layover.spi.Connectors;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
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
    try (Workspace workspace = open(request.tables())) {
      return new BackupUseCase(workspace).backup(request);
    }
  }

  /** Replays the playbook on the backed-up rows. */
  public PlaybookResult playbook(boolean dryRun) {
    try (Workspace workspace = open(List.of())) {
      return new BackupUseCase(workspace).playbook(dryRun);
    }
  }

  /**
   * Describes the staged data of the given tables, or of all. It is written to the file, if any.
   */
  public Profile profile(List<String> tables, @Nullable Path file) {
    try (Workspace workspace = open(tables)) {
      return new ProfileUseCase(workspace).profile(tables, file);
    }
  }

  /** Finds the rows that may be duplicates, by the given columns or else by Layover's own rules. */
  public Listings.DuplicateGroups duplicates(List<String> tables, List<String> by) {
    try (Workspace workspace = open(tables)) {
      return new ProfileUseCase(workspace).duplicates(tables, by);
    }
  }

  /** Merges a table's duplicates. It asks first. */
  public EditResult merge(MergeRequest request, Confirmation confirmation) {
    try (Workspace workspace = open(List.of(request.table()))) {
      return new RowEditUseCase(workspace).merge(request, confirmation);
    }
  }

  /** Leaves rows out with everything under them, or takes that back. It asks first. */
  public EditResult exclude(ExcludeRequest request, Confirmation confirmation) {
    try (Workspace workspace = open(List.of())) {
      return new RowEditUseCase(workspace).exclude(request, confirmation);
    }
  }

  /** Proposes a mapping, and writes it into the project if that is asked for. */
  public SuggestResult suggest(SuggestRequest request) {
    try (Workspace workspace = open(request.tables())) {
      return new SuggestUseCase(workspace).suggest(request);
    }
  }

  /** Writes a workbook of questions for the client. */
  public SheetResult.Written writeSheet(SheetRequest request) {
    try (Workspace workspace = open(request.tables())) {
      return new SheetUseCase(workspace).write(request);
    }
  }

  /**
   * Keeps the answers of a workbook in the project. An answer that cannot be used refuses them all,
   * unless {@code partial} is true.
   */
  public SheetResult.Loaded loadSheet(Path file, boolean partial) {
    try (Workspace workspace = open(List.of())) {
      return new SheetUseCase(workspace).load(file, partial);
    }
  }

  /** Writes the whole engagement into a file. After a handover, the project refuses to write. */
  public PackResult.Packed pack(Path file, boolean handsOver) {
    try (Workspace workspace = open(List.of())) {
      return new PackUseCase(workspace).pack(file, handsOver);
    }
  }

  /** Lets a project that was handed over write again. It asks first. */
  public PackResult.TakenBack takeBack(Confirmation confirmation) {
    try (Workspace workspace = open(List.of())) {
      return new PackUseCase(workspace).takeBack(confirmation);
    }
  }

  /** Opens a pack into this folder, which must be new or empty. */
  public PackResult.Unpacked unpack(Path file) {
    return PackUseCase.unpack(file, folder, frontEnd);
  }

  /** Removes staging, the stored files and the logs. It asks first. */
  public PackResult.Purged purge(Confirmation confirmation) {
    try (Workspace workspace = open(List.of())) {
      return new PackUseCase(workspace).purge(confirmation);
    }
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
    try (Workspace workspace = open(request.tables())) {
      return new CheckUseCase(workspace).check(request);
    }
  }

  /** Shows what would be sent for a few rows. */
  public Listings.PreviewRows preview(PreviewRequest request) {
    try (Workspace workspace = open(request.tables())) {
      return new CheckUseCase(workspace).preview(request);
    }
  }

  /** Creates the rows of each table's lowest batch. */
  public WriteResult restore(RestoreRequest request) {
    try (Workspace workspace = open(request.options().tables())) {
      return new RestoreUseCase(workspace).restore(request);
    }
  }

  /** Tries failed, blocked and skipped rows again. */
  public WriteResult retry(RetryRequest request) {
    try (Workspace workspace = open(request.options().tables())) {
      return new RestoreUseCase(workspace).retry(request);
    }
  }

  /** Sends later edits of restored rows. */
  public WriteResult tweak(TweakRequest request) {
    try (Workspace workspace = open(request.options().tables())) {
      return new RestoreUseCase(workspace).tweak(request);
    }
  }

  /**
   * Backs up, replays the playbook, and sends what is new or changed. It asks before it deletes.
   */
  public WriteResult delta(DeltaRequest request, Confirmation confirmation) {
    try (Workspace workspace = open(request.options().tables())) {
      return new DeltaUseCase(workspace).delta(request, confirmation);
    }
  }

  /** Runs a procedure. If it stops early, {@code stopped} is given the run as far as it got. */
  public RunResult runProcedure(ProcedureRequest request, Consumer<RunDetail> stopped) {
    try (Workspace workspace = open(List.of())) {
      return new ProcedureUseCase(workspace).run(request, stopped);
    }
  }

  /** Takes a run back. */
  public WriteResult undo(UndoRequest request, Confirmation confirmation) {
    try (Workspace workspace = open(List.of())) {
      return new UndoUseCase(workspace).undo(request, confirmation);
    }
  }

  /** Deletes the records that were created for rows that are now excluded, merged or deleted. */
  public WriteResult remove(SendOptions options, Confirmation confirmation) {
    try (Workspace workspace = open(options.tables())) {
      return new UndoUseCase(workspace).remove(options, confirmation);
    }
  }

  /** Frees staging from the destination that its results belong to. */
  public WriteResult reset(ResetRequest request, Confirmation confirmation) {
    try (Workspace workspace = open(List.of())) {
      return new UndoUseCase(workspace).reset(request, confirmation);
    }
  }

  /** Lists the fields in dispute, up to a limit. */
  public Listings.DisputedFields conflicts(ConflictsRequest request, long limit) {
    try (Workspace workspace = open(request.tables())) {
      return new ConflictsUseCase(workspace).list(request, limit);
    }
  }

  /** Lets one side's values stand, and sends what that takes. */
  public WriteResult settleConflicts(ConflictsRequest request, ConflictSettlement.Side side) {
    try (Workspace workspace = open(request.tables())) {
      return new ConflictsUseCase(workspace).settle(request, side);
    }
  }

  /** Says whether rows that are held for a reused or respelt key are the same as the gone ones. */
  public WriteResult answerHeldRows(ConflictsRequest request, IdentityAnswers.Answer answer) {
    try (Workspace workspace = open(request.tables())) {
      return new ConflictsUseCase(workspace).answer(request, answer);
    }
  }

  @Override
  public List<String> tableNames() {
    return Workspace.readProject(folder, frontEnd).tables().stream().map(TableSpec::name).toList();
  }

  @Override
  public StatusResult status(List<String> tables) {
    try (Workspace workspace = open(tables)) {
      return new StatusUseCase(workspace).status(tables);
    }
  }

  @Override
  public ErrorsResult errors(List<String> tables, Map<String, String> variables) {
    try (Workspace workspace = open(tables)) {
      return new ErrorsUseCase(workspace).grouped(tables, variables);
    }
  }

  /** Streams every row in error. */
  public void errorRows(List<String> tables, Consumer<ResultRows> receiver) {
    try (Workspace workspace = open(tables)) {
      new ErrorsUseCase(workspace).rows(tables, receiver);
    }
  }

  @Override
  public Listings.Runs runs() {
    try (Workspace workspace = open(List.of())) {
      return new StatusUseCase(workspace).runs();
    }
  }

  @Override
  public RunDetail runDetail(int number) {
    try (Workspace workspace = open(List.of())) {
      return new StatusUseCase(workspace).run(number);
    }
  }

  @Override
  public Listings.TracedRows trace(String table, String key, Map<String, String> variables) {
    try (Workspace workspace = open(List.of(table))) {
      return new StatusUseCase(workspace).trace(table, key, variables);
    }
  }

  /** Reads restored records back, and compares them with what was meant. */
  public VerifyResult verify(VerifyRequest request) {
    try (Workspace workspace = open(request.tables())) {
      return new VerifyUseCase(workspace).verify(request);
    }
  }

  /** Lists discrepancies, accepts some, or withdraws their acceptance. */
  public Listings.DiscrepancyList accept(AcceptRequest request) {
    try (Workspace workspace = open(List.of())) {
      return new VerifyUseCase(workspace).accept(request);
    }
  }

  /** Writes the sign-off report to a file. */
  public ReportResult report(Path file, Map<String, String> variables) {
    try (Workspace workspace = open(List.of())) {
      return new ReportUseCase(workspace).report(file, variables);
    }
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

  Map<String, Set<String>> sensitiveColumns() {
    try (Workspace workspace = open(List.of())) {
      return new StatusUseCase(workspace).sensitiveColumns();
    }
  }

  private StagingUseCase staging() {
    return new StagingUseCase(folder, connectors, frontEnd);
  }

  private Workspace open(List<String> tables) {
    return Workspace.open(folder, tables, connectors, frontEnd);
  }
}
