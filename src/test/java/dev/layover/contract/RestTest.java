package dev.layover.contract;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.testing.Rows;
import dev.layover.testing.api.RestSimulator;
import dev.layover.testing.api.Simulator;
import dev.layover.text.Json;
import java.util.List;

class RestTest implements SourceContract, ApiDestinationContract {
  @Override
  public String sourceWith(String columns, Rows rows) {
    RestSimulator api = new RestSimulator();
    List<JsonNode> records = Json.read(rows.json()).valueStream().toList();
    api.before =
        asked -> {
          int from = Integer.parseInt(asked.query().getOrDefault("from", "0"));
          return Simulator.Answer.of(
              200,
              records.stream().skip(from).limit(2).toList(),
              "Link",
              from + 2 < records.size() ? "</t?from=" + (from + 2) + ">; rel=next" : "");
        };
    return api.url();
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
  public Desk desk() {
    RestSimulator api = new RestSimulator();
    api.honoursKeys = true;
    return new Desk() {
      @Override
      public Simulator server() {
        return api;
      }

      @Override
      public String keys() {
        return "marker: mark, settle_time: 0, resources: {\"/tickets/{parent_id}/files\": {idempotency_keys: true}}";
      }

      @Override
      public String tables() {
        return """
            tickets:
              to: /tickets
              attachments: {from: {blob: file, name: file_name}, to: {upload: "/tickets/{parent_id}/files"}}
              omit: [file_name]
            notes: {to: /notes}""";
      }

      @Override
      public String creations() {
        return ".*";
      }

      @Override
      public List<String> tickets() {
        return api.all("/tickets").stream()
            .map(
                ticket ->
                    ticket.get("title").asText()
                        + "/"
                        + ticket.get("detail").asText("")
                        + ": "
                        + api.all("/notes").stream()
                            .filter(
                                note ->
                                    note.get("ticket_id").isNumber()
                                        && note.get("ticket_id").asLong()
                                            == ticket.get("id").asLong())
                            .map(note -> note.get("body").asText())
                            .collect(joining(" ")))
            .toList();
      }

      @Override
      public List<String> files() {
        return api.all("/tickets").stream()
            .flatMap(
                ticket ->
                    api.all("/tickets/" + ticket.get("id") + "/files").stream()
                        .map(
                            file ->
                                ticket.get("title").asText()
                                    + " "
                                    + file.get("name").asText()
                                    + " "
                                    + file.get("sha256").asText()))
            .toList();
      }

      @Override
      public void retitle(String title, String other) {
        titled(title).put("title", other);
      }

      @Override
      public void addNote(String title, String body) {
        api.add(
            "/notes", Json.object().put("body", body).set("ticket_id", titled(title).get("id")));
      }

      private ObjectNode titled(String title) {
        return api.all("/tickets").stream()
            .filter(ticket -> ticket.get("title").asText().equals(title))
            .findFirst()
            .orElseThrow();
      }
    };
  }
}
