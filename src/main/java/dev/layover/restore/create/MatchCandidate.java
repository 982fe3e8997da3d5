package dev.layover.restore.create;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.restore.destination.RecordComparison;
import dev.layover.restore.plan.Baseline;
import dev.layover.restore.plan.PlannedRow;
import dev.layover.restore.plan.ReferenceTranslation;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.schema.Target;
import dev.layover.staging.journal.RowOutcome;
import dev.layover.staging.journal.RowResult;
import dev.layover.text.Json;
import dev.layover.text.Names;
import dev.layover.value.Numbers;
import dev.layover.value.ValueKind;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A row that is being looked up in the destination.
 *
 * @param key the values to match by, as the destination spells them; empty if any is blank
 */
record MatchCandidate(
    PlannedRow row, MatchRule rule, ReferenceTranslation translation, List<String> key) {
  /** Computes a row's match key. Throws a {@link RejectedException} if the row cannot be sent. */
  static MatchCandidate of(PlannedRow row, MatchRule rule) {
    Rejection fault = row.fault();
    if (fault != null) {
      throw new RejectedException(fault);
    }
    ReferenceTranslation translation =
        new ReferenceTranslation(row, reference -> ReferenceTranslation.OnUnrestored.BLOCK);
    boolean isJson =
        row.mapping().fields().stream()
            .anyMatch(field -> field.destination().type().kind() == ValueKind.MEMBER);
    List<@Nullable String> key = new ArrayList<>();
    rule.by().forEach(field -> key.add(translation.outgoing(row, field)));
    boolean hasBlankPart =
        key.stream()
            .anyMatch(
                part ->
                    part == null || part.isBlank() || (isJson && part.matches("\"\\s*\"|null")));
    return new MatchCandidate(
        row,
        rule,
        translation,
        hasBlankPart ? List.of() : key.stream().map(String::valueOf).toList());
  }

  /**
   * Returns a value that is equal for any two keys that a destination might take for equal. A false
   * match only costs another round.
   */
  Object looseKey() {
    return key.isEmpty() ? row : key.stream().map(MatchCandidate::loose).toList();
  }

  /**
   * Returns whether the key is all ASCII. A collation may take other letters for equal in ways that
   * {@link #looseKey} cannot know, such as "ß" and "ss".
   */
  boolean hasPlainKey() {
    return key.stream().flatMapToInt(String::codePoints).noneMatch(letter -> letter > 127);
  }

  /**
   * Returns the values to write over a matched record, by field position. The record keeps its key
   * and the fields that it was matched by.
   */
  Map<Integer, @Nullable String> changesTo(JsonNode record) {
    Target target = row.mapping().target();
    Map<Integer, @Nullable String> values = new TreeMap<>();
    for (int field = 0; field < target.fields().size(); field++) {
      String staged = row.value(field);
      boolean kept =
          rule.by().contains(field)
              || target.table().key().contains(target.fields().get(field).column().name());
      if (!kept
          && !row.isAbsent(field)
          && !row.takesDefault(field)
          && (rule.match().copyEmpty() || (staged != null && !staged.isBlank()))) {
        String value = translation.outgoing(row, field);
        if (!RecordComparison.holds(record, target.fields().get(field), value)) {
          values.put(field, value);
        }
      }
    }
    return values;
  }

  /** Returns whether the record has the row's value in every field. */
  boolean isIdenticalTo(StoredRecord stored) {
    JsonNode record = Json.read(stored.json());
    List<Target.Field> fields = row.mapping().target().fields();
    return IntStream.range(0, fields.size())
        .allMatch(
            field ->
                translation.problem(field) == null
                    && RecordComparison.holds(record, fields.get(field), translation.value(field)));
  }

  /** Returns the result that gives the row this record. */
  RowResult matched(RowOutcome outcome, StoredRecord record) {
    return RowResult.of(row.rowId(), outcome, null)
        .withRecord(record, Baseline.now(row, translation).encode());
  }

  /** Returns a failed result whose message ends with the match key. */
  RowResult refused(String code, String problem) {
    String by =
        rule.by().stream()
            .map(field -> row.mapping().fields().get(field).name())
            .collect(joining(", "));
    String keyText = by.isEmpty() ? "" : " by " + by + ": \"" + String.join(", ", key) + "\"";
    return RowResult.failed(row.rowId(), null, new Rejection(code, problem + keyText));
  }

  private static String loose(String part) {
    BigDecimal number = Numbers.parse(part);
    return number == null ? Names.loose(part) : number.stripTrailingZeros().toString();
  }
}
