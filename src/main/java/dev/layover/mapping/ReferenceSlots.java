package dev.layover.mapping;

import dev.layover.mapping.column.ColumnLayout;
import dev.layover.mapping.model.Mapping;
import dev.layover.mapping.model.Reference;
import dev.layover.run.RefusedException;
import dev.layover.spi.schema.Column;
import dev.layover.value.ValueKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides which column of the referred record each field of one reference takes.
 *
 * @param layout the referring table
 * @param name the referred table's name
 * @param parent the referred table; null if it is not restored
 */
record ReferenceSlots(
    ColumnLayout layout,
    List<Mapping.Field> fields,
    String name,
    @Nullable ColumnLayout parent,
    Function<String, RefusedException> refusal) {

  /**
   * Returns a slot for each field that the reference fills.
   *
   * @param parts for the position of each field, the position of its column in {@code referred}
   * @param referred the staged columns of the referred table
   * @param toKey whether the reference means the referred record's key
   */
  List<Reference.Slot> of(Map<Integer, Integer> parts, List<String> referred, boolean toKey) {
    boolean toWholeKey = toKey && parts.values().stream().distinct().count() == 1;
    List<Reference.Slot> slots = new ArrayList<>();
    parts.forEach((field, part) -> slots.add(slot(field, referred, part, toWholeKey)));
    return slots;
  }

  private Reference.Slot slot(int field, List<String> referred, int part, boolean toWholeKey) {
    Column column = fields.get(field).destination();
    boolean nullable = column.nullable() && !layout.table().key().contains(column.name());
    String stagedColumn = referred.get(part);
    if (parent == null) {
      return new Reference.Slot(field, nullable, stagedColumn, part, referred.size(), false);
    }
    List<String> key = parent.table().key();
    String table = parent.table().fullName();
    if (key.isEmpty() && !parent.sent().containsValue(stagedColumn)) {
      throw refusal.apply(
          "refers to \""
              + name
              + "\", but "
              + table
              + " has no key to refer to. Give it a primary key.");
    }
    if (layout.spec().isAttachmentTable() && key.size() > 1) {
      return new Reference.Slot(field, nullable, key.get(0), 0, 1, false);
    }
    String target = referredColumn(column.name(), parent, stagedColumn, toWholeKey).orElse(null);
    if (target == null) {
      throw refusal.apply(
          "refers to "
              + stagedColumn
              + " of \""
              + name
              + "\", which goes to no column of "
              + table
              + ". Send it there, or add a foreign key to the destination.");
    }
    boolean kept = parent.sent().containsKey(target) && !parent.hasForeignKey(target);
    return new Reference.Slot(field, nullable, target, key.indexOf(target), key.size(), kept);
  }

  /**
   * Returns the column of the other destination table whose value a field takes. The choices, in
   * order, are the column that a foreign key points at, the primary key, and the column that the
   * referred staged column is sent to.
   */
  private Optional<String> referredColumn(
      String column, ColumnLayout referredTable, String stagedColumn, boolean toWholeKey) {
    return layout.table().foreignKeys().stream()
        .filter(
            key ->
                key.table().equals(referredTable.table().fullName())
                    && key.columns().contains(column))
        .map(key -> key.referred().get(key.columns().indexOf(column)))
        .findFirst()
        .or(
            () ->
                toWholeKey
                        && referredTable.table().key().size() == 1
                        && !wantsCode(column, referredTable, stagedColumn)
                    ? Optional.of(referredTable.table().key().get(0))
                    : Optional.empty())
        .or(() -> Optional.ofNullable(referredTable.projectTable().columns().get(stagedColumn)));
  }

  /**
   * Returns whether a text column refers to a code rather than to the other table's non-text key.
   * That is so when the referred text is sent to a text column of its own.
   */
  private boolean wantsCode(String column, ColumnLayout referredTable, String stagedColumn) {
    Predicate<Column> isText =
        candidate ->
            candidate.type().kind() == ValueKind.TEXT
                || candidate.type().declared().matches("(?i).*(char|text|clob).*");
    String codeColumn = referredTable.projectTable().columns().get(stagedColumn);
    return codeColumn != null
        && isText.test(layout.table().column(column))
        && isText.test(referredTable.table().column(codeColumn))
        && !isText.test(referredTable.table().column(referredTable.table().key().get(0)));
  }
}
