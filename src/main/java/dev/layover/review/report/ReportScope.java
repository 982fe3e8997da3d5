package dev.layover.review.report;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.layover.mapping.ApplicationLosses;
import dev.layover.project.AttachmentsSpec;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.review.Redactor;
import dev.layover.run.RefusedException;
import dev.layover.sql.Sql;
import dev.layover.staging.ledger.RedactedUrls;
import dev.layover.staging.ledger.SourceCheckStore;
import dev.layover.staging.source.SourceReadStore;
import dev.layover.staging.source.UnreadTableStore;
import dev.layover.staging.table.StagedTableStore;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a report covers, and what it does not.
 *
 * @param asOf when the oldest backup began; null if nothing has been read
 * @param sourceCheckedAt when the source was read again; null unless that was done for every table
 *     after its last backup
 * @param unread the source's tables that the project does not read; null if no backup has listed
 *     them
 * @param stagedOnly the tables that are backed up but not restored
 * @param leftBehind for each table, the columns that are not sent
 * @param possibleReferences for each table, the columns that are sent unchanged although their
 *     values could be keys of a table that got new keys
 */
public record ReportScope(
    List<String> sources,
    List<String> destinations,
    @Nullable String asOf,
    @Nullable String sourceCheckedAt,
    Report.@Nullable Excerpt<String> unread,
    List<String> stagedOnly,
    Map<String, List<String>> leftBehind,
    Map<String, List<String>> possibleReferences) {
  private static final int MAX_TABLES = 1_000;

  static ReportScope of(
      Project project,
      Sql sql,
      List<TableSpec> restored,
      Map<String, List<String>> leftBehind,
      Map<String, List<String>> possibleReferences,
      Redactor redactor) {
    List<String> names = restored.stream().map(TableSpec::name).toList();
    List<String> read =
        project.tables().stream().filter(TableSpec::isRead).map(TableSpec::name).toList();
    List<String> sources =
        project.tables().stream()
            .flatMap(spec -> spec.extract().sources().keySet().stream())
            .distinct()
            .toList();
    Map<String, String> reasons = ApplicationLosses.ofTables(project, sql);
    Function<String, String> described =
        connection -> redactor.maskSecrets(connection + " (" + location(project, connection) + ")");
    return new ReportScope(
        Stream.concat(
                sources.stream().map(described),
                folders(project.tables(), AttachmentsSpec::from, described))
            .distinct()
            .toList(),
        Stream.concat(
                restored.stream()
                    .map(spec -> requireNonNull(spec.destination()))
                    .filter(project.connections()::containsKey)
                    .map(described),
                folders(restored, AttachmentsSpec::to, described))
            .distinct()
            .toList(),
        new SourceReadStore(sql).oldestRead(read),
        new SourceCheckStore(sql).oldestCheck(read),
        new UnreadTableStore(sql)
            .names(sources.size() > 1)
            .map(unread -> Report.Excerpt.of(unread, MAX_TABLES))
            .orElse(null),
        new StagedTableStore(sql)
            .namesWithRows().stream()
                .filter(name -> !names.contains(name))
                .map(
                    name ->
                        reasons.containsKey(name) ? name + " (" + reasons.get(name) + ")" : name)
                .toList(),
        leftBehind,
        possibleReferences);
  }

  /** Returns the folders that attachments come from or go to. */
  private static Stream<String> folders(
      List<TableSpec> tables,
      Function<AttachmentsSpec, Map<String, String>> side,
      Function<String, String> described) {
    return tables.stream()
        .filter(TableSpec::isAttachmentTable)
        .map(spec -> side.apply(requireNonNull(spec.attachments())))
        .filter(place -> place.containsKey("folder"))
        .map(
            place ->
                Stream.of(
                        Optional.of(requireNonNull(place.get("folder")))
                            .filter(folder -> !folder.isEmpty())
                            .map("the folder "::concat),
                        Optional.ofNullable(place.get("connection")).map(described))
                    .flatMap(Optional::stream)
                    .collect(joining(" of ")));
  }

  /**
   * Returns a connection's location. It falls back on the URL as written, because a report is often
   * made where the secrets are no longer available.
   */
  private static String location(Project project, String connection) {
    try {
      return RedactedUrls.of(project.endpoint(connection).url());
    } catch (RefusedException unfilled) {
      return RedactedUrls.of(requireNonNull(project.connections().get(connection)).url());
    }
  }
}
