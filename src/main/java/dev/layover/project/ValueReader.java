package dev.layover.project;

import dev.layover.project.yaml.YamlNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a {@link ValueSpec} from {@code layover.yml}. */
final class ValueReader {
  static final List<String> KEYS =
      List.of("from", "constant", "variable", "sql", "formula", "map", "default", "lookup");
  static final List<String> LOOKUP_KEYS =
      List.of("staged", "destination", "by", "take", "list", "ignore_case", "on_miss", "with");

  private static final List<String> ORIGINS =
      List.of("from", "constant", "variable", "sql", "formula");

  /** Python's keywords and the built-in variables, which cannot be declared as variables. */
  private static final Pattern RESERVED =
      Pattern.compile(
          "False|None|True|and|as|assert|async|await|break|class|continue|def|del|elif|else|except|finally|for|from|global|if|import|in|is|lambda|nonlocal|not|or|pass|raise|return|try|while|with|yield|"
              + Variables.CURRENT
              + "|"
              + Variables.LAST);

  private ValueReader() {}

  /**
   * Reads a value, which passes through its map and then its lookup. A map or lookup with no input
   * takes the column that has the entry's name.
   */
  static ValueSpec read(YamlNode node) {
    if (!node.isMap()) {
      return new ValueSpec.Name(node.text());
    }
    Optional<YamlNode> origin = node.oneOf(ORIGINS);
    Optional<YamlNode> map = node.find("map");
    Optional<YamlNode> lookup = node.find("lookup");
    if (origin.isEmpty() && map.isEmpty() && lookup.isEmpty()) {
      throw node.place()
          .refuse(
              "\""
                  + node.name()
                  + "\" needs one of the keys "
                  + String.join(", ", ORIGINS)
                  + ", map or lookup.");
    }
    if (node.find("default").isPresent() && map.isEmpty()) {
      throw node.get("default")
          .place()
          .refuse(
              "\"default\" goes with \"map\". For a value in place of null, use coalesce in \"sql\" or if_null in a formula. For the destination's own default, say \"on_null: default\".");
    }
    ValueSpec from = origin.map(ValueReader::origin).orElse(new ValueSpec.Name(node.name()));
    ValueSpec mapped = map.isEmpty() ? from : mapped(from, map.get(), node);
    return lookup.isEmpty() ? mapped : lookup(mapped, lookup.get().only(LOOKUP_KEYS));
  }

  private static ValueSpec mapped(ValueSpec from, YamlNode map, YamlNode node) {
    Map<String, @Nullable String> entries = new LinkedHashMap<>();
    map.entries().forEach(entry -> entries.put(entry.name(), entry.textOrNull()));
    return new ValueSpec.Mapped(
        from,
        entries,
        node.find("default").map(other -> new ValueSpec.Constant(other.textOrNull())).orElse(null));
  }

  /** Returns the name of an entry that declares a variable, and refuses an invalid name. */
  static String variableName(YamlNode node) {
    if (!node.name().matches("[A-Za-z][A-Za-z0-9_]*") || RESERVED.matcher(node.name()).matches()) {
      throw node.place()
          .refuse(
              "\""
                  + node.name()
                  + "\" cannot name a variable. Use a letter and then letters, digits and underscores, and no keyword of Python's or Layover's.");
    }
    return node.name();
  }

  private static ValueSpec origin(YamlNode node) {
    return switch (node.name()) {
      case "constant" -> new ValueSpec.Constant(node.textOrNull());
      case "variable" -> new ValueSpec.Variable(node.text());
      case "sql" -> new ValueSpec.Expression(node.expression());
      case "formula" -> new ValueSpec.Formula(node.expression());
      default -> new ValueSpec.Name(node.text());
    };
  }

  private static ValueSpec lookup(ValueSpec from, YamlNode node) {
    YamlNode table =
        node.oneOf(List.of("staged", "destination"))
            .orElseThrow(
                () ->
                    node.place()
                        .refuse(
                            "\"lookup\" needs its table, as \"staged: TABLE\" or \"destination: TABLE\"."));
    Map<String, String> with = new LinkedHashMap<>();
    node.entriesOf("with").forEach(entry -> with.put(entry.name(), entry.textOrEmpty()));
    boolean list = node.find("list").map(YamlNode::flag).orElse(false);
    return new ValueSpec.Lookup(
        from,
        table.name().equals("staged"),
        table.text(),
        node.get("by").text(),
        list && node.find("take").isEmpty() ? "result_id" : node.textOf("take"),
        list,
        node.find("ignore_case").map(YamlNode::flag).orElse(false),
        node.find("on_miss")
            .map(choice -> choice.choice(ValueSpec.OnMiss.class))
            .orElse(ValueSpec.OnMiss.REJECT),
        with);
  }
}
