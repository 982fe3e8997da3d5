package dev.layover.sheet;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.layover.mapping.reference.StagedReferences;
import dev.layover.profile.ColumnRoles;
import dev.layover.profile.DuplicateFinder;
import dev.layover.profile.DuplicateGroup;
import dev.layover.project.TableSpec;
import dev.layover.project.answer.RowAnswer;
import dev.layover.text.Digest;
import dev.layover.text.Messages;
import dev.layover.text.Spreadsheet;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/** Asks which of the rows that look alike are one record. */
final class DuplicatesSheet implements Sheet {
  private static final String KEEP = "Keep";
  private static final String MERGE = "Merge";
  private static final String SEPARATE = "Not a duplicate";
  private static final List<String> CHOICES =
      List.of(KEEP, MERGE, SEPARATE, FindingsSheet.LEAVE_OUT);
  private static final int SHOWN_COLUMNS = 12;

  @Override
  public void ask(SheetContext context, List<TableSpec> tables, Questionnaire workbook) {
    StagedReferences references = Records.referencesOf(context);
    DuplicateFinder finder =
        new DuplicateFinder(context.project(), context.sql(), context.staged());

    for (TableSpec spec : tables) {
      List<DuplicateGroup> groups =
          spec.isAttachmentTable()
              ? List.of()
              : finder.find(context.table(spec.name()), context.by());
      Records records = groups.isEmpty() ? null : new Records(context, references, spec.name());
      if (records != null && records.canBeAskedAbout()) {
        addTable(context, spec.name(), groups, records, workbook);
      }
    }
  }

  private static void addTable(
      SheetContext context,
      String table,
      List<DuplicateGroup> groups,
      Records records,
      Questionnaire workbook) {
    Map<Long, Records.Row> rows =
        records.byId(
            groups.stream()
                .flatMap(group -> group.rows().stream())
                .map(DuplicateGroup.Row::rowId)
                .toList());
    List<String> columns =
        context.table(table).columns().keySet().stream()
            .filter(
                column ->
                    rows.values().stream()
                        .anyMatch(row -> StringUtils.isNotBlank(row.values().get(column))))
            .sorted(
                Comparator.comparing(
                    column -> !ColumnRoles.isName(column) && !ColumnRoles.isContactDetail(column)))
            .limit(SHOWN_COLUMNS)
            .toList();
    List<Questionnaire.Row> lines = new ArrayList<>();
    int number = 0;
    for (DuplicateGroup group : groups) {
      List<Records.Row> members =
          group.rows().stream().map(row -> requireNonNull(rows.get(row.rowId()))).toList();

      if (lines.size() + members.size() > workbook.room()) {
        context
            .notes()
            .accept(
                table
                    + " has more duplicates than one workbook takes. Load this one's answers, and write it again for the rest.");
        break;
      }
      number++;
      String id =
          Digest.of(members.stream().map(row -> row.key().toString()).sorted().toList().toString())
              .substring(0, 12);
      for (Records.Row row : members) {
        List<Object> cells =
            new ArrayList<>(
                List.of(
                    number,
                    row.equals(members.get(0)) ? KEEP : MERGE,
                    "",
                    group.differences().stream().map(records::nameOf).collect(joining(", "))));
        columns.forEach(column -> cells.add(records.shown(column, row.values().get(column))));
        lines.add(
            new Questionnaire.Row(
                row.question(SheetKind.DUPLICATES, table, Map.of("group", id)), cells));
      }
    }
    List<Spreadsheet.Column> headings =
        new ArrayList<>(
            List.of(
                Spreadsheet.Column.shown("Group", 8),
                Spreadsheet.Column.shown("If they are one", 14),
                new Spreadsheet.Column(Questionnaire.ANSWER, 18, CHOICES),
                Spreadsheet.Column.shown("They differ in", 22)));
    // The prefix keeps a column of the data from being taken for one of the sheet's own.
    columns.forEach(
        column -> headings.add(Spreadsheet.Column.shown("Its " + records.nameOf(column), 22)));
    workbook.add(
        table,
        List.of(
            "Possible duplicates in " + table,
            "The rows of a group look alike. Answer Keep for the one that stays, and Merge for each that is the same record: it fills the blanks of the one that stays, which takes over all that belongs to it."),
        headings,
        lines);
  }

  @Override
  public void read(SheetContext context, List<Reply> replies, AnswerChanges changes) {
    AnsweredRows.byTable(
        context,
        replies,
        changes,
        (rows, ofTable) ->
            ofTable.stream()
                .collect(
                    Collectors.groupingBy(
                        reply -> reply.question.fact("group"),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .values()
                .forEach(group -> readGroup(group, rows)));
  }

  private static void readGroup(List<Reply> group, AnsweredRows rows) {
    Map<Reply, String> answers = new LinkedHashMap<>();
    group.forEach(
        reply ->
            reply
                .choice(CHOICES)
                .filter(choice -> rows.isUnedited(reply, "row_merged_into"))
                .ifPresent(choice -> answers.put(reply, choice)));
    List<Reply> kept =
        answers.keySet().stream().filter(reply -> KEEP.equals(answers.get(reply))).toList();
    answers.forEach(
        (reply, choice) -> {
          if (choice.equals(MERGE) && kept.size() != 1) {
            reply.reject(
                Questionnaire.ANSWER,
                kept.isEmpty()
                    ? "no row of its group says Keep, so it has nothing to be merged into."
                    : "several rows of its group say Keep ("
                        + Messages.list(
                            kept.stream().map(each -> each.address(Questionnaire.ANSWER)).toList())
                        + "). Answer \""
                        + SEPARATE
                        + "\" for all but one.");
          } else if (choice.equals(MERGE) && rows.isLeftOut(kept.get(0))) {
            reply.reject(
                Questionnaire.ANSWER,
                "the row to keep is left out, and this one would go with it. Keep this one instead, or take that exclusion back.");
          } else if (choice.equals(FindingsSheet.LEAVE_OUT)) {
            FindingsSheet.leaveOut(reply, rows);
          } else {
            rows.add(
                reply,
                choice.equals(MERGE)
                    ? new RowAnswer.Merge(new TreeMap<>(kept.get(0).question.row()))
                    : new RowAnswer.Keep());
          }
        });
  }
}
