package dev.layover.script;

import dev.layover.run.RefusedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A formula with a plain name in place of each {@code [field]}. A bracket is Python's own where it
 * follows a value, as in {@code dept[:3]}, or holds more than a name, as in {@code [1, 2]}.
 *
 * @param columns the staged columns that {@link #parameter} 0, 1... stand for
 */
record FormulaText(String python, List<String> columns) {
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?s)'''(?:[^\\\\']++|\\\\.|'(?!''))*+'''|\"\"\"(?:[^\\\\\"]++|\\\\.|\"(?!\"\"))*+\"\"\"|'(?:[^\\\\']++|\\\\.)*+'|\"(?:[^\\\\\"]++|\\\\.)*+\"|#[^\\n]*+|[\\p{L}\\p{N}_]++|\\S");

  private static final Pattern BRACKETED = Pattern.compile("\\[([^\\[\\]'\"\\n]++)]");
  private static final Pattern LIKE_A_NAME =
      Pattern.compile("(?!.*\\b(?:for|None|True|False)\\b)\\s*[\\p{L}_][\\p{L}\\p{N}_ .#/-]*");
  private static final Pattern BEFORE_A_VALUE =
      Pattern.compile("and|or|not|in|is|if|else|for|lambda|[^\\p{L}\\p{N}_)\\]}'\"]|");

  /**
   * {@code column} gives the staged column that a name means; {@code unknown} refuses a name that
   * means none.
   */
  static FormulaText of(
      String text,
      Function<String, Optional<String>> column,
      Function<String, RefusedException> unknown) {
    StringBuilder python = new StringBuilder();
    List<String> columns = new ArrayList<>();
    Matcher token = TOKEN.matcher(text);
    Matcher bracketed = BRACKETED.matcher(text);
    String previous = "";
    int copied = 0;
    for (int at = 0; token.find(at); ) {
      at = token.end();
      if (BEFORE_A_VALUE.matcher(previous).matches()
          && bracketed.region(token.start(), text.length()).lookingAt()) {
        String name = bracketed.group(1);
        boolean plain = LIKE_A_NAME.matcher(name).matches();
        Optional<String> found =
            plain || (!name.contains(",") && name.codePoints().anyMatch(Character::isLetter))
                ? column.apply(name)
                : Optional.empty();
        if (found.isEmpty() && plain) {
          throw unknown.apply(name.strip());
        }
        if (found.isPresent()) {
          if (!columns.contains(found.get())) {
            columns.add(found.get());
          }
          python
              .append(text, copied, token.start())
              .append(' ')
              .append(parameter(columns.indexOf(found.get())))
              .append(' ');
          copied = at = bracketed.end();
          previous = "]";
          continue;
        }
      }
      previous = token.group().startsWith("#") ? previous : token.group();
    }
    return new FormulaText(python + text.substring(copied), columns);
  }

  static String parameter(int position) {
    return "_field_" + position;
  }
}
