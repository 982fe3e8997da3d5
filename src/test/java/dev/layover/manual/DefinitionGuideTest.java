package dev.layover.manual;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.project.yaml.TextFiles;
import dev.layover.testing.Extended;
import dev.layover.testing.Scratch;
import dev.layover.testing.TestProject;
import dev.layover.testing.app.JsonServer;
import dev.layover.text.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Follows the guide to writing a definition, block by block, against a real json-server. */
@Extended
class DefinitionGuideTest {
  static final Path PAGE = Path.of("docs/guides/writing-a-definition.md");

  @Test
  void itsDefinitionIsProbedAndMigratesOneDeskIntoAnother() throws IOException {
    List<String> yaml = blocks("yaml");
    try (JsonServer desk = new JsonServer(blocks("json").get(0));
        JsonServer empty =
            new JsonServer(
                "{people: [], tickets: [{id: 70, subject: 'There before'}], replies: []}")) {
      JsonNode before = desk.get("/db");
      TestProject project =
          new TestProject(Scratch.folder())
              .write("desk/app.yml", yaml.get(0) + yaml.get(1))
              .write("layover.yml", yaml.get(2).replace("http://localhost:3000", desk.url))
              .withSharedStaging();
      String printed =
          blocks("sh").stream()
              .flatMap(String::lines)
              .map(line -> project.ok(line.substring("layover ".length()).split(" ", -1)).out())
              .collect(joining());

      assertThat(printed)
          .contains(
              "incidents: create ok, read ok, find ok, update ok, delete ok\n    Came back: title, status, caller_id");
      assertThat(desk.get("/db")).isEqualTo(before);
      assertThat(
              project
                  .staging()
                  .one("select concat_ws(' ', title, status, caller_id) from incidents"))
          .isEqualTo("Printer jams open 1");

      project
          .edit(
              "connections:\n",
              "destination: new\nconnections:\n  new: {type: ./desk, url: \"" + empty.url + "\"}\n")
          .ok("restore");
      assertThat(empty.get("/tickets/71"))
          .isEqualTo(
              Json.read(
                  "{\"id\": 71, \"subject\": \"Printer jams\", \"state\": \"todo\", \"reporter\": {\"id\": 1}}"));
      assertThat(empty.get("/replies/1/").get("ticketId").asInt()).isEqualTo(71);
    }
  }

  private static List<String> blocks(String language) {
    return Pattern.compile("(?ms)^```" + language + "\n(.*?)^```")
        .matcher(TextFiles.read(PAGE))
        .results()
        .map(block -> block.group(1))
        .toList();
  }
}
