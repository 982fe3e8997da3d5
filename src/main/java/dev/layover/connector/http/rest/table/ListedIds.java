package dev.layover.connector.http.rest.table;

import dev.layover.spi.app.Call;
import dev.layover.spi.app.Operation;
import dev.layover.text.Json;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The ids that a table's list has, which is read when it is first needed. Thread-safe. */
public final class ListedIds {
  private final RestTable table;
  private @Nullable Set<String> ids;

  ListedIds(RestTable table) {
    this.table = table;
  }

  synchronized boolean contains(String id) {
    if (ids == null) {
      Set<String> listed = new HashSet<>();
      try {
        for (Call call : table.definition().calls(Operation.LIST)) {
          table
              .reads()
              .records(call, Json.object())
              .forEach(record -> listed.add(table.routeOf(call).idOf(record)));
        }
      } catch (NoListException e) {
        throw table.api().client().unreadable(e.response());
      }
      ids = listed;
    }
    return ids.contains(id);
  }

  /** Adds the id of a record that Layover has created. */
  public synchronized void add(String id) {
    if (ids != null) {
      ids.add(id);
    }
  }
}
