package dev.layover.staging;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Says where a system is, in words that may be shown to anyone. */
public final class Locations {
  private Locations() {}

  /** A URL without its user, its password and its options, but for the name of a database. */
  public static String of(String url) {
    Matcher database = Pattern.compile("(?i);database(Name)?=([^;]*)").matcher(url);
    return url.replaceFirst("(?s)//.*@", "//")
            .replaceFirst("(?s):[^:/]*/[^/].*@", ":")
            .replaceFirst("(?s)[?;].*", "")
        + (database.find() ? "/" + database.group(2) : "");
  }
}
