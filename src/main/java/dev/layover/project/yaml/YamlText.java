package dev.layover.project.yaml;

import dev.layover.text.Json;

/** Quotes the values that {@code init} writes to {@code layover.yml}. */
public final class YamlText {
  private YamlText() {}

  /** Returns text that is safe after a "#", whoever wrote it. */
  public static String comment(String text) {
    return text.replaceAll("[\\p{Cc}\\u2028\\u2029]+", " ");
  }

  /** Returns text as a YAML scalar, in quotes if YAML would otherwise misread it. */
  public static String scalar(String text) {
    return text.matches("[\\p{L}_][\\p{L}\\p{N}_.]*") && !text.matches("(?i)null|true|false")
        ? text
        : Json.write(text);
  }
}
