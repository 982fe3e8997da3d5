package dev.layover.restore.create;

import static java.util.Objects.requireNonNull;

import dev.layover.mapping.model.Mapping;
import dev.layover.mapping.model.Reference;
import dev.layover.restore.destination.Destinations;
import dev.layover.restore.destination.RecordIdentities;
import dev.layover.restore.destination.ReplacedParents;
import dev.layover.restore.engine.CommitProtocol;
import dev.layover.restore.engine.Operation;
import dev.layover.restore.order.TableGroup;
import dev.layover.restore.plan.Baseline;
import dev.layover.restore.plan.LateReferences;
import dev.layover.restore.plan.PlannedRow;
import dev.layover.restore.plan.ReferenceTranslation;
import dev.layover.spi.Destination;
import dev.layover.spi.RecordAccess;
import dev.layover.spi.record.NewRecord;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.record.WriteOutcome;
import dev.layover.spi.schema.Target;
import dev.layover.staging.Staging;
import dev.layover.staging.journal.JournalEntry;
import dev.layover.staging.journal.RowOutcome;
import dev.layover.staging.journal.RowResult;
import dev.layover.staging.journal.WriteBack;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Creates the records of a chunk. */
final class CreateOperation implements Operation<PlannedRow> {
  private final Destinations destinations;
  private final TableGroup group;

  private final LateReferences lateReferences;
  private final ReplacedParents parents;
  private final Map<Target, Target> targets = new ConcurrentHashMap<>();

  private @Nullable Boolean insertsInAnyOrder;

  private record Ready(
      int position, PlannedRow row, ReferenceTranslation translation, NewRecord record) {}

  CreateOperation(
      Staging staging,
      Destinations destinations,
      WriteBack writeBack,
      RecordIdentities identities,
      TableGroup group) {
    parents = identities.ofParents(group.tables());

    this.destinations = destinations;
    this.group = group;
    lateReferences = new LateReferences(staging, writeBack::flush, group);
  }

  @Override
  public JournalEntry.Action action() {
    return JournalEntry.Action.CREATE;
  }

  /**
   * Returns true where generated keys cannot be reserved ahead. They then rise in the source's key
   * order only if chunks are written one at a time.
   */
  @Override
  public boolean isSerial(CommitProtocol protocol) {
    return protocol == CommitProtocol.TRANSACTIONS
        && group.tables().stream()
            .anyMatch(
                mapping -> {
                  Destination destination = destinations.get(mapping.destination());
                  return mapping.parent().isEmpty()
                      && !mapping.target().generated().isEmpty()
                      && !destination.cycleSupport().createsCycles(mapping.target());
                });
  }

  @Override
  public @Nullable Object partitionOf(PlannedRow row) {
    return row.parent();
  }

  @Override
  public boolean sharesCalls() {
    return group.tables().size() == 1;
  }

  @Override
  public RowResult rejected(PlannedRow row, Rejection rejection) {
    return RowResult.failed(row.rowId(), null, rejection);
  }

  @Override
  public void committed(List<PlannedRow> rows, List<RowResult> results) {
    lateReferences.remember(rows, results);
  }

  @Override
  public Attempt prepare(List<PlannedRow> rows) {

    resolve(rows);
    Map<List<Long>, PlannedRow> inCycles = new HashMap<>();
    rows.stream()
        .filter(row -> row.cycleGroup() != 0)
        .forEach(
            row -> inCycles.put(List.of((long) row.mapping().staged().id(), row.rowId()), row));
    RowResult[] results = new RowResult[rows.size()];
    List<Ready> ready = new ArrayList<>(rows.size());
    Set<Integer> brokenCycleGroups = new HashSet<>();
    for (int i = 0; i < results.length; i++) {
      PlannedRow row = rows.get(i);
      try {
        ready.add(translate(i, row, inCycles));
      } catch (RejectedException e) {
        results[i] = rejected(row, e.rejection());
        brokenCycleGroups.add(row.cycleGroup());
      }
    }
    if (!inCycles.isEmpty()) {
      Map<PlannedRow, NewRecord> records =
          ready.stream().collect(Collectors.toMap(Ready::row, Ready::record));
      ready.forEach(
          member ->
              linkCycleGroup(
                  member,
                  inCycles,
                  records,
                  brokenCycleGroups.contains(member.row().cycleGroup()),
                  results));
      ready.removeIf(member -> results[member.position()] != null);
    }
    List<NewRecord> records = ready.stream().map(Ready::record).toList();

    boolean regroups = inCycles.isEmpty() && !records.isEmpty() && mayInsertInAnyOrder();
    if (regroups) {
      IdentityHashMap<Target, Integer> firstUse = new IdentityHashMap<>();
      records.forEach(record -> firstUse.putIfAbsent(record.target(), firstUse.size()));
      ready.sort(
          Comparator.comparing(each -> requireNonNull(firstUse.get(each.record().target()))));
    }
    List<List<NewRecord>> runs = runsOf(ready.stream().map(Ready::record).toList());
    return new Attempt() {
      @Override
      public void start(RecordAccess session) {
        (regroups ? List.of(records) : runs).forEach(session::reserve);
      }

      @Override
      public List<RowResult> write(RecordAccess session) {
        List<WriteOutcome> outcomes =
            runs.stream().flatMap(run -> session.create(run).stream()).toList();
        for (int i = 0; i < outcomes.size(); i++) {
          results[ready.get(i).position()] = result(ready.get(i), outcomes.get(i));
        }
        return Arrays.asList(results);
      }
    };
  }

  /** Fills in the references to rows that were created after the plan was made. */
  void resolve(List<PlannedRow> rows) {
    lateReferences.resolve(rows);
  }

