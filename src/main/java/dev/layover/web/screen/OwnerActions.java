package dev.layover.web.screen;

import static java.util.Objects.requireNonNullElse;

import dev.layover.api.Layover;
import dev.layover.api.request.ConflictsRequest;
import dev.layover.review.rows.RowChange;
import dev.layover.review.rows.RowEditor;
import dev.layover.web.http.Download;
import dev.layover.web.http.Routes;
import java.util.List;
import java.util.Map;

/** What the first address can do on the screens that it shares with those who watch. */
public record OwnerActions(Layover layover) {
  private static final int SHOWN_CONFLICTS = 100;

  private record Stop(int run) {}

  private record Pause(String procedure, boolean paused) {}

  public void addTo(Routes routes) {
    routes.call(
        "rows/change",
        RowChange.class,
        change -> {
          RowEditor.Done done = layover.changeRows(change);
          return Map.of(
              "rows",
              done.rows(),
              "command",
              routes.site().typed(List.of("sql", done.statement())));
        });
    routes.part(
        "errors/conflicts",
        "errors-conflicts",
        request ->
            Map.of(
                "disputed",
                layover.conflicts(
                    new ConflictsRequest(request.queryParams("table"), Map.of(), null, 1, false),
                    SHOWN_CONFLICTS)));
    routes.download(
        "files/{sha256}",
        request ->
            new Download(
                requireNonNullElse(request.queryParam("name"), "file"),
                layover.storedFile(request.pathParam("sha256")),
                false));
    routes.download(
        "runs/{number}/artifact",
        request ->
            Download.of(
                layover.artifact(
                    RunsScreen.numberOf(request),
                    requireNonNullElse(request.queryParam("path"), ""))));
    routes.call("stop", Stop.class, asked -> layover.stopRun(asked.run()));
    routes.call(
        "schedules/pause",
        Pause.class,
        asked -> layover.pauseSchedule(asked.procedure(), asked.paused()));
  }
}
