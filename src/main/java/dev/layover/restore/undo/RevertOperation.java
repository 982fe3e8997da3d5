package dev.layover.restore.undo;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.mapping.model.Mapping;
import dev.layover.restore.MappedTables;
import dev.layover.restore.destination.DestinationReferences;
import dev.layover.restore.destination.Destinations;
import dev.layover.restore.destination.RecordComparison;
import dev.layover.restore.destination.RecordIdentities;
import dev.layover.restore.destination.RecordIdentity;
import dev.layover.restore.engine.CommitProtocol;
import dev.layover.restore.engine.Operation;
import dev.layover.restore.engine.Rounds;
import dev.layover.restore.plan.Baseline;
import dev.layover.spi.Capability;
import dev.layover.spi.Destination;
import dev.layover.spi.RecordAccess;
import dev.layover.spi.RecordTraits;
import dev.layover.spi.record.Deletion;
import dev.layover.spi.record.RecordRevert;
import dev.layover.spi.record.ReferringColumns;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.record.WriteOutcome;
import dev.layover.spi.schema.Table;
import dev.layover.staging.Staging;
import dev.layover.staging.journal.JournalEntry;
import dev.layover.staging.journal.RowOutcome;
import dev.layover.staging.journal.RowResult;
import dev.layover.staging.ledger.SideEffectStore;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Deletes records that Layover created and reverts fields that it updated, unless that would undo
 * someone else's work.
 */
final class RevertOperation implements Operation<JournalledWrite> {
  static final Rejection HIDDEN =
      new Rejection(
          StatusCodes.RECORD_MISSING,
          "its record cannot be read, and row-level security may be hiding it",
          "If it was deleted, set result_id to null.");

  private final Staging staging;
  private final String destinationName;
  private final RecordIdentity identity;
  private final JournalEntry.Action action;
  private final Table table;
  private final List<ReferringColumns> referringColumns;
  private final Destination destination;

  /** The fields that identify a record's parent. */
  private final List<String> parent;

  /**
   * The records of this table that a record which had to stay refers to. An API's search may not
   * find that child, and deleting its parent may delete it too.
   */
  private final Set<String> parentsOfLeft = ConcurrentHashMap.newKeySet();

  RevertOperation(
      Staging staging,
      Destinations destinations,
      RecordIdentities identities,
      MappedTables tables,
      JournalEntry.Header header,
      JournalEntry.Action action) {
    this.action = action;
    table = destinations.tableOf(header);
    destination = destinations.get(header.destination());
    this.staging = staging;
    destinationName = header.destination();
    Predicate<StagedTable> isWritten = candidate -> candidate.id() == header.tableId();
    StagedTable staged =
        tables.mappings().stream()
            .map(Mapping::staged)
            .filter(isWritten)
            .findFirst()
            .orElseGet(
                () ->
                    StagedTable.all(staging.sql()).values().stream()
                        .filter(isWritten)
                        .findFirst()
                        .orElseThrow());
    identity = identities.of(staged, destinationName, table, header.fields());
    parent =
        tables.mappings().stream()
            .filter(mapping -> mapping.staged().id() == header.tableId())
            .flatMap(
                mapping ->
                    mapping.fields().stream()
                        .filter(
                            field ->
                                field.column() != null
                                    && mapping.parent().contains(field.column())))
            .map(Mapping.Field::name)
            .toList();
    referringColumns =
        new DestinationReferences(destinations, tables.mappings(), header.destination()).to(table);
  }

  /**
   * Returns whether the table's records may refer to each other, so that the order of its chunks
   * matters.
   */
  boolean refersToItself() {
    return selfReferences().findAny().isPresent();
  }

  /**
   * Returns whether only the order of the rows keeps a parent from being deleted under a child that
   * stays.
   */
  boolean needsChildrenFirst() {
    return refersToItself() && !destination.has(Capability.FOREIGN_KEYS);
  }

  /** Returns the result ids of the records of its own table that a record refers to. */
  List<String> parentsInOwnTable(StoredRecord record) {
    JsonNode json = Json.read(record.json());
    return selfReferences()
        .filter(referring -> referring.referred().equals(table.key()))
        .flatMap(referring -> Stream.ofNullable(Json.text(json.get(referring.columns().get(0)))))
        .toList();
  }

  private Stream<ReferringColumns> selfReferences() {
    return referringColumns.stream()
        .filter(referring -> referring.table().fullName().equals(table.fullName()));
  }

  @Override
  public JournalEntry.Action action() {
    return action;
  }

  @Override
  public boolean isSerial(CommitProtocol protocol) {
    return protocol == CommitProtocol.CALLS;
  }

