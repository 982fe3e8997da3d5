package dev.layover.connector.jdbc.sqlite;

import dev.layover.connector.Connector;
import dev.layover.connector.Destination;
import dev.layover.connector.Endpoint;
import dev.layover.connector.Source;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** A SQLite file as a source and as a destination. */
public final class SqliteConnector implements Connector {
  private static final Pattern PREFIX = Pattern.compile("(?i)^(jdbc:)?sqlite:(//)?");

  @Override
  public String urlForm() {
    return "sqlite:PATH";
  }

  @Override
  public boolean accepts(Endpoint endpoint) {
    String url = endpoint.url();
    return PREFIX.matcher(url).find()
        || (!url.contains("://")
            && (url.matches("(?i).*\\.(sqlite3?|db3?)") || SqliteFile.isDatabase(path(endpoint))));
  }

  @Override
  public Endpoint portable(Endpoint endpoint, Path projectFolder) {
    return new Endpoint(
        endpoint.name(),
        "sqlite:" + within(projectFolder, path(endpoint)),
        null,
        null,
        projectFolder);
  }

  @Override
  public Source source(Endpoint endpoint) {
    return new SqliteSource(file(endpoint));
  }

  @Override
  public Destination destination(Endpoint endpoint) {
    return new SqliteDestination(file(endpoint));
  }

  private static SqliteFile file(Endpoint endpoint) {
    return new SqliteFile(
        endpoint.name(),
        path(endpoint),
        Path.of(PREFIX.matcher(endpoint.url()).replaceFirst("")).normalize().toString());
  }

  private static Path path(Endpoint endpoint) {
    return endpoint
        .folder()
        .resolve(PREFIX.matcher(endpoint.url()).replaceFirst(""))
        .toAbsolutePath()
        .normalize();
  }

  /** A file inside the project moves with it; any other is named in full. */
  private static Path within(Path folder, Path file) {
    return file.startsWith(folder) ? folder.relativize(file) : file;
  }
}
