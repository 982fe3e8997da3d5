package dev.layover.profile;

import static dev.layover.sql.Quoting.literal;
import static dev.layover.sql.Quoting.quote;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.layover.mapping.convert.TextFormatSurvey;
import dev.layover.staging.table.SourceSchema;
import dev.layover.staging.table.StagedTable;
import dev.layover.value.Booleans;
import dev.layover.value.DateTimes;
import dev.layover.value.Numbers;
import dev.layover.value.ValueKind;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Builds one column's profile from its distinct values, each with its number of rows. */
final class ColumnTally {
  private static final int KEPT_VALUES = 50;
  private static final int LONGEST_PICK_LIST = 30;

  /** Far fewer than the values of any real list, so that a small table's free text is not one. */
  private static final double MOST_DISTINCT_SHARE = 0.6;

  private static final Comparator<ColumnProfile.Value> RAREST_FIRST =
      Comparator.comparingLong(ColumnProfile.Value::rows)
          .thenComparing(ColumnProfile.Value::value, Comparator.reverseOrder());

  private final String column;
  private final String sourceName;
  private final String type;
  private final boolean isText;
  private final Content shape;
  private final DirtTally dirt = new DirtTally();
  private final DateTally dates = new DateTally(dirt);
  private final PriorityQueue<ColumnProfile.Value> commonest = new PriorityQueue<>(RAREST_FIRST);
  private final LongSummaryStatistics lengths = new LongSummaryStatistics();
  private final Map<String, String> format = new TreeMap<>();
  private long filled;
  private long distinct;
  private @Nullable BigDecimal least;
  private @Nullable BigDecimal greatest;
  private boolean hasFraction;

  /** {@code sample} has some of a text column's values, by which its shape and format are told. */
  ColumnTally(StagedTable table, String column, List<String> sample) {
    this.column = column;
    sourceName =
        table.schema().column(column).map(SourceSchema.SourceColumn::sourceName).orElse(column);
    type = table.type(column);
    isText = Content.ofType(type) == Content.TEXT;
    shape = isText ? TextShapes.ofSample(column, sample) : Content.ofType(type);
    if (isText && (shape == Content.DATE || shape == Content.NUMBER)) {
      TextFormatSurvey survey =
          new TextFormatSurvey(
              shape == Content.DATE ? ValueKind.DATE : ValueKind.DECIMAL, table.schema().origin());
      sample.forEach(survey::add);
      survey
          .findings(TextFormatSurvey.presumesPoint(List.of(survey)))
          .forEach(
              finding ->
                  format.put(
                      finding.key(), requireNonNullElse(finding.value(), ColumnProfile.UNDECIDED)));
    }
  }

  /**
   * Returns SQL for what to group the rows by. Bytes stand for themselves by their length and a
   * digest.
   */
  String groupedSql() {
    String name = quote(column);
    return switch (shape) {
      case BYTES -> "length(" + name + ") || ' ' || md5(" + name + ")";
      case OTHER -> "md5(" + name + "::text)";
      default -> isText ? name + "::text collate \"C\"" : name;
    };
  }

  /**
   * Returns SQL that parses a text as a restore would, or empty if the column needs none. A date is
   * parsed in the column's own order and, after a bar, in the other.
   */
  Optional<String> parsedSql(String text) {
    if (isText && shape == Content.DATE) {
      boolean isMonthFirst = "mdy".equals(format.get(TextFormatSurvey.DATE_ORDER));
      UnaryOperator<String> parsed =
          order -> "layover.plain_date(" + text + ", '" + order + "', 1950)";
      return Optional.of(
          "concat("
              + parsed.apply(isMonthFirst ? "mdy" : "dmy")
              + ", '|', case when "
              + text
              + " !~ '^\\d{4}' then "
              + parsed.apply(isMonthFirst ? "dmy" : "mdy")
              + " end)");
    }
    String mark = ",".equals(format.get(TextFormatSurvey.DECIMAL_MARK)) ? "," : ".";
    return isText && shape == Content.NUMBER
        ? Optional.of(
            "layover.plain_number("
                + text
                + ", '"
                + mark
                + "', "
                + literal(format.getOrDefault(TextFormatSurvey.CURRENCY, ""))
                + ")")
        : Optional.empty();
  }

  /** Adds a value that is not null. {@code parsed} is the result of {@link #parsedSql}, if any. */
  void add(String value, long rows, @Nullable String parsed) {
    if (isText && value.isBlank()) {
      if (!value.isEmpty()) {
        dirt.add("only spaces", "", rows);
      }
      return;
    }
    filled += rows;
    distinct++;
    if (shape == Content.BYTES) {
      lengths.accept(Long.parseLong(value.substring(0, value.indexOf(' '))));
    } else if (shape != Content.OTHER) {
      remember(value, rows);
    }
    if (isText) {
      addText(value, rows, requireNonNullElse(parsed, ""));
    } else if (shape == Content.DATE) {
      dates.add(value, value, rows);
    } else if (shape.isNumber()) {
      addNumber(value, value, rows);
    }
  }

