package dev.layover.sheet;

import static java.util.stream.Collectors.joining;

import dev.layover.check.Finding;
import dev.layover.check.RowInspector;
import dev.layover.mapping.reference.StagedReferences;
import dev.layover.project.TableSpec;
import dev.layover.project.ValueSpec;
import dev.layover.project.answer.RowAnswer;
import dev.layover.review.Redactor;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Messages;
import dev.layover.text.Spreadsheet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Asks what to do with each row that {@code layover check} finds at fault. */
final class FindingsSheet implements Sheet {
  static final String COLUMN = "Column";
  static final String NEW_VALUE = "New value";
  static final String LEAVE_OUT = "Leave it out";

  private static final String CORRECT = "Correct it";
  private static final String EMPTY = "Make it empty";
  private static final List<String> CHOICES = List.of(CORRECT, EMPTY, LEAVE_OUT);

  @Override
  public void ask(SheetContext context, List<TableSpec> tables, Questionnaire workbook) {
    RowInspector.Summary summary =
        context.check().apply(context.restored(tables).stream().map(TableSpec::name).toList());
    StagedReferences references = Records.referencesOf(context);
    Redactor redactor = new Redactor(context.project(), context.sql(), context.staged());
    Predicate<Finding> isOfValues = finding -> finding.cause().contains(ValueSpec.Mapped.NO_ENTRY);
    if (summary.findings().stream().anyMatch(isOfValues)) {
      context
          .notes()
          .accept(
              "Values that a map lacks are not asked about row by row. Ask about them with: layover sheet values");
    }
    Map<String, List<Finding>> byTable =
        summary.findings().stream()
            .filter(finding -> !finding.skips() && !isOfValues.test(finding))
            .collect(
                Collectors.groupingBy(Finding::table, LinkedHashMap::new, Collectors.toList()));
    byTable.forEach(
        (table, findings) -> {
          Records records = new Records(context, references, table);
          if (records.canBeAskedAbout()) {
            List<Questionnaire.Row> lines = new ArrayList<>();
            for (Finding finding : findings) {
              List<Long> ids =
                  idsOf(summary, finding)
                      .limit(Math.max(0, workbook.room() - lines.size()))
                      .toList();
              if (ids.size() < finding.rows()) {
                context
                    .notes()
                    .accept(
                        "Too many for one workbook, so only "
                            + Messages.number(ids.size())
                            + " are in it: "
                            + finding.sentence()
                            + ". Fix such faults in the playbook.");
              }
              lines.addAll(linesOf(finding, ids, records, context, redactor));
            }
            workbook.add(
                table,
                List.of(
                    "Records of " + table + " that the new system would refuse",
                    "Type the right value under \""
                        + NEW_VALUE
                        + "\", or choose another answer. A record that is left out takes everything under it along; say why under \"Comment\"."),
                List.of(
                    Spreadsheet.Column.shown("Belongs to", 32),
                    Spreadsheet.Column.shown("Problem", 44),
                    new Spreadsheet.Column(
                        COLUMN,
                        20,
                        context.table(table).columns().keySet().stream()
                            .map(records::nameOf)
                            .toList()),
                    Spreadsheet.Column.shown("Value now", 28),
                    new Spreadsheet.Column(Questionnaire.ANSWER, 16, CHOICES),
                    new Spreadsheet.Column(NEW_VALUE, 28, List.of())),
                lines);
          }
        });
  }

  private static Stream<Long> idsOf(RowInspector.Summary summary, Finding finding) {
    return summary.marks().stream()
        .filter(rows -> rows.cause() == finding.number() && !rows.isBlocked())
        .flatMap(rows -> Stream.of(StringUtils.split(rows.rowIds(), "{,}")))
        .map(Long::valueOf)
        .sorted();
  }

