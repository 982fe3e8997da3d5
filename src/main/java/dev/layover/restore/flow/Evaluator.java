package dev.layover.restore.flow;

import static dev.layover.postgres.Quoting.literal;
import static dev.layover.postgres.Quoting.quote;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.Codes;
import dev.layover.connector.Halving;
import dev.layover.connector.Kind;
import dev.layover.connector.RejectedException;
import dev.layover.connector.Rejection;
import dev.layover.mapping.Mapping;
import dev.layover.mapping.Term;
import dev.layover.postgres.ServerErrors;
import dev.layover.postgres.SqlFailure;
import dev.layover.project.Value;
import dev.layover.run.StoppedException;
import dev.layover.script.Interpreter;
import dev.layover.script.ScriptFailure;
import dev.layover.text.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * Works out terms for the rows of a chunk, each once. A row whose term fails is stopped, and takes
 * no further part. Safe for any thread.
 */
final class Evaluator {
  private final Surroundings around;
  private final Mapping mapping;
  private final Map<Integer, Integer> plannedAt = new HashMap<>();
  private final Map<Integer, Finder> finders = new ConcurrentHashMap<>();

  Evaluator(Surroundings around, Mapping mapping) {
    this.around = around;
    this.mapping = mapping;
    mapping.program().planned().forEach(term -> plannedAt.put(term.number(), plannedAt.size()));
  }

  /**
   * Checks a term and what it uses. Unless it is only a field that the plan has given, its value is
   * then known.
   */
  void evaluate(Term term, List<Passage> chunk) {
    term.uses().forEach(used -> evaluate(used, chunk));
    if (term.how() instanceof Term.Query && !term.isLate()) {
      // The plan saw the row as it is staged.
      chunk.stream()
          .filter(
              passage ->
                  passage.hasChanged(term.inputs()) && passage.isLive() && !passage.has(term))
          .forEach(passage -> compute(term, List.of(passage)));
    }
    if (term.how() instanceof Term.Query query && query.miss() != null) {
      Term miss = query.miss();
      evaluate(miss, chunk);
      for (Passage passage : chunk) {
        Optional.ofNullable(passage.get(miss).text())
            .ifPresent(
                why -> passage.stop(new Rejection(query.missCode(), term.label() + " " + why)));
      }
    }
    Integer position = plannedAt.get(term.number());
    if (position == null && !term.isLate()) {
      return;
    }
    List<Passage> open =
        chunk.stream().filter(passage -> passage.isLive() && !passage.has(term)).toList();
    if (position != null) {
      open.forEach(passage -> load(term, position, passage));
    } else if (!open.isEmpty()) {
      compute(term, open);
    }
  }

  private static void load(Term term, int position, Passage passage) {
    Rejection fault = term.how() instanceof Term.Staged ? null : passage.row.faultBy(position);
    if (fault != null) {
      passage.stop(fault);
    } else {
      passage.put(term, new Value(term.type(), passage.row.planned(position)));
    }
  }

  private void compute(Term term, List<Passage> open) {
    if (term.how() instanceof Term.Formula formula) {
      Iterator<Interpreter.Answer> answers = ask(term, formula, open).iterator();
      for (Passage passage : open) {
        Interpreter.Answer answer = answers.next();
        passage.put(term, answer.value());
        // With the part that differs from row to row at the end, errors are grouped by their cause.
        Optional.ofNullable(answer.error())
            .ifPresent(
                error ->
                    passage.stop(
                        new Rejection(
                            Codes.FORMULA_FAILED,
                            term.label()
                                + " raised "
                                + error.replaceFirst("(?s): '(.*)'$", ": \"$1\""))));
      }
    } else if (term.how() instanceof Term.Search search) {
      finders
          .computeIfAbsent(
              term.number(), number -> new Finder(around, mapping.destination(), term, search))
          .find(open);
      if (around.destinations() instanceof StandIns check) {
        check.fill(term, search, open);
      }
    } else {
      new Halving<Passage>(
              passage -> 0,
              piece -> query(term, piece),
              (piece, why) -> piece.forEach(passage -> passage.stop(why)))
          .run(open);
    }
  }

  private List<Interpreter.Answer> ask(Term term, Term.Formula formula, List<Passage> open) {
    try {
      return requireNonNull(mapping.program().python())
          .evaluate(
              formula.compiled(),
              open.stream()
                  .map(passage -> term.uses().stream().map(passage::get).toList())
                  .toList(),
              formula.asTruth());
    } catch (ScriptFailure e) {
      throw new StoppedException(
          "In table \"" + mapping.name() + "\", " + term.label() + " " + e.getMessage() + ".", e);
    }
  }

  /** SQL that uses a formula's value, which reaches it as text, or a column that a hook changed. */
  private void query(Term term, List<Passage> piece) {
    List<Term> late =
        List.copyOf(
            term.lateUses().stream()
                .collect(Collectors.toMap(Term::number, used -> used, (one, same) -> one))
                .values());
    List<ObjectNode> rows = new ArrayList<>();
    for (Passage passage : piece) {
      ObjectNode row = Json.object().put("layover_row", passage.row.rowId());
      late.forEach(used -> row.put(used.lateColumn(), passage.get(used).plainText()));
      ObjectNode changed = row.putObject("layover_changed");
      passage.changed.forEach(
          (name, value) ->
              changed.set(
                  name,
                  isJson(name, value)
                      ? Json.read(requireNonNull(value.text()))
                      : changed.textNode(value.plainText())));
      rows.add(row);
    }
    String text =
        "select layover_row, "
            + ((Term.Query) term.how()).sql()
            + " from jsonb_to_recordset("
            + literal(Json.write(rows))
            + ") "
            + Term.LATE
            + "(layover_row bigint, layover_changed jsonb"
            + late.stream().map(used -> ", " + used.lateColumn() + " text").collect(joining())
            + ") left join "
            + (piece.stream().allMatch(passage -> passage.changed.isEmpty())
                ? mapping.staged().stage() + " on row_id = layover_row"
                : "lateral (select r.* from "
                    + mapping.staged().stage()
                    + " s, jsonb_populate_record(s.*, layover_changed) r where s.row_id = layover_row) "
                    + quote(mapping.name())
                    + " on true");
    Map<Long, Value> values = new HashMap<>();
    try {
      around
          .staging()
          .borrow(
              sql -> {
                around.scope().variables().bind(sql);
                return sql.list(
                    text,
                    row -> Map.entry(row.getLong(1), new Value(term.type(), row.getString(2))));
              })
          .forEach(found -> values.put(found.getKey(), found.getValue()));
    } catch (SqlFailure e) {
      throw ServerErrors.isPassing(e.reason())
          ? e
          : new RejectedException(
              new Rejection(
                  Codes.SQL_FIELD, term.label() + ": " + ServerErrors.message(e.reason())));
    }
    piece.forEach(passage -> passage.put(term, requireNonNull(values.get(passage.row.rowId()))));
  }

  private boolean isJson(String column, Value value) {
    return value.text() != null
        && value.kind() == Kind.JSON
        && Kind.ofStaged(mapping.staged().type(column)) == Kind.JSON;
  }
}
