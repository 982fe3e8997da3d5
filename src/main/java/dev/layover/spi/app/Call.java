package dev.layover.spi.app;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.layover.text.Jq;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One call to a web API, with the steps around it. Its texts and JSON are {@link Template}s.
 *
 * @param path follows the connection's URL, unless it is one placeholder for a whole URL
 * @param query the query's parameters, or a missing node. So are {@code headers} and {@code body}
 * @param settings keys of {@code ApiSettings#REST_KEYS}, and {@link #FILE}, {@link #SINGLE} and
 *     {@link #WHOLE}
 * @param name the name under which later steps see the reply; may be empty
 * @param each turns each listed record into any number of records
 * @param hook a Python function that stands in for the call
 */
public record Call(
    String method,
    String path,
    JsonNode query,
    JsonNode headers,
    JsonNode body,
    Map<String, String> settings,
    String name,
    @Nullable Jq each,
    @Nullable Hook hook,
    Steps steps) {
  /** The setting that sends a file's bytes: {@code raw} or {@code multipart}. */
  public static final String FILE = "file";

  /** The setting which says that the reply is one record, and no list. */
  public static final String SINGLE = "single";

  /** The setting which says that an update sends every field, changed or not. */
  public static final String WHOLE = "whole";

  /** The setting with the status by which a list says that it does not apply, and so is empty. */
  public static final String EMPTY_ON = "empty_on";

  /** The step that updates whatever a new record does not yet show as its row has it. */
  public static final Call UPDATE = of("UPDATE", "", Map.of());

  /** A function in a Python file. */
  public record Hook(Path script, String function) {}

  /**
   * The calls around a call. Each must be safe to repeat.
   *
   * @param then follow a write, or each record of a list
   * @param unless lists that must be empty for a record to be deleted
   */
  public record Steps(List<Call> before, List<Call> then, List<Call> unless) {
    public static final Steps NONE = new Steps(List.of(), List.of(), List.of());
  }

  /** Returns a call with no query, headers, body or steps. */
  public static Call of(String method, String path, Map<String, String> settings) {
    JsonNode none = MissingNode.getInstance();
    return new Call(method, path, none, none, none, settings, "", null, null, Steps.NONE);
  }

  public boolean is(String setting) {
    return Boolean.parseBoolean(settings.get(setting));
  }

  /** Returns the names in the paths of this call and the calls before it, which need values. */
  public Stream<String> namesInPaths() {
    return Stream.concat(
        steps.before().stream().flatMap(Call::namesInPaths), Template.namesIn(path));
  }

  /** Returns the names in all the placeholders of this call and its steps. */
  public Stream<String> names() {
    return Stream.of(
            Template.namesIn(path),
            Stream.of(query, headers, body).flatMap(Template::namesIn),
            Stream.of(steps.before(), steps.then(), steps.unless())
                .flatMap(List::stream)
                .flatMap(Call::names))
        .flatMap(Function.identity());
  }
}
