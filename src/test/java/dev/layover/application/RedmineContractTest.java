package dev.layover.application;

import dev.layover.testing.api.Simulator;
import dev.layover.testing.app.Redmine;
import java.io.IOException;
import java.util.List;

class RedmineContractTest extends ApplicationContract {
  @Override
  Simulator start() throws IOException {
    return new Redmine();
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
        "incidents.parent_id",
        "incidents.priority",
        "incidents.milestone_id",
        "comments.author_id",
        "users.active",
        "milestones.done",
        "memberships.role",
        "group_members.user_id",
        "watchers.user_id",
        "links.type",
        "time_entries.minutes",
        "custom_fields.value");
  }

  /** Those who write to an issue come to watch it. */
  @Override
  long impliedRows(String table) {
    return table.equals("watchers") ? 10 : 0;
  }
}
