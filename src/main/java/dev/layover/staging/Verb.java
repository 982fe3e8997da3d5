package dev.layover.staging;

import java.util.Locale;

/** What a journal entry says happened to a row. */
public enum Verb {
  CREATED,
  /** Created, but for a nullable reference that is to be set once the other row is there. */
  UNLINKED,
  /** That reference has been set. */
  LINKED,
  FAILED,
  BLOCKED,
  IN_DOUBT;

  private final String word = name().toLowerCase(Locale.ROOT).replace('_', ' ');

  /** As the journal and the row's log spell it. */
  public String word() {
    return word;
  }

  static Verb of(String word) {
    return valueOf(word.toUpperCase(Locale.ROOT).replace(' ', '_'));
  }
}
