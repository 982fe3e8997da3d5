package dev.layover.mapping;

import static java.util.Objects.requireNonNull;

import dev.layover.connector.tree.LocalTree;
import dev.layover.project.AttachmentsSpec;
import dev.layover.project.Project;
import dev.layover.run.UserChannel;
import dev.layover.spi.Connectors;
import dev.layover.spi.Endpoint;
import dev.layover.spi.tree.FileTree;
import dev.layover.spi.tree.TreePaths;
import java.util.Map;

/** Opens the folder that attachments come from or go to. */
public final class AttachmentTrees {
  private AttachmentTrees() {}

  /** {@code place} is the attachments' {@code from:} or {@code to:}, which must have a folder. */
  public static FileTree open(
      Project project,
      Connectors connectors,
      UserChannel user,
      AttachmentsSpec files,
      Map<String, String> place) {
    String folder = requireNonNull(place.get("folder"));
    String connection = place.get("connection");
    if (connection == null) {
      return new LocalTree(project.folder().resolve(folder), project.folder(), user.stop());
    }
    Endpoint endpoint = project.endpoint(connection).withUser(user);
    return connectors
        .of(endpoint)
        .tree(
            endpoint,
            TreePaths.normalize(folder)
                .orElseThrow(
                    () ->
                        files.refuse(
                            "name a folder outside \""
                                + connection
                                + "\". Take the \"..\" out of it.")))
        .orElseThrow(
            () ->
                files.refuse(
                    "name the connection \""
                        + connection
                        + "\", which keeps no files. Name one whose URL starts with folder:, s3 or webdav."));
  }
}
