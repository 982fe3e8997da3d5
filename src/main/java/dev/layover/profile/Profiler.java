package dev.layover.profile;

import static dev.layover.sql.Quoting.quote;
import static dev.layover.sql.Quoting.quoted;
import static dev.layover.text.Messages.count;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.layover.mapping.reference.LikelyReferences;
import dev.layover.mapping.reference.StagedReference;
import dev.layover.mapping.reference.StagedReferences;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.restore.plan.ReferenceKeys;
import dev.layover.review.SensitiveColumns;
import dev.layover.run.OrderedExecutor;
import dev.layover.run.StopSignal;
import dev.layover.sql.CopyText;
import dev.layover.sql.Sql;
import dev.layover.staging.Staging;
import dev.layover.staging.source.UnclaimedFileStore;
import dev.layover.staging.table.RowConditions;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.SqlTemplate;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs {@code layover profile}. It only reads. */
public final class Profiler {
  private static final int EXAMPLES = 3;
  private static final int MOST_KEYS = 3;

  private static final String ORPHANS =
      """
      select count(*), (array_agg(distinct {value}))[1:{examples}] as examples from {stage}
      where row_id in (select row_id from ({targets}) t where target = {missing}) and {wanted}""";

  private static final String UNMATCHED =
      "select count(*) from {child} c where c.{column} is not null and not exists (select from {parent} p where p.{key} = c.{column})";

  private static final String FILES =
      "select sha256, problem is not null, coalesce(size, 0), coalesce(content_type, 'unknown') from {stage} where {wanted}";

  private final Project project;
  private final Staging staging;
  private final Sql sql;
  private final StopSignal stop;
  private final Map<String, StagedTable> staged;
  private final Map<String, Set<String>> sensitive;

  public Profiler(Project project, Staging staging, StopSignal stop) {
    this.project = project;
    this.staging = staging;
    this.stop = stop;
    sql = staging.sql();
    staged = StagedTable.all(sql);
    sensitive = SensitiveColumns.of(project, staged);
  }

  /** Profiles those of the tables that are staged, but for the unused tables of a model. */
  public Profile profile(List<TableSpec> specs) {
    Map<Boolean, List<TableSpec>> ofFiles =
        specs.stream()
            .filter(
                spec ->
                    staged.containsKey(spec.name()) && (spec.isRead() || spec.isMadeByPlaybook()))
            .collect(Collectors.partitioningBy(TableSpec::isAttachmentTable));
    List<StagedTable> tables =
        ofFiles.getOrDefault(false, List.of()).stream()
            .map(spec -> requireNonNull(staged.get(spec.name())))
            .toList();
    Map<String, ColumnProfiler.Columns> columns = new ColumnProfiler(staging, stop).profile(tables);
    StagedReferences references =
        new StagedReferences(project, sql, staged, LikelyKeys.assumed(columns));
    List<LikelyReferences.Finding> likely = references.likely();
    List<Profile.TableProfile> profiles = new ArrayList<>();
    try (OrderedExecutor<Profile.TableProfile> work = new OrderedExecutor<>(3, profiles::add)) {
      tables.forEach(
          table ->
              work.add(
                  () ->
                      staging.borrow(
                          own ->
                              describe(
                                  own,
                                  table,
                                  requireNonNull(columns.get(table.name())),
                                  references,
                                  likely))));
      work.finish();
    }
    return new Profile(
        String.valueOf(project.folder().getFileName()),
        Instant.now().truncatedTo(ChronoUnit.SECONDS).toString(),
        profiles,
        ofFiles.getOrDefault(true, List.of()).stream().map(this::documents).toList());
  }

  private Profile.TableProfile describe(
      Sql own,
      StagedTable table,
      ColumnProfiler.Columns columns,
      StagedReferences references,
      List<LikelyReferences.Finding> likely) {
    stop.check();
    List<Profile.Link> links = new ArrayList<>();
    references.declared().stream()
        .filter(each -> each.child().id() == table.id())
        .forEach(each -> links.add(link(own, each, "declared", "")));
    likely.stream()
        .filter(each -> each.table().equals(table.name()))
        .forEach(
            each ->
                links.add(
                    link(
                        own,
                        references.toKey(own, table.name(), each.columns(), each.parents().get(0)),
                        each.isClear() ? "clear" : "likely",
                        each.evidence()
                            + (each.parents().size() == 1
                                ? ""
                                : ", and they fit "
                                    + count(each.parents().size() - 1, "other table")
                                    + " too"))));
    List<List<Long>> duplicates =
        new DuplicateFinder(project, own, references).likelyIds(table, columns::isUnique);
    return new Profile.TableProfile(
        table.name(),
        columns.rows(),
        own.number("select count(*) from " + table.stage()) - columns.rows(),
        keys(own, table, columns, links),
        links,
        new Profile.Duplicates(
            duplicates.size(),
            duplicates.stream().mapToLong(group -> group.size() - 1).sum(),
            duplicates.stream()
                .limit(EXAMPLES)
                .map(group -> group.stream().limit(10).toList())
                .toList()),
        columns.byName().values().stream()
            .map(column -> column.shown(isSensitive(table, List.of(column.column()))))
            .toList());
  }

