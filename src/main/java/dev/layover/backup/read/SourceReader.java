package dev.layover.backup.read;

import static java.util.Objects.requireNonNull;

import dev.layover.backup.attachment.DocumentReader;
import dev.layover.project.AttachmentsSpec;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.run.Problems;
import dev.layover.run.Progress;
import dev.layover.run.StopSignal;
import dev.layover.run.UserChannel;
import dev.layover.spi.Connectors;
import dev.layover.spi.ExtractRequest;
import dev.layover.spi.TextOrigin;
import dev.layover.spi.filter.Filter;
import dev.layover.sql.Sql;
import dev.layover.staging.Staging;
import dev.layover.staging.source.LandingTableStore;
import dev.layover.staging.table.StagedTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads tables into landing tables. It works in rounds, because a table that is read parent by
 * parent must wait until its parent table has been read.
 */
public final class SourceReader {
  private final Project project;
  private final Staging staging;
  private final Sql sql;
  private final Progress progress;
  private final StopSignal stop;
  private final Map<String, StagedTable> staged;
  private final LandingTable.Use use;
  private final int threads;
  private final String startedAt;
  private final Map<String, TableRead> reads = new HashMap<>();
  private final List<LandingTable> opened = new ArrayList<>();
  private final UnreadData unreadData;
  private boolean hasReportedResume;

  public SourceReader(
      Project project,
      Staging staging,
      Progress progress,
      StopSignal stop,
      LandingTable.Use use,
      int threads) {
    this.project = project;
    this.staging = staging;
    this.progress = progress;
    this.stop = stop;
    this.use = use;
    this.threads = threads;
    sql = staging.sql();
    staged = StagedTable.all(sql);
    startedAt = sql.text("select clock_timestamp()::text").orElseThrow();
    unreadData = new UnreadData(project);
  }

  /** Reads those of the tables that have a source, and returns the reads in the same order. */
  public List<TableRead> read(Connectors connectors, List<ReadScope> tables) {
    List<ReadScope> waiting =
        new ArrayList<>(tables.stream().filter(scope -> scope.table().isRead()).toList());
    UserChannel user = new UserChannel(progress::note, stop);
    DocumentReader documents =
        new DocumentReader(project.fileStore(), use != LandingTable.Use.CHECK, stop);
    documents.prepare();
    try (EarlierRounds earlier = new EarlierRounds(staging, staged, reads);
        Sources sources = new Sources(project, connectors, user)) {
      Extracts extracts =
          new Extracts(
              project, sources, earlier, user, documents, unreadData.unclaimedFiles(), threads);
      ReadJobs jobs = new ReadJobs(project, sources, extracts, user, threads);
      while (!waiting.isEmpty()) {
        Set<String> names =
            waiting.stream().map(scope -> scope.table().name()).collect(Collectors.toSet());
        List<ReadScope> round =
            waiting.stream()
                .filter(
                    scope ->
                        sources
                            .parentOf(scope.table())
                            .filter(parent -> names.contains(parent.name()))
                            .isEmpty())
                .toList();
        if (round.isEmpty()) {
          throw waiting
              .get(0)
              .table()
              .refuse(
                  "references",
                  "is read parent by parent, and its parents lead back to it. Check its \"references:\".");
        }
        waiting.removeAll(round);
        readRound(
            jobs, earlier, round.stream().map(scope -> widenIfNeeded(sources, scope)).toList());
      }
      if (use != LandingTable.Use.CHECK) {
        unreadData.find(sources, reads.values(), progress::note);
      }
    }
    return tables.stream()
        .flatMap(scope -> Stream.ofNullable(reads.get(scope.table().name())))
        .toList();
  }

  /**
   * Returns, by table, the paths of the files that belong to no row. Call this after a read for a
   * comparison.
   */
  public Map<String, List<String>> unclaimed() {
    return unreadData.unclaimedFiles().find(note -> {});
  }

  /** Returns whether the read of any table's rows has begun. */
  public boolean hasBegun() {
    return opened.stream().anyMatch(landing -> !landing.job().isPacked());
  }

  /**
   * Stores the unread tables, unclaimed files and withheld data, in the transaction that stages the
   * rows.
   */
  public void record() {
    unreadData.record(sql, reads);
  }

  /**
   * Widens an incremental scope where that is needed. A file is read whole in any case, and only a
   * full list of paths shows which files are unclaimed.
   */
  private ReadScope widenIfNeeded(Sources sources, ReadScope scope) {
    TableSpec spec = scope.table();
    if (!scope.comparesKeys()) {
      return scope;
    }
    if (spec.extract().sources().keySet().stream().allMatch(name -> sources.source(name).isFiles())
        || (spec.isAttachmentTable()
            && requireNonNull(spec.attachments()).from().containsKey("path"))) {
      return scope.asWhole();
    }
    TableRead owner = ownerOfRows(spec);
    if (owner == null) {
      return scope;
    }
    // The files' filter must also include the owners that were read because they are backdated.
    return owner.scope().isIncremental()
        ? scope.filtered(
            new Filter.Join(
                "or",
                List.of(
                    requireNonNull(spec.extract().filter()),
                    requireNonNull(owner.scope().table().extract().filter()))))
        : scope.asWhole();
  }

  /**
   * Returns the read of the owners' table, for files that are stored in their owners' rows;
   * otherwise null.
   */
  private @Nullable TableRead ownerOfRows(TableSpec spec) {
    AttachmentsSpec files = spec.attachments();
    return spec.isAttachmentTable() && files != null && files.isInOwnRows()
        ? reads.get(files.owner())
        : null;
  }

