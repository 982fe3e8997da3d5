package dev.layover.staging;

import dev.layover.connector.Codes;
import dev.layover.connector.Held;
import dev.layover.connector.Rejection;
import org.jspecify.annotations.Nullable;

/**
 * One row of a journal entry.
 *
 * @param held the record as Layover left it, without others' changes; null where the row's result
 *     stays as it was
 * @param sent the row's new baseline; null where its original serves as that
 * @param before the record before this write changed it; null if it changed none
 * @param after the whole record afterwards, where that is not {@code held}
 */
public record Result(
    long rowId,
    Verb verb,
    @Nullable Held held,
    @Nullable String sent,
    @Nullable String before,
    @Nullable String after,
    @Nullable Rejection status) {

  public static Result failed(long rowId, Rejection why) {
    boolean blocked =
        why.code().equals(Codes.PARENT_NOT_RESTORED) || why.code().equals(Codes.PARENT_MISSING);
    return new Result(rowId, blocked ? Verb.BLOCKED : Verb.FAILED, null, null, null, null, why);
  }

  /** Whether this is true only if the destination commits. */
  public boolean isWrite() {
    return verb == Verb.CREATED || verb == Verb.UNLINKED || before != null;
  }
}
