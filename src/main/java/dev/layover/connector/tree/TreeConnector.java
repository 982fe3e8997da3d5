package dev.layover.connector.tree;

import java.util.List;
import dev.layover.spi.Connectors;
import dev.layover.spi.file.FileStore;
import java.util.function.Function;
import dev.layover.spi.Source;
import dev.layover.spi.Destination;
import dev.layover.spi.Endpoint;
import dev.layover.spi.Connector;
import dev.layover.spi.ConnectionKey;
import dev.layover.run.RefusedException;
import java.util.Optional;
import org.apache.commons.lang3.BooleanUtils;
/** The base of a connector whose system is a {@link FileTree}. */
public abstract class TreeConnector implements Connector {
  public static final ConnectionKey PATTERN = ConnectionKey.text("pattern");
  public static final ConnectionKey INVENTORY = ConnectionKey.text("inventory");

  /** Opens a folder below the connection's, or the connection's own for "". Throws a {@link RefusedException} that says what to put right. */
  public abstract FileTree tree(Endpoint endpoint, String folder);

  /** Opens a folder of a connection that attachments come from or go to. */
  public static FileTree open(Connectors connectors, Endpoint endpoint, String folder, Function<String, RefusedException> refusal) {
    if (!(connectors.of(endpoint) instanceof TreeConnector connector)) {
      throw refusal.apply("name the connection \"" + endpoint.name() + "\", which keeps no files. Name one whose URL starts with folder:, s3 or webdav.");
    }
    return connector.tree(endpoint, TreePaths.normalize(folder).orElseThrow(() -> refusal.apply("name a folder outside \"" + endpoint.name() + "\". Take the \"..\" out of it.")));
  }

  @Override
  public List<ConnectionKey> keys() {
    return List.of(PATTERN, INVENTORY);
  }

  @Override
  public Source source(Endpoint endpoint) {
    PathPattern pattern = endpoint.option(PATTERN).map(PathPattern::new).orElse(PathPattern.NONE);
    String inventory = endpoint.option(INVENTORY).orElse("false");
    boolean isInventory = Optional.ofNullable(BooleanUtils.toBooleanObject(inventory))
        .orElseThrow(() -> new RefusedException("\"inventory\" of the connection \"" + endpoint.name() + "\" takes true or false."));
    FileTree tree = tree(endpoint, "");
    try {
      return new TreeSource(endpoint, tree, pattern, isInventory);
    } catch (RuntimeException e) {
      tree.close();
      throw e;
    }
  }

  @Override
  public Destination destination(Endpoint endpoint) {
    return new TreeDestination(endpoint.name(), endpoint.userChannel(), tree(endpoint, ""), new FileStore(endpoint.folder()));
  }
}
