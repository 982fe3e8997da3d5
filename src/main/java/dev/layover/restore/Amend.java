package dev.layover.restore;

import dev.layover.connector.Change;
import dev.layover.connector.Codes;
import dev.layover.connector.Held;
import dev.layover.connector.Outcome;
import dev.layover.connector.RejectedException;
import dev.layover.connector.Rejection;
import dev.layover.mapping.Mapping;
import dev.layover.postgres.Sql;
import dev.layover.restore.plan.PlannedRow;
import dev.layover.restore.plan.Translation;
import dev.layover.staging.Entry;
import dev.layover.staging.Result;
import dev.layover.staging.Verb;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Sets the references that were put off when a chunk's records were created. */
final class Amend implements Operation {
  private final Mapping mapping;
  private final Map<String, List<String>> fieldsByMapping;

  private record Edit(
      int position, PlannedRow row, Baseline baseline, Map<Integer, @Nullable String> values) {}

  Amend(Sql sql, Mapping mapping) {
    this.mapping = mapping;
    fieldsByMapping = Baseline.mappingsOf(sql, mapping.staged());
  }

  @Override
  public Entry.Action action() {
    return Entry.Action.UPDATE;
  }

  @Override
  public Attempt prepare(List<PlannedRow> rows) {
    Result[] results = new Result[rows.size()];
    List<Edit> edits = new ArrayList<>();
    for (int i = 0; i < results.length; i++) {
      try {
        edits.add(edit(i, rows.get(i)));
      } catch (RejectedException e) {
        results[i] = Result.failed(rows.get(i).rowId(), e.rejection());
      }
    }
    return session -> {
      List<@Nullable Held> found =
          session.read(
              mapping.target().table(),
              edits.stream().map(edit -> edit.row().held()).toList(),
              true);
      List<Edit> sent = new ArrayList<>();
      List<Change> changes = new ArrayList<>();
      for (int i = 0; i < edits.size(); i++) {
        Edit edit = edits.get(i);
        Held now = found.get(i);
        long rowId = edit.row().rowId();
        if (now == null) {
          results[edit.position()] =
              Result.failed(
                  rowId,
                  new Rejection(
                      Codes.RECORD_MISSING,
                      "its record is no longer in the destination: \""
                          + edit.row().held().resultId()
                          + "\""));
        } else if (edit.values().isEmpty()) {
          results[edit.position()] =
              new Result(
                  rowId,
                  Verb.LINKED,
                  edit.row().held(),
                  edit.baseline().encode(),
                  null,
                  now.json(),
                  null);
        } else if (edit.values().keySet().stream()
            .anyMatch(
                field ->
                    Records.differences(edit.row().held().json(), now.json())
                        .contains(mapping.fields().get(field).name()))) {
          results[edit.position()] =
              Result.failed(
                  rowId,
                  new Rejection(
                      Codes.CONFLICT, "someone has set this reference in the destination"));
        } else {
          sent.add(edit);
          changes.add(new Change(now, edit.values()));
        }
      }
      List<Outcome> outcomes = session.update(mapping.target(), changes);
      for (int i = 0; i < outcomes.size(); i++) {
        Edit edit = sent.get(i);
        results[edit.position()] =
            outcomes.get(i) instanceof Held held
                ? new Result(
                    edit.row().rowId(),
                    Verb.LINKED,
                    held,
                    edit.baseline().encode(),
                    changes.get(i).record().json(),
                    null,
                    null)
                : Result.failed(edit.row().rowId(), (Rejection) outcomes.get(i));
      }
      return List.of(results);
    };
  }

  private Edit edit(int position, PlannedRow row) {
    Translation translation = new Translation(row, reference -> Translation.Waiting.BLOCK);
    Baseline baseline = Baseline.of(row, fieldsByMapping);
    Map<Integer, @Nullable String> values = new TreeMap<>();
    for (int field = 0; field < mapping.fields().size(); field++) {
      if (mapping.isReference(field)
          && baseline.wasUnset(field)
          && baseline.differs(row, translation, field)) {
        values.put(field, translation.outgoing(row, field));
        baseline.take(row, translation, field);
      }
    }
    return new Edit(position, row, baseline, values);
  }
}
