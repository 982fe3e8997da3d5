package dev.layover.spi.app;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How one table of a web API is read and written.
 *
 * @param id the columns that make up a record's id; empty if the API gives each record one
 * @param calls the calls of each operation that exists. Only a list may have several
 * @param fields empty for a path with no definition, whose columns are its records' members
 * @param identify the columns by which a new record is told from its siblings
 * @param watched members of a record that are no columns, but whose change is someone's work
 * @param derived the columns that the application changes when other records are written
 * @param isIncidental whether the application adds such records by itself, so that they are
 *     nobody's work
 */
public record TableDefinition(
    String name,
    List<String> id,
    Map<String, String> settings,
    Map<Operation, List<Call>> calls,
    List<FieldDefinition> fields,
    List<String> identify,
    List<String> watched,
    List<String> derived,
    boolean isIncidental,
    @Nullable Embedding embedding,
    @Nullable TableDefinition files) {
  /**
   * A list in another table's records, which is changed by writing it whole.
   *
   * @param column refers to the record that has the list
   * @param list the list's path in that record
   * @param ofValues whether the items are plain values, which a field calls {@code value}
   * @param operations the writes that have no call of their own
   */
  public record Embedding(
      String column, String list, boolean ofValues, Set<Operation> operations) {}

  public List<Call> calls(Operation operation) {
    return calls.getOrDefault(operation, List.of());
  }

  public Optional<Call> call(Operation operation) {
    return calls(operation).stream().findFirst();
  }

  /** Returns an operation's call if steps follow it. */
  public Optional<Call> callWithSteps(Operation operation) {
    return call(operation).filter(call -> !call.steps().then().isEmpty());
  }

  public Optional<FieldDefinition> field(String column) {
    return fields.stream().filter(field -> field.name().equals(column)).findFirst();
  }

  /** Returns whether a write changes the list in the parent record, for want of its own call. */
  public boolean rewritesList(Operation operation) {
    return embedding != null && embedding.operations().contains(operation);
  }

  /** Returns whether a record cannot be deleted by itself, and is left to go with its parent. */
  public boolean goesWithParent() {
    return isIncidental && !can(Operation.DELETE);
  }

  public boolean can(Operation operation) {
    return !calls(operation).isEmpty() || rewritesList(operation);
  }
}
