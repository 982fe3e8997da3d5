package dev.layover.backup.attachment;

import static dev.layover.text.Messages.count;
import static java.util.Objects.requireNonNull;

import dev.layover.connector.document.TreeDocuments;
import dev.layover.connector.tree.LocalTree;
import dev.layover.connector.tree.PathPattern;
import dev.layover.project.AttachmentsSpec;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.run.RefusedException;
import dev.layover.spi.tree.FileTree;
import dev.layover.sql.Sql;
import dev.layover.staging.source.UnclaimedFileStore;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Messages;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the files in folders of attachments that belong to no row. Several tables may share a
 * folder.
 */
public final class UnclaimedFiles {
  private final Project project;
  private final Set<String> claimed = ConcurrentHashMap.newKeySet();
  private final Map<String, TreeDocuments> folders = new LinkedHashMap<>();
  private final Map<String, List<String>> byTable = new LinkedHashMap<>();

  public UnclaimedFiles(Project project) {
    this.project = project;
  }

  /**
   * Returns the folder of a table of files. From now on, each file that is read from it counts as
   * claimed.
   */
  public TreeDocuments folder(AttachmentsSpec files, FileTree tree) {
    TreeDocuments folder = new TreeDocuments(tree, files.prefixes(), patternOf(files), claimed);
    // A base folder that contains the project, such as the root, is not searched for unclaimed
    // files.
    if (!files.isInRows()
        || !(tree instanceof LocalTree
            && project.folder().toAbsolutePath().normalize().startsWith(tree.place()))) {
      folders.put(files.table(), folder);
    }
    return folder;
  }

  /**
   * Returns these tables, plus the tables of files that share their folders and those tables'
   * owners.
   */
  public static List<TableSpec> withTablesSharingFolders(Project project, List<TableSpec> tables) {
    List<Path> roots = tables.stream().flatMap(spec -> rootOf(project, spec).stream()).toList();
    Set<String> names =
        tables.stream().map(TableSpec::name).collect(Collectors.toCollection(HashSet::new));
    for (TableSpec spec : project.tables()) {
      if (!names.contains(spec.name())
          && rootOf(project, spec)
              .filter(
                  ownFolder ->
                      roots.stream()
                          .anyMatch(
                              root -> root.startsWith(ownFolder) || ownFolder.startsWith(root)))
              .isPresent()) {
        names.addAll(List.of(spec.name(), requireNonNull(spec.attachments()).owner()));
      }
    }
    return project.tables().stream().filter(spec -> names.contains(spec.name())).toList();
  }

  private static Optional<Path> rootOf(Project project, TableSpec spec) {
    return Optional.ofNullable(spec.isAttachmentTable() ? spec.attachments() : null)
        .filter(files -> files.from().containsKey("folder"))
        // A connection's name stands in for its place.
        .map(
            files ->
                project
                    .folder()
                    .resolve(files.from().getOrDefault("connection", ""))
                    .resolve(requireNonNull(files.from().get("folder")))
                    .toAbsolutePath()
                    .normalize());
  }

  private static PathPattern patternOf(AttachmentsSpec files) {
    try {
      return Optional.ofNullable(files.from().get("pattern"))
          .map(PathPattern::new)
          .orElse(PathPattern.NONE);
    } catch (RefusedException e) {
      throw files.location().refuse(String.valueOf(e.getMessage()));
    }
  }

  /** Claims a folder that Layover itself writes to. */
  private void claim(Path folder) {
    try {
      claimed.add(LocalTree.addressOf(folder.toRealPath()));
    } catch (IOException missing) {
      // A folder that is not there has nothing to report.
    }
  }

  /**
   * Searches the folders and returns the unclaimed paths by table. Call this after every table has
   * been read.
   */
  public Map<String, List<String>> find(Consumer<String> notes) {
    if (folders.isEmpty()) {
      return byTable;
    }
    Stream.concat(
            Stream.of(project.workFolder()),
            project.tables().stream()
                .flatMap(spec -> Stream.ofNullable(spec.attachments()))
                .filter(files -> !files.to().containsKey("connection"))
                .flatMap(files -> Stream.ofNullable(files.to().get("folder")))
                .map(project.folder()::resolve))
        .forEach(this::claim);
    folders.forEach(
        (table, folder) -> {
          List<String> paths = folder.claimRest();
          byTable.put(table, paths);
          if (!paths.isEmpty()) {
            notes.accept(
                table
                    + ": left out, as no record claims them: "
                    + count(paths.size(), "file")
                    + " ("
                    + Messages.list(paths)
                    + "). See them all with: layover sql \"select path from layover.unclaimed_file\"");
          }
        });
    return byTable;
  }

  /** Stores a table's unclaimed paths, in the transaction that stages its rows. */
  public void record(Sql sql, StagedTable table) {
    new UnclaimedFileStore(sql).replace(table, byTable.getOrDefault(table.name(), List.of()));
  }
}
