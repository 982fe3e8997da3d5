package dev.layover.connector.http.rest;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.http.rest.table.NoListException;
import dev.layover.connector.http.rest.table.RestTable;
import dev.layover.run.RefusedException;
import dev.layover.spi.app.Call;
import dev.layover.spi.app.Operation;
import dev.layover.spi.record.ReferringColumns;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Looks for comments in the usual places under a record that no definition describes. A record's
 * time of change does not show a comment that arrived while Layover was writing its other children.
 * Thread-safe.
 */
final class UsualComments {
  private static final List<String> NAMES = List.of("comments", "notes", "replies");
  private static final Pattern LIST =
      Pattern.compile("(?i)[/_-](" + String.join("|", NAMES) + ")(\\.\\w+)?/?(\\?.*)?$");

  /** The statuses that say there is no such list. Any other may hide one. */
  private static final Set<Integer> NO_SUCH_LIST = Set.of(400, 404, 405, 410, 422, 501);

  private final RestTable table;
  private final AutomaticFields automaticFields;

  UsualComments(RestTable table, AutomaticFields automaticFields) {
    this.table = table;
    this.automaticFields = automaticFields;
  }

  /** Throws a {@link RejectedException} if a record has a comment that did not come with it. */
  void requireNone(ObjectNode record) {
    Set<String> created = CreationTime.textsIn(record);
    boolean hasMoved =
        automaticFields.activityIn(record).stream()
            .map(field -> record.path(field).asText())
            .anyMatch(value -> !value.equals("0") && !created.contains(value));
    if (table.isDescribed() || !hasMoved) {
      return;
    }
    int listed = 0;
    for (String path : paths()) {
      List<ObjectNode> comments = list(path, record).orElse(List.of());
      if (comments.stream()
          .anyMatch(comment -> Collections.disjoint(CreationTime.textsIn(comment), created))) {
        throw new RejectedException(ReferringColumns.referredBy(path));
      }
      listed += comments.size();
    }
    // Layover has deleted its own comments by now.
    for (String count : automaticFields.commentCountsIn(record)) {
      if (record.path(count).asLong() > listed) {
        throw new RejectedException(
            new Rejection(
                StatusCodes.HAS_CHILDREN,
                "its record counts comments that Layover cannot list: \"" + count + "\"",
                "Look at the record. If that field counts nobody's work, list it under \"volatile:\"."));
      }
    }
  }

  /** Returns a rejection if the API neither counts a record's comments nor has a list of them. */
  Optional<Rejection> ifHidden(ObjectNode record, List<ReferringColumns> children) {
    try {
      if (table.isDescribed()
          || Boolean.parseBoolean(table.route().get("assume_no_comments", ""))
          || !automaticFields.commentCountsIn(record).isEmpty()
          || children.stream().anyMatch(child -> LIST.matcher(child.table().fullName()).find())
          || paths().stream().anyMatch(path -> list(path, record).isPresent())) {
        return Optional.empty();
      }
    } catch (RejectedException unreadable) {
      return Optional.of(unreadable.rejection());
    }
    return Optional.of(
        new Rejection(
            StatusCodes.EDITED_SINCE,
            "it changed while its children were written, and the API does not show whether someone commented on it then. If nobody can have, give the connection \"assume_no_comments: true\", and then repeat the command (undo needs --run)"));
  }

  private List<String> paths() {
    // The name goes before an ending such as ".json".
    return table.definition().call(Operation.READ).stream()
        .flatMap(
            read ->
                NAMES.stream()
                    .map(
                        name -> read.path().replaceFirst("(\\.\\w+)?(\\?.*)?$", "/" + name + "$0")))
        .toList();
  }

  /** Returns empty if there is no list at the path. */
  private Optional<List<ObjectNode>> list(String path, ObjectNode record) {
    List<ObjectNode> found = new ArrayList<>();
    try {
      return Optional.of(table.reads().addRecords(Call.of("GET", path, Map.of()), record, found));
    } catch (NoListException e) {
      int status = e.response().status();
      if (!e.response().isOk() && !NO_SUCH_LIST.contains(status)) {
        throw new RejectedException(
            new Rejection(
                Integer.toString(status),
                "it may have comments, as " + path + " answers " + status,
                "Undo again as a user who may read them, or delete the record yourself."));
      }
      return Optional.empty();
    } catch (RefusedException e) {
      if (!found.isEmpty()) {
        throw new RejectedException(ReferringColumns.referredBy(path));
      }
      // What answers there is no list.
      return Optional.empty();
    }
  }
}
