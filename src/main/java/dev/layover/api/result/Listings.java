package dev.layover.api.result;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.layover.check.PreviewService;
import dev.layover.profile.DuplicateGroup;
import dev.layover.restore.tweak.ConflictListing;
import dev.layover.review.RunRecord;
import dev.layover.review.Trace;
import dev.layover.schedule.ScheduleStatus;
import java.util.List;

/** The results that are only a list. */
public final class Listings {
  private Listings() {}

  /** What would be sent for a few rows. */
  public record PreviewRows(List<PreviewService.Row> rows) implements CommandResult {}

  /** The rows that have one key, each from source to destination. */
  public record TracedRows(List<Trace> rows) implements CommandResult {}

  /** The rows that may be duplicates, with the values of sensitive columns withheld. */
  public record DuplicateGroups(List<DuplicateGroup> groups) implements CommandResult {}

  /** A run that has been asked to stop, which it does between chunks. */
  public record StopAsked(int run) implements CommandResult {}

  /** The procedures that have a schedule. */
  public record Schedules(List<ScheduleStatus> schedules) implements CommandResult {}

  /** A staged table, with the rows that backups have read and its data columns. */
  public record StagedName(String table, long read, List<String> columns) {}

  /** Every run, oldest first. */
  public record Runs(List<RunRecord> runs) implements CommandResult {}

  /** The first fields in dispute, and how many there are in all. */
  public record DisputedFields(
      List<ConflictListing.DisputedField> conflicts, @JsonIgnore long total)
      implements CommandResult {
    /** What the user has to say of rows that are held for a reused or respelt key. */
    public static final String QUESTION =
        "Is each the same as its gone row, or a new one? Say with: layover conflicts TABLE [--where CONDITION] --as same|new";
  }

  /** What keeps the report from being signed, or has been accepted. */
  public record DiscrepancyList(List<DiscrepancyStatus> discrepancies) implements CommandResult {}

  /** The SQL recipes that ship with Layover. */
  public record Recipes(List<RecipeSummary> recipes) implements CommandResult {}

  /** One recipe, and the variables that it needs. */
  public record RecipeSummary(String name, String summary, List<String> variables) {}
}
