package dev.layover.setup;

import dev.layover.run.RefusedException;
import dev.layover.connector.tree.TreeConnector;
import dev.layover.project.yaml.TextFiles;
import java.util.LinkedHashMap;
import java.nio.charset.Charset;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import java.util.Optional;
import dev.layover.spi.ConnectionKey;
import static java.nio.charset.StandardCharsets.UTF_8;
/**
 * What {@code init} is told about the source, besides its URL.
 *
 * @param driver the jar of a JDBC driver
 * @param encoding that of its files
 * @param pattern names the levels of a tree of documents
 * @param inventory whether backups only list such a tree
 */
public record SourceOptions(@Nullable String driver, @Nullable String encoding, @Nullable String pattern, boolean inventory) {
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
    return encoding == null ? UTF_8 : TextFiles.charset(encoding, problem -> new RefusedException("--encoding: " + problem));
  }
}
