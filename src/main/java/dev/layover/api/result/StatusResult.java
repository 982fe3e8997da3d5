package dev.layover.api.result;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.layover.run.TaskProgress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a project stands.
 *
 * @param unsettled rows that a run wrote, or may have, and whose results are not in their table yet
 * @param unfinishedBackup the tables of a backup that was interrupted
 * @param stalePlaybook why the playbook has to be replayed, if it has
 * @param runUnderWay the run that has the write lock
 */
public record StatusResult(
    @JsonUnwrapped RowStates states,
    boolean running,
    long unsettled,
    List<String> unfinishedBackup,
    @Nullable String stalePlaybook,
    @JsonIgnore @Nullable ActiveRun runUnderWay)
    implements CommandResult {
  /** A run that has not ended. */
  public record ActiveRun(int run, String command, List<TaskProgress> tasks) {}
}
