package dev.layover.api.result;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.layover.staging.ledger.Verification;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What reading the destination back found.
 *
 * @param faults those that nobody has accepted
 * @param source how each table's source differs from its backup, where that was compared
 * @param sourceChanges the discrepancies that follow from those differences
 * @param missed the discrepancies of the tables that were read incrementally
 * @param discrepancies by table, those to show beside its own figures
 * @param unfinished what to do about rows that are not restored, a line each
 */
public record VerifyResult(
    long faults,
    List<Verification> tables,
    List<SourceDifference> source,
    List<Incremental> incremental,
    @JsonIgnore List<DiscrepancyStatus> sourceChanges,
    @JsonIgnore List<DiscrepancyStatus> missed,
    @JsonIgnore Map<String, List<DiscrepancyStatus>> discrepancies,
    @JsonIgnore List<String> unfinished)
    implements CommandResult {
  /** How one table's source differs from its backup, with the keys of a few rows of each kind. */
  public record SourceDifference(
      String table,
      long rows,
      long added,
      long changed,
      long removed,
      @JsonProperty("added_keys") List<String> addedKeys,
      @JsonProperty("changed_keys") List<String> changedKeys,
      @JsonProperty("removed_keys") List<String> removedKeys,
      long unclaimed,
      @JsonProperty("unclaimed_paths") List<String> unclaimedPaths) {}

  /**
   * A table that was last read incrementally, compared with its source.
   *
   * @param changedSince the rows that the next delta will read
   * @param missed the differences that no incremental read would find
   * @param problem why it could not be compared, if it could not
   */
  public record Incremental(
      String table,
      @JsonProperty("changed_since") @Nullable Long changedSince,
      @Nullable Long missed,
      @JsonProperty("missed_keys") List<String> missedKeys,
      @Nullable String problem) {}

  /** Whether an incremental read may have missed a change, and nobody has accepted that. */
  public boolean backupMayBeStale() {
    return missed.stream().anyMatch(each -> each.accepted() == null);
  }

  /** Whether the source has changed in a way that nobody has accepted. */
  public boolean sourceMoved() {
    return sourceChanges.stream().anyMatch(each -> each.accepted() == null);
  }

  @Override
  public boolean needsAttention() {
    return faults > 0 || sourceMoved() || backupMayBeStale();
  }
}
