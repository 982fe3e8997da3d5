package dev.layover.restore.tweak;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.mapping.model.Mapping;
import dev.layover.mapping.model.Reference;
import dev.layover.project.TableSpec;
import dev.layover.restore.destination.RecordComparison;
import dev.layover.restore.destination.ReplacedParents;
import dev.layover.restore.plan.Baseline;
import dev.layover.restore.plan.LastWrite;
import dev.layover.restore.plan.PlannedRow;
import dev.layover.restore.plan.ReferenceTranslation;
import dev.layover.spi.record.RecordChange;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.schema.Target;
import dev.layover.staging.journal.JournalEntry;
import dev.layover.staging.journal.RowOutcome;
import dev.layover.staging.journal.RowResult;
import dev.layover.staging.ledger.KeptValueStore;
import dev.layover.text.Json;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The edit of one restored row: how it differs from its {@link Baseline}, what to send for it, and
 * the result of sending that. {@link RowEditDetector} makes one for each row.
 */
public final class RowEdit {
  private final PlannedRow row;
  private final LastWrite lastWrite;
  private final ReferenceTranslation translation;
  private final Baseline baseline;

  /** The fields to send, unless someone has also changed them in the destination. */
  private final Set<Integer> changed = new TreeSet<>();

  /**
   * The fields to send whatever the destination holds, because a conflict was settled against it.
   */
  private final Set<Integer> forced = new TreeSet<>();

  /** The fields to count as sent, because a conflict was settled in favour of the destination. */
  private final Set<Integer> conceded = new TreeSet<>();

  /** The late fields that were computed again and have the same value. */
  private final Set<Integer> confirmed = new TreeSet<>();

  /** The fields that keep the value that a script gave them on insert. */
  private final Set<Integer> retained = new TreeSet<>();

  /** The names of the fields that are in conflict. */
  private final Set<String> disputed = new TreeSet<>();

  /** The converted values of the changed fields. */
  private final Map<Integer, @Nullable String> values = new TreeMap<>();

  private final boolean onlyLinks;
  private boolean mayBeReplaced;

  /**
   * Finds the fields to send.
   *
   * @param onlyLinks whether to consider only the references that were deferred when the record was
   *     created
   * @param scriptsSeeAction whether the table's scripts may treat an update differently from an
   *     insert
   */
  RowEdit(
      PlannedRow row,
      Map<String, JournalEntry.Header> headers,
      boolean onlyLinks,
      boolean scriptsSeeAction) {
    this.row = row;
    this.onlyLinks = onlyLinks;
    lastWrite = row.lastWrite();
    translation =
        new ReferenceTranslation(row, reference -> ReferenceTranslation.OnUnrestored.BLOCK);
    baseline = Baseline.of(row, lastWrite, translation, headers);
    List<Mapping.Field> fields = row.mapping().fields();
    boolean linked = isLinked();
    for (int field = 0; field < fields.size(); field++) {
      if (scriptsSeeAction && baseline.isScriptsEarlierChange(row, translation, field)) {
        retained.add(field);
      } else if (isFileInFolder() && !baseline.has(field)) {
        // The file was sent before its table had a subfolder and a date, and stays where it is.
        confirmed.add(field);
      } else if ((!linked || lastWrite.isEditedByHand(fields.get(field)))
          && (!onlyLinks || (row.mapping().isReference(field) && baseline.wasUnset(field)))
          && baseline.differs(row, translation, field)) {
        changed.add(field);
      } else if (!onlyLinks && fields.get(field).isLate() && baseline.isStale(row, field)) {
        confirmed.add(field);
      }
      for (LastWrite.Dispute dispute : lastWrite.disputes()) {
        if (dispute.concerns(fields.get(field)) && dispute.settled() != null) {
          (dispute.sendsStagedValue() ? forced : conceded).add(field);
        } else if (dispute.concerns(fields.get(field)) && !changed.contains(field)) {
          disputed.add(dispute.name());
        }
      }
    }
    changed.addAll(forced);
    changed.removeAll(conceded);
  }

