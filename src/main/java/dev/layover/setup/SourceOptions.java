package dev.layover.setup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.layover.connector.tree.TreeConnector;
import dev.layover.project.yaml.TextFiles;
import dev.layover.run.RefusedException;
import dev.layover.spi.ConnectionKey;
import java.nio.charset.Charset;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What {@code init} is told about the source, besides its URL.
 *
 * @param driver the jar of a JDBC driver
 * @param encoding that of its files
 * @param pattern names the levels of a tree of documents
 * @param inventory whether backups only list such a tree
 */
public record SourceOptions(
    @Nullable String driver,
    @Nullable String encoding,
    @Nullable String pattern,
    boolean inventory) {
  /** Returns the keys of a connection to a tree of documents. */
  Map<ConnectionKey, String> ofTree() {
    Map<ConnectionKey, String> keys = new LinkedHashMap<>();
    Optional.ofNullable(pattern).ifPresent(text -> keys.put(TreeConnector.PATTERN, text));
    if (inventory) {
      keys.put(TreeConnector.INVENTORY, "true");
    }
    return keys;
  }

  Charset charset() {
    return encoding == null
        ? UTF_8
        : TextFiles.charset(encoding, problem -> new RefusedException("--encoding: " + problem));
  }
}
