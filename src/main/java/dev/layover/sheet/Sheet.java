package dev.layover.sheet;

import dev.layover.project.TableSpec;
import java.util.List;

/** One kind of workbook: the questions that it asks, and what their answers mean. */
interface Sheet {
  /** Adds the worksheets for these tables. */
  void ask(SheetContext context, List<TableSpec> tables, Questionnaire workbook);

  /** Turns the answered rows of this kind into changes, or marks the cells that cannot be used. */
  void read(SheetContext context, List<Reply> replies, AnswerChanges changes);
}
