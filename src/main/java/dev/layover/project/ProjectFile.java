package dev.layover.project;

import dev.layover.project.model.Model;
import dev.layover.project.yaml.TextFiles;
import dev.layover.project.yaml.Yaml;
import dev.layover.project.yaml.YamlLocation;
import dev.layover.project.yaml.YamlNode;
import dev.layover.run.Problems;
import dev.layover.run.RefusedException;
import dev.layover.text.Messages;
import dev.layover.text.Names;
import dev.layover.text.OutputFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads {@code layover.yml}, refusing whatever it does not understand. */
public final class ProjectFile {
  public static final String NAME = YamlLocation.FILE;

  /** The keys of a table that say how to read a file. */
  public static final List<String> FILE_KEYS =
      List.of(
          "encoding",
          "separator",
          "quote",
          "escape",
          "header_line",
          "header_rows",
          "footer_lines",
          "null_text",
          "error_cells",
          "date_order",
          "decimal_mark");

  static final List<String> KEYS =
      List.of(
          "connections",
          "source",
          "destination",
          "staging",
          "model",
          "files",
          "chunk_rows",
          "chunk_bytes",
          "on_error",
          "max_errors",
          "overlap",
          "tables",
          "procedures");

  private static final Duration OVERLAP = Duration.ofMinutes(10);

  private ProjectFile() {}

  public static Project read(Path folder) {
    Path file = folder.resolve(NAME);
    if (!Files.exists(file)) {
      throw new RefusedException(
          "There is no "
              + NAME
              + " in "
              + folder
              + ".\nName the project with -C DIR, start one with: layover init DIR --source URL --destination URL\nor see one at work with: layover demo");
    }
    return read(folder, TextFiles.read(file));
  }

  /** Returns the text of a folder's {@code layover.yml}. */
  public static String text(Path folder) {
    return TextFiles.read(folder.resolve(NAME));
  }

  /**
   * Replaces {@code layover.yml} with an edited text, unless that is no valid project or someone
   * has saved the file meanwhile.
   */
  public static synchronized void replace(Path folder, String before, String after) {
    read(folder, after);
    if (!text(folder).equals(before)) {
      throw new RefusedException(NAME + " was saved while this command ran. Run it again.");
    }
    if (!after.equals(before)) {
      OutputFiles.replaceKeepingMode(folder.resolve(NAME), after);
    }
  }

  /** Reads a project's text, as if it were the {@code layover.yml} in the folder. */
  public static Project read(Path folder, String text) {
    YamlNode root = Yaml.read(text);
    Problems problems = new Problems();
    problems.check(() -> root.only(KEYS));
    // Every table depends on these two keys, and would only repeat their faults.
    if (!problems.check(() -> root.get("connections").entries())
        || !problems.check(() -> root.find("model").ifPresent(Model::named))) {
      problems.throwIfAny();
    }
    Map<String, ConnectionSpec> connections = connections(root, folder, problems);
    List<TableSpec> tables = new TableReader(root, connections, problems).readAll(root);
    Duration overlap =
        problems.attempt(() -> ProcedureReader.overlap(root, OVERLAP)).orElse(OVERLAP);
    Project project =
        new Project(
            folder,
            connections,
            root.find("staging")
                .flatMap(node -> problems.attempt(() -> connectionName(node, connections.keySet())))
                .orElse(null),
            folder
                .resolve(
                    problems
                        .attempt(() -> root.textOf("files"))
                        .orElse(Project.WORK_FOLDER + "/files"))
                .normalize(),
            tables,
            root.find("chunk_rows")
                .flatMap(node -> problems.attempt(() -> (int) node.positive(1_000_000)))
                .orElse(2_000),
            root.find("chunk_bytes")
                .flatMap(node -> problems.attempt(() -> node.positive(256 << 20)))
                .orElse(2L << 20),
            problems.attempt(() -> RowLogicSpec.maxErrors(root)).orElse(Long.MAX_VALUE),
            overlap,
            problems.map(
                problems.attempt(() -> root.entriesOf("procedures")).orElse(List.of()),
                node -> ProcedureReader.read(node, overlap, connections.keySet())));
    problems.throwIfAny();
    return project;
  }

  /** A faulty connection keeps its name, so that the tables which use it can be checked. */
  private static Map<String, ConnectionSpec> connections(
      YamlNode root, Path folder, Problems problems) {
    Map<String, ConnectionSpec> connections = new LinkedHashMap<>();
    for (YamlNode node : root.entriesOf("connections")) {
      Optional<ConnectionSpec> read =
          problems.attempt(
              () -> ConnectionSpecReader.read(node, folder, root.find("model").orElse(null)));
      connections.put(node.name(), read.orElseGet(() -> ConnectionSpec.unreadable(node)));
      if (read.isPresent()) {
        problems.check(
            () -> root.find("tables").ifPresent(tables -> ApiReader.requireUsed(node, tables)));
      }
    }
    return connections;
  }

  static String connectionName(YamlNode node, Set<String> connections) {
    return connectionName(node, node.text(), connections);
  }

  static String connectionName(YamlNode node, String name, Set<String> connections) {
    return Names.find(name, connections)
        .orElseThrow(
            () ->
                node.place()
                    .refuse(
                        "\""
                            + node.name()
                            + "\" must name an entry of \"connections\", and there is no \""
                            + Messages.withoutPasswords(name)
                            + "\". "
                            + Messages.suggest(name, connections)));
  }
}
