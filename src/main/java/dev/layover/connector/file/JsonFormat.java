package dev.layover.connector.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import dev.layover.connector.file.format.FileFormat;
import dev.layover.connector.file.format.FileFormatException;
import dev.layover.connector.file.format.ValueTypes;
import dev.layover.spi.Extract;
import dev.layover.spi.FileOptions;
import dev.layover.spi.TextOrigin;
import dev.layover.spi.UnavailableException;
import dev.layover.spi.schema.Column;
import dev.layover.text.Messages;
import dev.layover.value.ValueKind;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Reads a JSON file that is a list of objects, a sequence of objects, or an object whose members
 * are lists of objects. The file is read twice, because any record may bring a new key or another
 * type.
 *
 * @param lines whether the file is JSON Lines, where a lone object is a record and never a wrapper
 */
record JsonFormat(boolean lines) implements FileFormat {
  private static final int DEEPEST = 500;
  private static final int LONGEST_NUMBER = 100_000;

  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(DEEPEST)
                  .maxStringLength(LONGEST_VALUE)
                  .maxNumberLength(LONGEST_NUMBER)
                  .build())
          .build();

  /** Work on a parser that is at the file's first token. */
  private interface Parsing<T> {
    T on(JsonParser parser) throws IOException;
  }

  @Override
  public List<String> parts(Path file) throws IOException {
    return lines
        ? List.of()
        : members(file, UTF_8).entrySet().stream()
            .filter(Map.Entry::getValue)
            .map(Map.Entry::getKey)
            .toList();
  }

  @Override
  public Contents open(Path file, String named, FileOptions options) throws IOException {
    Charset encoding = options.encoding();
    Map<String, Boolean> members = lines ? Map.of() : members(file, encoding);
    List<String> lists =
        members.keySet().stream().filter(name -> members.getOrDefault(name, false)).toList();
    if (named.isEmpty() && lists.size() > 1) {
      throw new FileFormatException(
          "has several lists: "
              + Messages.list(lists)
              + ".\nName one, as in \"from: FILE/"
              + lists.get(0)
              + "\".");
    }
    String part = named.isEmpty() && lists.size() == 1 ? lists.get(0) : named;
    Map<String, ValueTypes> types = new LinkedHashMap<>();
    long[] rows = {0};
    eachRecord(file, part, encoding, parser -> ++rows[0] > 0 && survey(parser, types));
    List<Column> columns =
        types.entrySet().stream().map(entry -> entry.getValue().column(entry.getKey())).toList();
    Map<String, Integer> positions = new HashMap<>();
    columns.forEach(column -> positions.put(column.name(), positions.size()));
    List<String> unread =
        part.isEmpty()
            ? List.of()
            : members.keySet().stream().filter(name -> !lists.contains(name)).toList();
    List<String> notes =
        unread.isEmpty()
            ? List.of()
            : List.of(
                "these stand outside the list and are not read: "
                    + Messages.list(unread)
                    + ". To read the object as one row, name the file .jsonl.");
    return new Contents(
        columns,
        rows[0],
        new Extract.Findings(Map.of(), notes, TextOrigin.POINT_FILE),
        receiver ->
            eachRecord(
                file,
                part,
                encoding,
                parser ->
                    receiver.test(
                        values(
                            parser,
                            columns,
                            positions,
                            (name, number) ->
                                requireNonNull(types.get(name)).number(number, options)))));
  }

  /**
   * Returns the members of a file that is one object, each with whether it is a list of objects.
   * Returns none for any other file.
   */
  private static Map<String, Boolean> members(Path file, Charset encoding) throws IOException {
    return parse(
        file,
        encoding,
        parser -> {
          Map<String, Boolean> members = new LinkedHashMap<>();
          List<String> empty = new ArrayList<>();
          boolean isObject = parser.isExpectedStartObjectToken();
          for (String name = isObject ? parser.nextFieldName() : null;
              name != null;
              name = parser.nextFieldName()) {
            boolean list = parser.nextToken() == JsonToken.START_ARRAY;
            members.put(name, list && parser.nextToken() == JsonToken.START_OBJECT);
            if (parser.currentToken() == JsonToken.END_ARRAY) {
              empty.add(name);
            }
            while (list && parser.currentToken() != JsonToken.END_ARRAY) {
              parser.skipChildren().nextToken();
            }
            parser.skipChildren();
          }
          // The wrapper's only list may happen to be empty.
          if (!members.containsValue(true)) {
            empty.stream()
                .filter(
                    name ->
                        empty.size() == members.size()
                            || name.matches("(?i)data|items|records|results?|rows|values?"))
                .forEach(name -> members.put(name, true));
          }
          return isObject && parser.nextToken() == null ? members : Map.of();
        });
  }

  /**
   * Calls {@code work} with the parser at the start of each record, until it returns false. Returns
   * whether it reached the end.
   */
  private static boolean eachRecord(Path file, String part, Charset encoding, Parsing<Boolean> work)
      throws IOException {
    return parse(
        file,
        encoding,
        parser -> {
          if (!part.isEmpty()) {
            for (String name = parser.nextFieldName();
                name != null && !name.equals(part);
                name = parser.nextFieldName()) {
              parser.nextToken();
              parser.skipChildren();
            }
            parser.nextToken();
          }
          boolean inList = false;
          for (JsonToken token = parser.currentToken(); token != null; token = parser.nextToken()) {
            if (token == JsonToken.END_ARRAY && !part.isEmpty()) {
              break;
            } else if (token == JsonToken.END_ARRAY
                || (token == JsonToken.START_ARRAY && !inList)) {
              inList = !inList;
            } else if (token != JsonToken.START_OBJECT) {
              throw new FileFormatException(
                  "line "
                      + lineOf(parser)
                      + " has a record that is not an object.\nEach record must be written as {\"name\": value, ...}.");
            } else if (!work.on(parser)) {
              return false;
            }
          }
          return true;
        });
  }

  private static boolean survey(JsonParser parser, Map<String, ValueTypes> types)
      throws IOException {
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      ValueTypes column = types.computeIfAbsent(name, key -> new ValueTypes());
      if (types.size() > MAX_CELLS) {
        throw new FileFormatException(
            "has more than "
                + Messages.number(MAX_CELLS)
                + " different keys by line "
                + lineOf(parser)
                + ".\nEach record must be an object whose keys are column names, not ids.");
      }
      JsonToken token = parser.nextToken();
      if (token.isStructStart()) {
        column.see(ValueKind.JSON, null);
        parser.skipChildren();
      } else if (token != JsonToken.VALUE_NULL) {
        String text = parser.getText();
        column.see(
            token.isNumeric()
                ? ValueTypes.ofNumber(text)
                : token.isBoolean() ? ValueKind.BOOLEAN : ValueKind.TEXT,
            Messages.brief(text, 60));
      }
    }
    return true;
  }

  private static @Nullable String[] values(
      JsonParser parser,
      List<Column> columns,
      Map<String, Integer> positions,
      BiFunction<String, String, String> number)
      throws IOException {
    @Nullable String[] values = new String[columns.size()];
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      Integer at = positions.get(name);
      if (at == null) {
        throw new UnavailableException("The file was changed while it was being read.");
      }
      if (parser.nextToken() != JsonToken.VALUE_NULL) {
        values[at] =
            columns.get(at).type().kind() == ValueKind.JSON
                ? asJson(parser)
                : parser.currentToken() == JsonToken.VALUE_NUMBER_FLOAT
                    ? number.apply(name, parser.getText())
                    : parser.getText();
      }
    }
    return values;
  }

  /** Returns the parser's current value as JSON, with every number exactly as it is written. */
  private static String asJson(JsonParser parser) throws IOException {
    StringWriter text = new StringWriter();
    try (JsonGenerator json = FACTORY.createGenerator(text)) {
      int depth = 0;
      do {
        JsonToken token = parser.currentToken();
        depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
        if (token.isNumeric()) {
          json.writeNumber(parser.getText());
        } else {
          json.copyCurrentEvent(parser);
        }
        if (text.getBuffer().length() > LONGEST_VALUE) {
          throw new StreamConstraintsException("A nested value is too long");
        }
      } while (depth > 0 && parser.nextToken() != null);
    }
    return text.toString();
  }

  private static <T> T parse(Path file, Charset encoding, Parsing<T> work) throws IOException {
    try (JsonParser parser = FACTORY.createParser(FileFormat.text(file, encoding))) {
      try {
        if (parser.nextToken() == null) {
          throw new FileFormatException(
              "is empty.\nExport it again or, if it has no records, write [] in it.");
        }
        return work.on(parser);
      } catch (StreamConstraintsException e) {
        throw new FileFormatException(
            "line "
                + lineOf(parser)
                + " is past a limit: "
                + DEEPEST
                + " levels, "
                + Messages.number(LONGEST_VALUE)
                + " characters in a value or "
                + Messages.number(LONGEST_NUMBER)
                + " digits in a number.\nCorrect or remove that record.",
            e);
      } catch (JsonProcessingException e) {
        String problem =
            e.getOriginalMessage()
                .replaceAll(
                    "\\(?(start marker|for \\w+ starting) at \\[Source.*?line: (\\d+).*",
                    "that starts on line $2")
                // Drop Jackson's advice about its own settings, which a user cannot change.
                .replaceFirst(": enable `.*| \\(not recognized as one.*", "");
        throw new FileFormatException(
            problem.contains("code 0)")
                ? FileFormatException.WRONG_ENCODING
                : "line " + lineOf(parser) + " is not valid JSON: " + explain(problem),
            e);
      }
    }
  }

  /** Rewrites Jackson's message as a cause and a next step. */
  private static String explain(String problem) {
    if (problem.contains("(non-standard) comment")) {
      return "it has a comment.\nRemove the comment.";
    }
    if (problem.matches(
        "Unexpected character \\('[]}]'.*(expected a (valid )?value|to start field name).*")) {
      return "a value is missing before a closing bracket.\nRemove the comma before that bracket, or add the value.";
    }
    return Messages.brief(problem, 200)
        + (problem.startsWith("Non-standard token")
            ? ".\nWrite it as null, or in quotes."
            : ".\nCorrect or remove that line.");
  }

  private static int lineOf(JsonParser parser) {
    return parser.currentLocation().getLineNr();
  }
}
