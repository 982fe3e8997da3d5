package dev.layover.restore.duplicate;

import dev.layover.mapping.model.Mapping;
import dev.layover.restore.destination.Destinations;
import dev.layover.restore.destination.OwnRecords;
import dev.layover.restore.plan.Plan;
import dev.layover.restore.plan.Planner;
import dev.layover.run.RefusedException;
import dev.layover.script.RunContext;
import dev.layover.spi.Capability;
import dev.layover.spi.Destination;
import dev.layover.spi.UnavailableException;
import dev.layover.spi.schema.Target;
import dev.layover.sql.SqlFailure;
import dev.layover.staging.Staging;
import dev.layover.staging.ledger.AcceptanceStore;
import dev.layover.staging.ledger.Discrepancy;
import dev.layover.text.Messages;
import java.util.Optional;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/**
 * Finds records that have the values of a table's rows but are not the project's own, as when a
 * copy of the project has restored some or all of them. A database is compared in full, and an API
 * by a sample.
 */
public final class DuplicateSearch {
  private static final String KIND = "duplicates";

  /**
   * The fewest duplicates that stop a table's first restore. Fewer may simply have been typed into
   * both systems, and verification still reports them.
   */
  private static final int MIN_AT_FIRST = 2;

  private static final int MIN_LATER = 3;

  /**
   * Up to this many new rows are not worth a scan, even if they cannot be searched for directly.
   */
  private static final int FEW = 30;

  /** Makes the search for a plan's rows, with at most {@code threads} calls to an API at once. */
  public record Factory(
      Staging staging,
      Destinations destinations,
      RunContext context,
      Planner planner,
      OwnRecords ownRecords) {
    public DuplicateSearch of(Plan plan, int threads) {
      return new DuplicateSearch(
          staging, destinations, context, planner, ownRecords, plan, threads);
    }
  }

  private final Staging staging;
  private final Destinations destinations;
  private final RunContext context;
  private final Planner planner;
  private final OwnRecords ownRecords;
  private final Plan plan;
  private final int threads;
  private final Mapping mapping;
  private final Destination destination;

  DuplicateSearch(
      Staging staging,
      Destinations destinations,
      RunContext context,
      Planner planner,
      OwnRecords ownRecords,
      Plan plan,
      int threads) {
    this.staging = staging;
    this.destinations = destinations;
    this.context = context;
    this.planner = planner;
    this.ownRecords = ownRecords;
    this.plan = plan;
    this.threads = threads;
    mapping = plan.mapping();
    destination = destinations.get(mapping.destination());
  }

  /** Refuses to create rows that seem to be in the destination already. */
  public void requireAbsent() {
    long rows = plan.selection().rows();
    if (rows == 0 || !mayRepeat()) {
      return;
    }
    boolean isFirst = OwnRecords.hasNone(staging.sql(), mapping.staged());
    String condition = plan.selection().condition() + (isFirst ? "" : " and batch_last is null");
    if (!isFirst
        && (rows < MIN_LATER
            || !destination.has(Capability.BULK_READS)
            || isSettledBySample(rows, condition))) {
      return;
    }
    Duplicates duplicates = search(condition, false, note -> {});
    boolean stops =
        duplicates.foundApart() >= (isFirst ? MIN_AT_FIRST : MIN_LATER)
            || (duplicates.isMost() && (isFirst || duplicates.found() >= MIN_LATER));
    if (stops && !AcceptanceStore.isAcceptedElseRecord(staging, discrepancyOf(duplicates))) {
      throw new RefusedException(
          discrepancyOf(duplicates).summary()
              + " Restoring them would make each a second time.\n"
              + "If another copy of this project restored them, go on in that copy, or undo its run there.\n"
              + "To use the records that are there, give the table a \"match:\" in layover.yml.\n"
              + "To create them all the same: "
              + discrepancyOf(duplicates).acceptCommand());
    }
  }

  /**
   * Looks for duplicates of restored rows. Here one duplicate is enough, if it has all of a row's
   * values and those are several.
   *
   * @param someAreMissing whether the destination has lost some of the project's records
   */
  public Optional<Discrepancy> find(boolean someAreMissing, Consumer<String> notes) {
    if (plan.selection().rows() == 0 || !mayRepeat()) {
      return Optional.empty();
    }
    Duplicates duplicates = search(plan.selection().condition(), someAreMissing, notes);
    if (!duplicates.searched()) {
      notes.accept("A second record could not be looked for.");
    }
    if (!duplicates.isMost()
        && duplicates.foundApart() < MIN_AT_FIRST
        && duplicates.foundWhole() == 0) {
      return Optional.empty();
    }
    // Forget the unaccepted finding of an earlier run, which this one replaces.
    new AcceptanceStore(staging.sql()).forgetUnaccepted(discrepancyOf(duplicates));
    return Optional.of(discrepancyOf(duplicates));
  }

  /**
   * Returns whether the destination's own search covers all the rows and finds nothing, which saves
   * reading the whole table.
   */
  private boolean isSettledBySample(long rows, String condition) {
    if (rows > DuplicateSample.SPREAD) {
      return false;
    }
    Duplicates duplicates = sample().search(condition);
    return duplicates.found() == 0 && (duplicates.searched() || rows <= FEW);
  }

  private boolean mayRepeat() {
    Target target = mapping.target();
    boolean keyRefusesRepeats =
        !target.table().key().isEmpty()
            && target.generated().isEmpty()
            && mapping.fields().stream()
                .filter(field -> target.table().key().contains(field.name()))
                .noneMatch(field -> field.expression().isLate() || field.isVolatile());
    return !keyRefusesRepeats
        && mapping.spec().match() == null
        && mapping.spec().create()
        && !mapping.spec().isAttachmentTable()
        && !destination.has(Capability.FILE_TREE);
  }

  private Duplicates search(String condition, boolean someAreMissing, Consumer<String> notes) {
    if (destination.has(Capability.SQL)) {
      try {
        return new DuplicateScan(staging.sql(), destinations, planner, ownRecords, plan)
            .search(condition, someAreMissing);
      } catch (SqlFailure | UnavailableException e) {
        // The scan needs a connection of its own and does not retry. The sample below waits for an
        // outage to end.
        LoggerFactory.getLogger(DuplicateSearch.class).warn("Cannot scan {}", mapping.name(), e);
      }
    }
    Duplicates duplicates = sample().search(condition);
    if (duplicates.searched() && plan.selection().rows() > DuplicateSample.SPREAD) {
      notes.accept(
          "A second record was looked for only for a sample of "
              + Messages.count(duplicates.sought(), "row")
              + ".");
    }
    return duplicates;
  }

  private Discrepancy discrepancyOf(Duplicates duplicates) {
    String table = mapping.target().table().fullName();
    return Discrepancy.of(
        KIND,
        mapping.name(),
        table
            + " has records that this project did not create, with the same values as "
            + Messages.number(duplicates.found())
            + " of the "
            + Messages.count(duplicates.sought(), "row")
            + " of "
            + mapping.name()
            + " that were looked for.",
        "Find out who restored them, and take one set back.",
        table + " " + duplicates.records());
  }

  private DuplicateSample sample() {
    return new DuplicateSample(
        staging.sql(), destinations, context, planner, ownRecords, plan, threads);
  }
}
