package dev.layover.sheet;

import static java.util.Objects.requireNonNullElse;

import dev.layover.spi.file.Grid;
import dev.layover.text.Messages;
import dev.layover.text.Names;
import dev.layover.text.Spreadsheet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One row of a returned workbook, with the question that it answers. */
final class Reply {
  /** Matches what a spreadsheet shows for a formula that failed. */
  private static final Pattern ERROR = Pattern.compile("#(N/A|[A-Z/0]+[!?])");

  final Question question;
  private final Grid.Row row;
  private final Map<String, Integer> columns;
  private @Nullable String problem;

  /** {@code columns} has the position of each heading, by its loose name. */
  Reply(Question question, Grid.Row row, Map<String, Integer> columns) {
    this.question = question;
    this.row = row;
    this.columns = columns;
  }

  /** Returns the cell under a heading without spaces around it, or "" if there is none. */
  String text(String heading) {
    return textOf(row, columns.getOrDefault(Names.loose(heading), -1));
  }

  boolean has(String heading) {
    return columns.containsKey(Names.loose(heading));
  }

  /**
   * Returns the choice that the answer names, in any letter case, or by a start that only one
   * choice has. Marks the cell if it names none.
   */
  Optional<String> choice(Collection<String> choices) {
    String answer = text(Questionnaire.ANSWER);
    List<String> started =
        choices.stream()
            .filter(
                choice ->
                    answer.length() >= 3 && Names.loose(choice).startsWith(Names.loose(answer)))
            .toList();
    Optional<String> choice =
        Names.find(answer, choices)
            .or(
                () ->
                    started.stream()
                        .findFirst()
                        .filter(only -> started.size() == 1 && !Names.loose(answer).isEmpty()));
    if (choice.isEmpty()) {
      reject(
          Questionnaire.ANSWER,
          "\""
              + Messages.brief(answer, 60)
              + "\" is none of the choices. "
              + Messages.suggest(answer, choices));
    }
    return choice;
  }

  /** Marks a cell whose formula failed, and returns whether there was none. */
  boolean hasNoError(String heading) {
    if (ERROR.matcher(text(heading)).matches()) {
      reject(heading, "it shows the error " + text(heading) + ". Type the answer itself.");
    }
    return isUsable();
  }

  /** Marks the row as unusable because of one cell. Its first problem stands. */
  void reject(String heading, String reason) {
    problem = requireNonNullElse(problem, address(heading) + ": " + reason);
  }

  boolean isUsable() {
    return problem == null;
  }

  Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  String address(String heading) {
    return addressOf(
        row,
        columns.getOrDefault(
            Names.loose(heading), columns.getOrDefault(Names.loose(Questionnaire.ANSWER), 0)));
  }

  static String textOf(Grid.Row row, int column) {
    return column < 0 || column >= row.cells().size()
        ? ""
        : requireNonNullElse(row.cells().get(column), "").replace('\u00a0', ' ').strip();
  }

  /** Returns a cell's place as a spreadsheet names it, such as {@code contacts!F7}. */
  static String addressOf(Grid.Row row, int column) {
    return row.sheet() + "!" + Spreadsheet.address(row.line(), column);
  }
}
