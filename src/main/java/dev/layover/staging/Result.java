package dev.layover.staging;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.layover.connector.Codes;
import dev.layover.connector.Held;
import dev.layover.connector.Rejection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One row of a journal entry.
 *
 * @param target the result id that the row had; null if it had none
 * @param held the record as Layover left it, without others' changes; null where the row's result
 *     stays as it was
 * @param sent the row's new baseline; null where its original serves as that
 * @param before the record before this write changed it; null if it changed none
 * @param after the whole record afterwards, where that may not be {@code held}
 * @param status its error; with an empty code, only a note for its log
 * @param disputes the fields that are in conflict with the destination afterwards
 * @param overwritten the earlier {@code held}, where this write overwrote someone's edit
 */
public record Result(
    long rowId,
    Verb verb,
    @Nullable String target,
    @Nullable Held held,
    @Nullable String sent,
    @Nullable String before,
    @Nullable String after,
    @Nullable Rejection status,
    List<String> disputes,
    @Nullable String overwritten) {

  public static Result of(long rowId, Verb verb, @Nullable String target) {
    return new Result(rowId, verb, target, null, null, null, null, null, List.of(), null);
  }

  public static Result failed(long rowId, @Nullable String target, Rejection why) {
    Verb verb =
        switch (why.code()) {
          case Codes.PARENT_NOT_RESTORED, Codes.PARENT_MISSING -> Verb.BLOCKED;
          case Codes.IN_DOUBT -> Verb.IN_DOUBT;
          case Codes.SKIPPED -> Verb.SKIPPED;
          default -> Verb.FAILED;
        };
    return of(rowId, verb, target).because(why);
  }

  public Result holding(Held record, @Nullable String baseline) {
    return new Result(
        rowId, verb, target, record, baseline, before, after, status, disputes, overwritten);
  }

  public Result between(@Nullable String earlier, @Nullable String later) {
    return new Result(
        rowId, verb, target, held, sent, earlier, later, status, disputes, overwritten);
  }

  public Result because(Rejection why) {
    return new Result(rowId, verb, target, held, sent, before, after, why, disputes, overwritten);
  }

  public Result disputing(List<String> fields) {
    return new Result(rowId, verb, target, held, sent, before, after, status, fields, overwritten);
  }

  public Result overwriting(@Nullable String earlierHeld) {
    return new Result(
        rowId, verb, target, held, sent, before, after, status, disputes, earlierHeld);
  }

  /** The record that the row has afterwards, if any. */
  public @Nullable String resultId() {
    return held == null ? target : held.resultId();
  }

  /** The same, with something for the row's log that is no error. */
  public Result noting(String note) {
    return because(
        status == null
            ? new Rejection("", "", note)
            : new Rejection(
                status.code(), status.subject(), (status.detail() + " " + note).strip()));
  }

  /** Whether this is true only if the destination commits. */
  @JsonIgnore
  public boolean isWrite() {
    return verb.creates() || before != null;
  }
}
