package dev.layover.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLEncoder;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Masks known secrets in what is shown to people, also in their URL-encoded and JSON-escaped
 * spellings. It is never applied to values that are stored or sent.
 *
 * <p>A secret such as {@code postgres} or {@code 1} is also an ordinary word. Masking it everywhere
 * would garble messages, and the gaps would give it away. So it is masked only where it is shown as
 * a credential, as in {@code password: 1}.
 */
public final class SecretMask {
  public static final SecretMask NONE = new SecretMask(List.of(), List.of(), List.of());

  /** From this length a secret is masked even inside a longer word. */
  private static final int DISTINCTIVE_LENGTH = 8;

  /** Ends a text that was cut short. */
  public static final String CUT = "…";

  private static final int SHORTEST_START = 4;

  private static final Pattern ORDINARY =
      Pattern.compile(
          "(?is).{1,3}|\\d{1,5}|true|false|null|none|password|secret|token|user|admin|root|test|demo"
              + "|default|public|source|destination|staging|layover|postgres(ql)?|mysql|mariadb|oracle");
  private static final String CREDENTIAL = "pass(?:word|wd)?|pwd|secret|token|api.?key|bearer";

  private static volatile SecretMask current = NONE;

  /** A secret's spelling, and where it counts. The pattern's first group is kept. */
  private record Rule(String spelling, Pattern place, boolean needsLabel) {}

  private final List<Rule> rules;

  /**
   * Makes a mask.
   *
   * @param ordinary those of the secrets that messages may use in another sense, such as a password
   *     that is also the name of a database
   * @param labels further words that a credential may follow, such as the names of keys and users
   */
  public SecretMask(
      Collection<String> secrets, Collection<String> ordinary, Collection<String> labels) {
    String label =
        Stream.concat(Stream.of(CREDENTIAL), labels.stream().map(Pattern::quote))
            .collect(joining("|", "((?i:", ")(?: is| was)?[ \"'=:(\\[]{1,5})"));
    rules =
        secrets.stream()
            .filter(secret -> !secret.isBlank())
            .distinct()
            .flatMap(
                secret -> {
                  boolean isWord = ordinary.contains(secret) || ORDINARY.matcher(secret).matches();
                  return spellings(secret).map(spelling -> rule(spelling, isWord ? label : ""));
                })
            // One secret may contain another.
            .sorted(Comparator.comparing(rule -> -rule.spelling().length()))
            .toList();
  }

  /**
   * Returns the mask of the project that this process works on. Like the log it belongs to the
   * process, because connectors make messages where no project is at hand.
   */
  public static SecretMask current() {
    return current;
  }

  /** Makes this the {@linkplain #current current} mask. */
  public void install() {
    current = this;
  }

  public String apply(String text) {
    return apply(text, "***");
  }

  public String apply(String text, String replacement) {
    String safe = text;
    for (Rule rule : rules) {
      if (safe.contains(rule.spelling())) {
        safe = rule.place().matcher(safe).replaceAll("$1" + Matcher.quoteReplacement(replacement));
      }
    }
    return safe.contains(CUT)
        ? Stream.of(safe.split("(?<=" + CUT + ")"))
            .map(part -> part.endsWith(CUT) ? withoutCutSecret(part, replacement) : part)
            .collect(joining())
        : safe;
  }

  /** A text that was cut short may end in the start of a secret. */
  private String withoutCutSecret(String text, String replacement) {
    int end = text.length() - CUT.length();
    for (Rule rule : rules) {
      for (int length = rule.spelling().length();
          !rule.needsLabel() && length >= SHORTEST_START;
          length--) {
        if (text.regionMatches(end - length, rule.spelling(), 0, length)) {
          return text.substring(0, end - length) + replacement + CUT;
        }
      }
    }
    return text;
  }

  private static Rule rule(String spelling, String label) {
    String quoted = Pattern.quote(spelling);
    String place;
    if (!label.isEmpty()) {
      place = label + quoted + "(?!\\w)";
    } else if (spelling.length() < DISTINCTIVE_LENGTH) {
      place = "(^|\\W|%\\p{XDigit}{2})" + quoted + "(?!\\w)";
    } else {
      place = "()" + quoted;
    }
    return new Rule(spelling, Pattern.compile(place), !label.isEmpty());
  }

  private static Stream<String> spellings(String secret) {
    String form = URLEncoder.encode(secret, UTF_8);
    String json = Json.write(secret);
    return Stream.of(
            secret,
            secret.strip(),
            form,
            form.replace("+", "%20"),
            json.substring(1, json.length() - 1))
        .distinct();
  }
}
