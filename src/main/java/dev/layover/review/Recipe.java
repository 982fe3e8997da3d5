package dev.layover.review;

import static dev.layover.sql.Quoting.literal;
import static dev.layover.sql.Quoting.quote;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.layover.run.RefusedException;
import dev.layover.text.Messages;
import dev.layover.text.Names;
import dev.layover.text.Resources;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A SQL script for DBAs that ships in {@code sql/}. Its variables use psql's syntax. */
public record Recipe(String name, String text) {
  private static final List<String> NAMES =
      List.of(
          "counts",
          "orphans",
          "changes",
          "lopsided-parents",
          "requeue",
          "park",
          "duplicate-contacts",
          "merge-contacts",
          "merge-shared",
          "open-matters-first",
          "complete-closed-tasks",
          "leavers",
          "authors-as-members");
  private static final Pattern VARIABLE = Pattern.compile("(?<!:):(['\"])(\\w+)\\1");

  public static List<Recipe> all() {
    return NAMES.stream()
        .map(name -> new Recipe(name, Resources.read("sql/" + name + ".sql")))
        .toList();
  }

  public static Recipe named(String name) {
    return Names.find(name.replaceFirst("\\.sql$", ""), all(), Recipe::name)
        .orElseThrow(
            () ->
                new RefusedException(
                    "There is no recipe \"" + name + "\". " + Messages.suggest(name, NAMES)));
  }

  public String summary() {
    return text.lines().findFirst().orElse("").replaceFirst("^-- ", "");
  }

  public List<String> variables() {
    return VARIABLE
        .matcher(text)
        .results()
        .map(match -> match.group(2))
        .distinct()
        .sorted()
        .toList();
  }

  /**
   * Returns the script with its variables replaced. Each value is quoted as a name or a literal, so
   * it is never read as SQL.
   */
  public String filled(Map<String, String> values) {
    if (!values.keySet().equals(Set.copyOf(variables()))) {
      throw new RefusedException(
          "The recipe "
              + name
              + " takes "
              + (variables().isEmpty()
                  ? "no --var."
                  : "just these:"
                      + variables().stream()
                          .map(variable -> " --var " + variable + "=...")
                          .collect(joining())));
    }
    return VARIABLE
        .matcher(text)
        .replaceAll(
            match -> {
              String value = requireNonNull(values.get(match.group(2)));
              return Matcher.quoteReplacement(
                  match.group(1).equals("'") ? literal(value) : quote(value));
            });
  }
}
