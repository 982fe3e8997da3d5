package dev.layover.manual;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.layover.project.yaml.TextFiles;
import dev.layover.testing.Extended;
import dev.layover.text.Resources;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs each fenced block of YAML, SQL and Python in the manual, and each shell line that starts
 * with "layover". examples.yml gives each example its databases and its expected result. To run
 * only some pages, pass a regular expression, as in {@code -Dexamples.pages=tweak|undo}.
 */
@Extended
class ExamplesTest {
  private static final Pattern BLOCK = Pattern.compile("(?ms)^```(sh|yaml|sql|python)\n(.*?)^```");

  private static List<Example.Block> runnableBlocks(Path page) {
    return BLOCK
        .matcher(TextFiles.read(page))
        .results()
        .map(match -> new Example.Block(match.group(1), match.group(2)))
        .filter(
            block ->
                !block.language().equals("sh")
                    || block.text().lines().anyMatch(line -> line.startsWith("layover ")))
        .collect(Collectors.toCollection(ArrayList::new));
  }

  static List<Arguments> examples() throws IOException {
    Map<Path, List<Example.Block>> unassigned = new TreeMap<>();
    Manual.pages().forEach(page -> unassigned.put(page, runnableBlocks(page)));
    unassigned.remove(DefinitionGuideTest.PAGE);
    Pattern selectedPages = Pattern.compile(System.getProperty("examples.pages", ""));
    // Jackson does not follow YAML's aliases, so SnakeYAML reads the file.
    JsonNode settings =
        new YAMLMapper()
            .valueToTree(new org.yaml.snakeyaml.Yaml().load(Resources.read("examples.yml")));
    List<Arguments> examples = new ArrayList<>();
    for (JsonNode setting : settings) {
      String page = setting.get("page").asText();
      List<Example.Block> taken =
          unassigned
              .get(Path.of("docs", page).normalize())
              .subList(0, setting.path("takes").asInt(1));
      if (selectedPages.matcher(page).find()) {
        examples.add(Arguments.of(page, setting, List.copyOf(taken)));
      }
      taken.clear();
    }
    assertThat(unassigned)
        .allSatisfy(
            (page, blocks) ->
                assertThat(blocks)
                    .as("blocks of %s that examples.yml does not take", page)
                    .isEmpty());
    return examples;
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("examples")
  void runsAsItIsWritten(String page, JsonNode setting, List<Example.Block> blocks)
      throws IOException {
    try (Systems systems = new Systems(setting)) {
      assertThat(new Example(setting, systems).run(blocks).rows(setting.at("/holds/0").asText()))
          .as(page)
          .containsExactly(setting.at("/holds/1").asText());
    }
  }
}
