package dev.layover.restore.plan;

import dev.layover.mapping.model.Mapping;
import dev.layover.sql.CopyText;
import dev.layover.sql.Sql;
import dev.layover.staging.journal.JournalEntry;
import dev.layover.staging.journal.JournalStore;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Digest;
import dev.layover.text.Json;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A row's fields as they were last sent: each field's value and, for a reference or a computed
 * field, the input that it was made from. Edit detection compares a row with its baseline. A long
 * value is stored as its digest.
 */
public final class Baseline {
  private static final int LONGEST = 1_024;

  /**
   * Marks a field as not sent. No value equals it, because a value that starts like a digest is
   * itself stored as a digest.
   */
  private static final String UNSENT = "sha256:";

  /** Separates a reference's input from its translation, where a script sent another value. */
  private static final String OVERRIDDEN = " instead of ";

  private final int size;
  private final @Nullable String[] line;
  private final BitSet known = new BitSet();

  private Baseline(int size) {
    this.size = size;
    line = new String[2 * size];
  }

  /** Returns the baseline that the row would have if it were sent now. */
  public static Baseline now(PlannedRow row, ReferenceTranslation translation) {
    Baseline baseline = new Baseline(row.mapping().fields().size());
    for (int field = 0; field < baseline.size; field++) {
      baseline.markSent(row, translation, field);
    }
    return baseline;
  }

  /**
   * Returns a row's last baseline, which may have been stored under a mapping with other fields. If
   * the journal has none, the row was sent as it was first backed up, or was linked by hand with
   * the values that it had then.
   */
  public static Baseline of(
      PlannedRow row,
      LastWrite lastWrite,
      ReferenceTranslation translation,
      Map<String, JournalEntry.Header> headers) {
    JournalEntry.Header currentHeader = row.header();
    Baseline baseline = new Baseline(currentHeader.fields().size());
    JournalEntry.Header sentHeader = headers.getOrDefault(lastWrite.mapping(), currentHeader);
    @Nullable String[] stored = lastWrite.sent() == null ? null : CopyText.decode(lastWrite.sent());
    for (int field = 0; field < baseline.size; field++) {
      int at =
          sentHeader.mapping().equals(currentHeader.mapping())
              ? field
              : sentHeader.fields().indexOf(currentHeader.fields().get(field));
      if (at < 0) {
        continue;
      }
      String earlier = shortened(lastWrite.earlier().get(field));
      String input = shortened(row.input(field));
      // In a row that was linked by hand, a scripted field counts as edited only if its own
      // columns changed.
      boolean unedited =
          Objects.equals(earlier, input)
              || (row.mapping().fields().get(field).isLate()
                  && input != null
                  && input.startsWith(earlier + " "));
      if (stored != null) {
        baseline.set(field, stored[at], stored[sentHeader.fields().size() + at]);
      } else if (!sentHeader.columns().get(at).equals(currentHeader.columns().get(field))) {
        baseline.set(field, UNSENT, UNSENT);
      } else if (!row.mapping().isReference(field)
          && row.mapping().fields().get(field).column() != null) {
        baseline.set(field, earlier, null);
      } else if (earlier == null && row.mapping().defaulted().contains(field)) {
        // What the record holds is the destination's default, and was never sent.
        baseline.set(field, null, null);
      } else if (lastWrite.mapping() != null) {
        baseline.set(
            field,
            shortened(
                Json.text(
                    Json.read(lastWrite.record().json()).get(currentHeader.fields().get(field)))),
            earlier);
      } else {
        baseline.set(
            field,
            unedited ? shortened(translation.value(field)) : UNSENT,
            unedited ? input : earlier);
      }
    }
    return baseline;
  }

  /**
   * Returns a stored baseline in which the fields at these positions count as unsent or, with
   * {@code asDeferred}, as deferred references.
   */
  public static String without(String stored, List<Integer> fields, boolean asDeferred) {
    @Nullable String[] line = CopyText.decode(stored);
    for (int field : fields) {
      line[field] = asDeferred ? null : UNSENT;
      line[line.length / 2 + field] = line[field];
    }
    return CopyText.encode(line);
  }

  /**
   * Returns the journal header of every mapping that a table's rows were written under, by the
   * mapping's fingerprint.
   */
  public static Map<String, JournalEntry.Header> headersOf(Sql sql, StagedTable table) {
    return new JournalStore(sql).headersByMapping(table);
  }

  /**
   * Records a field as sent with its present value. A deferred reference is recorded as null, so
   * that it still shows as unsent.
   */
  public void markSent(PlannedRow row, ReferenceTranslation translation, int field) {
    set(
        field,
        shortened(translation.value(field)),
        translation.isDeferred(field)
            ? null
            : row.mapping().isReference(field) && row.given(field) != null
                ? overridden(row, translation, field)
                : shortened(row.input(field)));
  }

