package dev.layover.connector.http.rest;

import static java.util.Objects.requireNonNull;

import dev.layover.connector.http.ApiClient;
import dev.layover.connector.http.rest.table.RestTable;
import dev.layover.text.Digest;
import dev.layover.text.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.LoggerFactory;

/**
 * Something that has been learnt of an API's table. A file under {@code .layover/apis} tells later
 * commands. Thread-safe.
 */
final class PathFact {
  private final Path file;
  private volatile boolean holds;

  /**
   * {@code detail} is what the fact depends on besides the table. {@code name} ends the file's
   * name.
   */
  PathFact(RestTable table, String detail, String name) {
    ApiClient client = table.api().client();
    String place = client.site().canonical() + " " + table.route().path() + " " + detail;
    file =
        client
            .endpoint()
            .folder()
            .resolve(".layover/apis")
            .resolve(Digest.of(place).substring(0, 32) + "." + name);
    holds = Files.exists(file);
  }

  boolean holds() {
    return holds;
  }

  void establish() {
    if (!holds) {
      save();
    }
  }

  private synchronized void save() {
    holds = true;
    try {
      PrivateFiles.folder(requireNonNull(file.getParent()));
      PrivateFiles.write(file, "");
    } catch (IOException e) {
      // Commands that only read also work in a folder that cannot be written.
      LoggerFactory.getLogger(PathFact.class).info("Cannot write {}", file, e);
    }
  }
}
