package dev.layover.suggest;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** How sure a proposal is, the surest first. */
public enum Confidence {
  /** The project or the user says so. */
  STATED,
  SURE,
  LIKELY,
  POSSIBLE;

  @JsonValue
  public String word() {
    return name().toLowerCase(Locale.ROOT);
  }

  public boolean isAtLeast(Confidence other) {
    return compareTo(other) <= 0;
  }

  /** Returns this confidence, or that of something which the proposal rests on if that is lower. */
  Confidence limitedBy(Confidence other) {
    return isAtLeast(other) ? other : this;
  }
}
