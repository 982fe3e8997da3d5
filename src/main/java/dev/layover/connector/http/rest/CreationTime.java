package dev.layover.connector.http.rest;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.value.DateTimes;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Decides from a record's own creation time whether it is older than the call that returned it. */
final class CreationTime {
  private static final Pattern FIELD =
      Pattern.compile(
          "(?i)_?((date_?|time_?)?(created|inserted)(_?(at|on|time|date|date_?time))?|(create|creation)_?(time|date|timestamp))");

  /** Allows for clocks that differ, and for times that are cut to the minute. */
  private static final Duration CLOCK_TOLERANCE = Duration.ofMinutes(2);

  /** How far west of UTC a time zone can be. */
  private static final Duration WIDEST_OFFSET = Duration.ofHours(12);

  private static final Duration OFFSET_STEP = Duration.ofMinutes(30);

  /** How old the date of a new record can look when it has no time of day and no zone. */
  private static final Duration DATE_TOLERANCE = Duration.ofDays(2);

  private CreationTime() {}

  /**
   * Returns whether the record has a field such as {@code created_at} that is clearly earlier than
   * the call. A time that may come from the row does not count.
   *
   * @param start when the call began, by the server's clock
   * @param end when the reply was sent, by the server's clock
   */
  static boolean precedesCall(JsonNode record, JsonNode sent, Instant start, Instant end) {
    for (Map.Entry<String, JsonNode> field : record.properties()) {
      Instant created = FIELD.matcher(field.getKey()).matches() ? parse(field.getValue()) : null;
      if (created != null
          && isEarlier(created, start, end)
          && !mayBeSent(field.getKey(), created, sent)) {
        return true;
      }
    }
    return false;
  }

  static boolean isIn(JsonNode record) {
    return !textsIn(record).isEmpty();
  }

  /** Returns the values of a record's fields such as {@code created_at}. */
  static Set<String> textsIn(JsonNode record) {
    return record.properties().stream()
        .filter(field -> FIELD.matcher(field.getKey()).matches())
        .map(field -> field.getValue().asText())
        .collect(Collectors.toSet());
  }

  private static boolean isEarlier(Instant created, Instant start, Instant end) {
    if (created.equals(created.truncatedTo(ChronoUnit.HOURS))
        && created.isAfter(start.minus(DATE_TOLERANCE))) {
      return false;
    }
    // Servers give local time with no zone, or label it as UTC. A new record then looks older by
    // exactly the zone's offset.
    for (Duration offset = Duration.ZERO;
        offset.compareTo(WIDEST_OFFSET) <= 0;
        offset = offset.plus(OFFSET_STEP)) {
      Instant corrected = created.plus(offset);
      if (corrected.isAfter(start.minus(CLOCK_TOLERANCE))
          && corrected.isBefore(end.plus(CLOCK_TOLERANCE))) {
        return false;
      }
    }
    return created.isBefore(start);
  }

  /** Returns whether the server may have taken the time from the row, under any field's name. */
  private static boolean mayBeSent(String field, Instant created, JsonNode sent) {
    if (sent.hasNonNull(field) && parse(sent.get(field)) == null) {
      return true;
    }
    return hasTimeNear(sent, created);
  }

  private static boolean hasTimeNear(JsonNode value, Instant created) {
    if (value.isContainerNode()) {
      return value.valueStream().anyMatch(member -> hasTimeNear(member, created));
    }
    Instant time = parse(value);
    return time != null && Duration.between(time, created).abs().compareTo(DATE_TOLERANCE) < 0;
  }

  /**
   * Parses ISO 8601, or seconds or milliseconds since 1970. Returns null for anything else, and for
   * placeholders such as year 1 or 1970.
   */
  private static @Nullable Instant parse(JsonNode value) {
    String text = value.asText();
    if (text.matches("[1-9]\\d{9}")) {
      return Instant.ofEpochSecond(Long.parseLong(text));
    }
    if (text.matches("[1-9]\\d{12}")) {
      return Instant.ofEpochMilli(Long.parseLong(text));
    }
    return DateTimes.parse(text)
        .filter(time -> time.getYear() > 1970)
        .map(OffsetDateTime::toInstant)
        .orElse(null);
  }
}
