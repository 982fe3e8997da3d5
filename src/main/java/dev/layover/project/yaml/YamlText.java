package dev.layover.project.yaml;

import static java.util.stream.Collectors.joining;

import dev.layover.text.Json;
import java.util.Collection;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** Quotes the values that Layover writes to {@code layover.yml}. */
public final class YamlText {
  private static final Pattern UNPRINTABLE =
      Pattern.compile("[\\x7f-\\x9f\\u2028\\u2029\\ufffe\\uffff]");

  private YamlText() {}

  /** Returns text that is safe after a "#", whoever wrote it. */
  public static String comment(String text) {
    return text.replaceAll("[\\p{Cc}\\u2028\\u2029]+", " ");
  }

  /** Returns text as a YAML scalar, in quotes if YAML would otherwise misread it. */
  public static String scalar(String text) {
    return text.matches("[\\p{L}_][\\p{L}\\p{N}_.]*") && !text.matches("(?i)null|true|false")
        ? text
        : quoted(text);
  }

  /** Returns text in double quotes. YAML allows fewer characters there than JSON does. */
  public static String quoted(String text) {
    return UNPRINTABLE
        .matcher(Json.write(text))
        .replaceAll(found -> "\\\\u" + HexFormat.of().toHexDigits(found.group().charAt(0)));
  }

  /** Returns a node on one line. Its numbers stay as they were spelt. */
  public static String inOneLine(YamlNode node) {
    if (node.isMap()) {
      return node.entries().stream()
          .map(entry -> scalar(entry.name()) + ": " + inOneLine(entry))
          .collect(joining(", ", "{", "}"));
    }
    if (node.json().isArray()) {
      return node.asItems().stream().map(YamlText::inOneLine).collect(joining(", ", "[", "]"));
    }
    return node.isEmpty()
        ? "null"
        : node.json().isTextual() ? scalar(node.textOrEmpty()) : node.textOrEmpty();
  }

  /** Returns a list of scalars in brackets. */
  public static String list(Collection<String> items) {
    return items.stream().map(YamlText::scalar).collect(joining(", ", "[", "]"));
  }
}
