package dev.layover.restore.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.layover.mapping.convert.ValueConverter;
import dev.layover.mapping.model.Mapping;
import dev.layover.mapping.model.Reference;
import dev.layover.mapping.model.RowProgram;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.spi.schema.Column;
import dev.layover.sql.CopyText;
import dev.layover.staging.journal.JournalEntry;
import dev.layover.staging.journal.RowOutcome;
import dev.layover.text.Digest;
import dev.layover.value.TypedValue;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One row of a {@link Plan}: its decoded line, and the values and verdict that its table's
 * formulas, rules and hooks have given it.
 */
public final class PlannedRow implements OutgoingRow {
  private static final TypedValue[] NONE = {};

  private final Plan plan;
  private final @Nullable String[] line;
  private final long rowId;
  private final int cycleGroup;

  private final long[] targets;
  private @Nullable TypedValue[] given = NONE;
  private @Nullable Rejection verdict;
  private List<String> warnings = List.of();
  private boolean computed;
  private final BitSet replaced = new BitSet(0);

  PlannedRow(Plan plan, String text) {
    this.plan = plan;
    line = CopyText.decode(text);
    rowId = number(0);
    cycleGroup = (int) number(Plan.CYCLE_GROUP);
    targets = new long[plan.mapping().references().size()];
    for (int i = 0; i < targets.length; i++) {
      targets[i] = number(plan.referenceAt(i));
    }
  }

  /** Decodes a line of COPY text that includes its line end. */
  static PlannedRow of(Plan plan, byte[] line) {
    return new PlannedRow(plan, new String(line, 0, line.length - 1, UTF_8));
  }

  /**
   * Returns whether Layover created the row's record rather than matching it. Call it only in a
   * plan with results or baselines.
   */
  public boolean wasCreated() {
    String action = line[plan.baselineAt() + 2];
    return action != null && RowOutcome.of(action).creates();
  }

  public Plan plan() {
    return plan;
  }

  public Mapping mapping() {
    return plan.mapping();
  }

  @Override
  public long rowId() {
    return rowId;
  }

  @Override
  public int cycleGroup() {
    return cycleGroup;
  }

  /** Returns the row's batch. A line has 0 in place of what all the selected rows share. */
  public int batch() {
    return number(1) != 0 ? (int) number(1) : plan.selection().lowest().batch();
  }

  public int batchGroup() {
    return plan.selection().oneGroup() ? plan.selection().lowest().group() : (int) number(2);
  }

  public boolean isInWaveOf(PlannedRow other) {
    return Arrays.equals(line, 1, Plan.PARENT, other.line, 1, Plan.PARENT);
  }

  /** Returns a value that the rows of one parent share, or null for a row with no parent. */
  public @Nullable String parent() {
    return line[Plan.PARENT];
  }

  /**
   * Returns whether a reference is deferred because it is in a cycle or points into a later batch
   * group.
   */
  public boolean defers(int reference) {
    String deferred = line[Plan.DEFERRED];
    return deferred != null && deferred.contains("," + reference + ",");
  }

  /**
   * Returns why the row must not be sent: its verdict, or else the failure of its SQL. Returns null
   * if no reason is known.
   */
  public @Nullable Rejection fault() {
    return verdict != null ? verdict : faultBy(Integer.MAX_VALUE);
  }

  /**
   * Returns the failure of the row's SQL at or before this position among the planned expressions,
   * or null. A value that was not backed up counts as a failure before all of them.
   */
  public @Nullable Rejection faultBy(int position) {
    String fault = line[Plan.FAULT];
    if (fault == null) {
      return null;
    }
    int space = fault.indexOf(' ');
    int at = Integer.parseInt(fault, 0, space, 10);
    if (at > position) {
      return null;
    }
    String message = fault.substring(space + 1);
    return at == UnreadableValueRows.POSITION
        ? UnreadableValueRows.rejection(message)
        : new Rejection(StatusCodes.SQL_FIELD, message);
  }

  /** Returns why a rule, a formula or a hook has failed or skipped the row, or null if none has. */
  public @Nullable Rejection verdict() {
    return verdict;
  }

  public void setRejection(Rejection rejection) {
    verdict = rejection;
  }

  /** Withdraws the row's verdict. A check does so if the restore may yet remove its cause. */
  public void clearRejection() {
    verdict = null;
  }

  @Override
  public List<String> warnings() {
    return warnings;
  }

  public void warn(String warning) {
    warnings = Stream.concat(warnings.stream(), Stream.of(warning)).toList();
  }

  /** Returns whether the row's late fields have been given their values. */
  public boolean isComputed() {
    return computed;
  }

  public void setComputed() {
    computed = true;
  }

  /** Returns the value of one of the program's planned expressions. */
  public @Nullable String planned(int position) {
    return line[plan.plannedAt() + position];
  }

  /**
   * Sets a late field's value. For a reference, the value is sent in place of the translated key.
   */
  public void set(int field, TypedValue value) {
    if (given.length == 0) {
      given = new TypedValue[mapping().fields().size()];
    }
    replaced.set(field, given[field] != null);
    given[field] = value;
  }

