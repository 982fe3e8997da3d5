package dev.layover.staging.ledger;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.layover.project.Project;
import dev.layover.project.ZoneSetting;
import dev.layover.project.answer.RowAnswers;
import dev.layover.project.yaml.TextFiles;
import dev.layover.run.RefusedException;
import dev.layover.sql.Sql;
import dev.layover.sql.SqlScript;
import dev.layover.staging.table.StagedTable;
import dev.layover.staging.table.StagedTableStore;
import dev.layover.text.Digest;
import dev.layover.text.Messages;
import java.io.IOException;
import java.nio.file.Files;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Tracks which playbook files last ran on the staged rows, and whether the project's files have
 * changed since.
 */
public final class PlaybookState {
  public static final String FOLDER = "playbook";

  private PlaybookState() {}

  /**
   * Returns a sentence that says why the staged rows are out of date with the playbook, or empty if
   * they are not.
   */
  public static Optional<String> staleness(Project project, Sql sql) {
    if (!hasRun(sql)) {
      return hasStatements(project)
          ? Optional.of("The statements in " + FOLDER + "/ have not been run on the staged rows.")
          : RowAnswers.read(project).all().stream()
              .findAny()
              .map(
                  any ->
                      "The client's answers in "
                          + any.place().file()
                          + " have not been applied to the staged rows.");
    }
    Map<String, String> replayed = new PlaybookFileStore(sql).checksums();
    if (isUnrecorded(sql)) {
      return Optional.of(
          "The playbook was last run by a version of Layover that did not record which files it ran.");
    }
    if (new PlaybookFileStore(sql)
        .zonesDigest()
        .filter(digest -> !digest.equals(zones(project, sql)))
        .isPresent()) {
      return Optional.of(
          "Since the playbook was last run, the time zones that it rests on have changed.");
    }
    Map<String, String> present = fileChecksums(project);
    List<String> differences =
        Stream.concat(present.keySet().stream(), replayed.keySet().stream())
            .distinct()
            .filter(file -> !Objects.equals(present.get(file), replayed.get(file)))
            .map(
                file ->
                    file
                        + (!replayed.containsKey(file)
                            ? " was added"
                            : present.containsKey(file) ? " was changed" : " was removed"))
            .toList();
    return differences.isEmpty()
        ? Optional.empty()
        : Optional.of("Since the playbook was last run, " + Messages.list(differences) + ".");
  }

  /** Returns whether a playbook has run, under an earlier version that did not record its files. */
  public static boolean isUnrecorded(Sql sql) {
    return hasRun(sql) && new PlaybookFileStore(sql).checksums().isEmpty();
  }

  /** Throws a refusal if the staged rows are out of date with the playbook. */
  public static void requireCurrent(Project project, Sql sql) {
    staleness(project, sql)
        .ifPresent(
            reason -> {
              throw new RefusedException(
                  reason + "\nBring the staged rows up to date with: layover playbook");
            });
  }

  /** Returns whether a playbook has ever run. If so, every backup replays it. */
  public static boolean hasRun(Sql sql) {
    return sql.exists("select where to_regnamespace(?) is not null", StagedTable.SHAPED);
  }

  /**
   * Returns the SHA-256 of each file that the last replay ran. An extra entry, under the folder's
   * name, is the SHA-256 of what {@code sha256sum} prints for all of them.
   */
  public static Map<String, String> replayedChecksums(Sql sql) {
    return withTotal(new PlaybookFileStore(sql).checksums());
  }

  /** Records the files' checksums. Call it in the transaction that replays those files. */
  public static void record(Sql sql, Map<String, String> files) {
    new PlaybookFileStore(sql).replaceAll(files);
  }

  /**
   * Records the time zone settings, so that changing one makes the staged rows out of date. Call it
   * after {@link #record}.
   */
  public static void recordZones(Project project, Sql sql) {
    new PlaybookFileStore(sql).addZonesDigest(zones(project, sql));
  }

  /**
   * Records a digest of all that the replay's result depends on, other than the backed-up rows.
   * Call it after {@link #record}.
   */
  public static void recordInputs(Sql sql, String digest) {
    new PlaybookFileStore(sql).addInputsDigest(digest);
  }

  /** Returns whether the last replay recorded this digest of its inputs. */
  public static boolean hadInputs(Sql sql, String digest) {
    return new PlaybookFileStore(sql).inputsDigest().equals(Optional.of(digest));
  }

  /** Returns a digest of the project's time zone settings. */
  public static String zones(Project project, Sql sql) {
    Map<String, ZoneSetting> named = new TreeMap<>();
    project.connections().forEach((name, connection) -> named.put(name, connection.times()));
    project
        .tables()
        .forEach(
            table ->
                table
                    .textFormats()
                    .times()
                    .forEach((column, setting) -> named.put(table.name() + "." + column, setting)));
    named.values().removeIf(ZoneSetting.UNSTATED::equals);
    return Digest.of(
        named.entrySet().stream()
                .map(
                    setting ->
                        setting.getKey()
                            + " "
                            + setting.getValue().zone()
                            + " "
                            + setting.getValue().ambiguous())
                .toList()
            + " "
            + new StagedTableStore(sql).namesAssumingUtc());
  }

  /**
   * Returns the SHA-256 of each playbook file and of the client's answers, keyed by its path in the
   * project, in name order.
   */
  public static Map<String, String> fileChecksums(Project project) {
    Map<String, String> sums = new TreeMap<>();
    for (String name :
        requireNonNullElse(project.folder().resolve(FOLDER).toFile().list(), new String[0])) {
      if (name.matches("(?i)[^.].*\\.sql")) {
        sums.put(FOLDER + "/" + name, checksum(project, FOLDER + "/" + name));
      }
    }
    RowAnswers.filesIn(project).forEach(file -> sums.put(file, checksum(project, file)));
    return sums;
  }

  /** Returns the files of statements among those that {@link #fileChecksums} gives. */
  public static List<String> scriptsAmong(Map<String, String> files) {
    return files.keySet().stream().filter(file -> !RowAnswers.FILES.contains(file)).toList();
  }

  private static String checksum(Project project, String file) {
    try {
      return Digest.of(Files.readAllBytes(project.folder().resolve(file)));
    } catch (IOException e) {
      throw new RefusedException(
          file + " cannot be read. Check that it is a file, and that you may read it.", e);
    }
  }

  private static boolean hasStatements(Project project) {
    return scriptsAmong(fileChecksums(project)).stream()
        .flatMap(file -> SqlScript.split(TextFiles.read(project.folder().resolve(file))).stream())
        .anyMatch(part -> !part.controlsTransaction());
  }

  private static Map<String, String> withTotal(Map<String, String> files) {
    Map<String, String> sums = new LinkedHashMap<>(files);
    if (!scriptsAmong(files).isEmpty()) {
      sums.put(
          FOLDER,
          Digest.of(
              scriptsAmong(files).stream()
                  .map(file -> files.get(file) + "  " + file + "\n")
                  .collect(joining())));
    }
    return sums;
  }
}
