package dev.layover.restore.transform;

import static dev.layover.sql.Quoting.literal;
import static dev.layover.sql.Quoting.quote;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.mapping.model.Expression;
import dev.layover.mapping.model.Mapping;
import dev.layover.python.ScriptFailure;
import dev.layover.run.StoppedException;
import dev.layover.script.Interpreter;
import dev.layover.spi.record.Bisection;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.sql.DatabaseErrors;
import dev.layover.sql.SqlFailure;
import dev.layover.text.Json;
import dev.layover.text.SqlTemplate;
import dev.layover.value.TypedValue;
import dev.layover.value.ValueKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * Evaluates expressions for the rows of a chunk, each once. A row whose expression fails is
 * stopped, and takes no further part. Thread-safe.
 */
final class ExpressionEvaluator {

  private static final String ON_STAGED_ROWS =
      """
      select layover_row, {expression}
      from jsonb_to_recordset({rows}) {late}(layover_row bigint, layover_changed jsonb{lateColumns})
      left join {stage} on row_id = layover_row""";

  /** Like the query above, with the values that a hook set in place of the staged ones. */
  private static final String ON_CHANGED_ROWS =
      """
      select layover_row, {expression}
      from jsonb_to_recordset({rows}) {late}(layover_row bigint, layover_changed jsonb{lateColumns})
      left join lateral (
        select r.* from {stage} s, jsonb_populate_record(s.*, layover_changed) r where s.row_id = layover_row) {name} on true""";

  private final ProcessingContext processing;
  private final Mapping mapping;
  private final Map<Integer, Integer> plannedAt = new HashMap<>();
  private final Map<Integer, DestinationLookup> lookups = new ConcurrentHashMap<>();

  ExpressionEvaluator(ProcessingContext processing, Mapping mapping) {
    this.processing = processing;
    this.mapping = mapping;
    mapping
        .program()
        .planned()
        .forEach(expression -> plannedAt.put(expression.number(), plannedAt.size()));
  }

  /**
   * Evaluates an expression and those that it uses. A plain field that the plan has already given
   * is only checked, and gets no value here.
   */
  void evaluate(Expression expression, List<RowEvaluation> chunk) {
    expression.uses().forEach(used -> evaluate(used, chunk));
    evaluateAfterUses(expression, withKnownValue(expression, chunk));
  }

  /**
   * Returns the rows in which an expression can have a value. Outside a check, that is all rows.
   */
  List<RowEvaluation> withKnownValue(Expression expression, List<RowEvaluation> chunk) {
    return processing.destinations() instanceof SimulatedLookups simulated
        ? chunk.stream()
            .filter(
                evaluation -> !simulated.awaited().isUnknown(evaluation.row.rowId(), expression))
            .toList()
        : chunk;
  }

  private void evaluateAfterUses(Expression expression, List<RowEvaluation> chunk) {
    if (expression.computation() instanceof Expression.Query && !expression.isLate()) {
      // The plan used the staged values, so evaluate again where a hook has changed an input.
      chunk.stream()
          .filter(
              evaluation ->
                  evaluation.hasChanged(expression.inputs())
                      && evaluation.isLive()
                      && !evaluation.has(expression))
          .forEach(evaluation -> compute(expression, List.of(evaluation)));
    }
    if (expression.computation() instanceof Expression.Query query && query.miss() != null) {
      Expression miss = query.miss();
      evaluate(miss, chunk);
      List<RowEvaluation> live = chunk.stream().filter(RowEvaluation::isLive).toList();
      for (RowEvaluation evaluation : live) {
        Optional.ofNullable(evaluation.get(miss).text())
            .ifPresent(
                reason ->
                    evaluation.stop(
                        new Rejection(query.missCode(), expression.label() + " " + reason)));
      }
      if (processing.destinations() instanceof SimulatedLookups simulated) {
        simulated.awaited().excuseMisses(expression, live);
      }
    }
    Integer position = plannedAt.get(expression.number());
    if (position == null && !expression.isLate()) {
      return;
    }
    List<RowEvaluation> pending =
        chunk.stream()
            .filter(evaluation -> evaluation.isLive() && !evaluation.has(expression))
            .toList();
    if (position != null) {
      pending.forEach(evaluation -> load(expression, position, evaluation));
    } else if (!pending.isEmpty()) {
      compute(expression, pending);
    }
  }

  private static void load(Expression expression, int position, RowEvaluation evaluation) {
    Rejection fault =
        expression.computation() instanceof Expression.Staged
            ? null
            : evaluation.row.faultBy(position);
    if (fault != null) {
      evaluation.stop(fault);
    } else {
      evaluation.put(
          expression, new TypedValue(expression.type(), evaluation.row.planned(position)));
    }
  }

