package dev.layover.connector.http.rest.table;

import dev.layover.spi.ApiSettings;
import dev.layover.spi.app.Call;
import dev.layover.spi.app.Operation;
import dev.layover.spi.app.TableDefinition;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Describes a path that no definition describes, from the connection's keys and the usual shape.
 */
final class UsualCalls {
  /** The setting which says that a read may be answered with something other than JSON. */
  static final String ANY_REPLY = "any_reply";

  private UsualCalls() {}

  static TableDefinition of(Route route, boolean ofFiles) {
    Map<Operation, List<Call>> calls = new EnumMap<>(Operation.class);
    calls.put(Operation.LIST, List.of(Call.of("GET", route.path(), Map.of())));
    calls.put(
        Operation.CREATE,
        List.of(
            Call.of(
                method(route, "create_method", "post"),
                route.path(),
                ofFiles ? Map.of(Call.FILE, route.get("body", "multipart")) : Map.of())));
    String bare = route.path().replaceFirst("\\?.*", "");
    String item = route.get("item", bare.contains("{" + route.id() + "}") ? bare : bare + "/{id}");
    if (!item.equals("none")) {
      String path = ApiSettings.normalizePath(item);
      String update = method(route, "update_method", "patch");
      calls.put(
          Operation.READ,
          List.of(Call.of("GET", path, Map.of(ANY_REPLY, Boolean.toString(ofFiles)))));
      calls.put(
          Operation.UPDATE,
          List.of(
              Call.of(update, path, Map.of(Call.WHOLE, Boolean.toString(update.equals("PUT"))))));
      calls.put(Operation.DELETE, List.of(Call.of("DELETE", path, Map.of())));
    }
    return new TableDefinition(
        route.path(),
        List.of(),
        Map.of(),
        calls,
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        false,
        null,
        null);
  }

  private static String method(Route route, String key, String otherwise) {
    return route.get(key, otherwise).toUpperCase(Locale.ROOT);
  }
}
