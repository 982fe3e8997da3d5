package dev.layover.web.screen;

import dev.layover.api.ProjectView;
import dev.layover.web.http.Page;
import dev.layover.web.http.Routes;
import java.util.List;
import java.util.Map;

/** The staged tables by size, and the profile of one of them. */
public record ProfileScreen(ProjectView view) {
  public void addTo(Routes routes) {
    routes.page(
        "profile",
        "profile",
        request -> {
          TableChoice choice = TableChoice.of(view, request);
          boolean isChosen = request.queryParam("table") != null;
          return new Page(
              "Profile",
              "Profile",
              isChosen ? List.of("profile", choice.table()) : List.of("profile"),
              choice.with(Map.of("isChosen", isChosen)));
        });
    routes.part(
        "profile/table",
        "profile-table",
        request -> Map.of("profile", view.profile(List.of(TableChoice.of(view, request).table()))));
  }
}
