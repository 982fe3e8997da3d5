package dev.layover.setup;

import dev.layover.connector.tree.FolderConnector;
import dev.layover.connector.tree.TreeTables;
import dev.layover.run.UserChannel;
import dev.layover.spi.ApiSettings;
import dev.layover.spi.Connectors;
import dev.layover.spi.Endpoint;
import dev.layover.spi.Source;
import java.io.File;
import java.nio.file.Path;
import java.util.List;

/** Decides whether a folder that {@code init} is given holds tables or is a tree of documents. */
record SourceFolder(Connectors connectors, Path workingFolder, SourceOptions options) {
  /**
   * Returns the URL to open. A folder is one of documents if it has no file of tables at its top,
   * or if an option says so.
   *
   * @param tables those that the user has named
   */
  String urlOf(String given, List<String> tables, List<String> notes) {
    File folder =
        given.contains("\0")
            ? null
            : new File(given).isAbsolute()
                ? new File(given)
                : new File(workingFolder.toFile(), given);
    if (folder == null || !folder.isDirectory()) {
      return given;
    }
    String asTree = FolderConnector.PREFIX + given;
    if (!options.ofTree().isEmpty()) {
      return asTree;
    }
    try (Source source =
        connectors.source(
            new Endpoint(
                ProjectInitializer.SOURCE,
                given,
                null,
                null,
                workingFolder,
                null,
                ApiSettings.UNSTATED,
                UserChannel.none()))) {
      List<String> others = source.nonTableNames();
      if (source.catalog().tables().isEmpty()) {
        return others.isEmpty()
                || !List.of(TreeTables.FOLDERS, TreeTables.FILES).containsAll(tables)
            ? given
            : asTree;
      }
      if (others.stream().anyMatch(name -> new File(folder, name).isDirectory())) {
        notes.add(
            "The folder has files of tables, so they are read. To stage it as a tree of documents instead: --source "
                + asTree);
      }
      return given;
    }
  }
}
