package dev.layover.web.screen;

import dev.layover.api.ProjectView;
import dev.layover.api.result.RowStates;
import dev.layover.api.result.StatusResult;
import dev.layover.staging.table.RowState;
import dev.layover.web.http.Page;
import dev.layover.web.http.Routes;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Where the migration stands, and what to do next. */
public record OverviewScreen(ProjectView view) {
  /**
   * Of more tables than this, those that need attention come first, and there is a box to find one.
   */
  private static final int SEEN_AT_A_GLANCE = 20;

  /** Finds the commands that a line of advice names. */
  private static final Pattern ADVISED =
      Pattern.compile(
          "layover (backup|playbook|restore|retry|errors|conflicts|sql)\\b( --resend| --batch \\d+)?");

  /** A table's rows, with a share for each state that any table has. */
  public record Line(String table, long rows, List<Share> shares) {
    boolean needsAttention() {
      return shares.stream().anyMatch(share -> share.rows() > 0 && share.state().needsAttention());
    }
  }

  /** The rows in one state. */
  public record Share(RowState state, long rows) {}

  /** A line of advice, and the words of each command that it names. */
  public record Advice(String text, List<List<String>> commands) {}

  public void addTo(Routes routes) {
    routes.page(
        "",
        "overview",
        request ->
            new Page(
                "Overview",
                "Overview",
                List.of("status"),
                withRun(Map.of("tables", view.stagedTables()))));
    routes.part("overview/counts", "overview-counts", request -> counts());
    routes.part(
        "overview/diagram", "overview-diagram", request -> Map.of("diagram", view.diagram()));
    routes.part("live", "live", request -> withRun(Map.of()));
  }

  private Map<String, ?> withRun(Map<String, ?> others) {
    Map<String, Object> values = new HashMap<>(others);
    view.runUnderWay().ifPresent(run -> values.put("underWay", run));
    return values;
  }

  private Map<String, ?> counts() {
    StatusResult status = view.status(List.of());
    List<RowState> states =
        Stream.of(RowState.values())
            .filter(state -> status.states().total().rows(state) > 0)
            .toList();
    BiFunction<String, RowStates.ByState, Line> line =
        (name, counts) ->
            new Line(
                name,
                counts.rows(),
                states.stream().map(state -> new Share(state, counts.rows(state))).toList());
    boolean isMany =
        status.states().tables().stream().filter(table -> !table.unused()).count()
            > SEEN_AT_A_GLANCE;
    return Map.of(
        "status",
        status,
        "isMany",
        isMany,
        "advice",
        status.states().next().stream().map(OverviewScreen::adviceOf).toList(),
        "total",
        line.apply("", status.states().total()),
        "tables",
        status.states().tables().stream()
            .filter(table -> !table.unused())
            .map(table -> line.apply(table.table(), table.counts()))
            .sorted(Comparator.comparing(table -> isMany && !table.needsAttention()))
            .toList());
  }

  private static Advice adviceOf(String text) {
    return new Advice(
        text,
        ADVISED
            .matcher(text)
            .results()
            .map(found -> Stream.of(StringUtils.split(found.group())).skip(1).toList())
            .toList());
  }
}
