package dev.layover.sheet;

import dev.layover.project.TableSpec;
import dev.layover.staging.ledger.QuestionStore;
import dev.layover.text.Json;
import dev.layover.text.OutputFiles;
import dev.layover.text.Spreadsheet;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A workbook of questions, while it is being put together. */
public final class Questionnaire {
  static final String REF = "Ref";
  static final String ABOUT = "About";
  static final String ANSWER = "Answer";
  static final String COMMENT = "Comment";

  /** Nobody answers more rows than this by hand. */
  static final int MOST_QUESTIONS = 20_000;

  private static final String HOW =
      "Fill in the yellow cells. You may sort the rows, move columns and add your own. Keep the headings, and each row's Ref.";

  private final List<Spreadsheet.Tab> tabs = new ArrayList<>();
  private final Map<String, String> questions = new LinkedHashMap<>();
  private int asked;

  private Questionnaire() {}

  /** Writes a workbook, and returns how many questions it has. With none, it writes no file. */
  public static int write(SheetKind kind, SheetContext context, List<TableSpec> tables, Path file) {
    Questionnaire workbook = new Questionnaire();
    kind.sheet.ask(context, tables, workbook);
    if (workbook.asked > 0) {
      new QuestionStore(context.sql()).save(workbook.questions);
      OutputFiles.replace(file, out -> Spreadsheet.write(workbook.tabs, out));
    }
    return workbook.asked;
  }

  /** A row of a worksheet, with a cell for each of the worksheet's own columns. */
  record Row(Question question, List<? extends @Nullable Object> cells, String comment) {
    Row(Question question, List<? extends @Nullable Object> cells) {
      this(question, cells, "");
    }
  }

  /**
   * Adds a worksheet, unless it has no rows. The question's label comes first, and a comment and
   * its reference last.
   */
  void add(
      String name, List<String> introduction, List<Spreadsheet.Column> columns, List<Row> rows) {
    if (rows.isEmpty()) {
      return;
    }
    List<Spreadsheet.Column> all = new ArrayList<>(List.of(Spreadsheet.Column.shown(ABOUT, 42)));
    all.addAll(columns);
    all.addAll(
        List.of(new Spreadsheet.Column(COMMENT, 30, List.of()), Spreadsheet.Column.shown(REF, 17)));
    List<List<@Nullable Object>> cells = new ArrayList<>();
    for (Row row : rows) {
      List<@Nullable Object> line = new ArrayList<>(List.of(row.question().label()));
      line.addAll(row.cells());
      line.addAll(List.of(row.comment(), remember(row.question())));
      cells.add(line);
    }
    asked += rows.size();
    tabs.add(
        new Spreadsheet.Tab(
            name, Stream.concat(introduction.stream(), Stream.of(HOW)).toList(), all, cells));
  }

  /** Stores a question, or facts that several questions share, and returns its reference. */
  String remember(Question question) {
    questions.put(question.ref(), Json.write(question));
    return question.ref();
  }

  /** Returns how many more questions the workbook takes. */
  int room() {
    return Math.max(0, MOST_QUESTIONS - asked);
  }
}