  /**
   * Returns whether the row is only linked to somebody else's record. Such a record follows edits
   * by hand, but neither the source nor the playbook.
   */
  public boolean isLinked() {
    TableSpec.Match match = row.mapping().spec().match();
    return lastWrite.action() == null
        || (lastWrite.action().equals(RowOutcome.MATCHED.word())
            && (match == null || match.then() != TableSpec.Then.UPDATE));
  }

  /**
   * Returns whether the source or the playbook has changed the fields that a linked row was matched
   * by, so that the link may now be wrong.
   */
  public boolean hasLostItsMatch() {
    List<Mapping.Field> fields = row.mapping().fields();
    return isLinked()
        && lastWrite.action() != null
        && row.mapping().matchBy().stream()
            .anyMatch(
                field ->
                    !row.mapping().isReference(field)
                        && !lastWrite.isEditedByHand(fields.get(field))
                        && baseline.hasOtherInputs(row, translation, field));
  }

  /** Returns the record's values that a settled conflict keeps in place of the staged ones. */
  List<KeptValueStore.KeptValue> keptValues(StoredRecord now) {
    return conceded.stream()
        .map(
            field ->
                KeptValueStore.KeptValue.of(
                    row.rowId(), row.mapping().fields().get(field).name(), Json.read(now.json())))
        .toList();
  }

  /**
   * Returns whether a tweak has work for this row: fields to send, a conflict to settle, or an
   * error to clear because its cause was reverted. A skipped update waits for a retry, or for the
   * row or its rules to change.
   */
  public boolean isDue(boolean retrying) {
    if (lastWrite.code().equals(StatusCodes.SKIPPED)
        && !retrying
        && !changed.isEmpty()
        && changed.stream().allMatch(field -> baseline.isHeldBack(row, field))) {
      return false;
    }
    return !changed.isEmpty()
        || !(lastWrite.code().isEmpty() || lastWrite.code().equals(StatusCodes.CONFLICT))
        || row.fault() != null
        || lastWrite.disputes().stream().anyMatch(dispute -> dispute.settled() != null);
  }

  private boolean isFileInFolder() {
    TableSpec spec = row.mapping().spec();
    return spec.isAttachmentTable()
        && requireNonNull(spec.attachments()).to().containsKey("folder");
  }

  StoredRecord storedRecord() {
    return lastWrite.record();
  }

  /** Returns the names of the columns to send. */
  List<String> changedColumns() {
    return changed.stream().map(field -> row.mapping().fields().get(field).name()).toList();
  }

  /**
   * Converts the values to send. Returns the row's result if that is known without the destination,
   * and otherwise empty.
   */
  Optional<RowResult> prepare(ReplacedParents parents) {
    Rejection fault = row.fault();
    // With nothing to send, there is no update for a rule to forbid.
    boolean nothingToForbid =
        fault != null
            && changed.isEmpty()
            && Set.of(StatusCodes.SKIPPED, StatusCodes.RULE_FAILED).contains(fault.code());
    if (fault != null && !nothingToForbid) {
      return Optional.of(fault.code().equals(StatusCodes.SKIPPED) ? skipped(fault) : failed(fault));
    }
    try {
      changed.forEach(this::requireValue);
      changed.forEach(field -> values.put(field, translation.outgoing(row, field)));
      requireKnownParents(parents);
    } catch (RejectedException e) {
      return Optional.of(failed(e.rejection()));
    }
    // The row shares its record with another and now differs from it, so it needs a record of its
    // own.
    boolean needsOwnRecord =
        RowOutcome.COLLAPSED.word().equals(lastWrite.action()) && !changed.isEmpty();
    return needsOwnRecord
        ? Optional.of(RowResult.of(row.rowId(), RowOutcome.RELEASED, storedRecord().resultId()))
        : Optional.empty();
  }

