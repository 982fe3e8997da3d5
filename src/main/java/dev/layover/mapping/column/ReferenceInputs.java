package dev.layover.mapping.column;

import static dev.layover.sql.Quoting.literal;
import static dev.layover.sql.Quoting.quote;

import dev.layover.mapping.model.Reference;
import dev.layover.mapping.model.ReferenceNone;
import dev.layover.project.TableSpec;
import dev.layover.spi.TextOrigin;
import dev.layover.staging.table.StagedTable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds the SQL for the source keys that a table's reference columns hold. */
public final class ReferenceInputs {
  private ReferenceInputs() {}

  /**
   * Returns an input for each column. It is null where the row refers to nothing.
   *
   * @param choice the type that a row must have, with its staged column; null for every row
   */
  public static List<Reference.Input> of(
      StagedTable table,
      List<String> columns,
      ReferenceNone none,
      TableSpec.@Nullable Choice choice) {
    return columns.stream()
        .map(column -> withoutPlaceholders(none, input(table, column)))
        .map(input -> choice == null ? input : whenTypeMatches(input, choice))
        .toList();
  }

  /**
   * Returns a staged column as an input. Empty text from a file or an API counts as null, because
   * those sources cannot be relied on to tell the two apart.
   */
  private static Reference.Input input(StagedTable table, String column) {
    String type = table.type(column);
    boolean blankIsNull = type.equals("text") && table.schema().origin() != TextOrigin.DATABASE;
    return new Reference.Input(
        blankIsNull
            ? "(case when layover.filled("
                + quote(column)
                + ") is not null then "
                + quote(column)
                + " end)"
            : quote(column),
        column,
        type,
        false);
  }

  private static Reference.Input withoutPlaceholders(ReferenceNone none, Reference.Input input) {
    return none.values().isEmpty()
        ? input
        : new Reference.Input(
            "(case when not "
                + none.condition(input.expression())
                + " then "
                + input.expression()
                + " end)",
            input.column(),
            input.type(),
            false);
  }

  private static Reference.Input whenTypeMatches(Reference.Input input, TableSpec.Choice choice) {
    return new Reference.Input(
        "(case when lower(btrim("
            + quote(choice.column())
            + "::text)) = lower("
            + literal(choice.value())
            + ") then "
            + input.expression()
            + " end)",
        input.column(),
        input.type(),
        true);
  }
}
