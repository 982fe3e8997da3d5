package dev.layover.backup.playbook;

import static dev.layover.sql.Quoting.quote;
import static dev.layover.text.Messages.count;
import static java.util.Objects.requireNonNull;

import dev.layover.project.TableSpec;
import dev.layover.project.answer.RowAnswer;
import dev.layover.restore.Exclusions;
import dev.layover.restore.RowMerger;
import dev.layover.run.Problems;
import dev.layover.run.RefusedException;
import dev.layover.sql.DatabaseErrors;
import dev.layover.sql.Sql;
import dev.layover.sql.SqlFailure;
import dev.layover.staging.table.RowFinder;
import dev.layover.staging.table.RowFingerprints;
import dev.layover.staging.table.SourceSchema;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Messages;
import dev.layover.text.SqlTemplate;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Applies the client's answers about one table's rows to the playbook's copy of that table. */
final class AnswerReplay {
  private static final String CORRECT =
      """
      update {table} s set {column} = a.value::{type} from unnest(?::bigint[], ?::text[], ?::text[]) a(row_id, was, value)
      where s.row_id = a.row_id and s.{column}::text is not distinct from a.was returning s.row_id""";

  /**
   * Of the rows whose value is not what the client saw, those in which the playbook has made it so.
   */
  private static final String RESHAPED =
      """
      select s.row_id from {table} s join unnest(?::bigint[], ?::text[]) a(row_id, value) using (row_id) left join {original} o using (row_id)
      where s.{column}::text is distinct from a.value and to_jsonb(s.{column}) #>> '{}' is distinct from to_jsonb(o) ->> ?""";

  private static final String LEAVE_OUT =
      "update {table} s set row_exclusion = a.reason from unnest(?::bigint[], ?::text[]) a(row_id, reason) where s.row_id = a.row_id";

  private final Sql sql;
  private final RowMerger merger;
  private final String relation;
  private final String original;
  private final List<RowAnswer> answers;
  private final Map<String, String> types;
  private final Map<Map<String, String>, Long> ids;
  private final Set<RowAnswer> applied = new HashSet<>();

  AnswerReplay(Sql sql, TableSpec spec, SourceSchema schema, List<RowAnswer> answers) {
    this.sql = sql;
    this.answers = answers;
    relation = "stage." + quote(spec.name());
    original = "original." + quote(spec.name());
    merger = new RowMerger(sql, spec, schema, relation);
    types = StagedTable.columnsOf(sql, relation);
    answers.forEach(this::requireColumns);
    ids = RowFinder.find(sql, relation, answers.stream().flatMap(AnswerReplay::keysOf).toList());
    requireSameRecords(new RowFingerprints(sql, spec.name()).differs(ids.values()));
  }

  /** Applies the answers, and tells of those whose row is no longer there as the client saw it. */
  Playbook.Executed run(Consumer<String> notes) {
    correct();
    merge();
    // The client may have corrected a value that came from a duplicate.
    correct();
    requireNoneReshaped();
    leaveOut();
    List<String> lapsed =
        answers.stream()
            .filter(
                answer ->
                    !applied.contains(answer) && !(answer.decision() instanceof RowAnswer.Keep))
            .map(
                answer ->
                    answer.place()
                        + (answer.decision() instanceof RowAnswer.Correct correct
                                && ids.containsKey(answer.row())
                            ? " (the source has changed " + correct.column() + ")"
                            : " (no row has the key)"))
            .toList();
    RowAnswer first = answers.get(0);
    if (!lapsed.isEmpty()) {
      notes.accept(
          count(lapsed.size(), "answer")
              + " about "
              + first.table()
              + " no longer applied: "
              + Messages.list(lapsed)
              + ". Ask again, or correct or delete those lines.");
    }
    return new Playbook.Executed(
        first.place().file(),
        first.place().line(),
        "the client's answers about " + first.table(),
        applied.size());
  }

  private void correct() {
    unapplied()
        .forEach(
            (column, corrections) -> {
              String statement =
                  SqlTemplate.fill(
                      CORRECT,
                      Map.of(
                          "table",
                          relation,
                          "column",
                          quote(column),
                          "type",
                          quote(requireNonNull(types.get(column)))));
              try {
                Set<String> changed =
                    Set.copyOf(
                        sql.withoutPlannerMethod(
                            "nestloop",
                            () ->
                                sql.texts(
                                    statement,
                                    idsOf(corrections),
                                    corrections.stream()
                                        .map(answer -> correction(answer).was())
                                        .toList(),
                                    corrections.stream()
                                        .map(answer -> correction(answer).value())
                                        .toList())));
                corrections.stream()
                    .filter(answer -> changed.contains(String.valueOf(ids.get(answer.row()))))
                    .forEach(applied::add);
              } catch (SqlFailure e) {
                throw e.is("22")
                    ? refusal(
                        corrections.get(0),
                        "this or a later value for "
                            + column
                            + " does not fit that column: "
                            + DatabaseErrors.inFull(e.reason()))
                    : e;
              }
            });
  }