  @Override
  public @Nullable Object partitionOf(JournalledWrite row) {
    StoredRecord record = row.record();
    if (record == null || refersToItself()) {
      return this;
    }
    JsonNode json = Json.read(record.json());
    return parent.stream().anyMatch(json::hasNonNull)
        ? parent.stream().map(json::path).toList()
        : record.resultId();
  }

  @Override
  public RowResult rejected(JournalledWrite row, Rejection rejection) {
    StoredRecord record = row.record();
    if (record != null && needsChildrenFirst()) {
      parentsOfLeft.addAll(parentsInOwnTable(record));
    }
    return row.result(RowOutcome.LEFT).withStatus(rejection);
  }

  /** Expects the rows in reverse order of writing. */
  @Override
  public Attempt prepare(List<JournalledWrite> rows) {
    return session -> {
      Map<JournalledWrite, RowResult> results = new HashMap<>();
      for (List<JournalledWrite> round :
          Rounds.of(withRecords(rows, results), row -> requireNonNull(row.record()).resultId())) {
        Map<JournalledWrite, StoredRecord> deletions = revert(session, round, results);
        Iterator<WriteOutcome> outcomes =
            session.delete(table, List.copyOf(deletions.values()), referringColumns).iterator();
        deletions.forEach((row, now) -> results.put(row, deleted(row, now, outcomes.next())));
      }
      return rows.stream().map(row -> requireNonNull(results.get(row))).toList();
    };
  }

  /**
   * Returns the rows whose records must be read, and adds the results of the other rows to {@code
   * results}.
   */
  List<JournalledWrite> withRecords(
      List<JournalledWrite> rows, Map<JournalledWrite, RowResult> results) {
    List<JournalledWrite> toRead = new ArrayList<>();
    for (JournalledWrite row : rows) {
      if (row.obstacle() != null) {
        results.put(row, rejected(row, row.obstacle()));
      } else if (row.created() || row.before() != null) {
        toRead.add(row);
      } else {
        results.put(row, row.result(RowOutcome.RELEASED));
      }
    }
    return toRead;
  }

  Deletion deletion(StoredRecord record) {
    return new Deletion(table, record, referringColumns);
  }

  RowResult deleted(JournalledWrite row, StoredRecord record, WriteOutcome outcome) {
    return outcome instanceof Rejection rejection
        ? rejected(row, rejection)
        : row.result(RowOutcome.DELETED)
            .withRecord(new StoredRecord(record.resultId(), ""), null)
            .withBeforeAndAfter(record.json(), null);
  }

  /**
   * Reverts the rows' updates and adds their results to {@code results}. Returns the created
   * records that nobody has edited, locked for deletion.
   */
  Map<JournalledWrite, StoredRecord> revert(
      RecordAccess session, List<JournalledWrite> rows, Map<JournalledWrite, RowResult> results) {
    Iterator<@Nullable StoredRecord> currentRecords =
        session
            .read(table, rows.stream().map(row -> requireNonNull(row.record())).toList(), true)
            .iterator();
    Iterator<StoredRecord> expectations = expected(rows).iterator();
    Map<JournalledWrite, StoredRecord> deletions = new LinkedHashMap<>();
    Map<JournalledWrite, RecordRevert> reversions = new LinkedHashMap<>();
    for (JournalledWrite row : rows) {
      StoredRecord now = currentRecords.next();
      StoredRecord expected = expectations.next();
      if (now == null) {
        results.put(row, missing(row));
        continue;
      }
      List<String> revertedFields =
          row.created()
              ? List.of()
              : StoredRecord.differences(requireNonNull(row.before()), row.after()).stream()
                  .filter(row.header().fields()::contains)
                  .toList();
      List<String> edited =
          destination.recordTraits().edits(table, expected.json(), now.json()).stream()
              .filter(
                  field ->
                      row.created()
                          || row.outcome() == RowOutcome.DETACHED
                          || revertedFields.contains(field))
              .filter(field -> !isAlreadyPutBack(row, now, field))
              .toList();
      if (!edited.isEmpty()) {
        boolean isUnknown =
            destination.recordTraits().activityFields(table, now.json()).containsAll(edited);
        results.put(row, rejected(row, isUnknown ? activity(edited) : edited(edited)));
      } else if (row.created() && parentsOfLeft.contains(now.resultId())) {
        results.put(row, rejected(row, ReferringColumns.referredBy(table.shortName())));
      } else if (row.created()) {
        hiddenComments(row, now)
            .ifPresentOrElse(
                reason -> results.put(row, rejected(row, reason)), () -> deletions.put(row, now));
      } else if (!revertedFields.isEmpty()
          && !identity.isSame(session, expected, now, revertedFields)) {
        results.put(
            row,
            rejected(
                row,
                new Rejection(
                    StatusCodes.EDITED_SINCE,
                    "the record under its key has changed so much that it may be another")));
      } else if (revertedFields.isEmpty()) {
        results.put(
            row,
            reverted(row, new RecordRevert(now, revertedFields, now.json()), now)
                .withBeforeAndAfter(null, now.json()));
      } else {
        reversions.put(row, new RecordRevert(now, revertedFields, requireNonNull(row.before())));
      }
    }
    Iterator<WriteOutcome> putBack =
        session.putBack(table, List.copyOf(reversions.values())).iterator();
    reversions.forEach(
        (row, recordRevert) -> {
          WriteOutcome outcome = putBack.next();
          results.put(
              row,
              outcome instanceof StoredRecord after
                  ? reverted(row, recordRevert, after)
                  : rejected(row, (Rejection) outcome));
        });
    return deletions;
  }