  private List<Profile.Key> keys(
      Sql own, StagedTable table, ColumnProfiler.Columns columns, List<Profile.Link> links) {
    List<String> declared = table.key(project.table(table.name()).orElseThrow());
    List<Profile.Key> keys = new ArrayList<>();
    if (!declared.isEmpty()) {
      keys.add(
          new Profile.Key(
              declared,
              true,
              declared.stream().anyMatch(columns::isUnique)
                  ? 0
                  : LikelyKeys.repeatedRows(own, table, declared)));
    }
    // Beside a declared key, a reference or an amount is unique only by chance.
    LikelyKeys.single(columns).stream()
        .filter(
            column ->
                declared.isEmpty()
                    || LikelyKeys.isNamedLikeKey(column)
                    || requireNonNull(columns.byName().get(column)).content() == Content.EMAIL)
        .map(List::of)
        .filter(
            key ->
                declared.isEmpty()
                    || (!key.equals(declared)
                        && links.stream().noneMatch(link -> link.columns().equals(key))))
        .limit(MOST_KEYS)
        .forEach(key -> keys.add(new Profile.Key(key, false, 0)));
    if (keys.isEmpty() && columns.rows() > 1) {
      LikelyKeys.pair(own, table, columns)
          .ifPresent(pair -> keys.add(new Profile.Key(pair, false, 0)));
    }
    return keys;
  }

  /**
   * Most references have none, and this shows it in a third of the time that resolving every row
   * takes.
   */
  private static boolean plainlyHasNoOrphans(Sql own, StagedReference reference) {
    String column = reference.columns().get(0);
    String key = reference.referred().get(0);
    return reference.columns().size() == 1
        && reference.child().type(column).equals(reference.parent().type(key))
        && Set.of("int4", "int8", "text", "uuid").contains(reference.child().type(column))
        && Stream.of(reference.child(), reference.parent())
            .allMatch(table -> table.schema().sources().size() == 1)
        && own.withoutPlannerMethod(
                "nestloop",
                () ->
                    own.number(
                        SqlTemplate.fill(
                            UNMATCHED,
                            Map.of(
                                "child",
                                reference.child().stage(),
                                "column",
                                quote(column),
                                "parent",
                                reference.parent().stage(),
                                "key",
                                quote(key)))))
            == 0;
  }

  private Profile.Link link(Sql own, StagedReference reference, String certainty, String evidence) {
    if (plainlyHasNoOrphans(own, reference)) {
      return new Profile.Link(
          reference.columns(), reference.parent().name(), certainty, evidence, 0, List.of());
    }
    String query =
        SqlTemplate.fill(
            ORPHANS,
            Map.of(
                "value",
                "concat_ws(', ', " + quoted(reference.columns()) + ")",
                "examples",
                EXAMPLES,
                "stage",
                reference.child().stage(),
                "targets",
                ReferenceKeys.targets(own, reference.child(), reference.asReference()),
                "missing",
                ReferenceKeys.MISSING,
                "wanted",
                RowConditions.WANTED));
    boolean masks =
        isSensitive(reference.child(), reference.columns())
            || isSensitive(reference.parent(), reference.referred());
    return own.withoutPlannerMethod(
        "nestloop",
        () ->
            own.list(
                    query,
                    row ->
                        new Profile.Link(
                            reference.columns(),
                            reference.parent().name(),
                            certainty,
                            evidence,
                            row.getLong(1),
                            masks ? List.of() : Sql.strings(row, "examples")))
                .get(0));
  }

  private Profile.Documents documents(TableSpec spec) {
    StagedTable table = requireNonNull(staged.get(spec.name()));
    LongSummaryStatistics sizes = new LongSummaryStatistics();
    Map<String, Long> types = new TreeMap<>();
    AtomicLong missing = new AtomicLong();
    sql.copyOut(
        SqlTemplate.fill(FILES, Map.of("stage", table.stage(), "wanted", RowConditions.WANTED)),
        line -> {
          @Nullable String[] file = CopyText.decode(line, 4);
          sizes.accept(Long.parseLong(requireNonNull(file[2])));
          types.merge(requireNonNull(file[3]), 1L, Long::sum);
          if ("t".equals(file[1])
              || project.fileStore().find(requireNonNullElse(file[0], "")).isEmpty()) {
            missing.incrementAndGet();
          }
        });
    return new Profile.Documents(
        table.name(),
        requireNonNull(spec.attachments()).owner(),
        sizes.getCount(),
        sizes.getSum(),
        Math.max(0, sizes.getMax()),
        missing.get(),
        new UnclaimedFileStore(sql).count(table),
        types.entrySet().stream()
            .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
            .limit(5)
            .map(type -> new ColumnProfile.Value(type.getKey(), type.getValue()))
            .toList());
  }

  private boolean isSensitive(StagedTable table, List<String> columns) {
    return !Collections.disjoint(columns, sensitive.getOrDefault(table.name(), Set.of()));
  }
}
