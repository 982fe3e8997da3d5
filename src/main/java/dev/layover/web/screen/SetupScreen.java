package dev.layover.web.screen;

import dev.layover.api.Layover;
import dev.layover.api.request.InitRequest;
import dev.layover.run.RefusedException;
import dev.layover.web.http.Page;
import dev.layover.web.http.Routes;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes a project in a folder that has none, as {@code layover init} does. */
public record SetupScreen(Layover layover) {
  /** What the form has so far. A part that is not filled in is null. */
  private record Draft(
      @Nullable String source,
      @Nullable String destination,
      @Nullable String driver,
      @Nullable String encoding,
      List<String> tables) {}

  public void addTo(Routes routes) {
    routes.page(
        "setup", "setup", request -> new Page("", "Start a project", List.of("init"), Map.of()));
    routes.call("setup/try", Draft.class, draft -> layover.tryConnection(requestOf(draft)));
    routes.call("setup/create", Draft.class, draft -> layover.init(requestOf(draft)));
  }

  private InitRequest requestOf(Draft draft) {
    if (layover.hasProject()) {
      throw new RefusedException("This folder has a project now. Load the page again to open it.");
    }
    return new InitRequest(
        Path.of(""),
        draft.source(),
        draft.destination(),
        draft.driver(),
        draft.encoding(),
        draft.tables(),
        null,
        null,
        null,
        false);
  }
}