  /** Asks only about a record whose activity fields have moved since Layover last wrote it. */
  private Optional<Rejection> hiddenComments(JournalledWrite row, StoredRecord now) {
    RecordTraits traits = destination.recordTraits();
    List<String> activity = traits.activityFields(table, now.json());
    return activity.isEmpty()
            || Collections.disjoint(
                activity, StoredRecord.differences(requireNonNull(row.record()).json(), now.json()))
        ? Optional.empty()
        : traits.hiddenComments(table, now, referringColumns);
  }

  /** Returns whether an undo that stopped between its calls may have reverted this field. */
  private boolean isAlreadyPutBack(JournalledWrite row, StoredRecord now, String field) {
    return !row.created()
        && row.outcome() != RowOutcome.DETACHED
        && destination.recordTraits().updatesInSteps(table)
        && !StoredRecord.differences(requireNonNull(row.before()), now.json()).contains(field);
  }

  private static Rejection activity(List<String> fields) {
    return new Rejection(
        StatusCodes.EDITED_SINCE,
        "something has happened to its record since, such as a comment: \""
            + String.join(", ", fields)
            + "\"",
        "Look at the record. If the application changes that field by itself, list it under \"volatile:\".");
  }

  static Rejection edited(List<String> fields) {
    return new Rejection(
        StatusCodes.EDITED_SINCE,
        "someone has edited its record since: \"" + String.join(", ", fields) + "\"");
  }

  /**
   * Returns the rows' records as they should be if nobody has edited them: as Layover left them,
   * plus the trigger effects of its later writes.
   */
  List<StoredRecord> expected(List<JournalledWrite> rows) {
    List<StoredRecord> records = rows.stream().map(row -> requireNonNull(row.record())).toList();
    return !records.isEmpty()
        ? staging.borrow(
            sql -> new SideEffectStore(sql).applied(destinationName, table.fullName(), records))
        : records;
  }

  private RowResult missing(JournalledWrite row) {
    if (destination.recordTraits().mayHideRecords(table)) {
      return rejected(row, HIDDEN);
    }
    // A record with no key is identified by its contents, so an edited one cannot be told from a
    // deleted one.
    boolean isGone =
        !table.key().isEmpty() && (row.created() || row.outcome() == RowOutcome.MATCHED);
    return isGone
        ? row.result(RowOutcome.RELEASED)
        : rejected(
            row,
            new Rejection(StatusCodes.RECORD_MISSING, "its record is no longer there as it was"));
  }

  /**
   * Returns the result of a revert. Fields that were reverted or left in conflict count as edited
   * again, so that a tweak can send them once more.
   */
  private static RowResult reverted(JournalledWrite row, RecordRevert change, StoredRecord after) {
    String before = change.record().json();
    String baselineRecord =
        RecordComparison.baselineAfterWrite(
            requireNonNull(row.record()).json(), before, after.json(), change.columns());
    // Where the revert restores someone else's edit, that must count as their edit again.
    StoredRecord stored =
        new StoredRecord(
            after.resultId(),
            row.overwritten() == null
                ? baselineRecord
                : RecordComparison.withFieldsOf(
                    baselineRecord, row.overwritten(), change.columns()));
    List<Integer> unsent =
        Stream.concat(change.columns().stream(), row.disputed().stream())
            .map(row.header().fields()::indexOf)
            .filter(field -> field >= 0)
            .toList();
    String baseline =
        Baseline.without(requireNonNull(row.sent()), unsent, row.outcome() == RowOutcome.DETACHED);
    RowOutcome outcome =
        switch (row.outcome()) {
          case MATCHED -> RowOutcome.RELEASED;
          case DETACHED -> RowOutcome.DETACHED;
          default -> RowOutcome.REVERTED;
        };
    return row.result(outcome)
        .withRecord(stored, baseline)
        .withBeforeAndAfter(before, after.json());
  }
}
