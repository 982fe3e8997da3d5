package dev.layover.contract;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.testing.Rows;
import dev.layover.testing.api.JiraSimulator;
import dev.layover.testing.api.Simulator;
import dev.layover.text.Digest;
import dev.layover.text.Json;
import java.util.List;
import java.util.Map;

class JiraTest implements SourceContract, ApiDestinationContract {
  /** The columns id and status are Jira's own, and the others custom fields. */
  @Override
  public String sourceWith(String columns, Rows rows) {
    JiraSimulator jira = new JiraSimulator("T");
    Map<String, String> types =
        Map.of("a", "number", "b", "number", "amount", "number", "issued", "datetime");
    List<String> custom = rows.names().stream().filter(name -> !name.matches("id|status")).toList();
    custom.forEach(
        name ->
            jira.define(
                "customfield_" + custom.indexOf(name), name, types.getOrDefault(name, "string")));
    for (JsonNode record : Json.read(rows.json())) {
      ObjectNode fields = Json.object();
      custom.forEach(name -> fields.set("customfield_" + custom.indexOf(name), record.get(name)));
      fields.putObject("status").put("name", record.path("status").asText());
      jira.add(record.path("id").asLong(jira.all().size()), fields);
    }
    return jira.url();
  }

  @Override
  public boolean isDatabase() {
    return false;
  }

  @Override
  public boolean isDestinationToo() {
    return true;
  }

  @Override
  public String[] refusalOfSql() {
    return new String[] {"filters by [most]"};
  }

  @Override
  public Desk desk() {
    JiraSimulator jira = new JiraSimulator("OPS");
    return new Desk() {
      @Override
      public Simulator server() {
        return jira;
      }

      @Override
      public String keys() {
        return "settle_time: 0";
      }

      @Override
      public String tables() {
        return """
            tickets:
              to: OPS
              fields: {summary: title, description: detail}
              attachments: {from: {blob: file, name: file_name}}
            notes:
              to: OPS/comments
              fields: {issue_id: ticket_id}""";
      }

      @Override
      public String creations() {
        return ".*/issue(/.*)?";
      }

      @Override
      public List<String> tickets() {
        return jira.all().stream()
            .map(
                issue ->
                    issue.at("/fields/summary").asText()
                        + "/"
                        + JiraSimulator.text(issue.at("/fields/description"))
                        + ": "
                        + JiraSimulator.text(issue.get("comments")))
            .toList();
      }

      @Override
      public List<String> files() {
        return jira.all().stream()
            .flatMap(
                issue ->
                    issue
                        .at("/fields/attachment")
                        .valueStream()
                        .map(
                            file ->
                                issue.at("/fields/summary").asText()
                                    + " "
                                    + file.get("filename").asText()
                                    + " "
                                    + Digest.of(jira.bytesOf(file))))
            .toList();
      }

      @Override
      public void retitle(String title, String other) {
        titled(title).withObjectProperty("fields").put("summary", other);
      }

      @Override
      public void addNote(String title, String body) {
        jira.comment(
            titled(title),
            Json.object().set("body", Json.object().put("type", "text").put("text", body)));
      }

      private ObjectNode titled(String title) {
        return jira.all().stream()
            .filter(issue -> issue.at("/fields/summary").asText().equals(title))
            .findFirst()
            .orElseThrow();
      }
    };
  }
}
