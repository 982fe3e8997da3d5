package dev.layover.mapping;

import static java.util.Objects.requireNonNullElse;

import dev.layover.connector.Column;
import dev.layover.connector.Kind;
import dev.layover.connector.Target;
import dev.layover.project.TableSpec;
import dev.layover.staging.Entry;
import dev.layover.staging.StagedTable;
import dev.layover.text.Digest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How the rows of one staged table become records of its destination.
 *
 * @param fields one for each of the target's, in the same order
 * @param key staged columns; may be empty
 * @param parent the staged columns that rows are gathered by; empty for none
 * @param parentReference the position of the reference that {@code parent} is, or -1
 * @param sorting what orders a parent's children: the project's order, then the key
 * @param echo the SQL that composes a new record, where staging can
 * @param matchBy the positions of the fields that {@code match:} names
 */
public record Mapping(
    TableSpec spec,
    StagedTable staged,
    String destination,
    Target target,
    List<Field> fields,
    List<Reference> references,
    List<String> key,
    List<String> parent,
    int parentReference,
    List<Order> sorting,
    @Nullable String referenceCode,
    List<Integer> matchBy,
    @Nullable String echo) {

  /**
   * The value of one destination column.
   *
   * @param expression SQL over the staged table
   * @param column the staged column, where the expression is no more than that
   * @param inputs the staged columns that the expression reads
   * @param readsTables whether it also reads other tables
   * @param type the expression's, by its name in {@code pg_type}
   */
  public record Field(
      Column destination,
      String expression,
      @Nullable String column,
      List<String> inputs,
      boolean readsTables,
      String type) {
    public String name() {
      return destination.name();
    }

    /**
     * Whether it is a text that has been read as its column's kind of value, and must now be one.
     */
    public boolean isRead() {
      return expression.matches("(?s)layover\\.plain_.*");
    }
  }

  /** SQL over the staged table to sort by. */
  public record Order(String expression, boolean descending) {}

  public String name() {
    return staged.name();
  }

  public boolean isReference(int field) {
    return target.fields().get(field).kind() == Kind.KEY;
  }

  /** What the journal says of every chunk written with this mapping. */
  public Entry.Heading heading() {
    String how =
        fields.stream()
                .map(field -> field.name() + "=" + field.expression() + ":" + field.type())
                .toList()
            + " "
            + references.stream()
                .map(
                    reference ->
                        reference.label()
                            + reference.table().name()
                            + reference.referred()
                            + reference.slots())
                .toList();
    return new Entry.Heading(
        staged.id(),
        destination,
        target.table().fullName(),
        referenceCode,
        Digest.of(how).substring(0, 16),
        target.fieldNames(),
        fields.stream().map(field -> requireNonNullElse(field.column(), "")).toList(),
        echo);
  }
}