  private void compute(Expression expression, List<RowEvaluation> pending) {
    if (expression.computation() instanceof Expression.Formula formula) {
      Iterator<Interpreter.Answer> answers = ask(expression, formula, pending).iterator();
      for (RowEvaluation evaluation : pending) {
        Interpreter.Answer answer = answers.next();
        evaluation.put(expression, answer.value());
        // Errors are grouped by cause only if the part that varies by row is last and in double
        // quotes.
        Optional.ofNullable(answer.error())
            .ifPresent(
                error ->
                    evaluation.stop(
                        new Rejection(
                            StatusCodes.FORMULA_FAILED,
                            expression.label()
                                + " raised "
                                + error.replaceFirst("(?s): '(.*)'$", ": \"$1\""))));
      }
    } else if (expression.computation() instanceof Expression.DestinationSearch search) {
      lookups
          .computeIfAbsent(
              expression.number(),
              number ->
                  new DestinationLookup(processing, mapping.destination(), expression, search))
          .find(pending);
      if (processing.destinations() instanceof SimulatedLookups simulated) {
        simulated.awaited().excuseMisses(expression, pending);
        simulated.fill(expression, search, pending);
      }
    } else {
      new Bisection<RowEvaluation>(
              evaluation -> 0,
              piece -> query(expression, piece),
              (piece, reason) -> piece.forEach(evaluation -> evaluation.stop(reason)))
          .run(pending);
    }
  }

  private List<Interpreter.Answer> ask(
      Expression expression, Expression.Formula formula, List<RowEvaluation> pending) {
    try {
      return requireNonNull(mapping.program().python())
          .evaluate(
              formula.compiled(),
              pending.stream()
                  .map(evaluation -> expression.uses().stream().map(evaluation::get).toList())
                  .toList(),
              formula.asTruth());
    } catch (ScriptFailure e) {
      throw new StoppedException(
          "In table \"" + mapping.name() + "\", " + expression.label() + " " + e.getMessage() + ".",
          e);
    }
  }

  /**
   * Evaluates SQL that the plan could not: it uses a formula's value, which is passed as text, or a
   * column that a hook changed.
   */
  private void query(Expression expression, List<RowEvaluation> piece) {
    List<Expression> late =
        List.copyOf(
            expression.lateUses().stream()
                .collect(Collectors.toMap(Expression::number, used -> used, (one, same) -> one))
                .values());
    List<ObjectNode> rows = new ArrayList<>();
    for (RowEvaluation evaluation : piece) {
      ObjectNode row = Json.object().put("layover_row", evaluation.row.rowId());
      late.forEach(used -> row.put(used.lateColumn(), evaluation.get(used).plainText()));
      ObjectNode changed = row.putObject("layover_changed");
      evaluation.changed.forEach(
          (name, value) ->
              changed.set(
                  name,
                  isJson(name, value)
                      ? Json.read(requireNonNull(value.text()))
                      : changed.textNode(value.plainText())));
      rows.add(row);
    }
    boolean anyChanged = piece.stream().anyMatch(evaluation -> !evaluation.changed.isEmpty());
    String text =
        SqlTemplate.fill(
            anyChanged ? ON_CHANGED_ROWS : ON_STAGED_ROWS,
            Map.of(
                "expression",
                ((Expression.Query) expression.computation()).sql(),
                "rows",
                literal(Json.write(rows)),
                "late",
                Expression.LATE,
                "lateColumns",
                late.stream().map(used -> ", " + used.lateColumn() + " text").collect(joining()),
                "stage",
                mapping.staged().stage(),
                "name",
                quote(mapping.name())));
    Map<Long, TypedValue> values = new HashMap<>();
    try {
      processing
          .staging()
          .borrow(
              sql -> {
                processing.runContext().variables().bind(sql);
                return sql.list(
                    text,
                    row ->
                        Map.entry(
                            row.getLong(1), new TypedValue(expression.type(), row.getString(2))));
              })
          .forEach(entry -> values.put(entry.getKey(), entry.getValue()));
    } catch (SqlFailure e) {
      throw DatabaseErrors.isTransient(e.reason())
          ? e
          : new RejectedException(
              new Rejection(
                  StatusCodes.SQL_FIELD,
                  expression.label() + ": " + DatabaseErrors.message(e.reason())));
    }
    piece.forEach(
        evaluation ->
            evaluation.put(expression, requireNonNull(values.get(evaluation.row.rowId()))));
  }

  private boolean isJson(String column, TypedValue value) {
    return value.text() != null
        && value.kind() == ValueKind.JSON
        && ValueKind.ofStaged(mapping.staged().type(column)) == ValueKind.JSON;
  }
}
