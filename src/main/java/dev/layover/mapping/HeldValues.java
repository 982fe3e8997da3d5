package dev.layover.mapping;

import static dev.layover.sql.Quoting.literal;
import static dev.layover.sql.Quoting.quote;
import static java.util.Objects.requireNonNull;

import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.project.ValueSpec;
import dev.layover.staging.table.RowConditions;
import dev.layover.staging.table.StagedTable;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;

/**
 * The columns that must have a certain value while other rows are restored. An application takes no
 * issue for a closed milestone, so the milestone is sent open, and closed once its issues are
 * there.
 */
public final class HeldValues {
  private HeldValues() {}

  /** Returns the condition that a row's record, which Layover created, still has such a value. */
  public static Optional<String> conditionOf(TableSpec spec, StagedTable table) {
    return heldIn(spec, table)
        .map(
            held ->
                quote(held.getKey())
                    + "::text <> "
                    + literal(held.getValue())
                    + " and result_raw_content ->> "
                    + literal(held.getKey())
                    + " = "
                    + literal(held.getValue()))
        .reduce((one, other) -> one + " or " + other)
        .map(any -> RowConditions.CREATED + " and (" + any + ")");
  }

  /** Returns fields that send the held values as long as a row waits that refers to their row. */
  static List<TableSpec.Field> fieldsOf(
      TableSpec spec, Project project, Map<String, StagedTable> staged) {
    StagedTable table = requireNonNull(staged.get(spec.name()));
    String awaited =
        heldIn(spec, table).findAny().isEmpty() ? "" : awaitedKeys(spec, project, staged);
    return heldIn(spec, table)
        .filter(any -> !awaited.isEmpty())
        .map(
            held -> {
              String column = quote(held.getKey());
              String value = literal(held.getValue());
              String sql =
                  "case when "
                      + column
                      + "::text <> "
                      + value
                      + " and id::text in ("
                      + awaited
                      + ") then "
                      + value
                      + " else "
                      + column
                      + " end";
              return new TableSpec.Field(
                  spec.location(), held.getKey(), new ValueSpec.Expression(sql), null);
            })
        .toList();
  }

  private static Stream<Map.Entry<String, String>> heldIn(TableSpec spec, StagedTable table) {
    return Stream.ofNullable(spec.losses())
        .flatMap(losses -> losses.untilRestored().entrySet().stream())
        .filter(
            held ->
                table.columns().containsKey(held.getKey()) && !spec.omit().contains(held.getKey()))
        .filter(
            held -> spec.fields().stream().noneMatch(field -> field.name().equals(held.getKey())));
  }

  private static String awaitedKeys(
      TableSpec spec, Project project, Map<String, StagedTable> staged) {
    StringJoiner union = new StringJoiner(" union ");
    for (TableSpec other : project.tables()) {
      StagedTable child = staged.get(other.name());
      if (child != null && Objects.equals(other.destination(), spec.destination())) {
        other.references().stream()
            .filter(
                reference ->
                    reference.table().equals(spec.name())
                        && child.columns().containsKey(reference.columns().get(0)))
            .forEach(
                reference ->
                    union.add(
                        "select distinct "
                            + quote(reference.columns().get(0))
                            + "::text from "
                            + child.stage()
                            + " where "
                            + RowConditions.UNSENT
                            + " and status_referencecode is distinct from 'SKIPPED'"));
      }
    }
    return union.toString();
  }
}
