package dev.layover.connector.tree;

import dev.layover.run.RefusedException;
import dev.layover.spi.Endpoint;
import dev.layover.spi.tree.FileTree;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;

/** Opens a local folder as a tree of documents. */
public final class FolderConnector extends TreeConnector {
  public static final String PREFIX = "folder:";

  /** What Layover keeps in a project's folder. Two of these hold secrets. */
  private static final Set<String> OWN_FILES =
      Set.of(".layover", ".env", ".gitignore", "layover.yml", "layover.schema.json", "playbook");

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
    try {
      // A project that lies within the tree is no part of it.
      Path project = endpoint.folder().toAbsolutePath().toRealPath();
      boolean isProject = Files.exists(project.resolve("layover.yml"));
      return new LocalTree(
          root,
          file ->
              isProject
                  && (file.equals(project)
                      || (project.equals(file.getParent())
                          && OWN_FILES.contains(String.valueOf(file.getFileName())))),
          endpoint.userChannel().stop());
    } catch (IOException e) {
      throw new RefusedException("Cannot read the folder " + endpoint.folder() + ".", e);
    }
  }

  private static String pathText(Endpoint endpoint) {
    return endpoint.url().strip().replaceFirst("(?i)^" + PREFIX, "");
  }
}
