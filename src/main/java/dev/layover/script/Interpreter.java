package dev.layover.script;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.project.Variables;
import dev.layover.python.PythonProcess;
import dev.layover.python.ScriptFailure;
import dev.layover.run.RefusedException;
import dev.layover.staging.ledger.Run;
import dev.layover.text.Json;
import dev.layover.text.Messages;
import dev.layover.value.TypedValue;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The long-lived Python process that runs one table's or step's formulas and hooks. It is
 * thread-safe. Any call may throw a {@link ScriptFailure}.
 */
public final class Interpreter implements AutoCloseable {
  private final RunContext context;
  private final PythonProcess python;
  private final Duration timeout;
  private final Set<String> functions = new HashSet<>();

  /**
   * A compiled formula. Its arguments are the values of its columns, followed by those of its
   * variables.
   *
   * @param usesScript whether it calls something that the script defines
   * @param members what it does with the members of each argument, should that be a JSON object
   */
  public record Compiled(
      int number,
      List<String> columns,
      List<String> variables,
      boolean usesScript,
      List<Members> members) {}

  /** The members that a formula reads by name, and whether its value holds the whole object. */
  public record Members(Set<String> named, boolean whole) {}

  /** A formula's value for one row, or the error that it raised. */
  public record Answer(TypedValue value, @Nullable String error) {}

  /**
   * A row as a hook sees it.
   *
   * @param fresh whether this is the first hook to run for the row
   * @param status the row's outcome; null until it has been written
   */
  public record RowView(
      boolean fresh,
      long id,
      String action,
      Map<String, TypedValue> source,
      Map<String, TypedValue> target,
      Map<String, TypedValue> variables,
      @Nullable String status,
      @Nullable String message,
      @Nullable String resultId) {}

  /** The effects of a hook. The maps contain only the values that it changed. */
  public record HookResult(
      Map<String, TypedValue> source,
      Map<String, TypedValue> target,
      boolean ignore,
      boolean error,
      @Nullable String message) {}

  /** Starts Python and loads the script, if there is one. */
  public Interpreter(
      RunContext context, @Nullable String script, Duration timeout, String neededBy) {
    this.context = context;
    this.timeout = timeout;
    python = context.startPython(neededBy);
    ObjectNode request = Json.object().put("script", script);
    request.set("variables", PythonValues.encodeAll(context.variables().values()));
    // The timeout is meant for the script's work, so extra time is allowed for start-up.
    python
        .request("load", request, timeout.plusSeconds(10))
        .get("functions")
        .forEach(name -> functions.add(name.asText()));
  }

  public boolean defines(String function) {
    return functions.contains(function);
  }

  /**
   * Compiles a formula. If it is invalid, {@code refusal} is given the end of a sentence about it.
   */
  public Compiled compile(
      String formula,
      Function<String, Optional<String>> column,
      Collection<String> columns,
      Collection<String> rowVariables,
      Function<String, RefusedException> refusal) {
    List<String> variables =
        Stream.concat(rowVariables.stream(), context.variables().values().keySet().stream())
            .toList();
    FormulaText text =
        FormulaText.of(
            formula,
            column,
            name ->
                refusal.apply(
                    "uses ["
                        + name
                        + "], which is no column. "
                        + (variables.contains(name)
                            ? "Write a variable without brackets."
                            : Messages.suggest(name, columns))));
    ObjectNode request = Json.object().put("text", text.python());
    ArrayNode parameters = request.putArray("columns");
    IntStream.range(0, text.columns().size())
        .mapToObj(FormulaText::parameter)
        .forEach(parameters::add);
    rowVariables.forEach(request.putArray("variables")::add);
    JsonNode reply = python.request("compile", request, timeout);
    if (reply.has("invalid")) {
      throw refusal.apply("is no Python expression: " + reply.get("invalid").asText() + ".");
    }
    if (!reply.get("unknown").isEmpty()) {
      String name = reply.get("unknown").get(0).asText();
      throw refusal.apply(
          columns.contains(column.apply(name).orElse(""))
              ? "uses \""
                  + name
                  + "\", which is no variable. Write a column in brackets: ["
                  + name
                  + "]"
                  + (formula.contains("[" + name + "]")
                      ? ", and outside any text: '{}'.format([" + name + "])"
                      : "")
              : Variables.unknown(name, variables));
    }
    return new Compiled(
        reply.get("formula").asInt(),
        text.columns(),
        reply.get("variables").valueStream().map(JsonNode::asText).toList(),
        reply.get("uses_script").asBoolean(),
        reply
            .get("members")
            .valueStream()
            .map(use -> Json.read(use.toString(), Members.class))
            .toList());
  }

  /**
   * Returns one answer for each list of arguments. With {@code asTruth}, each value is converted
   * with Python's {@code bool()}.
   */
  public List<Answer> evaluate(Compiled formula, List<List<TypedValue>> rows, boolean asTruth) {
    ObjectNode request = Json.object().put("formula", formula.number()).put("as_truth", asTruth);
    ArrayNode lists = request.putArray("rows");
    for (List<TypedValue> row : rows) {
      ArrayNode arguments = lists.addArray();
      row.forEach(value -> arguments.add(PythonValues.encode(value)));
    }
    return python
        .request("evaluate", request, timeout)
        .get("values")
        .valueStream()
        .map(
            value ->
                value.isArray()
                    ? new Answer(TypedValue.NULL, value.get(0).asText())
                    : new Answer(PythonValues.decode(value), null))
        .toList();
  }

  public void call(String hook, String table, Map<String, Long> counts) {
    ObjectNode request =
        Json.object()
            .put("hook", hook)
            .put("table", table)
            .put("id", context.run().map(Run::id).orElse(null))
            .put("preview", context.run().isEmpty());
    counts.forEach(request.putObject("counts")::put);
    python.request("run_hook", request, timeout);
  }

  /**
   * Calls a row hook for one row after another, and passes each result to the receiver. It ends
   * early after a row that sets {@code row.error}, or a name in {@code row.target} that is not
   * among {@code columns}. A {@link ScriptFailure} is that of the first row with no result.
   */
  public void call(
      String hook, List<RowView> rows, Collection<String> columns, Consumer<HookResult> receiver) {
    ObjectNode request = Json.object().put("hook", hook);
    columns.forEach(request.putArray("columns")::add);
    request.putArray("rows").addAll(rows.stream().map(Interpreter::encode).toList());
    python.stream(
        "row_hook",
        request,
        timeout,
        reply ->
            receiver.accept(
                new HookResult(
                    PythonValues.decodeAll(reply.get("source")),
                    PythonValues.decodeAll(reply.get("target")),
                    reply.get("ignore").asBoolean(),
                    reply.get("error").asBoolean(),
                    reply.get("message").textValue())));
  }

  private static ObjectNode encode(RowView row) {
    ObjectNode node =
        Json.object()
            .put("fresh", row.fresh())
            .put("id", row.id())
            .put("action", row.action())
            .put("status", row.status())
            .put("message", row.message())
            .put("result_id", row.resultId());
    node.set("source", PythonValues.encodeAll(row.source()));
    node.set("target", PythonValues.encodeAll(row.target()));
    node.set("variables", PythonValues.encodeAll(row.variables()));
    return node;
  }

  /** Ends the process. Calling this is optional, since the {@link RunContext} ends it too. */
  @Override
  public void close() {
    python.close();
  }
}
