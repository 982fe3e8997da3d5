package dev.layover.web.screen;

import dev.layover.api.ProjectView;
import dev.layover.api.result.ErrorsResult;
import dev.layover.web.http.Page;
import dev.layover.web.http.Routes;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The causes of errors, those that block most rows first, and what the last check found. */
public record ErrorsScreen(ProjectView view) {
  public void addTo(Routes routes) {
    routes.page(
        "errors",
        "errors",
        request -> {
          List<String> tables = request.queryParams("table");
          Map<String, Object> values = new HashMap<>(causes(tables, false));
          view.lastCheck().ifPresent(check -> values.put("check", check));
          return new Page(
              "Errors",
              "Errors",
              Stream.concat(Stream.of("errors"), tables.stream()).toList(),
              values);
        });
    routes.part(
        "errors/causes", "errors-causes", request -> causes(request.queryParams("table"), true));
  }

  private Map<String, ?> causes(List<String> tables, boolean traces) {
    ErrorsResult errors = view.errors(tables, Map.of(), traces);
    return Map.of(
        "tables",
        tables,
        "isTraced",
        traces,
        "causes",
        Stream.concat(errors.failed().stream(), errors.inOtherTables().stream())
            .sorted(Comparator.comparing(group -> -group.blocks()))
            .toList(),
        "blocked",
        errors.blocked());
  }
}
