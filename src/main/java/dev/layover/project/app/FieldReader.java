package dev.layover.project.app;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.layover.project.yaml.YamlNode;
import dev.layover.spi.app.FieldDefinition;
import dev.layover.text.Jq;
import dev.layover.value.ColumnType;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the entries under a definition's {@code fields:}. */
final class FieldReader {
  private static final List<String> KEYS =
      List.of(
          "name",
          "read",
          "write",
          "search",
          "value",
          "cleared",
          "default",
          "compare",
          "values",
          "other_values",
          "choices",
          "reads_id",
          "if_listed",
          "required",
          "max_length",
          "sent",
          "create",
          "update",
          "until_restored",
          "type");
  private static final List<String> TYPES =
      List.of("text", "numeric", "bool", "date", "timestamp", "jsonb");

  /** The value of {@code default:} which says that the application has a default of its own. */
  private static final String OWN = "own";

  private FieldReader() {}

  /**
   * Reads a field.
   *
   * @param modelType the column's type in the model, or null if the model lacks the column
   * @param isInCreate whether the create call has a placeholder for the column
   */
  static FieldDefinition read(
      YamlNode given,
      @Nullable String modelType,
      @Nullable String references,
      boolean isInCreate,
      CallReader calls) {
    YamlNode node =
        given.isMap() || given.isEmpty()
            ? given.only(KEYS)
            : YamlNode.ofEntries(given.name(), given.place(), List.of(given.named("name")));
    Optional<YamlNode> read =
        node.find("read").or(() -> node.find("name")).filter(key -> !key.isNone());
    Optional<YamlNode> write =
        node.find("write").or(() -> node.find("name")).filter(key -> !key.isNone());
    if (write.isPresent() && !Jq.isPath(write.get().text())) {
      throw write
          .get()
          .place()
          .refuse(
              "\""
                  + given.name()
                  + "\" is written at a path such as project.id. Put jq under \"read:\" or \"value:\".");
    }
    Set<FieldDefinition.Trait> traits = traits(node);
    if (write.isPresent() || isInCreate || traits.contains(FieldDefinition.Trait.REQUIRED)) {
      traits.add(FieldDefinition.Trait.SENT);
    }
    String type =
        modelType != null
            ? modelType
            : node.find("type").map(key -> key.choice(TYPES)).orElse("text");
    boolean hasOwnDefault =
        node.find("default").filter(value -> value.json().asText().equals(OWN)).isPresent();
    return new FieldDefinition(
        given.name(),
        type.equals("timestamp") ? "timestamptz" : type,
        references,
        read.map(key -> CallReader.compiled(key, () -> Jq.ofPathOrProgram(key.expression())))
            .orElse(null),
        write.map(YamlNode::text).orElse(null),
        node.textOf("search"),
        calls.templateOf(node, "value"),
        calls.templateOf(node, "cleared"),
        hasOwnDefault ? MissingNode.getInstance() : calls.templateOf(node, "default"),
        node.find("compare").map(CallReader::program).orElse(null),
        node.find("values").map(FieldReader::values).orElse(Map.of()),
        node.find("choices").filter(key -> !key.isNone()).map(calls::read).orElse(null),
        node.find("max_length")
            .map(key -> (int) key.positive(Integer.MAX_VALUE))
            .orElse(ColumnType.UNLIMITED),
        node.textOf("until_restored"),
        traits);
  }

  private static Set<FieldDefinition.Trait> traits(YamlNode field) {
    Set<FieldDefinition.Trait> traits = EnumSet.noneOf(FieldDefinition.Trait.class);
    Map.of(
            "required", FieldDefinition.Trait.REQUIRED,
            "sent", FieldDefinition.Trait.SENT,
            "if_listed", FieldDefinition.Trait.IF_LISTED,
            "reads_id", FieldDefinition.Trait.READS_ID,
            "other_values", FieldDefinition.Trait.OTHER_VALUES)
        .forEach(
            (key, trait) ->
                field.find(key).filter(YamlNode::flag).ifPresent(on -> traits.add(trait)));
    Map.of(
            "create",
            FieldDefinition.Trait.NOT_IN_CREATE,
            "update",
            FieldDefinition.Trait.NOT_IN_UPDATE)
        .forEach(
            (key, trait) ->
                field.find(key).filter(flag -> !flag.flag()).ifPresent(off -> traits.add(trait)));
    field.find("default").ifPresent(any -> traits.add(FieldDefinition.Trait.DEFAULTED));
    return traits;
  }

  /** Reads a map of standard values to the application's, or a list of those that are the same. */
  private static Map<String, JsonNode> values(YamlNode node) {
    Map<String, JsonNode> values = new LinkedHashMap<>();
    if (!node.isMap()) {
      node.names().forEach(value -> values.put(value, TextNode.valueOf(value)));
    }
    for (YamlNode entry : node.isMap() ? node.entries() : List.<YamlNode>of()) {
      if (values.values().stream().map(JsonNode::asText).anyMatch(entry.text()::equals)) {
        throw entry
            .place()
            .refuse(
                "two values are spelt \""
                    + entry.text()
                    + "\", so a record would not show which it has. Keep one here, and map the other in the project.");
      }
      values.put(entry.name(), entry.json());
    }
    return values;
  }
}
