package dev.layover.restore.flow;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.layover.connector.Column;
import dev.layover.connector.Kind;
import dev.layover.connector.RejectedException;
import dev.layover.connector.Rejection;
import dev.layover.mapping.Mapping;
import dev.layover.mapping.Term;
import dev.layover.mapping.ZoneConversion;
import dev.layover.project.Value;
import dev.layover.restore.plan.PlannedRow;
import dev.layover.restore.plan.Translation;
import dev.layover.staging.Result;
import dev.layover.text.Json;
import dev.layover.text.Names;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One row on its way through its table's program. */
final class Passage {
  final PlannedRow row;

  /**
   * What hooks are told is about to happen: insert, update or, for a record that is only linked or
   * avoided, match.
   */
  String action;

  /** Whether none of its hooks has been called. */
  boolean fresh = true;

  /** The fields that {@code on_before} has given a value. */
  Map<String, Value> preset = Map.of();

  /** The staged columns that {@code on_before} has changed. */
  Map<String, Value> changed = Map.of();

  /** What became of it, once that is known. */
  @Nullable Result result;

  private final @Nullable Value[] values;

  Passage(PlannedRow row, String action) {
    this.row = row;
    this.action = action;
    values = new Value[row.mapping().program().size()];
  }

  boolean isLive() {
    return row.verdict() == null;
  }

  /** The first reason counts. */
  void stop(Rejection why) {
    if (isLive()) {
      row.setVerdict(why);
    }
  }

  boolean has(Term term) {
    return values[term.number()] != null;
  }

  Value get(Term term) {
    return requireNonNullElse(values[term.number()], Value.NULL);
  }

  void put(Term term, Value value) {
    values[term.number()] = value;
  }

  /** Takes other values for staged columns, and forgets what was made of the old ones. */
  void change(Map<String, Value> source) {
    Map<String, Term> columns = row.mapping().program().columns();
    Map<String, Value> now = all(columns);
    changed = new LinkedHashMap<>(source);
    changed.keySet().retainAll(columns.keySet());
    if (!changed.isEmpty()) {
      now.putAll(changed);
      Arrays.fill(values, null);
      now.forEach((name, value) -> put(requireNonNull(columns.get(name)), value));
    }
  }

  boolean hasChanged(List<String> columns) {
    return !changed.isEmpty() && columns.stream().anyMatch(changed::containsKey);
  }

  Map<String, Value> all(Map<String, Term> terms) {
    Map<String, Value> named = new LinkedHashMap<>();
    terms.forEach(
        (name, term) -> {
          if (has(term)) {
            named.put(name, get(term));
          }
        });
    return named;
  }

  /**
   * The fields as scripts see them: references as the destination's keys, and without those that
   * nothing has set.
   */
  Map<String, Value> target() {
    Translation translation = new Translation(row, reference -> Translation.Waiting.BLOCK);
    Map<String, Value> target = new LinkedHashMap<>();
    List<Mapping.Field> fields = row.mapping().fields();
    for (int i = 0; i < fields.size(); i++) {
      if (row.mapping().isReference(i)) {
        target.put(fields.get(i).name(), key(fields.get(i).destination(), translation.value(i)));
      } else if (!row.isAbsent(i)) {
        target.put(fields.get(i).name(), row.typed(i));
      }
    }
    return target;
  }

  /**
   * Takes over what a script has set. Returns a name that is no column it may set, if it used one.
   */
  Optional<String> take(Map<String, Value> changes) {
    List<String> names = row.mapping().target().fieldNames();
    for (Map.Entry<String, Value> change : changes.entrySet()) {
      Optional<String> name = Names.find(change.getKey(), names);
      if (name.isEmpty()) {
        return Optional.of(change.getKey());
      }
      give(names.indexOf(name.get()), change.getValue());
    }
    return Optional.empty();
  }

  /**
   * Sets a field from Python. A text for a JSON column is a JSON string, unless it spells an object
   * or a list and was no JSON string before.
   */
  void give(int field, Value value) {
    String text = value.text();
    boolean plain = text != null && value.kind() == Kind.TEXT && !text.matches("(?s)\\s*[\\[{].*");
    set(field, plain && isJson(field) ? new Value(Value.JSON_STRING, text) : value);
  }

  /**
   * Gives a late field its value, or stops the row if that has a time which cannot be converted.
   */
  void set(int field, Value value) {
    boolean scalar = value.equals(Value.JSON_NULL) || value.type().equals(Value.JSON_STRING);
    String text = value.text();
    ZoneConversion conversion = row.mapping().fields().get(field).conversion();
    try {
      row.set(
          field,
          scalar && isJson(field)
              ? new Value("json", text == null ? "null" : Json.write(text))
              : conversion == null ? value : conversion.apply(value));
    } catch (RejectedException e) {
      stop(e.rejection());
    }
  }

  private boolean isJson(int field) {
    return row.mapping().fields().get(field).destination().type().kind() == Kind.JSON;
  }

  /** A destination's key, as a number where its column holds numbers. */
  static Value key(Column column, @Nullable String text) {
    return new Value(column.type().intended() == Kind.INTEGER ? "int8" : "text", text);
  }
}
