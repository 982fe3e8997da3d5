package dev.layover.review.report;

import static java.util.Objects.requireNonNull;

import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.review.ErrorGroup;
import dev.layover.review.Redactor;
import dev.layover.review.RunRecord;
import dev.layover.review.VerificationMasker;
import dev.layover.run.OrderedExecutor;
import dev.layover.sql.Sql;
import dev.layover.staging.journal.JournalStore;
import dev.layover.staging.ledger.AcceptanceStore;
import dev.layover.staging.ledger.Discrepancy;
import dev.layover.staging.ledger.PlaybookState;
import dev.layover.staging.ledger.Verification;
import dev.layover.staging.ledger.VerificationStore;
import dev.layover.staging.table.StagedTable;
import dev.layover.staging.table.StagedTableStore;
import dev.layover.text.Messages;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The contents of the sign-off report, with secrets and sensitive values already masked. Every list
 * is truncated, so the size does not grow with the number of rows.
 */
public record Report(
    String project,
    String madeAt,
    Verdict verdict,
    ReportScope scope,
    List<RowAccount> tables,
    List<Discrepancy> discrepancies,
    List<AcceptanceStore.Acceptance> exceptions,
    Diagram diagram,
    Excerpt<Cause> errors,
    List<Verification.Stored> verifications,
    Excerpt<RunSummary> runs,
    Map<String, String> checksums,
    List<String> notes) {
  private static final int MAX_CAUSES = 100;
  private static final int MAX_RUNS = 100;

  /** The first items of a list, and how many more it has. */
  public record Excerpt<T>(List<T> shown, long more) {
    static <T> Excerpt<T> of(List<T> items, int limit) {
      return new Excerpt<>(items.stream().limit(limit).toList(), Math.max(0, items.size() - limit));
    }
  }

  /**
   * The rows that failed for one cause. {@code blocks} is how many rows they block, or null if that
   * is unknown.
   */
  public record Cause(
      String table,
      String state,
      String code,
      String cause,
      long rows,
      @Nullable Long blocks,
      String exampleKey,
      @Nullable String example) {}

  /**
   * The facts that need the mappings: each table's outline, how many rows each of the shown causes
   * blocks, and how many rows wait for a tweak.
   */
  public record Relations(
      Map<String, Verification.Outline> outlines, List<Long> blocks, long unsent) {}

  /**
   * Builds the report. Call it within one snapshot of staging. {@code relate} returns empty if the
   * destination's catalogue cannot be read. It runs on another connection while the rows are
   * scanned, so it should ask for the errors last.
   */
  public static Report of(
      Project project, Sql sql, Function<Supplier<List<ErrorGroup>>, Optional<Relations>> relate) {
    Map<String, StagedTable> staged = StagedTable.all(sql);
    Redactor redactor = new Redactor(project, sql, staged);
    List<TableSpec> restored =
        project.tables().stream()
            .filter(spec -> spec.destination() != null && staged.containsKey(spec.name()))
            .toList();
    List<StagedTable> restoredTables =
        restored.stream().map(spec -> requireNonNull(staged.get(spec.name()))).toList();
    CompletableFuture<StagingScan> scanning =
        StagingScan.start(project, sql, staged.values(), restoredTables);
    Supplier<List<ErrorGroup>> largestErrors =
        () -> OrderedExecutor.resultOf(scanning).errors().stream().limit(MAX_CAUSES).toList();
    Optional<Relations> relations = relate.apply(largestErrors);
    StagingScan scan = OrderedExecutor.resultOf(scanning);
    List<ErrorGroup> shown = largestErrors.get();
    redactor.findQuotedValues(shown.stream().map(ErrorGroup::cause));
    List<RowAccount> accounts = new ArrayList<>();
    List<Verification.Stored> verifications = new ArrayList<>();
    List<String> unverified = new ArrayList<>();
    Map<String, Long> rows = new LinkedHashMap<>();
    Map<String, List<Verification.OutlineReference>> references = new HashMap<>();
    Map<String, List<String>> leftBehind = new LinkedHashMap<>();
    Map<String, List<String>> possibleReferences = new LinkedHashMap<>();
    for (TableSpec spec : restored) {
      StagedTable table = requireNonNull(staged.get(spec.name()));
      RowAccount account =
          RowAccount.of(
              sql,
              table,
              spec,
              scan.countsOf(table),
              SplitTables.shareOf(sql, table, restoredTables),
              redactor);
      Optional<Verification.Stored> last =
          new VerificationStore(sql).last(table, scan.stampOf(table));
      // Without the destination's catalogue, only the verification can say that no edit waits.
      boolean isVerified =
          last.filter(
                  stored ->
                      !stored.isStale()
                          && (relations.isPresent() || stored.isOfThisProject())
                          && (stored.found().records() > 0 || stored.found().percent() >= 100))
              .isPresent();
      if (!isVerified
          && (account.arrivedRows() + account.merged() > 0
              || new JournalStore(sql).hasStoredRecords(table))) {
        unverified.add(spec.name());
      }
      Verification.Outline outline =
          relations
              .map(mapped -> mapped.outlines().get(spec.name()))
              .or(() -> last.map(stored -> stored.found().outline()))
              .orElse(new Verification.Outline(List.of(), spec.omit(), List.of()));
      accounts.add(account);
      last.ifPresent(verifications::add);
      rows.put(spec.name(), account.arrivedRows());
      references.put(spec.name(), outline.references());
      if (!outline.leftBehind().isEmpty()) {
        leftBehind.put(spec.name(), outline.leftBehind());
      }
      if (!outline.possibleReferences().isEmpty()) {
        possibleReferences.put(spec.name(), outline.possibleReferences());
      }
    }

    AcceptanceStore acceptances = new AcceptanceStore(sql);
    List<Discrepancy> open = new ArrayList<>();
    Map<String, AcceptanceStore.Acceptance> accepted = new LinkedHashMap<>();
    for (Discrepancy discrepancy : acceptances.thatStoppedWrites()) {
      acceptances
          .find(discrepancy)
          .ifPresent(acceptance -> accepted.put(discrepancy.name(), acceptance));
    }
    for (Discrepancy discrepancy : Discrepancies.of(project, sql, scan::countsOf)) {
      acceptances
          .find(discrepancy)
          .ifPresentOrElse(
              acceptance -> accepted.put(discrepancy.name(), acceptance),
              () -> open.add(redactor.mask(discrepancy)));
    }
    long unsent = relations.map(Relations::unsent).orElseGet(() -> unsentRows(verifications));
    List<String> unfinished = unfinished(project, sql, unsent);
    open.forEach(discrepancy -> unfinished.add(discrepancy.summary()));

    List<RunRecord> runs =
        RunRecord.all(sql).stream().filter(run -> !run.state().equals("refused")).toList();
    long earlierRuns = Math.max(0, runs.size() - MAX_RUNS);
    List<Cause> errors = new ArrayList<>();
    for (int i = 0; i < shown.size(); i++) {
      ErrorGroup group = shown.get(i);
      Long blocks = relations.isPresent() ? relations.get().blocks().get(i) : null;
      errors.add(error(group, requireNonNull(staged.get(group.table())), blocks, redactor));
    }
    return new Report(
        String.valueOf(project.folder().toAbsolutePath().normalize().getFileName()),
        sql.text("select to_char(now() at time zone 'UTC', 'YYYY-MM-DD HH24:MI \"UTC\"')")
            .orElseThrow(),
        Verdict.of(accounts, unfinished, unverified, sampledTables(verifications, unverified)),
        ReportScope.of(project, sql, restored, leftBehind, possibleReferences, redactor),
        accounts,
        open,
        accepted.values().stream().map(redactor::mask).toList(),
        Diagram.of(rows, references),
        new Excerpt<>(errors, scan.errors().size() - shown.size()),
        verifications.stream().map(stored -> masked(stored, redactor)).toList(),
        new Excerpt<>(
            runs.stream()
                .skip(earlierRuns)
                .map(run -> RunSummary.of(project, sql, run, redactor))
                .toList(),
            earlierRuns),
        PlaybookState.replayedChecksums(sql),
        notes(redactor, relations.isPresent()));
  }

  /** Returns a sentence for each thing that is still to be done, apart from fixing rows. */
  private static List<String> unfinished(Project project, Sql sql, long unsent) {
    List<String> sentences = new ArrayList<>();
    List<String> staged = new StagedTableStore(sql).names();
    List<String> unstaged =
        project.tables().stream()
            .filter(spec -> spec.destination() != null && !staged.contains(spec.name()))
            .map(TableSpec::name)
            .toList();
    if (!unstaged.isEmpty()) {
      sentences.add("Not backed up: " + Messages.list(unstaged) + ".");
    }
    PlaybookState.staleness(project, sql).ifPresent(sentences::add);
    if (new JournalStore(sql).unsettledRows() > 0) {
      sentences.add("A run is under way or was cut off, and its last writes are not settled.");
    }
    if (unsent > 0) {
      sentences.add(Messages.count(unsent, "row") + " changed in staging and not sent since.");
    }
    return sentences;
  }

  /** Counts the rows with unsent edits that the still current verifications saw. */
  private static long unsentRows(List<Verification.Stored> verifications) {
    return verifications.stream()
        .filter(stored -> !stored.isStale())
        .mapToLong(stored -> stored.found().unsent())
        .sum();
  }

  private static List<String> sampledTables(
      List<Verification.Stored> verifications, List<String> unverified) {
    return verifications.stream()
        .map(Verification.Stored::found)
        .filter(
            verification ->
                verification.percent() < 100 && !unverified.contains(verification.table()))
        .map(Verification::table)
        .toList();
  }

  private static Verification.Stored masked(Verification.Stored stored, Redactor redactor) {
    return new Verification.Stored(
        new VerificationMasker(redactor).mask(stored.found()),
        stored.at(),
        stored.isStale(),
        stored.isOfThisProject());
  }

  private static List<String> notes(Redactor redactor, boolean hasCatalogue) {
    List<String> notes = new ArrayList<>();
    if (redactor.hidesSomething()) {
      notes.add(
          "Sensitive values are shown as "
              + Redactor.MASK
              + ", and messages that might quote one are left out.");
    }
    if (!hasCatalogue) {
      notes.add(
          "The destination's catalogue could not be read. What each error blocks is not shown, and references and edits that wait are as the last verification found them.");
    }
    return notes;
  }

  private static Cause error(
      ErrorGroup group, StagedTable table, @Nullable Long blocks, Redactor redactor) {
    return new Cause(
        group.table(),
        group.state().word(),
        redactor.maskSecrets(group.code()),
        redactor.cause(table, group),
        group.rows(),
        blocks,
        redactor.key(table, group.exampleRow()),
        group.example().equals(group.cause()) ? null : redactor.message(group.example()));
  }
}