  private void readRound(ReadJobs jobs, EarlierRounds earlier, List<ReadScope> round) {
    List<LandingTable> packed =
        open(
            round.stream().flatMap(scope -> jobs.packed(scope.table()).stream()).toList(),
            use,
            false);
    fetch(packed);
    earlier.addPacked(packed);
    // A source that cannot be reached is tried once, and not for each of its tables.
    round.forEach(
        scope -> scope.table().extract().sources().keySet().forEach(jobs.sources()::source));
    List<List<ReadJob>> byTable = Problems.mapAll(round, scope -> checkedJobs(jobs, scope.table()));
    List<List<LandingTable>> landingTables =
        byTable.stream()
            .map(
                tableJobs ->
                    open(tableJobs, use, !staged.containsKey(tableJobs.get(0).spec().name())))
            .toList();
    fetch(landingTables.stream().flatMap(List::stream).toList());
    for (int i = 0; i < round.size(); i++) {
      reads.put(round.get(i).table().name(), withKeys(jobs, round.get(i), landingTables.get(i)));
    }
  }

  /**
   * Reads the lists of keys that the filter calls for. If they show that the first read missed
   * rows, reads the rows again.
   */
  private TableRead withKeys(ReadJobs jobs, ReadScope asked, List<LandingTable> first) {
    TableSpec spec = asked.table();
    StagedTable table = staged.get(spec.name());
    TableRead owner = ownerOfRows(spec);
    ReadScope scope = asked;
    List<LandingTable> landingTables = first;
    KeyList selected = null;
    KeyList all = null;
    if (owner != null) {
      selected = owner.selected() == null ? null : owner.selected().ofFiles();
      all = owner.all() == null ? null : owner.all().ofFiles();
    } else if (use != LandingTable.Use.CHECK && !spec.isAttachmentTable()) {
      KeyReader keys =
          new KeyReader(
              sql,
              jobs,
              lists ->
                  ParallelLoader.loadAll(
                      project, staging, progress, stop, lists, landing -> false, threads));
      if (scope.comparesKeys()
          && table != null
          && first.stream()
              .noneMatch(landing -> landing.job().extract().origin() == TextOrigin.API)) {
        selected = keys.readSelected(scope, first, table);
        scope =
            selected == null ? scope.asWhole() : keys.withBackdated(scope, first, table, selected);
        if (!scope.equals(asked)) {
          landingTables = open(checkedJobs(jobs, scope.table()), LandingTable.Use.FRESH, false);
          fetch(landingTables);
        }
      }
      if (spec.extract().filter() != null
          && spec.extract().limit() == ExtractRequest.ALL
          && ReadScope.isSelective(scope.unbound())) {
        all = keys.readAll(spec, landingTables, table);
      }
    }
    boolean isSelective =
        ReadScope.isSelective(scope.unbound())
            || jobs.sources()
                .parentOf(spec)
                .map(
                    parent ->
                        reads.containsKey(parent.name())
                            ? requireNonNull(reads.get(parent.name())).isSelective()
                            : ReadScope.isSelective(parent))
                .orElse(false);
    List<Long> landingIds =
        opened.stream()
            .filter(landing -> landing.job().spec().name().equals(spec.name()))
            .map(LandingTable::id)
            .toList();
    String oldest = new LandingTableStore(sql).earliestStart(landingIds, startedAt);
    return new TableRead(
        scope, landingTables, isSelective, scope.isIncremental() ? selected : null, all, oldest);
  }

  private List<LandingTable> open(List<ReadJob> jobs, LandingTable.Use purpose, boolean durable) {
    List<LandingTable> landingTables =
        jobs.stream().map(job -> LandingTable.open(sql, job, purpose, durable)).toList();
    opened.addAll(landingTables);
    return landingTables;
  }

  private List<ReadJob> checkedJobs(ReadJobs readJobs, TableSpec spec) {
    List<ReadJob> jobs = readJobs.of(spec, staged.get(spec.name()));
    if (spec.model() != null) {
      jobs.forEach(
          job ->
              Problems.mapAll(
                  requireNonNull(spec.model()).types().keySet(),
                  column ->
                      ModelProjection.sourceOf(
                          spec.forSource(job.source()), job.schema(), column)));
      return jobs;
    }
    // Check the key now, so that a mistake is not reported only after a long read.
    jobs.forEach(job -> LoadedTable.key(spec, job.schema(), staged.get(spec.name())));
    return jobs;
  }

  /** Returns whether the landing table will move into schema {@code original} unchanged. */
  private boolean becomesOriginal(LandingTable landing) {
    TableSpec spec = landing.job().spec();
    return !staged.containsKey(spec.name())
        && spec.model() == null
        && spec.extract().sources().size() == 1
        && !landing.job().isPacked()
        && !LoadedTable.needsFilterInStaging(landing);
  }

  private void fetch(List<LandingTable> landingTables) {
    if (landingTables.isEmpty()) {
      return;
    }
    Optional<String> since =
        landingTables.stream()
            .flatMap(landing -> landing.resumedFrom().stream())
            .min(Comparator.naturalOrder());
    if (since.isPresent() && !hasReportedResume) {
      hasReportedResume = true;
      progress.note(
          "Resuming the backup of "
              + since.get()
              + ". Rows that it read are not read again: if the source has changed since, run layover backup once more.");
    }
    try {
      ParallelLoader.loadAll(
          project, staging, progress, stop, landingTables, this::becomesOriginal, threads);
    } finally {
      landingTables.forEach(landing -> landing.job().notes().forEach(progress::note));
    }
  }
}
