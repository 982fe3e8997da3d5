package dev.layover.restore.create;

import static java.util.Objects.requireNonNull;

import dev.layover.mapping.model.Mapping;
import dev.layover.restore.destination.ChosenRecords;
import dev.layover.restore.engine.CommitProtocol;
import dev.layover.restore.engine.Operation;
import dev.layover.restore.engine.Rounds;
import dev.layover.restore.engine.Scheduler;
import dev.layover.restore.plan.Plan;
import dev.layover.restore.plan.PlannedRow;
import dev.layover.spi.RecordAccess;
import dev.layover.spi.UnavailableException;
import dev.layover.spi.record.RecordChange;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.record.WriteOutcome;
import dev.layover.spi.schema.Table;
import dev.layover.staging.journal.JournalEntry;
import dev.layover.staging.journal.RowOutcome;
import dev.layover.staging.journal.RowResult;
import dev.layover.text.Json;
import dev.layover.text.Messages;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Looks a chunk's rows up in the destination, and creates only those that are not there.
 *
 * <p>Chunks that share a match key are written one at a time, and each chunk in rounds that have a
 * key only once. So two rows with one key never make two records: the second shares the first's
 * record if their values are equal, and fails if not.
 */
final class MatchOperation implements Operation<PlannedRow> {

  private final CreateOperation create;
  private final KeysInFlight inFlight = new KeysInFlight();
  private final Map<Plan, MatchRule> rules = new HashMap<>();
  private final Map<Plan, RecordOwners> owners = new HashMap<>();

  MatchOperation(CreateOperation create, List<Plan> plans, Function<Plan, RecordOwners> ownersOf) {
    this.create = create;
    plans.forEach(plan -> rules.put(plan, MatchRule.of(plan)));
    plans.stream()
        .filter(plan -> plan.mapping().spec().match() != null)
        .forEach(plan -> owners.put(plan, ownersOf.apply(plan)));
  }

  /** Returns whether a table's rows have to be looked up before they are created. */
  static boolean isNeeded(Plan plan) {
    return !plan.mapping().spec().create() || !MatchRule.of(plan).by().isEmpty();
  }

  @Override
  public JournalEntry.Action action() {
    return JournalEntry.Action.CREATE;
  }

  @Override
  public boolean isSerial(CommitProtocol protocol) {
    return protocol == CommitProtocol.CALLS || create.isSerial(protocol);
  }

  /** A record gets its owner only when its transaction has committed. */
  @Override
  public boolean sharesTransactions() {
    return false;
  }

  /**
   * Claims the chunk's keys in its turn, so that of two rows with one key the earlier goes first.
   */
  @Override
  public List<RowResult> whenFree(
      List<PlannedRow> rows, Scheduler.Turn turn, Supplier<List<RowResult>> write) {
    Set<Object> keys = looseKeys(rows);
    turn.await();
    return inFlight.whileHolding(keys, write);
  }

  /** Returns the rows' loose keys, or null if those may not show which rows match one record. */
  private @Nullable Set<Object> looseKeys(List<PlannedRow> rows) {
    create.resolve(rows);
    Set<Object> keys = new HashSet<>();
    for (PlannedRow row : rows) {
      try {
        MatchCandidate candidate = candidateOf(row);
        if (!candidate.hasPlainKey()) {
          return null;
        }
        keys.add(candidate.looseKey());
      } catch (RejectedException failsInPrepare) {
        keys.add(row);
      }
    }
    return keys;
  }

  /**
   * Puts rows with the same match key in one partition. All rows share a partition if the key is
   * not known yet, or if they also have to be ordered by parent.
   */
  @Override
  public Object partitionOf(PlannedRow row) {
    Mapping mapping = row.mapping();
    if (!mapping.parent().isEmpty()
        || row.parent() != null
        || requireNonNull(rules.get(row.plan())).by().stream()
            .anyMatch(
                field -> mapping.isReference(field) || mapping.fields().get(field).isLate())) {
      return this;
    }
    try {
      return candidateOf(row).looseKey();
    } catch (RejectedException e) {
      return row;
    }
  }

  @Override
  public RowResult rejected(PlannedRow row, Rejection rejection) {
    return create.rejected(row, rejection);
  }

  @Override
  public void committed(List<PlannedRow> rows, List<RowResult> results) {
    create.committed(rows, results);
    Map<PlannedRow, RowResult> byRow = new HashMap<>();
    IntStream.range(0, rows.size()).forEach(i -> byRow.put(rows.get(i), results.get(i)));
    owners.forEach((plan, recordOwners) -> recordOwners.add(newOwners(plan, byRow)));
  }

  /** Returns the rows of one table that have got a record of their own, by result id. */
  private static Map<String, PlannedRow> newOwners(Plan plan, Map<PlannedRow, RowResult> results) {
    Map<String, PlannedRow> rows = new HashMap<>();
    results.forEach(
        (row, result) -> {
          if (row.plan().equals(plan)
              && result.held() != null
              && result.verb() != RowOutcome.COLLAPSED) {
            rows.put(result.held().resultId(), row);
          }
        });
    return rows;
  }