  /**
   * Returns whether records that leave the same columns to their defaults may be gathered into one
   * insert. Their keys are reserved in order, so only a trigger could tell.
   */
  private synchronized boolean mayInsertInAnyOrder() {
    if (insertsInAnyOrder == null) {
      Mapping mapping = group.tables().get(0);
      Destination destination = destinations.get(mapping.destination());
      insertsInAnyOrder =
          group.tables().size() == 1
              && !mapping.defaulted().isEmpty()
              && mapping.spec().order().isEmpty()
              && destination.cycleSupport().createsCycles(mapping.target())
              && !destination.cycleSupport().linksCyclesAfterwards()
              && !destination.automation().triggers().existOn(mapping.target().table());
    }
    return insertsInAnyOrder;
  }

  private Ready translate(int position, PlannedRow row, Map<List<Long>, PlannedRow> inCycles) {
    Rejection fault = row.fault();
    if (fault != null) {
      throw new RejectedException(fault);
    }
    ReferenceTranslation translation =
        new ReferenceTranslation(
            row,
            reference -> {
              if (isDeferred(row, reference)) {
                return ReferenceTranslation.OnUnrestored.DEFER;
              }
              return partner(row, reference, inCycles) != null
                  ? ReferenceTranslation.OnUnrestored.LINK
                  : ReferenceTranslation.OnUnrestored.BLOCK;
            });
    Mapping mapping = row.mapping();
    String[] values = new String[mapping.fields().size()];
    // Check the row's own fields before its references, so that its own fault is not hidden behind
    // a failed parent.
    for (int round = 0; round < 2; round++) {
      for (int field = 0; field < values.length; field++) {
        if (mapping.isReference(field) == (round == 1)) {
          values[field] = translation.outgoing(row, field);
        }
      }
    }
    for (int reference = 0; reference < mapping.references().size(); reference++) {
      parents.requireKnown(row, reference);
    }
    return new Ready(position, row, translation, recordOf(row, values));
  }

  /** Builds the record to create, without the columns that are left to their defaults. */
  private NewRecord recordOf(PlannedRow row, @Nullable String[] values) {
    Target fullTarget = row.mapping().target();
    if (row.mapping().program().scriptInputs() == null && row.mapping().defaulted().isEmpty()) {
      return new NewRecord(fullTarget, values, row.cycleGroup());
    }
    int[] sent = IntStream.range(0, values.length).filter(i -> !row.isLeftOut(i)).toArray();
    Target narrowed =
        new Target(
            fullTarget.table(),
            Arrays.stream(sent).mapToObj(fullTarget.fields()::get).toList(),
            fullTarget.generated());
    return new NewRecord(
        targets.computeIfAbsent(narrowed, first -> first),
        Arrays.stream(sent).mapToObj(i -> values[i]).toArray(String[]::new),
        row.cycleGroup());
  }

  /**
   * Splits the records into runs that one insert can take: neighbours with the same target, and
   * whole cycle groups.
   */
  @SuppressWarnings("ReferenceEquality") // Equal targets are one object.
  private static List<List<NewRecord>> runsOf(List<NewRecord> records) {
    List<List<NewRecord>> runs = new ArrayList<>();
    for (int from = 0, to = 1; to <= records.size(); to++) {
      if (to == records.size()
          || (records.get(to).cycleGroup() == 0
              && records.get(to).target() != records.get(from).target())) {
        runs.add(records.subList(from, to));
        from = to;
      }
    }
    return runs;
  }

  private boolean isDeferred(PlannedRow row, int reference) {
    return row.defers(reference)
        || group.later().contains(row.mapping().references().get(reference).table().name());
  }

  /**
   * Returns the row of the same cycle group that a reference waits for, or null if there is none.
   */
  private @Nullable PlannedRow partner(
      PlannedRow row, int reference, Map<List<Long>, PlannedRow> inCycles) {
    if (row.cycleGroup() == 0 || !row.waitsFor(reference) || isDeferred(row, reference)) {
      return null;
    }
    PlannedRow other =
        inCycles.get(
            List.of(
                (long) row.mapping().references().get(reference).table().id(),
                row.target(reference)));
    return other != null && other.cycleGroup() == row.cycleGroup() ? other : null;
  }

  /**
   * Links a row's record to the others of its cycle group, or blocks the row if one of them cannot
   * be sent.
   */
  private void linkCycleGroup(
      Ready ready,
      Map<List<Long>, PlannedRow> inCycles,
      Map<PlannedRow, NewRecord> records,
      boolean broken,
      RowResult[] results) {
    PlannedRow row = ready.row();
    for (int i = 0; i < row.mapping().references().size(); i++) {
      PlannedRow other = partner(row, i, inCycles);
      if (other != null && broken) {
        results[ready.position()] = rejected(row, ReferenceTranslation.notRestored(row, i));
      } else if (other != null) {
        for (Reference.Slot slot : row.mapping().references().get(i).slots()) {
          ready.record().link(slot.field(), requireNonNull(records.get(other)), slot.column());
        }
      }
    }
  }

  private RowResult result(Ready ready, WriteOutcome outcome) {
    PlannedRow row = ready.row();
    if (!(outcome instanceof StoredRecord stored)) {
      return rejected(row, (Rejection) outcome);
    }
    for (int i = 0; i < row.mapping().references().size(); i++) {
      if (row.waitsFor(i) && isDeferred(row, i)) {
        return RowResult.of(row.rowId(), RowOutcome.UNLINKED, null)
            .withRecord(stored, Baseline.now(row, ready.translation()).encode())
            .withStatus(ReferenceTranslation.notRestored(row, i));
      }
    }

    String sent = row.isAsBackedUp() ? null : Baseline.now(row, ready.translation()).encode();
    return RowResult.of(row.rowId(), RowOutcome.CREATED, null).withRecord(stored, sent);
  }
}
