package dev.layover.connector.http.rest;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.http.rest.table.NoListException;
import dev.layover.connector.http.rest.table.RestTable;
import dev.layover.run.RefusedException;
import dev.layover.spi.app.Call;
import dev.layover.spi.app.Operation;
import dev.layover.spi.record.ReferringColumns;
import dev.layover.spi.record.RejectedException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Looks for comments in the usual places under a record that no definition describes. A record's
 * time of change does not show a comment that arrived while Layover was writing its other children.
 * Thread-safe.
 */
final class UsualComments {
  private static final List<String> NAMES = List.of("comments", "notes", "replies");

  /** An API may answer 404 for an empty list, so one such answer does not rule a path out. */
  private static final int ENOUGH_REFUSALS = 10;

  private final RestTable table;
  private final AutomaticFields automaticFields;

  /** How often each name has given no list. A name that has given one is far below zero. */
  private final Map<String, Integer> refusals = new ConcurrentHashMap<>();

  UsualComments(RestTable table, AutomaticFields automaticFields) {
    this.table = table;
    this.automaticFields = automaticFields;
  }

  /** Throws a {@link RejectedException} if a record has a comment that did not come with it. */
  void requireNone(ObjectNode record) {
    Optional<Call> read = table.definition().call(Operation.READ);
    Set<String> created = CreationTime.textsIn(record);
    boolean hasMoved =
        automaticFields.activityIn(record).stream()
            .map(field -> record.path(field).asText())
            .anyMatch(value -> !value.equals("0") && !created.contains(value));
    if (table.isDescribed() || read.isEmpty() || !hasMoved) {
      return;
    }
    for (String name : NAMES) {
      // The name goes before an ending such as ".json".
      String path = read.get().path().replaceFirst("(\\.\\w+)?(\\?.*)?$", "/" + name + "$0");
      if (list(name, path, record).stream()
          .anyMatch(comment -> Collections.disjoint(CreationTime.textsIn(comment), created))) {
        throw new RejectedException(ReferringColumns.referredBy(path));
      }
    }
  }

  private List<ObjectNode> list(String name, String path, ObjectNode record) {
    if (refusals.getOrDefault(name, 0) >= ENOUGH_REFUSALS) {
      return List.of();
    }
    try {
      List<ObjectNode> comments = table.reads().records(Call.of("GET", path, Map.of()), record);
      refusals.put(name, Integer.MIN_VALUE);
      return comments;
    } catch (NoListException | RefusedException noList) {
      refusals.merge(name, 1, Integer::sum);
      return List.of();
    }
  }
}