  @Override
  public Attempt prepare(List<PlannedRow> rows) {
    create.resolve(rows);
    Map<PlannedRow, RowResult> results = new HashMap<>();
    List<MatchCandidate> candidates = new ArrayList<>();
    for (PlannedRow row : rows) {
      try {
        candidates.add(candidateOf(row));
      } catch (RejectedException e) {
        results.put(row, rejected(row, e.rejection()));
      }
    }
    List<List<MatchCandidate>> rounds = Rounds.of(candidates, MatchCandidate::looseKey);
    return new Attempt() {
      private @Nullable Runnable firstWrites;

      /** Looks the first round up, so that new keys are reserved in chunk order. */
      @Override
      public void start(RecordAccess session) {
        firstWrites = rounds.isEmpty() ? null : startRound(session, rounds.get(0), results);
      }

      @Override
      public List<RowResult> write(RecordAccess session) {
        for (int i = 0; i < rounds.size(); i++) {
          (i == 0 && firstWrites != null
                  ? firstWrites
                  : startRound(session, rounds.get(i), results))
              .run();
        }
        return rows.stream().map(row -> requireNonNull(results.get(row))).toList();
      }
    };
  }

  /** Looks a round's rows up, and returns the updates and creations that remain to be done. */
  private Runnable startRound(
      RecordAccess session, List<MatchCandidate> round, Map<PlannedRow, RowResult> results) {
    Map<Plan, Map<MatchCandidate, StoredRecord>> toUpdate = new LinkedHashMap<>();
    round.stream()
        .collect(
            Collectors.groupingBy(
                candidate -> candidate.row().plan(), LinkedHashMap::new, Collectors.toList()))
        .forEach((plan, ofTable) -> toUpdate.put(plan, lookUp(session, ofTable, results)));
    List<PlannedRow> missing =
        round.stream()
            .filter(
                candidate ->
                    !requireNonNull(toUpdate.get(candidate.row().plan())).containsKey(candidate))
            .map(MatchCandidate::row)
            .filter(row -> !results.containsKey(row))
            .toList();
    Attempt creation = create.prepare(missing);
    creation.start(session);
    return () -> {
      toUpdate.forEach((plan, matches) -> update(session, plan.mapping(), matches, results));
      Iterator<RowResult> created = creation.write(session).iterator();
      missing.forEach(row -> results.put(row, created.next()));
    };
  }

  private MatchCandidate candidateOf(PlannedRow row) {
    return MatchCandidate.of(row, requireNonNull(rules.get(row.plan())));
  }

  /** Adds the results of one table's rows that need no write, and returns the records to update. */
  private Map<MatchCandidate, StoredRecord> lookUp(
      RecordAccess session, List<MatchCandidate> rows, Map<PlannedRow, RowResult> results) {
    MatchRule rule = rows.get(0).rule();
    Mapping mapping = rows.get(0).row().mapping();
    ChosenRecords chosen =
        rule.match().choosesRecords()
            ? new ChosenRecords(rule.match(), mapping.target().fields().get(rule.by().get(0)))
            : null;
    if (chosen != null) {
      linkChosen(
          session,
          chosen,
          rows,
          results,
          row -> row.key().stream().findFirst().flatMap(chosen::pairOf));
    }
    List<MatchCandidate> keyed =
        rows.stream()
            .filter(
                candidate -> !candidate.key().isEmpty() && !results.containsKey(candidate.row()))
            .toList();
    List<List<StoredRecord>> matchesByRow =
        session.find(
            mapping.target().table(),
            rule.by().stream().map(mapping.target().fields()::get).toList(),
            rule.match().ignoreCase(),
            keyed.stream().map(MatchCandidate::key).toList());
    Plan plan = rows.get(0).row().plan();
    Map<String, PlannedRow> ownersById = new HashMap<>();
    boolean takesRecords = rule.takesRecords();
    if (takesRecords) {
      ownersById.putAll(
          requireNonNull(owners.get(plan))
              .of(
                  matchesByRow.stream()
                      .flatMap(List::stream)
                      .map(StoredRecord::resultId)
                      .toList()));
      ownersById.putAll(newOwners(plan, results));
    }
    Map<MatchCandidate, StoredRecord> toUpdate = new LinkedHashMap<>();
    for (int i = 0; i < keyed.size(); i++) {
      MatchCandidate candidate = keyed.get(i);
      List<StoredRecord> records = matchesByRow.get(i);
      if (records.isEmpty() || (rule.collapsing() && !candidate.isIdenticalTo(records.get(0)))) {
        continue;
      }
      if (records.size() > 1 && !rule.collapsing()) {
        results.put(
            candidate.row(),
            candidate.refused(StatusCodes.MATCH_AMBIGUOUS, "several records match"));
        continue;
      }
      PlannedRow owner =
          takesRecords ? ownersById.putIfAbsent(records.get(0).resultId(), candidate.row()) : null;
      if (owner != null) {
        results.put(candidate.row(), shared(candidate, owner, records.get(0)));
        continue;
      }
      switch (rule.match().then()) {
        case LINK ->
            results.put(
                candidate.row(),
                candidate.matched(
                    rule.collapsing() ? RowOutcome.COLLAPSED : RowOutcome.MATCHED, records.get(0)));
        case UPDATE -> toUpdate.put(candidate, records.get(0));
        case SKIP ->
            results.put(
                candidate.row(), candidate.refused(StatusCodes.SKIPPED, "a record matches"));
        case ERROR ->
            results.put(
                candidate.row(), candidate.refused(StatusCodes.MATCH_FOUND, "a record matches"));
      }
    }
    if (chosen != null) {
      linkChosen(session, chosen, rows, results, row -> chosen.fallback());
    }
    if (!mapping.spec().create()) {
      rows.stream()
          .filter(
              candidate ->
                  !results.containsKey(candidate.row()) && !toUpdate.containsKey(candidate))
          .forEach(
              candidate ->
                  results.put(
                      candidate.row(),
                      candidate.refused(
                          StatusCodes.NO_MATCH,
                          "the table says \"create: false\", and no record matches")));
    }
    return toUpdate;
  }

