package dev.layover.profile;

import static dev.layover.text.Messages.count;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.layover.review.Redactor;
import dev.layover.text.Messages;
import dev.layover.value.ValueKind;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one staged column holds.
 *
 * @param filled how many rows have a value that is not blank
 * @param distinct how many different values those are
 * @param shortest the fewest characters of a text, or bytes; null for other values
 * @param least the lowest number or the earliest date; null for other values
 * @param commonest the commonest values first. It has all of them if there are few
 * @param format the settings of {@code layover.yml} that its texts need to be parsed. A value is
 *     "?" if the texts do not decide it
 * @param sensitive whether its values are withheld
 */
public record ColumnProfile(
    String column,
    @JsonProperty("source_name") String sourceName,
    String type,
    Content content,
    long filled,
    long distinct,
    @Nullable Long shortest,
    @Nullable Long longest,
    @Nullable String least,
    @Nullable String greatest,
    List<Value> commonest,
    Map<String, String> format,
    List<Dirt> dirty,
    boolean sensitive) {
  /** The value in {@link #format} of a setting that the texts do not decide. */
  public static final String UNDECIDED = "?";

  private static final int SHOWN = 5;

  /** A value, and how many rows have it. */
  public record Value(String value, long rows) {}

  /** One way in which some rows' values are dirty. */
  public record Dirt(String problem, long rows, List<String> examples) {}

  /** Returns whether {@link #commonest} has every value. */
  public boolean listsAllValues() {
    return commonest.size() == distinct;
  }

  /**
   * Returns a copy for people to read: with a few repeated values, or with none if it is sensitive.
   */
  public ColumnProfile shown(boolean masks) {
    List<Value> values =
        content == Content.PICK_LIST
            ? commonest
            : commonest.stream().filter(value -> value.rows() > 1).limit(SHOWN).toList();
    return masks
        ? new ColumnProfile(
            column,
            sourceName,
            type,
            content,
            filled,
            distinct,
            shortest,
            longest,
            null,
            null,
            List.of(),
            format,
            dirty.stream().map(dirt -> new Dirt(dirt.problem(), dirt.rows(), List.of())).toList(),
            true)
        : new ColumnProfile(
            column,
            sourceName,
            type,
            content,
            filled,
            distinct,
            shortest,
            longest,
            least,
            greatest,
            values.stream()
                .map(value -> new Value(Messages.brief(value.value(), 80), value.rows()))
                .toList(),
            format,
            dirty,
            false);
  }

  /** Returns the range of its values or of their lengths, in words. */
  public String range() {
    if (least != null) {
      return least.equals(greatest) ? least : least + " to " + greatest;
    }
    return shortest == null
        ? ""
        : (shortest.equals(longest) ? "" : shortest + " to ")
            + count(
                requireNonNullElse(longest, shortest),
                content == Content.BYTES ? "byte" : "character");
  }

  /** Returns its content with any format, in words. */
  public String holds() {
    return content.words()
        + (ValueKind.ofStaged(type) == ValueKind.TEXT
                && (content == Content.DATE || content.isNumber())
            ? " as text"
            : "")
        + format.entrySet().stream()
            .map(
                setting ->
                    ", "
                        + setting.getKey()
                        + " "
                        + (setting.getValue().equals(UNDECIDED) ? "unclear" : setting.getValue()))
            .collect(joining());
  }

  /** Returns its commonest values with their counts, in words. */
  public String commonestInWords() {
    return sensitive
        ? Redactor.MASK
        : commonest.stream()
            .map(value -> value.value() + " (" + Messages.number(value.rows()) + ")")
            .collect(joining(", "));
  }
}
