package dev.layover.suggest;

import dev.layover.project.yaml.YamlNode;
import java.util.stream.Stream;

/** Finds the columns that a table's entry may read, without compiling its SQL or formulas. */
public final class ReadWords {
  private ReadWords() {}

  /** Returns the words of its fields and variables, among which are those columns. */
  public static Stream<String> of(YamlNode entry) {
    return Stream.of("fields", "variables")
        .flatMap(key -> entry.entriesOf(key).stream())
        .flatMap(ReadWords::ofValue);
  }

  /** Returns the words of one field or variable that has keys. */
  public static Stream<String> ofValue(YamlNode value) {
    return Stream.of("sql", "formula", "from")
        .flatMap(key -> value.find(key).stream())
        .flatMap(
            text ->
                Stream.of(
                    text.text()
                        .replaceAll("'[^']*'|::\\s*\\w+", " ")
                        .split("[^\\p{L}\\p{N}_]+", -1)));
  }
}
