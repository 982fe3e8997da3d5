package dev.layover.connector.tree;

import dev.layover.run.RefusedException;
import dev.layover.spi.ConnectionKey;
import dev.layover.spi.Connector;
import dev.layover.spi.Destination;
import dev.layover.spi.Endpoint;
import dev.layover.spi.Source;
import dev.layover.spi.file.FileStore;
import dev.layover.spi.tree.FileTree;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.BooleanUtils;

/** The base of a connector whose system is a {@link FileTree}. */
public abstract class TreeConnector implements Connector {
  public static final ConnectionKey PATTERN = ConnectionKey.text("pattern");
  public static final ConnectionKey INVENTORY = ConnectionKey.text("inventory");

  /**
   * Opens a folder as {@link #tree} does, or throws a {@link RefusedException} that says what to
   * put right.
   */
  protected abstract FileTree open(Endpoint endpoint, String folder);

  @Override
  public Optional<FileTree> tree(Endpoint endpoint, String folder) {
    return Optional.of(open(endpoint, folder));
  }

  @Override
  public List<ConnectionKey> keys() {
    return List.of(PATTERN, INVENTORY);
  }

  @Override
  public Source source(Endpoint endpoint) {
    PathPattern pattern = endpoint.option(PATTERN).map(PathPattern::new).orElse(PathPattern.NONE);
    String inventory = endpoint.option(INVENTORY).orElse("false");
    boolean isInventory =
        Optional.ofNullable(BooleanUtils.toBooleanObject(inventory))
            .orElseThrow(
                () ->
                    new RefusedException(
                        "\"inventory\" of the connection \""
                            + endpoint.name()
                            + "\" takes true or false."));
    FileTree tree = open(endpoint, "");
    try {
      return new TreeSource(endpoint, tree, pattern, isInventory);
    } catch (RuntimeException e) {
      tree.close();
      throw e;
    }
  }

  @Override
  public Destination destination(Endpoint endpoint) {
    return new TreeDestination(
        endpoint.name(),
        endpoint.userChannel(),
        open(endpoint, ""),
        new FileStore(endpoint.folder()));
  }
}
