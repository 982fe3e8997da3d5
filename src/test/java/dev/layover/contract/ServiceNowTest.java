package dev.layover.contract;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.testing.Rows;
import dev.layover.testing.api.NowSimulator;
import dev.layover.testing.api.Simulator;
import dev.layover.text.Digest;
import dev.layover.text.Json;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

class ServiceNowTest implements SourceContract, ApiDestinationContract {
  @Override
  public String sourceWith(String columns, Rows rows) {
    NowSimulator now = new NowSimulator();
    Map<String, String> types =
        Map.of(
            "id",
            "integer",
            "a",
            "integer",
            "b",
            "integer",
            "amount",
            "decimal",
            "issued",
            "glide_date_time");
    now.define(
        "t",
        "",
        rows.names().stream()
            .map(name -> name + " " + types.getOrDefault(name, "string"))
            .toArray(String[]::new));
    int[] number = {0};
    Json.read(rows.json())
        .forEach(record -> now.add("t", ((ObjectNode) record).put("sys_id", "id" + number[0]++)));
    return now.url();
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
  public boolean hasEmptyText() {
    return false;
  }

  @Override
  public Desk desk() {
    NowSimulator now = new NowSimulator();
    now.longestBatch = 2;
    return new Desk() {
      @Override
      public Simulator server() {
        return now;
      }

      @Override
      public String keys() {
        return "settle_time: 0";
      }

      @Override
      public String tables() {
        return """
            tickets:
              to: incident
              fields: {short_description: title, description: detail}
              attachments: {from: {blob: file, name: file_name}}
            notes:
              to: incident/journal
              fields: {element_id: ticket_id, value: body}""";
      }

      @Override
      public String creations() {
        return ".*";
      }

      @Override
      public List<String> tickets() {
        return now.all("incident").stream()
            .map(
                incident ->
                    incident.get("short_description").asText()
                        + "/"
                        + incident.get("description").asText()
                        + ": "
                        + now.all("sys_journal_field").stream()
                            .filter(entry -> entry.get("element_id").equals(incident.get("sys_id")))
                            .sorted(
                                Comparator.comparing(entry -> entry.get("sys_created_on").asText()))
                            .map(entry -> entry.get("value").asText())
                            .collect(joining(" ")))
            .toList();
      }

      @Override
      public List<String> files() {
        return now.all("sys_attachment").stream()
            .map(
                file ->
                    having("sys_id", file.get("table_sys_id").asText())
                            .get("short_description")
                            .asText()
                        + " "
                        + file.get("file_name").asText()
                        + " "
                        + Digest.of(now.bytesOf(file)))
            .toList();
      }

      @Override
      public void retitle(String title, String other) {
        now.change(
            "incident",
            having("short_description", title),
            Json.object().put("short_description", other));
      }

      @Override
      public void addNote(String title, String body) {
        now.change(
            "incident", having("short_description", title), Json.object().put("work_notes", body));
      }

      private ObjectNode having(String field, String value) {
        return now.all("incident").stream()
            .filter(incident -> incident.get(field).asText().equals(value))
            .findFirst()
            .orElseThrow();
      }
    };
  }
}
