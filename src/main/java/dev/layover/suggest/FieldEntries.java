package dev.layover.suggest;

import static dev.layover.project.yaml.YamlEditor.append;
import static dev.layover.text.Messages.count;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.layover.project.yaml.YamlEditor;
import dev.layover.project.yaml.YamlText;
import dev.layover.text.Messages;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes proposed fields under one key of a table: as entries if they are taken, and else as
 * proposals.
 */
record FieldEntries(YamlEditor editor, List<String> path, Confidence least) {
  void write(Suggestion.Field field, List<String> allowed) {
    if (!field.confidence().isAtLeast(least)) {
      editor.propose(
          path,
          YamlText.scalar(field.field())
              + ": "
              + inOneLine(field)
              + "  # "
              + field.confidence().word()
              + ": "
              + field.reason()
              + (field.values().stream().allMatch(this::isTaken) || allowed.isEmpty()
                  ? ""
                  : ". Allowed: " + Messages.list(allowed)));
      return;
    }
    List<String> own = append(path, field.field());
    String remark =
        field.confidence() == Confidence.SURE
            ? ""
            : "  # " + field.confidence().word() + ": " + YamlText.comment(field.reason());
    if (field.confidence() != Confidence.STATED) {
      if (field.values().stream().allMatch(this::isTaken)) {
        editor.set(own, inOneLine(field) + remark);
        return;
      }
      keysOf(field)
          .forEach(
              (key, value) ->
                  editor.set(append(own, key), value + (key.equals("from") ? remark : "")));
    }
    for (Suggestion.Value value : field.values()) {
      if (isTaken(value)) {
        editor.set(
            append(append(own, "map"), value.value()), YamlText.scalar(requireNonNull(value.to())));
      } else {
        editor.propose(
            append(own, "map"),
            YamlText.scalar(value.value())
                + ": "
                + (value.to() == null ? "VALUE" : YamlText.scalar(value.to()))
                + "  # "
                + count(value.rows(), "row")
                + "; "
                + (value.confidence() == null
                    ? "one of " + Messages.list(allowed)
                    : value.confidence().word() + ": " + value.reason()));
      }
    }
  }

  /** Returns whether the field only sends a column as it is. */
  static boolean isPlain(Suggestion.Field field) {
    return field.keys().isEmpty() && field.values().isEmpty();
  }

  private boolean isTaken(Suggestion.Value value) {
    return value.confidence() != null && value.confidence().isAtLeast(least);
  }

  /** A value with no proposal is not listed, so that its rows fail until someone decides. */
  private static String inOneLine(Suggestion.Field field) {
    if (isPlain(field)) {
      return YamlText.scalar(field.from().get(0));
    }
    Map<String, String> keys = keysOf(field);
    if (!field.values().isEmpty()) {
      keys.put(
          "map",
          field.values().stream()
              .filter(
                  value ->
                      value.confidence() != null
                          && value
                              .confidence()
                              .isAtLeast(field.confidence().limitedBy(Confidence.LIKELY)))
              .map(
                  value ->
                      YamlText.scalar(value.value())
                          + ": "
                          + YamlText.scalar(requireNonNull(value.to())))
              .collect(joining(", ", "{", "}")));
    }
    return keys.entrySet().stream()
        .map(key -> key.getKey() + ": " + key.getValue())
        .collect(joining(", ", "{", "}"));
  }

  private static Map<String, String> keysOf(Suggestion.Field field) {
    Map<String, String> keys = new LinkedHashMap<>();
    if (!field.keys().containsKey("sql")) {
      keys.put("from", YamlText.scalar(field.from().get(0)));
    }
    keys.putAll(field.keys());
    return keys;
  }
}
