package dev.layover.restore.commit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.mapping.model.Expression;
import dev.layover.mapping.model.Mapping;
import dev.layover.mapping.model.Reference;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.schema.Table;
import dev.layover.text.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A column that refers to an application's records, and what has been seen of how those parents
 * change when their children are written. Thread-safe.
 */
final class WatchedReference {
  /** How many parents must stay unchanged before the reference is no longer watched. */
  private static final int ENOUGH_UNCHANGED = 10;

  private static final int MAX_FAILURES_IN_A_ROW = 5;

  /** How many generations of ancestors a write is expected to reach. */
  private static final int MAX_GENERATIONS = 4;

  final String destination;
  final Table table;
  final String column;

  private final List<Mapping> mappings;
  private final int generation;

  /**
   * A parent may take its values from its own kind only now and then, as an issue does from its
   * subtasks.
   */
  private final boolean isWithinTable;

  private @Nullable List<WatchedReference> above;
  private int unchanged;
  private int failuresInARow;
  private boolean hasChanged;

  private WatchedReference(
      String destination,
      Table table,
      String column,
      List<Mapping> mappings,
      int generation,
      String child) {
    isWithinTable = table.fullName().equals(child);
    this.destination = destination;
    this.table = table;
    this.column = column;
    this.mappings = mappings;
    this.generation = generation;
  }

  /** Returns a table's references and lookups that hold the key of another record. */
  static List<WatchedReference> of(String destination, String table, List<Mapping> mappings) {
    return of(destination, table, mappings, 1);
  }

  private static List<WatchedReference> of(
      String destination, String table, List<Mapping> mappings, int generation) {
    List<WatchedReference> references = new ArrayList<>();
    for (Mapping mapping : mappings) {
      if (!mapping.destination().equals(destination)
          || !mapping.target().table().fullName().equals(table)) {
        continue;
      }
      for (Reference reference : mapping.references()) {
        Reference.DestinationTable parent = reference.destinationTable();
        for (Reference.Slot slot : reference.slots()) {
          if (parent != null && slot.keyPart() == 0 && slot.keySize() == 1) {
            references.add(
                new WatchedReference(
                    parent.destination(),
                    parent.table(),
                    mapping.fields().get(slot.field()).name(),
                    mappings,
                    generation,
                    table));
          }
        }
      }
      for (Mapping.Field field : mapping.fields()) {
        if (field.expression().computation() instanceof Expression.DestinationSearch search
            && search.target().table().key().equals(List.of(search.take().name()))) {
          references.add(
              new WatchedReference(
                  destination, search.target().table(), field.name(), mappings, generation, table));
        }
      }
    }
    return references;
  }

  /** Returns the parents' own references, since an application may pass a change upwards. */
  synchronized List<WatchedReference> above() {
    if (above == null) {
      above =
          generation < MAX_GENERATIONS
              ? of(destination, table.fullName(), mappings, generation + 1)
              : List.of();
    }
    return above;
  }

  synchronized boolean isWorthWatching() {
    return failuresInARow < MAX_FAILURES_IN_A_ROW
        && (isWithinTable || hasChanged || unchanged < ENOUGH_UNCHANGED);
  }

  synchronized void noteChanged() {
    hasChanged = true;
  }

  synchronized void noteUnchanged() {
    unchanged++;
  }

  synchronized void noteRead(boolean succeeded) {
    failuresInARow = succeeded ? 0 : failuresInARow + 1;
  }

  /**
   * Returns the parent that a child refers to, with the values that the two share, which the
   * parent's path may need.
   */
  Optional<StoredRecord> parentOf(JsonNode child) {
    return Optional.ofNullable(Json.text(child.get(column)))
        .map(
            id ->
                new StoredRecord(
                    id,
                    Json.write(
                        child
                            .<ObjectNode>deepCopy()
                            .retain(table.columnNames())
                            .remove(table.key()))));
  }
}
