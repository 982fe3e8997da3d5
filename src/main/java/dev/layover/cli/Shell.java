package dev.layover.cli;

/** Commands as a user would type them. */
final class Shell {
  private Shell() {}

  static String word(String text) {
    if (text.matches("[\\w./:=@-]+")) {
      return text;
    }
    return text.matches("[^\"$`\\\\!]*")
        ? '"' + text + '"'
        : "'" + text.replace("'", "'\\''") + "'";
  }
}
