package dev.layover.setup.app;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.project.model.ModelTable;
import dev.layover.project.yaml.YamlText;
import dev.layover.spi.app.Template;
import dev.layover.text.Jq;
import dev.layover.text.Names;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Pairs a model table's columns with the members of an OpenAPI description's schemas.
 *
 * @param described the model's tables that the definition will have
 * @param record the schema of a record as it is read
 * @param body the schema of a record as it is created
 */
record FieldPairing(
    OpenApi api, ModelTable table, Set<String> described, JsonNode record, JsonNode body) {
  /** Returns the lines of {@code identify:} and {@code fields:}. */
  List<String> lines(Set<String> inPath, boolean creates) {
    Map<String, JsonNode> readable = api.members(record);
    Map<String, JsonNode> writable = api.members(body);
    Set<String> required = api.required(body);
    readable.remove(ModelTable.KEY);
    List<String> fields = new ArrayList<>();
    List<String> texts = new ArrayList<>();
    Map<String, String> reads = pathsIn(readable);
    Map<String, String> writes = pathsIn(writable);
    for (String column : table.types().keySet()) {
      String read = reads.get(column);
      String write = inPath.contains(column) ? null : writes.get(column);
      List<String> keys = new ArrayList<>();
      if (read != null && read.equals(write)) {
        keys.add("name: " + YamlText.scalar(read));
      } else {
        Optional.ofNullable(read).ifPresent(path -> keys.add("read: " + YamlText.scalar(path)));
        Optional.ofNullable(write).ifPresent(path -> keys.add("write: " + YamlText.scalar(path)));
      }
      if (inPath.contains(column) || (write != null && required.contains(Template.headOf(write)))) {
        keys.add("required: true");
      }
      if (read != null
          && write != null
          && column.matches("name|title|subject|body|email|description")) {
        texts.add(column);
      }
      fields.addAll(
          keys.isEmpty()
              ? List.of()
              : List.of("  " + column + ": {" + String.join(", ", keys) + "}"));
    }
    List<String> lines =
        new ArrayList<>(
            creates && !texts.isEmpty()
                ? List.of("identify: [" + (texts.contains("email") ? "email" : texts.get(0)) + "]")
                : List.of());
    lines.add(fields.isEmpty() ? "fields: {name: {read: id}}" : "fields:");
    lines.addAll(fields);
    if (table.name().equals("users") && texts.contains("email")) {
      lines.add("as_destination: {match: {by: [email], ignore_case: true}}");
    }
    remark("Also in a record: ", readable.keySet()).ifPresent(lines::add);
    remark("A create also needs: ", writable.keySet().stream().filter(required::contains).toList())
        .ifPresent(lines::add);
    return lines;
  }

  /** Returns the path of each column that the members have, and removes those members. */
  private Map<String, String> pathsIn(Map<String, JsonNode> members) {
    Map<String, String> paths = new HashMap<>();
    // The model's own names go first, so that no other name takes a member from them.
    for (boolean byOtherNames : List.of(false, true)) {
      for (String column : table.types().keySet()) {
        boolean isUsable =
            !column.equals(ModelTable.KEY)
                && table.referredBy(column).map(described::contains).orElse(true);
        if (isUsable && !paths.containsKey(column)) {
          (byOtherNames ? UsualNames.of(column) : List.of(column))
              .stream()
                  .flatMap(name -> pathOf(name, members).stream())
                  .findFirst()
                  .ifPresent(
                      path -> {
                        paths.put(column, path);
                        members.remove(Template.headOf(path));
                      });
        }
      }
    }
    return paths;
  }

  /** A reference may be a plain member, or the id of an object. */
  private Optional<String> pathOf(String name, Map<String, JsonNode> members) {
    return Names.find(name, members.keySet())
        .filter(
            member ->
                api.members(requireNonNull(members.get(member))).isEmpty()
                    && !requireNonNull(members.get(member)).has("items"))
        .or(
            () ->
                Names.find(name.replaceFirst("_id$", ""), members.keySet())
                    .filter(member -> name.endsWith("_id"))
                    .map(
                        member ->
                            api.members(requireNonNull(members.get(member))).containsKey("id")
                                ? member + ".id"
                                : member))
        .filter(Jq::isPath);
  }

  private static Optional<String> remark(String start, Collection<String> names) {
    return names.isEmpty()
        ? Optional.empty()
        : Optional.of("  # " + start + YamlText.comment(String.join(", ", names)));
  }
}
