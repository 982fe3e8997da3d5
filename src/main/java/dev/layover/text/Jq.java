package dev.layover.text;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import net.thisptr.jackson.jq.BuiltinFunctionLoader;
import net.thisptr.jackson.jq.JsonQuery;
import net.thisptr.jackson.jq.Scope;
import net.thisptr.jackson.jq.Versions;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** A program in jq's language that picks or computes JSON values. Thread-safe. */
public final class Jq {
  private static final Pattern PATH = Pattern.compile("[\\w@-]+(\\.[\\w@-]+|\\[\\d+])*");
  private static final Map<String, Jq> COMPILED = new ConcurrentHashMap<>();

  /** Holds jq's own functions, which are loaded on first use. */
  private static final class BuiltIns {
    static final Scope SCOPE = Scope.newEmptyScope();

    static {
      BuiltinFunctionLoader.getInstance().loadFunctions(Versions.JQ_1_6, SCOPE);
    }
  }

  /** Thrown when a program is not valid, or fails on its input. */
  public static final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;

    Failure(String program, JsonQueryException cause) {
      super(
          "the jq \""
              + Messages.brief(program, 80)
              + "\" fails: "
              + Messages.brief(
                  String.valueOf(ExceptionUtils.getRootCause(cause).getMessage())
                      .lines()
                      .findFirst()
                      .orElse(""),
                  160));
    }
  }

  private final String text;

  /** Null if the text is a plain path. */
  private final @Nullable JsonQuery query;

  private Jq(String text, @Nullable JsonQuery query) {
    this.text = text;
    this.query = query;
  }

  public static Jq of(String program) {
    return COMPILED.computeIfAbsent(
        program,
        same -> {
          try {
            return new Jq(program, JsonQuery.compile(program, Versions.JQ_1_6));
          } catch (JsonQueryException e) {
            throw new Failure(program, e);
          }
        });
  }

  /** Like {@link #of}, but also takes a plain path such as {@code project.id}. */
  public static Jq ofPathOrProgram(String text) {
    return isPath(text) ? new Jq(text, null) : of(text);
  }

  public static boolean isPath(String text) {
    return PATH.matcher(text).matches();
  }

  /** Returns all the program's results. It sees {@code row} as {@code $row}. */
  public List<JsonNode> all(JsonNode input, JsonNode row) {
    if (query == null) {
      JsonNode value = JsonPaths.field(input, text);
      return value.isMissingNode() ? List.of() : List.of(value);
    }
    Scope scope = Scope.newChildScope(BuiltIns.SCOPE);
    scope.setValue("row", row);
    List<JsonNode> results = new ArrayList<>(1);
    try {
      query.apply(scope, input, results::add);
    } catch (JsonQueryException e) {
      throw new Failure(text, e);
    }
    return results;
  }

  /** Returns the first result, or JSON's null if there is none. */
  public JsonNode first(JsonNode input, JsonNode row) {
    List<JsonNode> results = all(input, row);
    return results.isEmpty() ? NullNode.getInstance() : results.get(0);
  }

  @Override
  public String toString() {
    return text;
  }
}
