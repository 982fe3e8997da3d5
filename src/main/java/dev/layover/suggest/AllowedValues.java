package dev.layover.suggest;

import dev.layover.project.ValueSpec;
import dev.layover.project.yaml.YamlText;
import dev.layover.setup.app.Samples;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Constraints;
import dev.layover.spi.schema.Table;
import dev.layover.value.ValueKind;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * The values that a destination column takes.
 *
 * @param labels what people call each value, by the value as a map gives it
 * @param lookup for a foreign key, the {@code lookup:} that turns such a value into a key, as YAML
 */
public record AllowedValues(Map<String, String> labels, @Nullable String lookup) {
  static final AllowedValues FLAG = of(List.of("true", "false"));

  /** The most records that a table may have to count as a list of values. */
  static final int MOST_RECORDS = 200;

  private static final Pattern LITERAL =
      Pattern.compile("N?'((?:[^']|'')*+)'|(?<![\\w.])(-?\\d+)(?![\\w.])");
  private static final Pattern CAST = Pattern.compile("(?i)::\\w+( varying)?");
  private static final Set<String> LIST_WORDS =
      Set.of("in", "any", "array", "or", "is", "null", "check");

  static AllowedValues of(Collection<String> values) {
    Map<String, String> labels = new LinkedHashMap<>();
    values.forEach(value -> labels.put(value, value));
    return new AllowedValues(labels, null);
  }

  /**
   * Returns whether these are the values that a field with this lookup, or with none, must give.
   */
  boolean areGivenBy(ValueSpec.@Nullable Lookup given) {
    return given == null
        ? lookup == null
        : !given.staged() && lookupOf(given.table(), given.by()).equals(lookup);
  }

  public boolean isFlag() {
    return equals(FLAG);
  }

  /**
   * Returns the values that an enumeration or a check such as {@code status in ('a', 'b')} allows.
   */
  static Optional<AllowedValues> ofConstraints(Constraints constraints, Column column) {
    if (column.type().intended() == ValueKind.BOOLEAN) {
      return Optional.of(FLAG);
    }
    return Optional.ofNullable(constraints.choices().get(column.name()))
        .or(
            () ->
                constraints.checks().values().stream()
                    .map(check -> listedIn(check, column.name()))
                    .filter(values -> !values.isEmpty())
                    .findFirst())
        .map(values -> Set.copyOf(values).equals(Set.of("0", "1")) ? FLAG : of(values));
  }

  /** Returns the labels of a table's records, if it is small and has a column that names each. */
  static Optional<AllowedValues> ofRecords(Table table, Samples.Sample records) {
    int size = records.rows().size();
    return table.columns().stream()
        .filter(
            column ->
                size > 0
                    && size <= MOST_RECORDS
                    && table.key().size() == 1
                    && column.type().intended() == ValueKind.TEXT)
        .map(Column::name)
        .filter(
            name ->
                records.values(name).stream().filter(value -> !value.isBlank()).distinct().count()
                    == size)
        .min(Comparator.comparing(name -> !name.matches("(?i).*(name|label|title|description)")))
        .map(
            name ->
                new AllowedValues(
                    of(records.values(name)).labels(), lookupOf(table.shortName(), name)));
  }

  private static String lookupOf(String table, String by) {
    return "{destination: " + YamlText.scalar(table) + ", by: " + YamlText.scalar(by) + "}";
  }

  private static List<String> listedIn(String check, String column) {
    String rest =
        CAST.matcher(LITERAL.matcher(check).replaceAll("")).replaceAll("").toLowerCase(Locale.ROOT);
    List<String> words =
        Stream.of(rest.split("[^\\p{L}\\p{N}_]+", -1))
            .filter(word -> !word.isEmpty() && !LIST_WORDS.contains(word))
            .distinct()
            .toList();
    return !words.equals(List.of(column.toLowerCase(Locale.ROOT)))
            || StringUtils.containsAny(rest, "<>!~%+*/|&")
        ? List.of()
        : LITERAL
            .matcher(check)
            .results()
            .map(
                found ->
                    found.group(1) != null ? found.group(1).replace("''", "'") : found.group(2))
            .distinct()
            .toList();
  }
}
