package dev.layover.web.screen;

import dev.layover.api.ProjectView;
import dev.layover.web.http.Page;
import dev.layover.web.http.Routes;
import io.javalin.http.Context;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.math.NumberUtils;

/** The runs so far and the schedules, and one run in full. */
public record RunsScreen(ProjectView view) {
  public void addTo(Routes routes) {
    routes.page("runs", "runs", request -> new Page("Runs", "Runs", List.of("runs"), history()));
    routes.part("history", "runs-history", request -> history());
    routes.page(
        "runs/{number}",
        "run",
        request ->
            new Page(
                "Runs",
                "Run " + numberOf(request),
                List.of("runs", Integer.toString(numberOf(request))),
                detail(request)));
    routes.part("runs/{number}/detail", "run-detail", this::detail);
  }

  static int numberOf(Context request) {
    return NumberUtils.toInt(request.pathParam("number"));
  }

  private Map<String, ?> history() {
    return Map.of("runs", view.runs().runs(), "schedules", view.schedules().schedules());
  }

  private Map<String, ?> detail(Context request) {
    return Map.of("detail", view.runDetail(numberOf(request)));
  }
}
