package dev.layover.restore;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.Change;
import dev.layover.connector.Dependent;
import dev.layover.connector.Earlier;
import dev.layover.connector.Held;
import dev.layover.connector.NewRecord;
import dev.layover.connector.Outcome;
import dev.layover.connector.RecordAccess;
import dev.layover.connector.Rejection;
import dev.layover.connector.Session;
import dev.layover.connector.Table;
import dev.layover.connector.Target;
import dev.layover.text.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Stands for a session that has no transactions. It reads for real, and answers each write as if it
 * had worked, so that the result can be journalled before the write is made.
 */
final class HeldBackWrites implements RecordAccess {
  private final Session session;
  private final List<NewRecord> creations = new ArrayList<>();
  private final List<Supplier<List<Outcome>>> changes = new ArrayList<>();

  /** For each write, the values that it sends. */
  private final List<ObjectNode> sent = new ArrayList<>();

  HeldBackWrites(Session session) {
    this.session = session;
  }

  /** What the nth write's record would be known by, if it is a creation. */
  @Nullable String claim(int write) {
    return creations.isEmpty()
        ? null
        : Json.write(requireNonNull(requireNonNull(creations.get(write).claim()).json()));
  }

  ObjectNode sent(int write) {
    return sent.get(write);
  }

  /** Makes the writes, which are all creations or else a single change. */
  List<Outcome> perform() {
    return creations.isEmpty() ? changes.get(0).get() : session.create(creations);
  }

  /** Whether nothing can have come of {@link #perform}. */
  boolean hadNoEffect() {
    return changes.isEmpty() && creations.stream().noneMatch(NewRecord::mayHaveLeft);
  }

  @Override
  public void reserve(List<NewRecord> records) {}

  @Override
  public List<Outcome> create(List<NewRecord> records) {
    session.reserve(records);
    List<Outcome> outcomes = new ArrayList<>();
    for (NewRecord record : records) {
      Rejection refusal = requireNonNull(record.claim()).refusal();
      if (refusal == null) {
        creations.add(record);
        sent.add(record.json());
      }
      outcomes.add(refusal != null ? refusal : new Held("", Json.write(record.json())));
    }
    return outcomes;
  }

  @Override
  public List<@Nullable Held> read(Table table, List<Held> known, boolean lock) {
    return session.read(table, known, lock);
  }

  @Override
  public List<List<Held>> find(
      Table table, List<Target.Field> fields, boolean ignoreCase, List<List<String>> keys) {
    return session.find(table, fields, ignoreCase, keys);
  }

  @Override
  public List<Outcome> update(Target target, List<Change> wanted) {
    return wanted.stream()
        .map(
            change ->
                foresee(
                    change.record(),
                    change.json(target),
                    () -> session.update(target, List.of(change))))
        .toList();
  }

  @Override
  public List<Outcome> putBack(Table table, List<Earlier> wanted) {
    return wanted.stream()
        .map(
            change ->
                foresee(
                    change.record(),
                    change.values(),
                    () -> session.putBack(table, List.of(change))))
        .toList();
  }

  @Override
  public List<Outcome> delete(Table table, List<Held> records, List<Dependent> dependents) {
    return records.stream()
        .map(
            record ->
                foresee(
                    record,
                    Json.object(),
                    () -> session.delete(table, List.of(record), dependents)))
        .toList();
  }

  private Outcome foresee(Held record, ObjectNode values, Supplier<List<Outcome>> write) {
    changes.add(write);
    sent.add(values);
    return new Held(
        record.resultId(), Json.write(((ObjectNode) Json.read(record.json())).setAll(values)));
  }
}
