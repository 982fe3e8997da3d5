package dev.layover.connector.http.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.http.rest.table.RestTable;
import dev.layover.text.Json;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Recognises the fields that an API keeps up by itself. Most say nothing of people's work. But a
 * time of change or a count of comments may be all that shows of a comment. Thread-safe.
 */
final class AutomaticFields {
  private static final String COMMENT_COUNT = "(?i)(comments?|notes?|reply|replies)_?count";
  private static final Pattern ACTIVITY =
      Pattern.compile(
          "(?i)_?(date_?|last_?)?(updated|modified)(_?(at|on|time|date))?|" + COMMENT_COUNT);
  private static final Pattern BOOKKEEPING = Pattern.compile("(?i)_?etag|_rev|_?links|.*_count");

  private final List<String> declared;
  private final List<String> derived;
  private final boolean isDescribed;
  private volatile boolean hasShownRecord;
  private volatile boolean hasShownActivity;
  private volatile boolean hasComparedReply;
  private volatile boolean repliesDiffer;

  AutomaticFields(RestTable table) {
    declared = List.of(table.route().get("volatile", "").split(",", -1));
    derived = table.definition().derived();
    isDescribed = table.isDescribed();
    if (isDescribed) {
      ObjectNode row = Json.object();
      Stream.concat(table.columnNames().stream(), table.definition().watched().stream())
          .forEach(row::putNull);
      examine(row);
    }
  }

  /** Learns from a whole record whether the path has activity fields. */
  void examine(JsonNode record) {
    if (!hasShownActivity && !activityIn(record).isEmpty()) {
      hasShownActivity = true;
    }
    hasShownRecord = true;
  }

  /**
   * Returns whether a new record must be read, to learn its activity fields. That is so for a reply
   * with times in it, until a reply has been seen to show those fields as a read does. With a
   * definition, it must show every column so.
   */
  boolean needsReading(JsonNode reply) {
    return (repliesDiffer || !hasComparedReply)
        && (isDescribed || CreationTime.isIn(reply) || !activityIn(reply).isEmpty());
  }

  void compare(JsonNode reply, JsonNode read) {
    Stream<String> compared =
        isDescribed
            ? read.properties().stream()
                .map(Map.Entry::getKey)
                .filter(name -> !declared.contains(name))
            : activityIn(read).stream();
    if (compared.anyMatch(name -> !read.path(name).equals(reply.path(name)))) {
      repliesDiffer = true;
    }
    hasComparedReply = true;
  }

  boolean mayShowActivity() {
    return !hasShownRecord || hasShownActivity;
  }

  /** Returns whether a record has an activity field, even one that the project calls volatile. */
  static boolean hasActivityField(JsonNode record) {
    return record.properties().stream()
        .anyMatch(field -> ACTIVITY.matcher(field.getKey()).matches());
  }

  List<String> activityIn(JsonNode record) {
    return record.properties().stream()
        .map(Map.Entry::getKey)
        .filter(
            name ->
                !declared.contains(name)
                    && (derived.contains(name) || ACTIVITY.matcher(name).matches()))
        .toList();
  }

  List<String> commentCountsIn(JsonNode record) {
    return activityIn(record).stream().filter(name -> name.matches(COMMENT_COUNT)).toList();
  }

  /**
   * Returns whether the change of a field may be someone's work.
   *
   * @param isWritten whether the project fills the field
   */
  boolean showsEdit(String name, boolean isWritten) {
    return !declared.contains(name)
        && (isWritten
            || isDescribed
            || ACTIVITY.matcher(name).matches()
            || !BOOKKEEPING.matcher(name).matches());
  }
}