  private static List<Questionnaire.Row> linesOf(
      Finding finding, List<Long> ids, Records records, SheetContext context, Redactor redactor) {
    StagedTable table = context.table(finding.table());
    Map<Long, Records.Row> rows = records.byId(ids);
    Map<Long, String> parents = records.parentLabels(ids);
    List<String> columns = finding.columns().stream().filter(table.columns()::containsKey).toList();
    String column = columns.size() == 1 ? columns.get(0) : "";
    redactor.findQuotedValues(Stream.of(finding.cause()));
    String problem =
        redactor.maskRowValues(
            table,
            finding.exampleRow(),
            finding.missingField() == null
                ? finding.cause()
                : finding.missingField() + " is empty, and is required");
    return ids.stream()
        .flatMap(id -> Stream.ofNullable(rows.get(id)))
        .map(
            row ->
                new Questionnaire.Row(
                    row.question(
                        SheetKind.FINDINGS,
                        table.name(),
                        Map.of(
                            "problem",
                            problem,
                            "column",
                            column,
                            "seen",
                            AnsweredRows.digestOf(row.values().get(column)))),
                    List.of(
                        parents.getOrDefault(row.id(), ""),
                        problem,
                        column.isEmpty() ? "" : records.nameOf(column),
                        columns.stream()
                            .map(
                                each ->
                                    (column.isEmpty() ? records.nameOf(each) + ": " : "")
                                        + records.shown(each, row.values().get(each)))
                            .collect(joining("\n")),
                        "",
                        "")))
        .toList();
  }

  @Override
  public void read(SheetContext context, List<Reply> replies, AnswerChanges changes) {
    AnsweredRows.byTable(
        context,
        replies,
        changes,
        (rows, ofTable) -> {
          Map<List<Object>, Reply> corrected = new HashMap<>();
          ofTable.forEach(
              reply -> read(reply, context.table(reply.question.table()), rows, corrected));
        });
  }

  private static void read(
      Reply reply, StagedTable table, AnsweredRows rows, Map<List<Object>, Reply> corrected) {
    String value = reply.text(NEW_VALUE);
    String choice =
        reply.text(Questionnaire.ANSWER).isEmpty() ? CORRECT : reply.choice(CHOICES).orElse("");
    if (choice.equals(CORRECT) == value.isEmpty() || value.contains(Redactor.MASK)) {
      reply.reject(
          NEW_VALUE,
          value.isEmpty() || value.contains(Redactor.MASK)
              ? "the answer is \"" + CORRECT + "\", but there is no new value."
              : "it has a new value, but the answer is \"" + choice + "\". Clear one of the two.");
    } else if (choice.equals(LEAVE_OUT)) {
      leaveOut(reply, rows);
    } else {
      String named =
          reply.text(COLUMN).isEmpty() ? reply.question.fact("column") : reply.text(COLUMN);
      Optional<String> column = table.schema().resolve(named, table.columns().keySet());
      Reply other = corrected.putIfAbsent(List.of(reply.question.row(), column.orElse("")), reply);
      if (column.isEmpty()) {
        reply.reject(
            COLUMN,
            named.isEmpty()
                ? "choose the column that the answer is for."
                : table.name()
                    + " has no column \""
                    + named
                    + "\". "
                    + Messages.suggest(named, table.columns().keySet()));
      } else if (other != null && !other.text(NEW_VALUE).equals(value)) {
        reply.reject(
            NEW_VALUE,
            other.address(NEW_VALUE)
                + " gives the same record's "
                + column.get()
                + " another value. Keep one.");
      } else {
        rows.correct(
            reply,
            NEW_VALUE,
            column.get(),
            value.isEmpty() ? null : value,
            column.get().equals(reply.question.fact("column"))
                ? reply.question.fact("seen")
                : null);
      }
    }
  }

  static void leaveOut(Reply reply, AnsweredRows rows) {
    if (rows.isThere(reply)) {
      rows.add(reply, new RowAnswer.LeaveOut(reply.text(Questionnaire.COMMENT)));
    }
  }
}
