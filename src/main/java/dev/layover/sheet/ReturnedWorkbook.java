package dev.layover.sheet;

import static java.util.Objects.requireNonNull;

import dev.layover.run.RefusedException;
import dev.layover.spi.file.Grid;
import dev.layover.sql.Sql;
import dev.layover.staging.ledger.QuestionStore;
import dev.layover.text.Json;
import dev.layover.text.Messages;
import dev.layover.text.Names;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a workbook as a client returns it. It finds the columns by their headings and the questions
 * by their references.
 */
final class ReturnedWorkbook {
  /** The headings under which a client answers. */
  private static final List<String> ANSWERS =
      List.of(Questionnaire.ANSWER, FindingsSheet.NEW_VALUE);

  private static final List<String> HEADINGS =
      Stream.concat(
              ANSWERS.stream(),
              Stream.of(
                  Questionnaire.REF,
                  Questionnaire.ABOUT,
                  Questionnaire.COMMENT,
                  FindingsSheet.COLUMN))
          .map(Names::loose)
          .toList();

  private static final Pattern REF = Pattern.compile("(?i)Q\\p{XDigit}{12}");

  private record Line(Grid.Row row, Map<String, Integer> columns) {
    String text(String heading) {
      return Reply.textOf(row, columns.getOrDefault(Names.loose(heading), -1));
    }

    String ref() {
      return text(Questionnaire.REF).toUpperCase(Locale.ROOT);
    }

    Optional<String> answeredHeading() {
      return ANSWERS.stream().filter(heading -> !text(heading).isEmpty()).findFirst();
    }
  }

  /** The rows that have an answer, each question once. */
  final List<Reply> replies = new ArrayList<>();

  /** What is wrong with the cells that belong to no question. */
  final List<String> problems = new ArrayList<>();

  /** The client's comments, each after its cell. */
  final List<String> comments = new ArrayList<>();

  long unanswered;

  private final Map<String, Map<String, Integer>> headings = new HashMap<>();
  private final Set<String> unreadableSheets = new HashSet<>();
  private final List<Line> lines = new ArrayList<>();

  ReturnedWorkbook(Grid grid, Sql sql, String name) {
    grid.readRows(this::add);
    if (headings.isEmpty() && problems.isEmpty()) {
      throw new RefusedException(
          name
              + " has no sheet with the headings \"Ref\" and \"Answer\".\nLoad a workbook that layover sheet wrote, and leave those headings as they were.");
    }
    Map<String, String> questions =
        new QuestionStore(sql).find(lines.stream().map(Line::ref).toList());
    Map<String, Reply> byRef = new HashMap<>();
    for (Line line : lines) {
      if (!line.text(Questionnaire.COMMENT).isEmpty()) {
        comments.add(
            Reply.addressOf(
                    line.row(),
                    requireNonNull(line.columns().get(Names.loose(Questionnaire.COMMENT))))
                + " ("
                + Messages.brief(line.text(Questionnaire.ABOUT), 50)
                + "): "
                + line.text(Questionnaire.COMMENT));
      }
      line.answeredHeading()
          .ifPresentOrElse(
              heading -> addReply(line, heading, questions.get(line.ref()), byRef),
              () -> unanswered += questions.containsKey(line.ref()) ? 1 : 0);
    }
  }

  private void add(Grid.Row row) {
    List<String> cells =
        IntStream.range(0, row.cells().size()).mapToObj(i -> Reply.textOf(row, i)).toList();
    List<String> loose = cells.stream().map(Names::loose).toList();
    if (loose.contains(Names.loose(Questionnaire.REF))
        && loose.contains(Names.loose(Questionnaire.ANSWER))) {
      Map<String, Integer> columns = new HashMap<>();
      for (int i = 0; i < loose.size(); i++) {
        if (HEADINGS.contains(loose.get(i))
            && columns.putIfAbsent(loose.get(i), i) != null
            && !loose.get(i).equals(Names.loose(Questionnaire.COMMENT))) {
          throw new RefusedException(
              Reply.addressOf(row, i)
                  + ": a second column has the heading \""
                  + cells.get(i)
                  + "\".\nRename or delete the one that does not count.");
        }
      }
      headings.put(row.sheet(), columns);
    } else if (headings.containsKey(row.sheet())) {
      lines.add(new Line(row, requireNonNull(headings.get(row.sheet()))));
    } else if (cells.stream().anyMatch(REF.asMatchPredicate())
        && unreadableSheets.add(row.sheet())) {
      problems.add(
          Reply.addressOf(row, 0)
              + ": no row above has the headings \"Ref\" and \"Answer\". Give them their names back, above the questions.");
    }
  }

  private void addReply(
      Line line, String heading, @Nullable String question, Map<String, Reply> byRef) {
    if (question == null) {
      problems.add(
          Reply.addressOf(line.row(), requireNonNull(line.columns().get(Names.loose(heading))))
              + ": "
              + (line.ref().isEmpty()
                  ? "its row has no Ref, so it answers no question."
                  : "staging has no question with the Ref "
                      + Messages.brief(line.ref(), 20)
                      + ". If staging is new, write the same sheet again under another name, and then load this one."));
      return;
    }
    Reply reply = new Reply(Json.read(question, Question.class), line.row(), line.columns());
    if (reply.has(Questionnaire.ABOUT)
        && !Names.loose(reply.text(Questionnaire.ABOUT))
            .equals(Names.loose(reply.question.label()))) {
      reply.reject(
          Questionnaire.ABOUT,
          "its row's Ref is about \""
              + Messages.brief(reply.question.label(), 60)
              + "\". Were some columns sorted without the others? If the cell was only edited, put its text back.");
    }
    ANSWERS.forEach(reply::hasNoError);
    Reply earlier = byRef.putIfAbsent(line.ref(), reply);
    if (earlier != null
        && ANSWERS.stream().anyMatch(each -> !earlier.text(each).equals(reply.text(each)))) {
      reply.reject(
          heading,
          "the same question has another answer in " + earlier.address(heading) + ". Keep one.");
      earlier.reject(
          heading,
          "the same question has another answer in " + reply.address(heading) + ". Keep one.");
    }
    if (earlier == null || !reply.isUsable()) {
      replies.add(reply);
    }
  }
}
