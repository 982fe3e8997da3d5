package dev.layover.mapping.reference;

import dev.layover.mapping.column.ReferenceInputs;
import dev.layover.mapping.model.Reference;
import dev.layover.mapping.model.ReferenceNone;
import dev.layover.project.TableSpec;
import dev.layover.staging.table.StagedTable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A reference between two staged tables, whether or not it goes to a destination.
 *
 * @param referred the parent's columns, one for each of the child's
 * @param none the values that mean "no row"
 * @param choice the type that a row must have for the reference to apply; null for every row
 */
public record StagedReference(
    StagedTable child,
    List<String> columns,
    StagedTable parent,
    List<String> referred,
    List<String> none,
    TableSpec.@Nullable Choice choice) {
  /** Returns a name such as {@code tasks.matter_id}. */
  public String label() {
    return child.name() + "." + String.join(", ", columns);
  }

  /** Returns it in the form that a plan looks up. Its one slot takes the parent's result. */
  public Reference asReference() {
    ReferenceNone placeholders = ReferenceNone.of(none, child.type(columns.get(0)));
    return new Reference(
        String.join(", ", columns),
        ReferenceInputs.of(child, columns, placeholders, choice),
        parent,
        referred,
        null,
        List.of(new Reference.Slot(0, true, "", 0, 1, false)),
        placeholders,
        false);
  }
}
