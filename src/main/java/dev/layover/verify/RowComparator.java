package dev.layover.verify;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.mapping.convert.ValueConverter;
import dev.layover.mapping.model.Mapping;
import dev.layover.project.TableSpec;
import dev.layover.restore.destination.ValueComparator;
import dev.layover.restore.destination.ValueComparator.Tolerance;
import dev.layover.restore.plan.Baseline;
import dev.layover.restore.plan.PlannedRow;
import dev.layover.restore.plan.ReferenceTranslation;
import dev.layover.restore.tweak.RowEdit;
import dev.layover.restore.tweak.UpdateOperation;
import dev.layover.restore.tweak.UpdateOperations;
import dev.layover.spi.Capability;
import dev.layover.spi.Destination;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Target;
import dev.layover.sql.Sql;
import dev.layover.staging.journal.JournalEntry;
import dev.layover.staging.ledger.KeptValueStore;
import dev.layover.staging.ledger.Verification;
import dev.layover.text.Json;
import dev.layover.text.Messages;
import dev.layover.value.TypedValue;
import dev.layover.value.ValueKind;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Compares one table's rows with their records, field by field. It is used by several threads at
 * once, and changes no state of its own.
 */
final class RowComparator {
  /** The staging types that a value from a formula or a lookup may have had. */
  private static final List<String> COMPUTED_TYPES =
      List.of("text", "numeric", "bool", "json", "timestamptz", "bytea");

  private final Mapping mapping;
  private final int[] fields;
  private final Map<String, JournalEntry.Header> headers;
  private final Set<KeptValueStore.KeptValue> keptValues;
  private final UpdateOperation update;
  private final Tolerance tolerance;

  /** Compares only the fields at the given positions. */
  RowComparator(
      Sql sql, Destination destination, UpdateOperations updates, Mapping mapping, int[] fields) {
    this.mapping = mapping;
    this.fields = fields;
    headers = Baseline.headersOf(sql, mapping.staged());
    keptValues = new KeptValueStore(sql).of(mapping.staged());
    update = updates.ofEdits(mapping);
    tolerance =
        destination.has(Capability.BLANK_IS_NULL)
            ? Tolerance.BLANK_IS_NULL
            : Tolerance.ANY_SPELLING;
  }

  /**
   * Compares a record with what its row sent.
   *
   * @param record null if the destination no longer has it
   * @param withBaseline whether the row was read with its history. If not, the record is compared
   *     with the row as it is staged now, and only if Layover created it
   */
  ComparedRecord compare(PlannedRow row, @Nullable StoredRecord record, boolean withBaseline) {
    RowEdit edit = withBaseline ? update.edit(row) : null;
    boolean isLinked = edit != null && edit.isLinked();
    boolean hasLostItsMatch = edit != null && edit.hasLostItsMatch();
    boolean waitsForTweak = edit != null && edit.isDue(false);
    BitSet compared = new BitSet();
    Map<Integer, Verification.Example> differences = new HashMap<>(0);
    int kept = 0;
    if (record != null && !isLinked && (withBaseline || row.wasCreated())) {
      JsonNode json = Json.read(record.json());
      ReferenceTranslation translation =
          new ReferenceTranslation(row, reference -> ReferenceTranslation.OnUnrestored.DEFER);
      Baseline baseline =
          withBaseline ? Baseline.of(row, row.lastWrite(), translation, headers) : null;
      for (int field : fields) {
        Column column = mapping.target().fields().get(field).column();
        JsonNode node = json.get(column.name());
        if (node == null
            || (baseline != null && !baseline.wasSent(row, field))
            || (node.isObject() && column.type().kind() == ValueKind.OTHER)) {
          continue;
        }
        String expected =
            baseline == null
                ? translation.value(field)
                : baseline.lastSentValue(row, translation, field);
        if ((!row.wasCreated() && !isWrittenOnMatch(field, expected))
            || (expected == null && mapping.defaulted().contains(field))) {
          continue;
        }
        compared.set(field);
        if (holds(row, field, node, expected, withBaseline)) {
          continue;
        }
        if (withBaseline
            && keptValues.contains(KeptValueStore.KeptValue.of(row.rowId(), column.name(), json))) {
          kept++;
        } else {
          differences.put(
              field, new Verification.Example("", brief(expected), brief(Json.text(node))));
        }
      }
    }
    return new ComparedRecord(
        row, record, compared, differences, kept, isLinked, hasLostItsMatch, waitsForTweak);
  }

  /**
   * Returns whether a match writes a field. A matched record keeps its key and the values that it
   * was matched by. Unless the project copies empty values, it also keeps those that are blank in
   * its row.
   */
  private boolean isWrittenOnMatch(int field, @Nullable String expected) {
    TableSpec.Match match = mapping.spec().match();
    return match == null
        || (match.then() == TableSpec.Then.UPDATE
            && !mapping.matchBy().contains(field)
            && !mapping.target().table().key().contains(mapping.fields().get(field).name())
            && (match.copyEmpty() || (expected != null && !expected.isBlank())));
  }

  /** Converts the expected value as a restore would, and returns whether the record holds it. */
  private boolean holds(
      PlannedRow row, int field, JsonNode node, @Nullable String expected, boolean withBaseline) {
    Target.Field target = mapping.target().fields().get(field);
    if (expected == null || mapping.isReference(field)) {
      return ValueComparator.holds(node, target, expected, tolerance);
    }
    if (withBaseline && Baseline.isDigest(expected)) {
      // If a long value has been edited since it was sent, only the digest of the sent one remains.
      return Baseline.isDigestOf(expected, Json.text(node)) || !node.isTextual();
    }
    if (!mapping.fields().get(field).isLate()) {
      return holdsConverted(node, target, () -> row.plan().converterOf(field).apply(expected));
    }
    // The type of a computed value is not stored, so each type that could spell it is tried.
    return COMPUTED_TYPES.stream()
        .filter(type -> canSpell(type, expected))
        .anyMatch(
            type ->
                holdsConverted(
                    node,
                    target,
                    () -> ValueConverter.any(new TypedValue(type, expected), target.column())));
  }

  private static boolean canSpell(String type, String value) {
    return switch (type) {
      case "bool" -> value.matches("[tf]");
      case "bytea" -> value.matches("\\\\x(\\p{XDigit}{2})*+");
      default -> true;
    };
  }

  private boolean holdsConverted(JsonNode node, Target.Field target, Supplier<String> converted) {
    try {
      return ValueComparator.holds(node, target, converted.get(), tolerance);
    } catch (RejectedException e) {
      return false;
    }
  }

  private static @Nullable String brief(@Nullable String value) {
    return value == null ? null : Messages.brief(value, 200).replace('\0', '\uFFFD');
  }
}
