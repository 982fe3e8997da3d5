package dev.layover.api.result;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import dev.layover.backup.merge.IdentityAnswers;
import dev.layover.restore.tweak.ValueChanges;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a call that writes returns: what it did or, in a dry run, what it would do. */
public sealed interface WriteResult extends CommandResult
    permits BackupResult,
        RunResult,
        WriteResult.DryRun,
        WriteResult.TablesToCreate,
        WriteResult.Answered,
        WriteResult.ResultsKept,
        WriteResult.ResultsCleared {
  /**
   * Nothing was changed.
   *
   * @param values the old and new values of updates; null unless they were asked for
   */
  record DryRun(
      boolean dryRun,
      Counts tables,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<ValueChanges.Change> values)
      implements WriteResult {
    public DryRun(Counts tables) {
      this(true, tables, null);
    }
  }

  /** A dry run of a restore that cannot count its rows, as their tables are yet to be created. */
  record TablesToCreate(boolean dryRun, List<String> tablesToCreate) implements WriteResult {}

  /** Rows that were held for a reused or respelt key have been answered for. Nothing was sent. */
  record Answered(Counts tables, long settled, @JsonIgnore IdentityAnswers.Answer answer)
      implements WriteResult {}

  /** The result of {@code reset --keep-results}: how many rows kept their results. */
  record ResultsKept(long kept) implements WriteResult {}

  /** The result of {@code reset}: how many rows had their results archived and cleared. */
  record ResultsCleared(int run, long cleared) implements WriteResult {}
}
