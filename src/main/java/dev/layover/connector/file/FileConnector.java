package dev.layover.connector.file;

import dev.layover.connector.file.format.Archives;
import dev.layover.run.RefusedException;
import dev.layover.spi.Connector;
import dev.layover.spi.Destination;
import dev.layover.spi.Endpoint;
import dev.layover.spi.Source;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.apache.commons.io.FileUtils;

/** Opens a file of tables, or a folder or .zip file of them, as a source. */
public final class FileConnector implements Connector {
  private static final Pattern PREFIX = Pattern.compile("(?i)^file:(//)?");

  @Override
  public String urlForm() {
    return "the path of a CSV, Excel, JSON, XML, Access or dBase file or of a folder of them";
  }

  @Override
  public boolean accepts(Endpoint endpoint) {
    String pathText = pathText(endpoint);
    // What looks like a connection string may hold a password, and a path is shown in messages.
    return !pathText.matches("(?s)\\w{2,}:.*|.*\0.*")
        && (!pathText.matches("(?s).*[@=].*") || Files.exists(endpoint.path(pathText)));
  }

  @Override
  public Endpoint portable(Endpoint endpoint, Path projectFolder) {
    return endpoint.moved(
        endpoint.pathFrom(projectFolder, pathText(endpoint)), null, null, projectFolder);
  }

  @Override
  public Source source(Endpoint endpoint) {
    Path path = endpoint.path(pathText(endpoint));
    Path parent = path.getParent();
    // Before init there is no work folder.
    Path work = endpoint.path(".layover");
    Archives archives =
        new Archives(Files.isDirectory(work) ? work : FileUtils.getTempDirectory().toPath());
    if (parent != null && Files.isRegularFile(parent)) {
      if (parent.toString().matches("(?is).*\\.(zip|gz)")) {
        throw new RefusedException(
            "\""
                + endpoint.name()
                + "\" names a part of an archive.\nName the archive itself, and choose its tables with --table or \"from:\".");
      }
      return new FileSource(parent, archives).only(String.valueOf(path.getFileName()));
    }
    if (!Files.exists(path)) {
      throw new RefusedException(
          "Cannot open \""
              + endpoint.name()
              + "\": there is no file or folder "
              + path
              + ".\nCheck the path. A database takes a URL, such as postgresql://USER@HOST/DATABASE.");
    }
    return new FileSource(path, archives).requireKnownKind(path);
  }

  @Override
  public Destination destination(Endpoint endpoint) {
    throw new RefusedException(
        "\""
            + endpoint.name()
            + "\" is a file or folder, which can only be a source.\nName a database as the destination. To write staged rows to a file: layover sql --format csv|xlsx|json");
  }

  private static String pathText(Endpoint endpoint) {
    return PREFIX.matcher(endpoint.url()).replaceFirst("");
  }
}
