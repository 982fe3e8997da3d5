package dev.layover.project;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.layover.project.yaml.YamlEditor;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class YamlEditorTest {
  private static final YAMLMapper YAML = new YAMLMapper();
  private static final List<String> KEYS = List.of("a", "b", "no", "1", "x: #y", "é 😀", "");

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a: [one, {b: two}, three] # c1\n# c2\nz: end\n",
        "a:\n- one # c1\n-\n  b: two # c2\n- three\nz: end\n",
        "a:\r\n    # c1\r\n    - one\r\n    - b:\r\n        two # c2\r\n    - three",
        "{a: [one, {b: two}, three], # c1\n z: end} # c2\n"
      })
  void anItemOfAListIsChangedRemovedOrAddedAndEveryCommentStays(String original)
      throws IOException {
    for (int position = 0; position < 4; position++) {
      for (String value : List.of("new", "")) {
        YamlEditor editor = new YamlEditor(original, comment -> false);
        editor.setItem(List.of("a"), position, value);
        ObjectNode expected = (ObjectNode) YAML.readTree(original);
        expected.withArray("a").remove(position);
        if (!value.isEmpty()) {
          expected.withArray("a").insert(position, value);
        }

        assertThat(YAML.readTree(editor.text())).as(editor.text()).isEqualTo(expected);
        assertThat(editor.text()).contains("# c1", "# c2");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "# top\na:\n  b: {a: one}  # c1\n\n  # c2\n  c: two\nz: end # c3\n",
        "# top\r\na:\r\n    b:   # c1\r\n        a: 'one'\r\n    # c2\r\nz: \"😀\" # c3",
        "# top\na: {b: {a: one}, # c1\n  c: two} # c2\nz: |\n  text\n  # no comment\n# c3\n",
        "--- # top\na: # c1\nb: {} # c2\nz:\n- one # c3\n- two\n",
        "# top\n{a: {b: {}}, # c1\n z: end} # c2\n# c3\n"
      })
  void randomEditsChangeOnlyTheirEntriesAndKeepEveryComment(String original) throws IOException {
    for (long seed = 0; seed < 40; seed++) {
      Random random = new Random(seed);
      String text = original;
      ObjectNode expected = (ObjectNode) YAML.readTree(original);
      for (int edit = 0; edit < 5; edit++) {
        List<String> path =
            random.ints(1 + random.nextInt(3), 0, KEYS.size()).mapToObj(KEYS::get).toList();
        YamlEditor editor = new YamlEditor(text, comment -> false);
        editor.set(path, "v" + edit);
        editor.propose(path.subList(0, path.size() - 1), "perhaps: this");
        text = editor.text();
        ObjectNode parent = expected;
        for (String key : path.subList(0, path.size() - 1)) {
          parent = parent.get(key) instanceof ObjectNode map ? map : parent.putObject(key);
        }
        parent.put(path.get(path.size() - 1), "v" + edit);

        assertThat(YAML.readTree(text)).as("seed %d:%n%s", seed, text).isEqualTo(expected);
        assertThat(text)
            .as("seed %d", seed)
            .contains("# top", "# c1", "# c2", "# c3", "#? perhaps: this");
      }
    }
  }
}
