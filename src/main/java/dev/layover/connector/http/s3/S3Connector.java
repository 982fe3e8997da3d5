package dev.layover.connector.http.s3;

import dev.layover.connector.http.StorageUrl;
import dev.layover.connector.tree.TreeConnector;
import dev.layover.spi.ConnectionKey;
import dev.layover.spi.Endpoint;
import dev.layover.spi.tree.FileTree;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Opens a bucket, or a prefix in one. */
public final class S3Connector extends TreeConnector {
  static final ConnectionKey REGION = ConnectionKey.text("region");
  static final ConnectionKey SESSION_TOKEN = ConnectionKey.secret("session_token");

  @Override
  public String urlForm() {
    return "s3://BUCKET/PREFIX, s3+https://HOST/BUCKET/PREFIX";
  }

  @Override
  public Optional<String> type() {
    return Optional.of("s3");
  }

  @Override
  public List<ConnectionKey> keys() {
    return List.of(PATTERN, INVENTORY, REGION, SESSION_TOKEN, StorageUrl.CA_FILE);
  }

  @Override
  public Endpoint portable(Endpoint endpoint, Path projectFolder) {
    return urlOf(endpoint).portable(endpoint, "s3", projectFolder);
  }

  @Override
  protected FileTree open(Endpoint endpoint, String folder) {
    return new S3Tree(Bucket.open(endpoint, urlOf(endpoint), folder));
  }

  private StorageUrl urlOf(Endpoint endpoint) {
    return StorageUrl.of(endpoint, "s3|https?", urlForm().replace(",", " or"));
  }
}
