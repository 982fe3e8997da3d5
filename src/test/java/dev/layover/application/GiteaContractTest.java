package dev.layover.application;

import dev.layover.testing.api.Simulator;
import dev.layover.testing.app.Gitea;
import java.io.IOException;
import java.util.List;

class GiteaContractTest extends ApplicationContract {
  @Override
  Simulator start() throws IOException {
    return new Gitea();
  }

  @Override
  List<String> carried() {
    return List.of(
        "incidents.title",
        "incidents.description",
        "incidents.status",
        "incidents.caller_id",
        "incidents.assignee_id",
        "comments.body",
        "comments.incident_id",
        "incidents.milestone_id",
        "comments.author_id",
        "users.active",
        "memberships.role",
        "tags.colour",
        "incident_tags.tag_id",
        "links.other_id");
  }

  /** A repository's owner counts as its member. */
  @Override
  long impliedRows(String table) {
    return table.equals("memberships") ? 2 : 0;
  }
}