  /** Links each row that has no result yet to the record whose key the function gives, if any. */
  private void linkChosen(
      RecordAccess session,
      ChosenRecords chosen,
      List<MatchCandidate> rows,
      Map<PlannedRow, RowResult> results,
      Function<MatchCandidate, Optional<String>> keyOf) {
    Map<String, List<StoredRecord>> found = new HashMap<>();
    for (MatchCandidate candidate : rows) {
      String key =
          results.containsKey(candidate.row()) ? null : keyOf.apply(candidate).orElse(null);
      if (key != null) {
        Table table = candidate.row().mapping().target().table();
        List<StoredRecord> records =
            found.computeIfAbsent(
                key,
                same ->
                    session
                        .find(
                            table,
                            List.of(chosen.field()),
                            chosen.match().ignoreCase(),
                            List.of(List.of(key)))
                        .get(0));
        results.put(
            candidate.row(),
            records.size() == 1
                ? candidate.matched(RowOutcome.MATCHED, records.get(0))
                : rejected(candidate.row(), chosen.rejection(key, records.size())));
      }
    }
  }

  private void update(
      RecordAccess session,
      Mapping mapping,
      Map<MatchCandidate, StoredRecord> matches,
      Map<PlannedRow, RowResult> results) {
    Iterator<@Nullable StoredRecord> locked =
        session.read(mapping.target().table(), List.copyOf(matches.values()), true).iterator();
    Map<MatchCandidate, RecordChange> changes = new LinkedHashMap<>();
    for (MatchCandidate candidate : matches.keySet()) {
      StoredRecord now = locked.next();
      if (now == null) {
        throw new UnavailableException("A record was deleted as it was being matched.");
      }
      try {
        RecordChange change = new RecordChange(now, candidate.changesTo(Json.read(now.json())));
        if (change.values().isEmpty()) {
          results.put(candidate.row(), candidate.matched(RowOutcome.MATCHED, now));
        } else {
          changes.put(candidate, change);
        }
      } catch (RejectedException e) {
        results.put(candidate.row(), rejected(candidate.row(), e.rejection()));
      }
    }
    Iterator<WriteOutcome> outcomes =
        session.update(mapping.target(), List.copyOf(changes.values())).iterator();
    changes.forEach(
        (candidate, change) -> {
          WriteOutcome outcome = outcomes.next();
          results.put(
              candidate.row(),
              outcome instanceof StoredRecord after
                  ? candidate
                      .matched(RowOutcome.MATCHED, after)
                      .withBeforeAndAfter(change.record().json(), null)
                  : rejected(candidate.row(), (Rejection) outcome));
        });
  }

  /**
   * Returns the result of a row that matches the record of another row: shared if they are equal,
   * and otherwise failed.
   */
  private RowResult shared(MatchCandidate candidate, PlannedRow owner, StoredRecord record) {
    List<String> differences = RecordOwners.differences(candidate.row(), owner);
    return differences.isEmpty()
        ? candidate.matched(RowOutcome.COLLAPSED, record)
        : rejected(
            candidate.row(),
            new Rejection(
                StatusCodes.MATCH_SHARED,
                "it matches the record of another staged row, which has other values: \"row_id "
                    + owner.rowId()
                    + "\"",
                "They differ in "
                    + Messages.list(differences)
                    + ". If they are one, set row_merged_into (recipe merge-shared); if not, match by more fields."));
  }
}
