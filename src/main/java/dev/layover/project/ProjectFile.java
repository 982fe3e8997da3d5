package dev.layover.project;

import static java.util.Objects.requireNonNullElse;

import dev.layover.project.yaml.TextFiles;
import dev.layover.project.yaml.Yaml;
import dev.layover.project.yaml.YamlLocation;
import dev.layover.project.yaml.YamlNode;
import dev.layover.run.RefusedException;
import dev.layover.text.Messages;
import dev.layover.text.Names;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads {@code layover.yml}, refusing whatever it does not understand. */
public final class ProjectFile {
  public static final String NAME = YamlLocation.FILE;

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

  /** Reads a project's text, as if it were the {@code layover.yml} in the folder. */
  public static Project read(Path folder, String text) {
    YamlNode root = Yaml.read(text).only(KEYS);
    Map<String, ConnectionSpec> connections = new LinkedHashMap<>();
    for (YamlNode node : root.get("connections").entries()) {
      connections.put(
          node.name(), ConnectionSpecReader.read(node, folder, root.find("model").orElse(null)));
      root.find("tables").ifPresent(tables -> ApiReader.requireUsed(node, tables));
    }
    List<TableSpec> tables = new TableReader(root, connections).readAll(root);
    Duration overlap = ProcedureReader.overlap(root, Duration.ofMinutes(10));
    return new Project(
        folder,
        connections,
        root.find("staging").map(node -> connectionName(node, connections.keySet())).orElse(null),
        folder
            .resolve(requireNonNullElse(root.textOf("files"), Project.WORK_FOLDER + "/files"))
            .normalize(),
        tables,
        root.find("chunk_rows").map(node -> (int) node.positive(1_000_000)).orElse(2_000),
        root.find("chunk_bytes").map(node -> node.positive(256 << 20)).orElse(2L << 20),
        RowLogicSpec.maxErrors(root),
        overlap,
        root.entriesOf("procedures").stream()
            .map(node -> ProcedureReader.read(node, overlap, connections.keySet()))
            .toList());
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