  /**
   * A newer value of the source's wins over a correction. The playbook's does not, since nobody has
   * chosen between the two.
   */
  private void requireNoneReshaped() {
    Problems problems = new Problems();
    unapplied()
        .forEach(
            (column, corrections) -> {
              Set<String> reshaped =
                  Set.copyOf(
                      sql.texts(
                          SqlTemplate.fill(
                              RESHAPED,
                              Map.of(
                                  "table",
                                  relation,
                                  "original",
                                  original,
                                  "column",
                                  quote(column))),
                          idsOf(corrections),
                          corrections.stream().map(answer -> correction(answer).value()).toList(),
                          column));
              corrections.stream()
                  .filter(answer -> reshaped.contains(String.valueOf(ids.get(answer.row()))))
                  .forEach(
                      answer ->
                          problems.add(
                              refusal(
                                  answer,
                                  "the client corrected "
                                      + column
                                      + " in this row of "
                                      + answer.table()
                                      + ", and after the playbook it now has another value than they saw.\nTo keep their correction, put that value under \"was\". To drop it, delete the line.")));
            });
    problems.throwIfAny();
  }

  /** Returns the corrections that have not been applied though their rows are there, by column. */
  private Map<String, List<RowAnswer>> unapplied() {
    return found(RowAnswer.Correct.class).stream()
        .filter(answer -> !applied.contains(answer))
        .collect(Collectors.groupingBy(answer -> correction(answer).column()));
  }

  private void merge() {
    Map<Long, Long> direct = new HashMap<>();
    List<RowAnswer> merges = found(RowAnswer.Merge.class);
    merges.forEach(
        answer ->
            direct.put(
                ids.get(answer.row()), ids.get(((RowAnswer.Merge) answer.decision()).into())));
    Map<Long, Long> survivors = new LinkedHashMap<>();
    for (RowAnswer answer : merges) {
      Set<Long> passed = new HashSet<>();
      Long survivor = requireNonNull(ids.get(answer.row()));
      for (; direct.containsKey(survivor); survivor = requireNonNull(direct.get(survivor))) {
        if (!passed.add(survivor)) {
          throw refusal(
              answer,
              "this row is merged into one that is merged back into it. Delete one of those answers.");
        }
      }
      survivors.put(ids.get(answer.row()), survivor);
    }
    merger.merge(survivors, true);
    applied.addAll(merges);
  }

  private void leaveOut() {
    List<RowAnswer> left = found(RowAnswer.LeaveOut.class);
    List<String> reasons =
        left.stream()
            .map(answer -> ((RowAnswer.LeaveOut) answer.decision()).reason())
            .map(reason -> Exclusions.BY_CLIENT + (reason.isEmpty() ? "" : ": " + reason))
            .toList();
    sql.withoutPlannerMethod(
        "nestloop",
        () ->
            sql.execute(
                SqlTemplate.fill(LEAVE_OUT, Map.of("table", relation)), idsOf(left), reasons));
    applied.addAll(left);
  }

  /** Returns the answers of one kind whose rows are all there. */
  private List<RowAnswer> found(Class<? extends RowAnswer.Decision> kind) {
    return answers.stream()
        .filter(
            answer ->
                kind.isInstance(answer.decision()) && keysOf(answer).allMatch(ids::containsKey))
        .toList();
  }

  private List<String> idsOf(List<RowAnswer> some) {
    return some.stream().map(answer -> String.valueOf(ids.get(answer.row()))).toList();
  }

  /** Neither applying nor dropping an answer is safe if its key may now be another record's. */
  private void requireSameRecords(BiPredicate<Long, String> differs) {
    Problems problems = new Problems();
    answers.stream()
        .filter(
            answer ->
                ids.containsKey(answer.row()) && differs.test(ids.get(answer.row()), answer.seen()))
        .forEach(
            answer ->
                problems.add(
                    refusal(
                        answer,
                        "the row of "
                            + answer.table()
                            + " with this key has other values than the client saw, so it may be another record.\nIf it is the same, delete \"seen\" from this line. If not, correct the key or delete the line.")));
    problems.throwIfAny();
  }

  private void requireColumns(RowAnswer answer) {
    Stream.concat(
            keysOf(answer).flatMap(key -> key.keySet().stream()),
            answer.decision() instanceof RowAnswer.Correct correct
                ? Stream.of(correct.column())
                : Stream.<String>empty())
        .filter(column -> !types.containsKey(column))
        .forEach(
            column -> {
              throw refusal(
                  answer,
                  "after the playbook, "
                      + answer.table()
                      + " has no column \""
                      + column
                      + "\". Give the column's new name here, or delete the answer.");
            });
  }

  private static Stream<Map<String, String>> keysOf(RowAnswer answer) {
    return answer.decision() instanceof RowAnswer.Merge merge
        ? Stream.of(answer.row(), merge.into())
        : Stream.of(answer.row());
  }

  private static RowAnswer.Correct correction(RowAnswer answer) {
    return (RowAnswer.Correct) answer.decision();
  }

  static RefusedException refusal(RowAnswer answer, String problem) {
    return answer.place().refuse(problem);
  }
}
