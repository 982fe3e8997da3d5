package dev.layover.web.screen;

import dev.layover.api.ProjectView;
import dev.layover.api.result.Listings;
import dev.layover.run.RefusedException;
import dev.layover.text.Messages;
import dev.layover.text.Names;
import io.javalin.http.Context;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The table that a page is about, among those that are staged. */
record TableChoice(List<Listings.StagedName> tables, String table) {
  /**
   * Takes the table that the address names, or else the first. It is empty if nothing is staged.
   */
  static TableChoice of(ProjectView view, Context request) {
    List<Listings.StagedName> tables = view.stagedTables();
    String named = request.queryParam("table");
    List<String> names = tables.stream().map(Listings.StagedName::table).toList();
    if (named == null || named.isEmpty()) {
      return new TableChoice(tables, names.isEmpty() ? "" : names.get(0));
    }
    return new TableChoice(
        tables,
        Names.find(named, names)
            .orElseThrow(
                () ->
                    new RefusedException(
                        "Staging has no table \""
                            + named
                            + "\". "
                            + Messages.suggest(named, names))));
  }

  /** Returns the values of a page, with the tables. */
  Map<String, Object> with(Map<String, ?> others) {
    Map<String, Object> values = new HashMap<>(others);
    values.putAll(Map.of("tables", tables, "table", table));
    return values;
  }
}
