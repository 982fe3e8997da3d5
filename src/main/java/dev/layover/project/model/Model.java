package dev.layover.project.model;

import dev.layover.project.yaml.Yaml;
import dev.layover.project.yaml.YamlNode;
import dev.layover.run.RefusedException;
import dev.layover.text.Messages;
import dev.layover.text.Resources;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A universal model: a fixed set of staged tables, which applications are described in terms of.
 */
public record Model(String name, Map<String, ModelTable> tables) {
  public static final List<String> NAMES = List.of("practice", "service-desk");

  private static final Map<String, Model> LOADED = new ConcurrentHashMap<>();

  /** Returns the model that a {@code model:} key names. */
  public static Model named(YamlNode key) {
    return named(key.choice(NAMES));
  }

  public static Model named(String name) {
    if (!NAMES.contains(name)) {
      throw new RefusedException(
          "There is no model \"" + name + "\". " + Messages.suggest(name, NAMES));
    }
    return LOADED.computeIfAbsent(name, Model::load);
  }

  private static Model load(String name) {
    YamlNode root = Yaml.read(Resources.read("schema/models/" + name + ".yml"));
    Map<String, ModelTable> tables = new LinkedHashMap<>();
    for (YamlNode table : root.entriesOf("tables")) {
      tables.put(table.name(), ModelTable.read(table, root.get("every_table")));
    }
    return new Model(name, tables);
  }
}
