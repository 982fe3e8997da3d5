package dev.layover.sheet;

import static java.util.Objects.requireNonNull;

import dev.layover.project.ProjectFile;
import dev.layover.project.answer.Approvals;
import dev.layover.project.answer.RowAnswer;
import dev.layover.project.answer.RowAnswers;
import dev.layover.project.yaml.YamlEditor;
import dev.layover.spi.file.Grid;
import dev.layover.sql.Sql;
import dev.layover.staging.ledger.QuestionStore;
import dev.layover.text.Json;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What a workbook's answers change in the project's files. */
public final class AnswerChanges {
  /**
   * What a workbook held.
   *
   * @param files the new text of each file that changes, by its path in the project
   * @param unusable what is wrong with each answer that cannot be used, after its cell
   */
  public record Loaded(
      Map<String, String> files,
      long answers,
      long unanswered,
      List<String> unusable,
      List<String> comments) {}

  final YamlEditor project;
  final RowAnswers earlierRows;
  final Map<String, Approvals.Approval> approvals;
  final List<RowAnswer> rows = new ArrayList<>();

  final Set<RowAnswer> takenBack = new HashSet<>();
  private final Sql sql;

  private AnswerChanges(SheetContext context, String projectText) {
    sql = context.sql();
    project = new YamlEditor(projectText, comment -> false);
    earlierRows = RowAnswers.read(context.project());
    approvals = new LinkedHashMap<>(Approvals.read(context.project()).byLine());
  }

  /** Reads a workbook, and works out the changes of its usable answers. Nothing is written. */
  public static Loaded of(SheetContext context, String projectText, Grid grid, String name) {
    ReturnedWorkbook workbook = new ReturnedWorkbook(grid, context.sql(), name);
    AnswerChanges changes = new AnswerChanges(context, projectText);
    Map<String, Approvals.Approval> earlierApprovals = Map.copyOf(changes.approvals);
    workbook.replies.stream()
        .filter(
            reply ->
                !reply.question.table().isEmpty()
                    && (context.project().table(reply.question.table()).isEmpty()
                        || !context.staged().containsKey(reply.question.table())))
        .forEach(
            reply ->
                reply.reject(
                    Questionnaire.ANSWER,
                    "the project no longer has the table " + reply.question.table() + "."));
    for (SheetKind kind : SheetKind.values()) {
      kind.sheet.read(
          context,
          workbook.replies.stream()
              .filter(reply -> reply.isUsable() && reply.question.kind().equals(kind.name()))
              .toList(),
          changes);
    }
    Map<String, String> files = new LinkedHashMap<>();
    Optional.of(changes.project.text())
        .filter(text -> !text.strip().equals(projectText.strip()))
        .ifPresent(text -> files.put(ProjectFile.NAME, text));
    RowAnswers rows =
        new RowAnswers(
                changes.earlierRows.all().stream()
                    .filter(answer -> !changes.takenBack.contains(answer))
                    .toList())
            .with(changes.rows);
    RowAnswers.FILES.stream()
        .filter(file -> !rows.yaml(file).equals(changes.earlierRows.yaml(file)))
        .forEach(file -> files.put(file, rows.yaml(file)));
    if (!changes.approvals.equals(earlierApprovals)) {
      files.put(Approvals.FILE, new Approvals(changes.approvals).yaml());
    }
    return new Loaded(
        files,
        workbook.replies.stream().filter(Reply::isUsable).count(),
        workbook.unanswered,
        Stream.concat(
                workbook.problems.stream(),
                workbook.replies.stream().flatMap(reply -> reply.problem().stream()))
            .toList(),
        workbook.comments);
  }

  /** Returns the facts that several questions share, under the reference that each of them has. */
  Question shared(String ref) {
    return Json.read(
        requireNonNull(new QuestionStore(sql).find(List.of(ref)).get(ref)), Question.class);
  }
}
