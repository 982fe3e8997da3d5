package dev.layover.project.yaml;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import dev.layover.run.RefusedException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.error.MarkedYAMLException;

/**
 * Parses YAML into nodes that keep their line numbers. Scalars stay text, so {@code 007} does not
 * become 7.
 */
public final class Yaml {
  private static final int MAX_CHARACTERS = 32 << 20;

  private Yaml() {}

  public static YamlNode read(String text) {
    return read(text, YamlLocation.FILE);
  }

  /** Parses a text, which messages call by the file's name. */
  public static YamlNode read(String text, String file) {
    LoaderOptions options = new LoaderOptions();
    options.setCodePointLimit(MAX_CHARACTERS);
    try (YAMLParser parser =
        YAMLFactory.builder().loaderOptions(options).build().createParser(text)) {
      parser.nextToken();
      YamlNode root = node(parser, file, new YamlLocation(file, 1));
      if (parser.nextToken() != null && !node(parser, "", here(parser, file)).isEmpty()) {
        throw here(parser, file)
            .refuse(
                "a second YAML document follows the first. Remove the \"---\" line between them.");
      }
      return root;
    } catch (IOException e) {
      // The parser's own message quotes the line, which may hold a password.
      if (e.getCause() instanceof MarkedYAMLException marked) {
        throw new YamlLocation(file, marked.getProblemMark().getLine() + 1)
            .refuse(
                "this is not valid YAML: "
                    + marked.getProblem()
                    + ".\nIndent with spaces, and put quotes round a value that holds any of : { } [ ] # , *");
      }
      throw new RefusedException(
          file
              + " is not valid YAML: "
              + String.valueOf(e.getMessage()).lines().findFirst().orElse("")
              + ".\nSave it as plain UTF-8 text.");
    }
  }

  private static YamlNode node(YAMLParser parser, String name, YamlLocation location)
      throws IOException {
    JsonToken token = parser.currentToken();
    if (parser.isCurrentAlias()) {
      throw location.refuse(
          "\""
              + name
              + "\" is a YAML alias (*name), which is not supported. Write the value out, in quotes if it starts with *.");
    }
    if (token == JsonToken.START_OBJECT) {
      Map<String, YamlNode> entries = new LinkedHashMap<>();
      while (parser.nextToken() == JsonToken.FIELD_NAME) {
        String key = parser.currentName();
        YamlLocation keyPlace = here(parser, location.file());
        parser.nextToken();
        YamlNode earlier = entries.put(key, node(parser, key, keyPlace));
        if (earlier != null) {
          throw keyPlace.refuse(
              "\""
                  + key
                  + "\" is given twice; the first is on line "
                  + earlier.place().line()
                  + ". Keep one.");
        }
      }
      return new YamlNode(name, location, null, null, entries);
    }
    if (token == JsonToken.START_ARRAY) {
      List<YamlNode> items = new ArrayList<>();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        items.add(node(parser, name, here(parser, location.file())));
      }
      return new YamlNode(name, location, null, items, null);
    }
    // An empty scalar with no width in the file is a missing value. A quoted one is empty text.
    boolean empty =
        token == null
            || token == JsonToken.VALUE_NULL
            || (parser.getText().isEmpty()
                && parser.currentLocation().getCharOffset()
                    == parser.currentTokenLocation().getCharOffset());
    if (empty) {
      return new YamlNode(name, location, null, null, null);
    }
    return YamlNode.ofScalar(
        name, location, parser.getText(), token.isNumeric() || token.isBoolean());
  }

  private static YamlLocation here(JsonParser parser, String file) {
    return new YamlLocation(file, parser.currentTokenLocation().getLineNr());
  }
}
