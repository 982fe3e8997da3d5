package dev.layover.setup;

import java.util.List;

/** The comments that mark what Layover wrote into a project for want of better, and may replace. */
public final class DraftComments {
  public static final String NO_TABLE =
      "# the destination has no namesake: replace this with \"to: TABLE\"";
  public static final String NO_COLUMN = "# no namesake in the destination: these stay in staging";

  private DraftComments() {}

  public static boolean isMark(String comment) {
    return List.of(NO_TABLE, NO_COLUMN).contains(comment.strip());
  }
}
