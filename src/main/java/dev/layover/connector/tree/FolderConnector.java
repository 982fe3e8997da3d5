package dev.layover.connector.tree;

import dev.layover.run.RefusedException;
import dev.layover.spi.Endpoint;
import dev.layover.spi.tree.FileTree;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Opens a local folder as a tree of documents. */
public final class FolderConnector extends TreeConnector {
  public static final String PREFIX = "folder:";

  @Override
  public String urlForm() {
    return PREFIX + "PATH";
  }

  @Override
  public Optional<String> type() {
    return Optional.of("folder");
  }

  @Override
  public Endpoint portable(Endpoint endpoint, Path projectFolder) {
    return endpoint.moved(
        PREFIX + endpoint.pathFrom(projectFolder, pathText(endpoint)), null, null, projectFolder);
  }

  @Override
  protected FileTree open(Endpoint endpoint, String folder) {
    Path root = endpoint.path(pathText(endpoint)).resolve(folder);
    if (Files.exists(root) && !Files.isDirectory(root)) {
      throw new RefusedException(
          "Cannot open \"" + endpoint.name() + "\": " + root + " is a file.\nName a folder.");
    }
    return new LocalTree(root, endpoint.folder(), endpoint.userChannel().stop());
  }

  private static String pathText(Endpoint endpoint) {
    return endpoint.url().strip().replaceFirst("(?i)^" + PREFIX, "");
  }
}