  /** Returns whether a script has given the field another value than its mapping does. */
  public boolean isScripted(int field) {
    return mapping().fields().get(field).expression().isLate()
        ? replaced.get(field)
        : !Objects.equals(value(field), line[Plan.FIRST_FIELD + field]);
  }

  /**
   * Returns the input of a reference or a computed field, without the other columns that scripts
   * see. Returns null for a plain column.
   */
  public @Nullable String ownInput(int field) {
    return plan.inputAt(field) < 0 ? null : line[plan.inputAt(field)];
  }

  /** Returns the value that {@link #set} gave a field, or null if it gave none. */
  public @Nullable TypedValue given(int field) {
    return given.length == 0 ? null : given[field];
  }

  /** Returns whether the field is one that only a script could set, and no script has. */
  public boolean isAbsent(int field) {
    return mapping().fields().get(field).role() == Mapping.Field.Role.OPTIONAL
        && given(field) == null;
  }

  /**
   * Returns whether the field is null, and the project leaves that to the destination's default.
   */
  public boolean takesDefault(int field) {
    return !mapping().defaulted().isEmpty()
        && mapping().defaulted().contains(field)
        && value(field) == null
        && (given(field) == null || !mapping().isReference(field));
  }

  /** Returns whether a new record gets no value from the field, not even a null. */
  public boolean isLeftOut(int field) {
    return takesDefault(field)
        || (isAbsent(field)
            && mapping().fields().get(field).destination().filled() != Column.Filled.NEVER);
  }

  public TypedValue typed(int field) {
    TypedValue value = given(field);
    return value != null
        ? value
        : new TypedValue(mapping().fields().get(field).type(), value(field));
  }

  /** Returns a digest of the inputs of the row's fields and rules, and of the rules themselves. */
  public String fingerprint() {
    return Digest.of(
        CopyText.encode(Arrays.copyOfRange(line, Plan.FIRST_FIELD, plan.baselineAt()))
            + mapping().program().rules().stream()
                .map(rule -> rule.test().definition() + rule.spec().otherwise())
                .toList());
  }

  /** Returns the row's result id, or null if it has none or the plan does not read results. */
  public @Nullable String resultId() {
    String id = line.length > plan.baselineAt() ? line[plan.baselineAt()] : null;
    return id == null || id.isEmpty() ? null : id;
  }

  /** Returns whether the row might be sent although this reference has no value yet. */
  public boolean mayGoWithout(int reference) {
    Reference declared = mapping().references().get(reference);
    return cycleGroup != 0
        || declared.nullable()
        || declared.table().id() == mapping().staged().id();
  }

  /**
   * Returns whether all that is sent can be derived from the row as backed up, so that the journal
   * needs no baseline.
   */
  public boolean isAsBackedUp() {
    return plan.sendsOriginalColumns() && "t".equals(line[Plan.UNTOUCHED]);
  }

  /** Returns a field's value as staged. For a reference, that is the source's key. */
  public @Nullable String value(int field) {
    TypedValue value = given(field);
    return value == null || mapping().isReference(field)
        ? line[Plan.FIRST_FIELD + field]
        : value.text();
  }

  /**
   * Returns the value converted for its destination column. Throws a {@code RejectedException} if
   * the conversion would change it.
   */
  public @Nullable String converted(int field) {
    String value = value(field);
    TypedValue late = given(field);
    return value == null
        ? null
        : late != null
            ? ValueConverter.any(late, mapping().fields().get(field).destination())
            : plan.converterOf(field).apply(value);
  }

  /** Returns the input of a reference or a computed field, or null for a plain column. */
  public @Nullable String input(int field) {
    String own = ownInput(field);
    RowProgram program = mapping().program();
    // A script sees every column. The expression that covers them all follows the columns in the
    // plan.
    return mapping().fields().get(field).role() == Mapping.Field.Role.FIXED
        ? own
        : own + " " + planned(program.columns().size());
  }

  /**
   * Returns the id of the row that a reference points at, 0 if the reference is null, or a negative
   * code from {@link ReferenceKeys} if there is no usable row.
   */
  public long target(int reference) {
    return targets[reference];
  }

  /**
   * Returns the destination's value for a slot of a reference, or null if the other row has no
   * result.
   */
  public @Nullable String translated(int reference, int slot) {
    return line[plan.referenceAt(reference) + 1 + slot];
  }

  void translate(int reference, int slot, @Nullable String value) {
    line[plan.referenceAt(reference) + 1 + slot] = value;
  }

  /** Returns whether a reference points at a row that is not known to have a result. */
  public boolean waitsFor(int reference) {
    return target(reference) > 0 && translated(reference, 0) == null;
  }

  /** Returns what is known of the row's last write. Call it only in a plan with baselines. */
  public LastWrite lastWrite() {
    return BaselineSql.read(mapping(), Arrays.copyOfRange(line, plan.baselineAt(), line.length));
  }

  @Override
  public JournalEntry.Header header() {
    return plan.header();
  }

  private long number(int position) {
    String text = line[position];
    return text == null ? 0 : Long.parseLong(text);
  }
}
