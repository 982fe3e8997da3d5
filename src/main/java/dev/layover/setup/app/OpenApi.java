package dev.layover.setup.app;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.layover.project.yaml.TextFiles;
import dev.layover.project.yaml.Yaml;
import dev.layover.run.RefusedException;
import dev.layover.text.Json;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An OpenAPI 3 or Swagger 2 description. Only references within the file are followed. */
record OpenApi(JsonNode root) {
  private static final int MAX_REFERENCES = 20;

  static OpenApi read(Path file) {
    String text = TextFiles.read(file);
    JsonNode root =
        text.stripLeading().startsWith("{")
            ? Json.read(text)
            : Yaml.read(text, file.toString()).json();
    if (!root.path("paths").isObject()) {
      throw new RefusedException(
          file + " is no OpenAPI description: it is not JSON or YAML with \"paths\".");
    }
    return new OpenApi(root);
  }

  List<String> paths() {
    return root.path("paths").properties().stream().map(Map.Entry::getKey).toList();
  }

  JsonNode operation(String path, String method) {
    return resolved(root.path("paths").path(path)).path(method);
  }

  /** Returns what all paths start with, such as {@code /api/v1}. */
  String basePath() {
    String url = root.path("basePath").asText(root.path("servers").path(0).path("url").asText(""));
    return url.replaceFirst("^\\w+://[^/]*", "")
        .replaceFirst("/+$", "")
        .replaceFirst(".*\\{.*", "");
  }

  List<JsonNode> securitySchemes() {
    return Stream.of(root.path("securityDefinitions"), root.at("/components/securitySchemes"))
        .flatMap(JsonNode::valueStream)
        .toList();
  }

  List<String> queryParameters(JsonNode operation) {
    return parameters(operation, "query")
        .map(parameter -> parameter.path("name").asText())
        .toList();
  }

  /** Returns the schema of an operation's first successful reply. */
  JsonNode reply(JsonNode operation) {
    return operation.path("responses").properties().stream()
        .filter(response -> response.getKey().startsWith("2"))
        .map(response -> schemaOf(resolved(response.getValue())))
        .findFirst()
        .orElse(MissingNode.getInstance());
  }

  JsonNode body(JsonNode operation) {
    return schemaOf(
        parameters(operation, "body").findFirst().orElse(resolved(operation.path("requestBody"))));
  }

  /** Returns a schema's members, with those that it inherits. */
  Map<String, JsonNode> members(JsonNode schema) {
    Map<String, JsonNode> members = new LinkedHashMap<>();
    parts(schema, 0)
        .forEach(
            part ->
                part.path("properties")
                    .forEachEntry((name, member) -> members.put(name, resolved(member))));
    return members;
  }

  Set<String> required(JsonNode schema) {
    return parts(schema, 0)
        .flatMap(part -> part.path("required").valueStream())
        .map(JsonNode::asText)
        .collect(Collectors.toSet());
  }

  private Stream<JsonNode> parts(JsonNode schema, int depth) {
    JsonNode own = resolved(schema);
    return Stream.concat(
        own.path("allOf")
            .valueStream()
            .filter(any -> depth < MAX_REFERENCES)
            .flatMap(part -> parts(part, depth + 1)),
        Stream.of(own));
  }

  private Stream<JsonNode> parameters(JsonNode operation, String place) {
    return operation
        .path("parameters")
        .valueStream()
        .map(this::resolved)
        .filter(parameter -> parameter.path("in").asText().equals(place));
  }

  private JsonNode schemaOf(JsonNode owner) {
    return resolved(
        owner.path("content").properties().stream()
            .filter(type -> type.getKey().contains("json"))
            .map(Map.Entry::getValue)
            .findFirst()
            .orElse(owner)
            .path("schema"));
  }

  private JsonNode resolved(JsonNode node) {
    JsonNode target = node;
    for (int i = 0; i < MAX_REFERENCES && target.path("$ref").asText().startsWith("#/"); i++) {
      target = root.at(target.path("$ref").asText().substring(1));
    }
    return target;
  }
}
