package dev.layover.pack;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.layover.project.ConnectionSpec;
import dev.layover.project.Project;
import dev.layover.project.ProjectFile;
import dev.layover.project.Secrets;
import dev.layover.project.yaml.Yaml;
import dev.layover.project.yaml.YamlEditor;
import dev.layover.project.yaml.YamlNode;
import dev.layover.project.yaml.YamlText;
import dev.layover.text.UrlSecrets;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The text of {@code layover.yml} as a pack has it. A secret that is written in a connection
 * becomes a {@code ${NAME}}. Staging and the file store go back to their defaults, since the copy
 * has its own.
 */
final class PackedProject {
  private final YamlEditor editor;
  private final Set<String> secrets = new TreeSet<>();

  PackedProject(Project project) {
    String text = ProjectFile.text(project.folder());
    editor = new YamlEditor(text, comment -> false);
    YamlNode root = Yaml.read(text);
    editor.remove(List.of("staging"));
    editor.remove(List.of("files"));
    for (YamlNode connection : root.entriesOf("connections")) {
      hideSecrets(
          requireNonNull(project.connections().get(connection.name())),
          connection,
          List.of("connections", connection.name()));
    }
  }

  String text() {
    return editor.text();
  }

  /** Returns the names that the text needs in {@code .env}. */
  List<String> secrets() {
    return List.copyOf(secrets);
  }

  private void hideSecrets(ConnectionSpec spec, YamlNode node, List<String> path) {
    if (node.isMap()) {
      node.entries()
          .forEach(
              entry ->
                  hideSecrets(
                      spec, entry, Stream.concat(path.stream(), Stream.of(entry.name())).toList()));
      return;
    }
    String value = requireNonNullElse(node.json().isValueNode() ? node.textOrNull() : null, "");
    boolean isUrl = value.equals(spec.url()) && (path.size() == 2 || node.name().equals("url"));
    boolean isSecret =
        isUrl
            ? UrlSecrets.in(value).stream().anyMatch(secret -> !Secrets.isUsedIn(secret))
            : !value.isEmpty()
                && !Secrets.isUsedIn(value)
                && (node.name().equals("password") || spec.api().secrets().contains(value));
    if (isSecret) {
      String name =
          (path.get(1) + "_" + (isUrl ? "url" : node.name()))
              .replaceAll("\\W", "_")
              .toUpperCase(Locale.ROOT);
      editor.set(
          path,
          YamlText.quoted("${" + name + "}")
              + (isUrl ? "  # as in " + YamlText.comment(UrlSecrets.masked(value)) : ""));
      secrets.add(name);
    } else {
      secrets.addAll(Secrets.namesIn(value));
    }
  }
}
