package dev.layover.restore.plan;

import dev.layover.connector.Codes;
import dev.layover.connector.Rejection;
import dev.layover.mapping.Mapping;
import dev.layover.postgres.CopyText;
import dev.layover.staging.Entry;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One line of a {@link Plan}. */
public final class PlannedRow implements Outgoing {
  private final Plan plan;
  private final @Nullable String[] line;
  private final long rowId;
  private final int knot;
  private final long[] targets;

  PlannedRow(Plan plan, String text) {
    this.plan = plan;
    line = CopyText.decode(text);
    rowId = number(0);
    knot = (int) number(Plan.ORDER_COLUMNS);
    targets = new long[plan.mapping().references().size()];
    for (int i = 0; i < targets.length; i++) {
      targets[i] = number(plan.referenceAt(i));
    }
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
  public int knot() {
    return knot;
  }

  /** Whether a reference was put off because it is in a cycle or points into a later group. */
  public boolean defers(int reference) {
    String deferred = line[Plan.ORDER_COLUMNS + 1];
    return deferred != null && deferred.contains("," + reference + ",");
  }

  /** Why the SQL of its fields fails, if it does. */
  public @Nullable Rejection fault() {
    String message = line[Plan.ORDER_COLUMNS + 2];
    return message == null ? null : new Rejection(Codes.SQL_FIELD, message);
  }

  /** Whether its original says all that is sent for it, so that the journal need not. */
  public boolean isAsBackedUp() {
    return plan.sendsOriginalColumns() && "t".equals(line[Plan.ORDER_COLUMNS + 3]);
  }

  /** A field's value as staged: for a reference, the source's key. */
  public @Nullable String value(int field) {
    return line[Plan.FIRST_FIELD + field];
  }

  /**
   * The value as its destination column needs it. Throws a {@link RejectedException} if it would
   * change on the way.
   */
  public @Nullable String fitted(int field) {
    String value = value(field);
    return value == null ? null : plan.fit(field).apply(value);
  }

  /** What a reference's or SQL field's value is made from; null for a plain column. */
  public @Nullable String input(int field) {
    return plan.inputAt(field) < 0 ? null : line[plan.inputAt(field)];
  }

  /**
   * The row that a reference points at: 0 if it is null, or negative if there is no such row to
   * use.
   */
  public long target(int reference) {
    return targets[reference];
  }

  /** The destination's value for a slot of a reference; null if the other row has no result. */
  public @Nullable String translated(int reference, int slot) {
    return line[plan.referenceAt(reference) + 1 + slot];
  }

  void translate(int reference, int slot, @Nullable String value) {
    line[plan.referenceAt(reference) + 1 + slot] = value;
  }

  /** Whether a reference points at a row that has no result, as far as is known. */
  public boolean waitsFor(int reference) {
    return target(reference) > 0 && translated(reference, 0) == null;
  }

  /** What is known of the row's last write. Only in a plan with baselines. */
  public History history() {
    return BaselineSql.read(Arrays.copyOfRange(line, plan.baselineAt(), line.length));
  }

  @Override
  public Entry.Heading heading() {
    return plan.heading();
  }

  private long number(int position) {
    String text = line[position];
    return text == null ? 0 : Long.parseLong(text);
  }
}
