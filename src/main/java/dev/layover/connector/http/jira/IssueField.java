package dev.layover.connector.http.jira;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.layover.connector.Column;
import dev.layover.connector.ColumnType;
import dev.layover.connector.Moments;
import dev.layover.connector.RejectedException;
import dev.layover.connector.Rejection;
import dev.layover.text.Json;
import dev.layover.text.Names;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A field of issues, and the columns that stand for it.
 *
 * @param name a custom field's is its display name, unless another has that too
 * @param type that of its value or, if it is a list, of the items
 */
record IssueField(String id, String name, String type, boolean isList) {
  static final String RICH = "_adf";

  private static final int LONGEST_SUMMARY = 255;
  private static final int LONGEST_TEXT = 32_767;

  /**
   * They have tables of their own, are only the start of a list, or change whenever someone looks.
   */
  private static final Set<String> LEFT_OUT =
      Set.of(
          "comment",
          "attachment",
          "worklog",
          "issuekey",
          "thumbnail",
          "lastViewed",
          "watches",
          "votes");

  /** For a type whose values are objects, the member that names one. */
  private static final Map<String, String> NAMED_BY =
      Map.of(
          "user",
          "accountId",
          "option",
          "value",
          "project",
          "key",
          "parent",
          "id",
          "priority",
          "name",
          "issuetype",
          "name",
          "status",
          "name",
          "resolution",
          "name",
          "component",
          "name",
          "version",
          "name");

  private static final DateTimeFormatter STAMP =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSxx", Locale.ROOT);

  /** From the site's list of fields. */
  static List<IssueField> of(JsonNode listed) {
    List<JsonNode> all =
        listed
            .valueStream()
            .filter(field -> !LEFT_OUT.contains(field.path("id").asText()))
            .toList();
    Function<JsonNode, String> name =
        field ->
            field.path("custom").asBoolean()
                ? Names.snake(field.path("name").asText())
                : field.path("id").asText();
    Map<String, Long> uses =
        Stream.concat(Stream.of("id", "key"), all.stream().map(name))
            .collect(Collectors.groupingBy(Names::loose, Collectors.counting()));
    return all.stream()
        .map(
            field -> {
              String id = field.path("id").asText();
              JsonNode schema = field.path("schema");
              boolean isList = schema.path("type").asText().equals("array");
              boolean rich =
                  id.matches("description|environment")
                      || schema.path("custom").asText().endsWith(":textarea");
              String own = name.apply(field);
              return new IssueField(
                  id,
                  own.isEmpty() || uses.getOrDefault(Names.loose(own), 0L) > 1 ? id : own,
                  rich
                      ? "adf"
                      : id.equals("parent") ? id : schema.path(isList ? "items" : "type").asText(),
                  isList);
            })
        .sorted(Comparator.comparing(field -> field.id().startsWith("customfield")))
        .toList();
  }

  /** With {@code details}, also those that can only be read. */
  List<Column> columns(boolean details) {
    String staged =
        isList
            ? "jsonb"
            : switch (type) {
              case "number" -> "numeric";
              case "date" -> "date";
              case "datetime" -> "timestamptz";
              case "string", "adf" -> "text";
              default -> NAMED_BY.containsKey(type) ? "text" : "jsonb";
            };
    int length =
        id.equals("summary")
            ? LONGEST_SUMMARY
            : type.equals("adf") ? LONGEST_TEXT : ColumnType.UNLIMITED;
    List<Column> columns =
        new ArrayList<>(
            List.of(
                new Column(
                    name,
                    new ColumnType(
                        type,
                        type,
                        staged,
                        length,
                        staged.equals("timestamptz") ? 3 : ColumnType.UNLIMITED),
                    !id.equals("summary"),
                    id.equals("summary") ? Column.Filled.NEVER : Column.Filled.BY_DEFAULT,
                    Set.of())));
    if (type.equals("adf")) {
      columns.add(Column.of(name + RICH, ColumnType.of("adf", "jsonb")));
    } else if (type.equals("user") && !isList && details) {
      Stream.of("_name", "_email")
          .forEach(
              ending -> columns.add(Column.of(name + ending, ColumnType.of("string", "text"))));
    }
    return columns;
  }

  /** Puts its value, as Jira gives it, under its columns' names. */
  void read(JsonNode value, ObjectNode row, boolean details) {
    boolean absent = value.isNull() || value.isMissingNode() || (isList && value.isEmpty());
    if (type.equals("adf")) {
      row.put(name, absent ? null : Adf.text(value))
          .set(name + RICH, value.isObject() ? value : null);
    } else if (absent) {
      row.putNull(name);
    } else if (isList) {
      value.valueStream().map(this::plain).forEach(row.putArray(name)::add);
    } else {
      row.set(name, plain(value));
    }
    if (type.equals("user") && !isList && details) {
      row.put(name + "_name", Json.text(value.get("displayName")))
          .put(name + "_email", Json.text(value.get("emailAddress")));
    }
  }

  /** Its value in a row, as Jira takes it. */
  JsonNode written(JsonNode row) {
    JsonNode value = row.path(name);
    Column column = columns(false).get(0);
    if (value.isTextual() && value.asText().length() > column.type().length()) {
      throw new RejectedException(
          Rejection.ofValue(
              column,
              "the value is longer than its " + column.type().length() + " characters",
              value.asText()));
    }
    if (type.equals("adf")) {
      return row.has(name) || !row.hasNonNull(name + RICH)
          ? Adf.of(Json.text(value), row.path(name + RICH))
          : row.path(name + RICH);
    }
    if (!isList) {
      return value.isNull() ? value : wrapped(value, column);
    }
    ArrayNode items = Json.object().arrayNode();
    (value.isArray() ? value.valueStream() : Stream.of(value).filter(one -> !one.isNull()))
        .forEach(item -> items.add(wrapped(item, column)));
    return items;
  }

  private JsonNode plain(JsonNode value) {
    if (type.equals("datetime")) {
      return Moments.parse(value.asText())
          .<JsonNode>map(time -> TextNode.valueOf(Moments.print(Moments.inUtc(time)) + "+00"))
          .orElse(value);
    }
    return NAMED_BY.containsKey(type) && value.has(NAMED_BY.get(type))
        ? value.get(NAMED_BY.get(type))
        : value;
  }

  private JsonNode wrapped(JsonNode value, Column column) {
    if (type.equals("datetime")) {
      return TextNode.valueOf(
          STAMP.format(
              Moments.parse(value.asText())
                  .orElseThrow(
                      () ->
                          new RejectedException(
                              Rejection.ofValue(
                                  column,
                                  "the value is no date of the years 0 to 9999",
                                  value.asText())))));
    }
    if (value.has("value") || value.has("name")) {
      // Ids are a site's own, and names may serve another.
      JsonNode named = value.deepCopy();
      Stream.of(named, named.path("child"))
          .filter(JsonNode::isObject)
          .forEach(each -> ((ObjectNode) each).remove(List.of("id", "self")));
      return named;
    }
    return NAMED_BY.containsKey(type) && !value.isObject()
        ? Json.object().put(NAMED_BY.get(type), value.asText())
        : value;
  }
}
