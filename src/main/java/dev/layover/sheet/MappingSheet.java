package dev.layover.sheet;

import static dev.layover.text.Messages.count;

import dev.layover.project.TableSpec;
import dev.layover.project.answer.Approvals;
import dev.layover.run.Operator;
import dev.layover.text.Messages;
import dev.layover.text.Spreadsheet;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The specification that the client approves. An approval holds until its line changes. */
final class MappingSheet implements Sheet {
  private static final String APPROVED = "Approved";
  private static final String CHANGE = "Change";
  private static final List<String> CHOICES = List.of(APPROVED, CHANGE);

  @Override
  public void ask(SheetContext context, List<TableSpec> tables, Questionnaire workbook) {
    Approvals approvals = Approvals.read(context.project());
    List<MappingLines.Line> lines = MappingLines.of(context, tables);
    List<Questionnaire.Row> rows = new ArrayList<>();
    long approved = 0;
    for (MappingLines.Line line : lines) {
      Optional<Approvals.Approval> said = approvals.of(line.name(), line.version());
      approved += said.filter(Approvals.Approval::isApproved).stream().count();
      String news =
          said.isEmpty() && !approvals.byLine().isEmpty()
              ? approvals.byLine().containsKey(line.name()) ? "Changed" : "Unanswered"
              : "";
      rows.add(
          new Questionnaire.Row(
              new Question(
                  SheetKind.MAPPING.name(),
                  line.table(),
                  line.name(),
                  Map.of(),
                  Map.of("version", line.version())),
              List.of(
                  line.from(),
                  line.how(),
                  line.type(),
                  line.example(),
                  news,
                  said.map(each -> each.isApproved() ? APPROVED : CHANGE).orElse("")),
              said.map(Approvals.Approval::comment).orElse("")));
    }
    context
        .notes()
        .accept(
            "The client has approved "
                + Messages.number(approved)
                + " of the mapping's "
                + count(lines.size(), "line")
                + " as they stand.");
    workbook.add(
        "Mapping",
        List.of(
            "What goes where: " + context.project().folder().getFileName(),
            "Each line says what fills a table or a column of the new system, or what stays behind. Answer Approved, or Change with a comment."),
        List.of(
            Spreadsheet.Column.shown("Comes from", 26),
            Spreadsheet.Column.shown("How", 50),
            Spreadsheet.Column.shown("Type", 22),
            Spreadsheet.Column.shown("For example", 36),
            Spreadsheet.Column.shown("Since last time", 14),
            new Spreadsheet.Column(Questionnaire.ANSWER, 14, CHOICES)),
        rows);
  }

  @Override
  public void read(SheetContext context, List<Reply> replies, AnswerChanges changes) {
    String loaded = LocalDate.now(ZoneOffset.UTC) + " by " + Operator.current();
    for (Reply reply : replies) {
      reply
          .choice(CHOICES)
          .ifPresent(
              choice ->
                  changes.approvals.merge(
                      reply.question.label(),
                      new Approvals.Approval(
                          reply.question.fact("version"),
                          choice.equals(APPROVED),
                          reply.text(Questionnaire.COMMENT),
                          loaded),
                      (earlier, now) ->
                          earlier.equals(
                                  new Approvals.Approval(
                                      now.version(),
                                      now.isApproved(),
                                      now.comment(),
                                      earlier.loaded()))
                              ? earlier
                              : now));
    }
  }
}
