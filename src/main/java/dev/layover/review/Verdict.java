package dev.layover.review;

import dev.layover.staging.Census;
import dev.layover.staging.State;
import dev.layover.staging.Verification;
import dev.layover.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * What a report says first.
 *
 * @param reasons what keeps it from being better, a sentence each
 */
public record Verdict(Grade grade, List<String> reasons) {
  /** How far a migration is. */
  public enum Grade {
    VERIFIED("Complete and verified"),
    SAMPLED("Complete, and verified by sample"),
    UNVERIFIED("Complete, but not verified"),
    OPEN("Not complete");

    private final String headline;

    Grade(String headline) {
      this.headline = headline;
    }

    public String headline() {
      return headline;
    }
  }

  /**
   * Of the tables that have a destination; {@code unstaged} are those that were never backed up,
   * and {@code unsent} rows wait for a tweak.
   */
  static Verdict of(
      Status status,
      List<String> unstaged,
      long unsent,
      Map<String, Verification.Stored> verified) {
    List<String> open = new ArrayList<>();
    if (!unstaged.isEmpty()) {
      open.add("Not backed up: " + Words.list(unstaged) + ".");
    }
    if (status.tables().isEmpty()) {
      open.add("No staged table has a destination.");
    }
    for (State state : State.values()) {
      if ((state.isTrouble() || state == State.PENDING) && status.rows(state) > 0) {
        open.add(
            Words.count(status.rows(state), "row")
                + " "
                + (state == State.CONFLICT ? "in conflict" : state.word())
                + ".");
      }
    }
    if (unsent > 0) {
      open.add(Words.count(unsent, "row") + " edited in staging and not sent since.");
    }
    List<String> unverified = new ArrayList<>();
    List<String> sampled = new ArrayList<>();
    for (Census census : status.tables()) {
      String name = census.table().name();
      Verification.Stored stored = verified.get(name);
      if (stored != null && stored.found().faults() > 0) {
        open.add(
            "Verification found "
                + Words.count(stored.found().faults(), "difference")
                + " in "
                + name
                + ".");
      } else if (census.rows(State.CREATED) + census.rows(State.MATCHED) > 0) {
        if (stored == null || stored.isStale() || stored.found().records() == 0) {
          unverified.add(name);
        } else if (stored.found().percent() < 100) {
          sampled.add(name);
        }
      }
    }
    Grade grade =
        !open.isEmpty()
            ? Grade.OPEN
            : !unverified.isEmpty()
                ? Grade.UNVERIFIED
                : !sampled.isEmpty() ? Grade.SAMPLED : Grade.VERIFIED;
    if (!unverified.isEmpty()) {
      open.add("Not read back since the last write: " + Words.list(unverified) + ".");
    }
    if (!sampled.isEmpty()) {
      open.add("Only a sample was read back of " + Words.list(sampled) + ".");
    }
    return new Verdict(grade, open);
  }
}