  ColumnProfile result() {
    List<ColumnProfile.Value> values = commonest.stream().sorted(RAREST_FIRST.reversed()).toList();
    Content content = contentOf(values);
    if (content == Content.PICK_LIST || (content == Content.FLAG && isText)) {
      Set<String> seen = new HashSet<>();
      values.stream()
          .filter(
              value ->
                  !seen.add(value.value().strip().toLowerCase(Locale.ROOT))
                      && value.value().equals(value.value().strip()))
          .forEach(
              value ->
                  dirt.add("a commoner value in another letter case", value.value(), value.rows()));
    }
    boolean hasLengths = lengths.getCount() > 0;
    return new ColumnProfile(
        column,
        sourceName,
        type,
        content,
        filled,
        distinct,
        hasLengths ? lengths.getMin() : null,
        hasLengths ? lengths.getMax() : null,
        least == null ? dates.least() : least.toPlainString(),
        greatest == null ? dates.greatest() : greatest.toPlainString(),
        values,
        format,
        dirt.all(),
        false);
  }

  private Content contentOf(List<ColumnProfile.Value> values) {
    if (filled == 0) {
      return Content.EMPTY;
    }
    Set<String> words =
        values.stream()
            .map(value -> value.value().strip().toLowerCase(Locale.ROOT))
            .collect(Collectors.toSet());
    // A column of only 1s is as likely a count or a key.
    boolean isFlag =
        shape == Content.TEXT
            ? words.stream().allMatch(word -> Booleans.parse(word).isPresent())
            : shape.isNumber()
                && words.contains("0")
                && (Set.of("0", "1").containsAll(words) || Set.of("0", "-1").containsAll(words));
    if (isFlag) {
      return Content.FLAG;
    }
    if (shape == Content.TEXT
        && distinct <= LONGEST_PICK_LIST
        && (words.size() <= MOST_DISTINCT_SHARE * filled
            || (lengths.getMax() <= 3 && distinct < filled))) {
      return Content.PICK_LIST;
    }
    return shape == Content.NUMBER && isText && !hasFraction ? Content.WHOLE_NUMBER : shape;
  }

  private void remember(String value, long rows) {
    ColumnProfile.Value rarest = commonest.peek();
    if (commonest.size() < KEPT_VALUES || rows > requireNonNull(rarest).rows()) {
      commonest.add(new ColumnProfile.Value(value, rows));
      if (commonest.size() > KEPT_VALUES) {
        commonest.remove();
      }
    }
  }

  private void addText(String value, long rows, String parsed) {
    lengths.accept(value.codePointCount(0, value.length()));
    String bare = value.strip();
    if (bare.length() < value.length()) {
      dirt.add("spaces at the start or the end", value, rows);
    }
    if (!isPrintableAscii(value)) {
      if (TextShapes.isGarbled(value)) {
        dirt.add("garbled by a wrong encoding", value, rows);
      } else if (value
          .chars()
          .anyMatch(letter -> letter < ' ' && !Character.isWhitespace(letter))) {
        dirt.add("control characters", value, rows);
      }
    }
    if (TextShapes.isPlaceholder(bare)) {
      dirt.add("a word that stands for no value", value, rows);
    } else if (shape == Content.DATE) {
      addDateText(bare, rows, parsed);
    } else if (shape == Content.NUMBER) {
      addNumber(parsed, bare, rows);
    } else if (shape != Content.TEXT && !TextShapes.has(shape, bare)) {
      dirt.add("not like the other " + shape.words(), value, rows);
    }
  }

  private void addDateText(String value, long rows, String parsed) {
    String own = StringUtils.substringBeforeLast(parsed, "|");
    if (DateTimes.parse(own).isPresent()) {
      dates.add(own, value, rows);
    } else if (DateTimes.parse(StringUtils.substringAfterLast(parsed, "|")).isPresent()) {
      dirt.add("day and month in the other order", value, rows);
    } else {
      dirt.add(
          TextShapes.has(Content.DATE, value) ? "an impossible date" : "not a date", value, rows);
    }
  }

  private void addNumber(String plain, String value, long rows) {
    BigDecimal number = Numbers.parse(plain);
    if (number == null || Math.abs(number.scale()) > 1_000) {
      dirt.add("not a number", value, rows);
      return;
    }
    hasFraction |= number.scale() > 0;
    least = least == null ? number : least.min(number);
    greatest = greatest == null ? number : greatest.max(number);
  }

  private static boolean isPrintableAscii(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) < ' ' || text.charAt(i) > '~') {
        return false;
      }
    }
    return true;
  }
}
