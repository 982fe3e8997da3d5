package dev.layover.application;

import dev.layover.testing.api.JiraSimulator;
import dev.layover.testing.api.Simulator;
import java.util.List;
import java.util.stream.Stream;

class JiraContractTest extends ApplicationContract {
  @Override
  Simulator start() {
    JiraSimulator site = new JiraSimulator("OPS");
    site.define("assignee", "assignee", "user");
    site.define("duedate", "duedate", "date");
    site.define("parent", "parent", "issuelink");
    Stream.of("ada", "bo", "cy").forEach(name -> site.addUser(name, name + "@desk.example"));
    return site;
  }

  @Override
  String keys() {
    return ", variables: {project: OPS}";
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
        "incidents.priority",
        "incidents.due_on",
        "comments.internal");
  }
}
