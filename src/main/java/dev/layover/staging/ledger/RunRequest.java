package dev.layover.staging.ledger;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The command that a run carries out.
 *
 * @param text the command as {@code layover runs} shows it. It starts with the kind's word
 * @param undoes for an undo, the id of the run that it takes back; otherwise null
 */
public record RunRequest(Kind kind, String text, @Nullable Integer undoes) {
  /** The commands that are recorded as runs. */
  public enum Kind {
    BACKUP,
    PLAYBOOK,
    RESTORE,
    RETRY,
    TWEAK,
    DELTA,
    REMOVE,
    UNDO,
    CONFLICTS,
    RESET,
    EXCLUDE,
    MERGE,

    /** A procedure, which resumes only when the user asks for it. */
    RUN;

    public String word() {
      return name().toLowerCase(Locale.ROOT);
    }

    /** Returns whether repeating a command that stopped early continues the same run. */
    public boolean resumesWhenRepeated() {
      return switch (this) {
        case RESTORE, RETRY, TWEAK, DELTA, REMOVE, UNDO -> true;
        case BACKUP, PLAYBOOK, CONFLICTS, RESET, EXCLUDE, MERGE, RUN -> false;
      };
    }
  }

  public static RunRequest of(Kind kind) {
    return new RunRequest(kind, kind.word(), null);
  }

  public static RunRequest ofUndo(int runId) {
    return new RunRequest(Kind.UNDO, Kind.UNDO.word(), runId);
  }

  /** An undo of some rows leaves the run that it names to be undone as a whole later. */
  public static RunRequest ofPartialUndo(int runId, String table) {
    return new RunRequest(Kind.UNDO, Kind.UNDO.word() + " --only " + table, runId);
  }

  public static RunRequest ofProcedure(String name) {
    return new RunRequest(Kind.RUN, Kind.RUN.word() + " " + name, null);
  }
}
