package dev.layover.setup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.layover.connector.Catalog;
import dev.layover.connector.Connectors;
import dev.layover.connector.Destination;
import dev.layover.connector.Endpoint;
import dev.layover.connector.Source;
import dev.layover.project.Project;
import dev.layover.project.ProjectFile;
import dev.layover.project.Secrets;
import dev.layover.project.TextFiles;
import dev.layover.run.RefusedException;
import dev.layover.text.Json;
import dev.layover.text.Resources;
import dev.layover.text.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Locale;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes a project that runs as it is, from the catalogues of a source and a destination. */
public final class Init {
  static final String SOURCE = "source";
  static final String DESTINATION = "destination";

  private final Connectors connectors;
  private final Path workingFolder;
  private final Path folder;
  private final @Nullable String driver;
  private final @Nullable String encoding;
  private final StringBuilder secrets = new StringBuilder();
  private final StringBuilder connections = new StringBuilder();

  /** Paths start from the working folder. The driver and the encoding are the source's. */
  public Init(
      Connectors connectors,
      Path workingFolder,
      Path folder,
      @Nullable String driver,
      @Nullable String encoding) {
    this.driver = driver;
    this.encoding = encoding;
    this.connectors = connectors;
    this.workingFolder = workingFolder;
    this.folder = folder;
  }

  public Draft run(String sourceUrl, @Nullable String destinationUrl) {
    Path file = folder.resolve(ProjectFile.NAME);
    if (Files.exists(file)) {
      throw new RefusedException(file + " is there already. Edit it, or name another folder.");
    }
    Draft draft;
    try (Source source = connectors.source(connection(SOURCE, sourceUrl))) {
      if (source.catalog().tables().isEmpty()) {
        throw new RefusedException(
            "The source has no tables. Check that its URL names the right database, or a folder with .csv, .xlsx or .json files."
                + (source.leftOut().isEmpty()
                    ? ""
                    : "\nIt has: " + Words.list(source.leftOut()) + "."));
      }
      Catalog to = null;
      if (destinationUrl != null) {
        try (Destination destination =
            connectors.destination(connection(DESTINATION, destinationUrl))) {
          to = destination.catalog();
        }
      }
      draft =
          new Draft(
              source,
              encoding == null
                  ? UTF_8
                  : TextFiles.charset(
                      encoding, problem -> new RefusedException("--encoding: " + problem)),
              to);
    }
    try {
      Files.createDirectories(folder);
      TextFiles.writePrivate(
          folder.resolve(Secrets.FILE),
          existing(
                  Secrets.FILE,
                  "# The secrets that layover.yml names as ${NAME}. Keep this file to yourself.\n")
              + secrets);
      String ignored = existing(".gitignore", "");
      Files.writeString(
          folder.resolve(".gitignore"),
          ignored
              + Stream.of(Secrets.FILE, Project.WORK_FOLDER + "/")
                  .filter(line -> ignored.lines().noneMatch(line::equals))
                  .map(line -> line + "\n")
                  .collect(joining()));
      Files.createDirectories(
          folder.resolve(Project.WORK_FOLDER),
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      Files.writeString(
          folder.resolve("layover.schema.json"), Resources.read("schema/layover.schema.json"));
      Files.writeString(file, header(destinationUrl != null) + draft.yaml());
    } catch (IOException e) {
      throw new RefusedException(
          "Cannot write the project to "
              + folder
              + " ("
              + e.getClass().getSimpleName()
              + "). Name a folder that you may write to.",
          e);
    }
    return draft;
  }

  private String header(boolean hasDestination) {
    return "# yaml-language-server: $schema=layover.schema.json\n# Next: layover backup, reshape the rows with layover sql, then layover restore.\n\nconnections:\n"
        + connections
        + "source: "
        + SOURCE
        + "\n"
        + (hasDestination ? "" : "# To restore, add a connection and name it here.\n# ")
        + "destination: "
        + DESTINATION
        + "\n\n";
  }

  private String existing(String name, String otherwise) {
    String text =
        Files.exists(folder.resolve(name)) ? TextFiles.read(folder.resolve(name)) : otherwise;
    return text.isEmpty() || text.endsWith("\n") ? text : text + "\n";
  }

  /**
   * Notes a connection for the project, with its password moved to {@code .env}, and returns it as
   * given.
   */
  private Endpoint connection(String name, String url) {
    Endpoint given =
        new Endpoint(
            name,
            new Secrets(folder).fill(url, RefusedException::new),
            null,
            null,
            workingFolder,
            name.equals(SOURCE) ? driver : null);
    Endpoint portable = connectors.of(given).portable(given, folder);
    String password = portable.password();
    StringJoiner keys = new StringJoiner(", ", "  " + name + ": {", "}\n");
    if (Secrets.isUsedIn(url)
        && (password == null
            || url.matches("(?s).*(:\\$\\{\\w+}@|password=\\$\\{).*|\\$\\{\\w+}"))) {
      keys.add("url: " + Json.write(url));
    } else {
      keys.add(
          "url: "
              + Json.write(
                  Pattern.compile(
                          "(?i)(\\w*(?:password|pwd|secret|token))=(\\{(?:[^}]|}})*+}|[^&;]+)")
                      .matcher(portable.url())
                      .replaceAll(
                          option -> {
                            String variable =
                                (name + "_" + option.group(1)).toUpperCase(Locale.ROOT);
                            secrets.append(Secrets.line(variable, option.group(2)));
                            return "$1=\\${" + variable + "}";
                          })));
      Optional.ofNullable(portable.user())
          .ifPresent(user -> keys.add("user: " + Draft.scalar(user)));
      if (password != null) {
        String variable = name.toUpperCase(Locale.ROOT) + "_PASSWORD";
        secrets.append(Secrets.line(variable, password));
        keys.add("password: \"${" + variable + "}\"");
      }
    }
    Optional.ofNullable(portable.driver()).ifPresent(jar -> keys.add("driver: " + Json.write(jar)));
    if (encoding != null && name.equals(SOURCE)) {
      keys.add("encoding: " + Json.write(encoding));
    }
    connections.append(keys);
    return given;
  }
}