  /**
   * Returns the change to make to the current record. It leaves out values that the record already
   * has, and notes a conflict for each field that others have changed.
   */
  RecordChange changeTo(StoredRecord now, boolean isSameRecord) {
    mayBeReplaced = !isSameRecord;
    List<String> changedByOthers = StoredRecord.differences(storedRecord().json(), now.json());
    JsonNode record = Json.read(now.json());
    Map<Integer, @Nullable String> sent = new TreeMap<>();
    values.forEach(
        (field, value) -> {
          Target.Field target = row.mapping().target().fields().get(field);
          if (RecordComparison.holds(record, target, value)) {
            return;
          }
          if ((mayBeReplaced || changedByOthers.contains(target.column().name()))
              && !forced.contains(field)) {
            disputed.add(target.column().name());
          } else {
            sent.put(field, value);
          }
        });
    return new RecordChange(now, sent);
  }

  /**
   * Returns the result of the update. A field in conflict goes into the baseline too, so that it is
   * not sent again until it is edited again or settled.
   */
  RowResult resultOf(RecordChange change, StoredRecord after) {
    Stream.of(changed, conceded, confirmed)
        .flatMap(Set::stream)
        .forEach(field -> baseline.markSent(row, translation, field));
    retained.stream()
        .filter(field -> !changed.contains(field))
        .forEach(field -> baseline.keep(row, field));
    List<String> writtenColumns =
        changed.stream()
            .map(field -> row.mapping().fields().get(field).name())
            .filter(name -> !disputed.contains(name))
            .toList();
    String before = change.record().json();
    StoredRecord stored =
        new StoredRecord(
            after.resultId(),
            RecordComparison.baselineAfterWrite(
                storedRecord().json(), before, after.json(), writtenColumns));

    RowResult result =
        RowResult.of(row.rowId(), outcomeOf(change), storedRecord().resultId())
            .withRecord(stored, baseline.encode())
            .withBeforeAndAfter(change.values().isEmpty() ? null : before, after.json())
            .withOverwritten(
                forced.isEmpty() || storedRecord().json().isEmpty() ? null : storedRecord().json());
    return disputed.isEmpty()
        ? result
        : result.withConflicts(List.copyOf(disputed)).withStatus(conflict());
  }

  private RowOutcome outcomeOf(RecordChange change) {
    if (!disputed.isEmpty()) {
      return RowOutcome.CONFLICT;
    }
    if (onlyLinks) {
      return RowOutcome.LINKED;
    }
    return change.values().isEmpty() ? RowOutcome.UNCHANGED : RowOutcome.UPDATED;
  }

  private Rejection conflict() {
    String fields = ": \"" + String.join(", ", disputed) + "\"";
    return mayBeReplaced
        ? new Rejection(
            StatusCodes.CONFLICT,
            "its key in the destination may now be another record's" + fields,
            "If it is another record, set result_id to null to create this one again. If it is the same: layover conflicts --take staging")
        : new Rejection(StatusCodes.CONFLICT, "changed in the destination as well" + fields, "");
  }

  /**
   * Throws a {@link RejectedException} if an edited reference leads to a record that may have been
   * replaced.
   */
  private void requireKnownParents(ReplacedParents parents) {
    List<Reference> references = row.mapping().references();
    IntStream.range(0, references.size())
        .filter(
            i ->
                references.get(i).slots().stream().anyMatch(slot -> changed.contains(slot.field())))
        .forEach(i -> parents.requireKnown(row, i));
  }

  private void requireValue(int field) {
    if (row.takesDefault(field)) {
      throw new RejectedException(
          new Rejection(
              StatusCodes.CANNOT_CHANGE,
              row.mapping().fields().get(field).name()
                  + " has become null, and a default applies only to a new record",
              "Give the row a value."));
    }
  }

  RowResult failed(Rejection rejection) {
    return RowResult.failed(row.rowId(), storedRecord().resultId(), rejection);
  }

  private RowResult skipped(Rejection rejection) {
    changed.forEach(field -> baseline.holdBack(row, field));
    return failed(rejection).withRecord(storedRecord(), baseline.encode());
  }
}
