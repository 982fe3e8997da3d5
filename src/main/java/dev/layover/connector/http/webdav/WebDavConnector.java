package dev.layover.connector.http.webdav;

import dev.layover.connector.http.StorageUrl;
import dev.layover.connector.tree.TreeConnector;
import dev.layover.spi.ConnectionKey;
import dev.layover.spi.Endpoint;
import dev.layover.spi.tree.FileTree;
import dev.layover.spi.tree.TreePaths;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Opens a folder on a WebDAV server. */
public final class WebDavConnector extends TreeConnector {
  @Override
  public String urlForm() {
    return "webdav+https://HOST/PATH";
  }

  @Override
  public Optional<String> type() {
    return Optional.of("webdav");
  }

  @Override
  public List<ConnectionKey> keys() {
    return List.of(PATTERN, INVENTORY, StorageUrl.CA_FILE);
  }

  @Override
  public Endpoint portable(Endpoint endpoint, Path projectFolder) {
    return urlOf(endpoint).portable(endpoint, "webdav", projectFolder);
  }

  @Override
  protected FileTree open(Endpoint endpoint, String folder) {
    StorageUrl url = urlOf(endpoint);
    return new WebDavTree(new DavClient(endpoint, url), TreePaths.join(url.path(), folder));
  }

  private StorageUrl urlOf(Endpoint endpoint) {
    return StorageUrl.of(endpoint, "https?", urlForm());
  }
}