  /**
   * Returns true if a script changed the field when it was last sent, has not changed it this time,
   * and the field's own columns are unchanged.
   */
  public boolean isScriptsEarlierChange(
      PlannedRow row, ReferenceTranslation translation, int field) {
    String input = line[size + field];
    return row.mapping().isReference(field)
        ? row.given(field) == null && overridden(row, translation, field).equals(input)
        : row.isComputed()
            && row.mapping().fields().get(field).role() == Mapping.Field.Role.SCRIPTED
            && !row.isScripted(field)
            && !row.mapping().fields().get(field).expression().readsTables()
            && input != null
            && input.startsWith(row.ownInput(field) + " ");
  }

  /**
   * Returns whether the columns that a field is made from have changed, other than in letter case.
   */
  public boolean hasOtherInputs(PlannedRow row, ReferenceTranslation translation, int field) {
    return known.get(field)
        && (row.mapping().fields().get(field).isLate()
            ? !String.valueOf(line[size + field]).startsWith(String.valueOf(row.ownInput(field)))
            : !String.valueOf(line[field])
                .equalsIgnoreCase(String.valueOf(shortened(translation.value(field)))));
  }

  /** Keeps a field's last value, and records it as computed from the row's present inputs. */
  public void keep(PlannedRow row, int field) {
    if (!row.mapping().isReference(field)) {
      set(field, line[field], shortened(row.input(field)));
    }
  }

  private static String overridden(PlannedRow row, ReferenceTranslation translation, int field) {
    return shortened(row.input(field)) + OVERRIDDEN + translation.unscripted(field);
  }

  /** Returns whether the mapping that the row was last sent under had the field. */
  public boolean has(int field) {
    return known.get(field);
  }

  /** Returns whether the field is a reference that was sent as null. */
  public boolean wasUnset(int field) {
    return line[field] == null && line[size + field] == null;
  }

  /**
   * Returns whether the field has to be sent. A field with unchanged inputs does not, even if it
   * uses the clock.
   */
  public boolean differs(PlannedRow row, ReferenceTranslation translation, int field) {
    boolean unresolved = translation.problem(field) != null;
    boolean newValue = !Objects.equals(line[field], shortened(translation.value(field)));
    String input = shortened(row.input(field));
    if (row.mapping().fields().get(field).isLate() && (!row.isComputed() || row.isAbsent(field))) {
      return !row.isComputed() && isStale(row, field);
    }
    if (!known.get(field) || !Objects.equals(line[size + field], input)) {
      return newValue
          || unresolved
          || (line[field] == null && line[size + field] != null && input == null);
    }
    if (row.mapping().isReference(field)) {
      // The input is unchanged, but the other row may have a new record, or a type column may name
      // another table.
      return newValue
          && line[field] != null
          && (!unresolved
              || row.mapping().references().stream()
                  .anyMatch(one -> one.isPolymorphic() && one.slots().get(0).field() == field));
    }
    return newValue && (input == null || row.mapping().fields().get(field).readsTables());
  }

  /** Returns whether the field's inputs differ from those that it was last computed from. */
  public boolean isStale(PlannedRow row, int field) {
    return !known.get(field) || !Objects.equals(line[size + field], shortened(row.input(field)));
  }

  /**
   * Marks a field as unsent, with a fingerprint of the row as it was when its update was skipped.
   */
  public void holdBack(PlannedRow row, int field) {
    set(field, UNSENT, UNSENT + row.fingerprint());
  }

  public boolean isHeldBack(PlannedRow row, int field) {
    return UNSENT.equals(line[field]) && (UNSENT + row.fingerprint()).equals(line[size + field]);
  }

  public String encode() {
    return CopyText.encode(line);
  }

  private void set(int field, @Nullable String value, @Nullable String input) {
    line[field] = value;
    line[size + field] = input;
    known.set(field);
  }

  private static @Nullable String shortened(@Nullable String value) {
    return value == null || (value.length() <= LONGEST && !value.startsWith(UNSENT))
        ? value
        : "sha256:" + Digest.of(value);
  }

  /** Returns whether the value that was last sent for the field is known. */
  public boolean wasSent(PlannedRow row, int field) {
    return known.get(field)
        && !UNSENT.equals(line[field])
        && !(row.isAbsent(field) && line[field] == null);
  }

  /**
   * Returns the value that was last sent for the field, as staged. For a long value that has been
   * edited since, returns its digest.
   */
  public @Nullable String lastSentValue(
      PlannedRow row, ReferenceTranslation translation, int field) {
    Mapping.Field mapped = row.mapping().fields().get(field);
    boolean isPlain = mapped.column() != null && !row.mapping().isReference(field);
    boolean unchanged =
        !mapped.isLate()
            && (isPlain
                ? Objects.equals(line[field], shortened(translation.value(field)))
                : !isStale(row, field)
                    && !mapped.readsTables()
                    && translation.problem(field) == null
                    && !translation.isDeferred(field));
    return unchanged ? translation.value(field) : line[field];
  }

  public static boolean isDigest(String meant) {
    return meant.matches(UNSENT + "\\p{XDigit}{64}");
  }

  public static boolean isDigestOf(String digest, @Nullable String value) {
    return digest.equals(shortened(value)) || digest.equals(value);
  }
}
