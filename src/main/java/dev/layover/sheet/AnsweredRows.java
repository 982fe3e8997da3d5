package dev.layover.sheet;

import static dev.layover.sql.Quoting.quote;
import static java.util.Objects.requireNonNull;

import dev.layover.project.answer.RowAnswer;
import dev.layover.project.answer.RowAnswers;
import dev.layover.project.yaml.YamlLocation;
import dev.layover.sql.Sql;
import dev.layover.staging.table.RowFinder;
import dev.layover.staging.table.RowFingerprints;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Digest;
import dev.layover.text.Messages;
import dev.layover.text.SqlTemplate;
import dev.layover.value.ValueKind;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Finds the staged rows that one table's replies are about, and marks the replies that a replay
 * could not honour: the row is gone or was added by hand, or someone has edited the value by hand.
 */
final class AnsweredRows {
  private static final String VALUES =
      "select row_id, s.{column}::text, {unedited} from {stage} s left join {layer} u using (row_id) where row_id = any (?::bigint[])";

  /** A column's value in staging, and whether the source and the playbook give another. */
  private record Value(@Nullable String text, boolean isEditedByHand) {}

  private final Sql sql;
  private final StagedTable table;
  private final AnswerChanges changes;
  private final BiPredicate<Long, String> differs;
  private final Set<String> sensitive;
  private final String layer;
  private final Set<String> layerColumns;
  private final Map<Map<String, String>, Long> ids;
  private final Map<String, Map<Long, Value>> values = new HashMap<>();
  private final Map<List<Object>, RowAnswer> earlier = new HashMap<>();

  AnsweredRows(SheetContext context, String name, List<Reply> replies, AnswerChanges changes) {
    this.changes = changes;
    sql = context.sql();
    table = context.table(name);
    layer = table.uneditedTable(sql);
    layerColumns = StagedTable.columnsOf(sql, layer).keySet();
    ids =
        RowFinder.find(
            sql,
            "(select * from "
                + layer
                + " where row_gone is null and row_id in (select row_id from "
                + table.stage()
                + "))",
            replies.stream()
                .map(reply -> reply.question.row())
                .filter(key -> !key.isEmpty() && layerColumns.containsAll(key.keySet()))
                .toList());
    differs = new RowFingerprints(sql, name).differs(ids.values());
    sensitive = context.sensitive(name);
    changes.earlierRows.all().forEach(answer -> earlier.put(answer.subject(), answer));
  }

  /** Returns whether a reply's row is there, and marks the reply if not. */
  boolean isThere(Reply reply) {
    if (!ids.containsKey(reply.question.row())) {
      reply.reject(
          Questionnaire.ANSWER,
          "no single row of "
              + table.name()
              + " has that key now, or the row was added by hand. Deal with it in staging.");
    } else if (differs.test(
        ids.get(reply.question.row()), reply.question.fact(Question.FINGERPRINT))) {
      reply.reject(
          Questionnaire.ANSWER,
          "the row with that key has other values than when the sheet was written. Write the sheet again.");
    }
    return reply.isUsable();
  }

  /**
   * Returns whether nobody has edited a row's column by hand, and marks the reply if someone has.
   */
  boolean isUnedited(Reply reply, String column) {
    if (isThere(reply) && valueOf(reply, column).isEditedByHand()) {
      reply.reject(
          Questionnaire.ANSWER,
          "its "
              + column
              + " was edited by hand in staging, which an answer never overwrites. Change it there.");
    }
    return reply.isUsable();
  }

  boolean isLeftOut(Reply reply) {
    return StringUtils.isNotEmpty(valueOf(reply, "row_exclusion").text());
  }

  /** Keeps an answer, or marks the reply if an earlier answer has left its row out. */
  void add(Reply reply, RowAnswer.Decision decision) {
    boolean isSensitive =
        !Collections.disjoint(sensitive, reply.question.row().keySet())
            || (decision instanceof RowAnswer.Correct correct
                && sensitive.contains(correct.column()));
    Function<RowAnswer.Decision, RowAnswer> answerOf =
        decided ->
            new RowAnswer(
                table.name(),
                new TreeMap<>(reply.question.row()),
                reply.question.fact(Question.FINGERPRINT),
                decided,
                new YamlLocation(isSensitive ? RowAnswers.SENSITIVE_FILE : RowAnswers.FILE, 0));
    RowAnswer answer = answerOf.apply(decision);
    RowAnswer leftOut = earlier.get(answerOf.apply(new RowAnswer.LeaveOut("")).subject());
    if (leftOut != null && !earlier.containsKey(answer.subject())) {
      reply.reject(
          Questionnaire.ANSWER,
          "an earlier answer leaves this record out. Clear this one, or delete line "
              + leftOut.place().line()
              + " of "
              + leftOut.place().file()
              + " and run layover playbook.");
    } else {
      changes.rows.add(answer);
    }
  }

  /**
   * Gives a column a value, or marks the cell under {@code heading}.
   *
   * @param seen a digest of the value that the client saw; null if the sheet showed none
   */
  void correct(
      Reply reply, String heading, String column, @Nullable String typed, @Nullable String seen) {
    if (typed != null && ValueKind.ofStaged(table.type(column)).hasDate()) {
      plainDate(typed)
          .ifPresentOrElse(
              date -> change(reply, heading, column, date, seen),
              () ->
                  reply.reject(
                      heading,
                      "\""
                          + Messages.brief(typed, 60)
                          + "\" is no date, or could be more than one. Write it as 2024-12-31."));
    } else {
      change(reply, heading, column, typed, seen);
    }
  }

  /** Returns the date if day first and month first do not give two. */
  private Optional<String> plainDate(String typed) {
    List<String> dates =
        sql.texts(
            "select distinct d from unnest('{dmy,mdy}'::text[]) o, layover.plain_date(?, o) d where d ~ '^\\d{4}-\\d\\d-\\d\\d' and layover.is_valid(d, 'timestamp')",
            typed);
    return dates.stream().findFirst().filter(only -> dates.size() == 1);
  }

  private void change(
      Reply reply, String heading, String column, @Nullable String value, @Nullable String seen) {
    if (reply.question.row().containsKey(column)) {
      reply.reject(
          heading,
          column + " is the row's key, which an answer cannot change. Change it in the playbook.");
    } else if (value != null
        && !sql.exists("select where layover.is_valid(?, ?)", value, table.type(column))) {
      reply.reject(
          heading,
          "\""
              + Messages.brief(value, 60)
              + "\" is no valid "
              + table.type(column)
              + " for "
              + column
              + ". Write a date as 2024-12-31, and a number as 1234.5.");
    }
    if (!reply.isUsable() || !isUnedited(reply, column)) {
      return;
    }
    String now = valueOf(reply, column).text();
    // A value that an earlier answer gave stands on the one before that.
    String was =
        Optional.ofNullable(
                earlier.get(List.<Object>of(table.name(), reply.question.row(), column)))
            .map(answer -> (RowAnswer.Correct) answer.decision())
            .filter(answer -> isSame(column, answer.value(), now))
            .map(answer -> Optional.ofNullable(answer.was()))
            .orElse(Optional.ofNullable(now))
            .orElse(null);
    if (seen != null && !seen.equals(digestOf(now)) && !seen.equals(digestOf(was))) {
      reply.reject(
          heading,
          "its " + column + " has changed since the sheet was written. Write the sheet again.");
    } else {
      add(reply, new RowAnswer.Correct(column, was, value));
    }
  }

  /** Undoes an earlier answer, if it gave the column this value. */
  void takeBack(Reply reply, String column, String value) {
    RowAnswer answer = earlier.get(List.<Object>of(table.name(), reply.question.row(), column));
    if (answer != null
        && answer.decision() instanceof RowAnswer.Correct given
        && value.equals(given.value())) {
      changes.takenBack.add(answer);
    }
  }

  static String digestOf(@Nullable String value) {
    return value == null ? "" : Digest.of(value).substring(0, 12);
  }

  private boolean isSame(String column, @Nullable String typed, @Nullable String staged) {
    return sql.exists(
        "select where (?::text::"
            + quote(table.type(column))
            + ")::text is not distinct from ?::text",
        typed,
        staged);
  }

  private Value valueOf(Reply reply, String column) {
    return requireNonNull(
        values.computeIfAbsent(column, this::read).get(ids.get(reply.question.row())));
  }

  private Map<Long, Value> read(String column) {
    boolean isData = table.columns().containsKey(column);
    String query =
        SqlTemplate.fill(
            VALUES,
            Map.of(
                "column",
                quote(column),
                "stage",
                table.stage(),
                "layer",
                layer,
                "unedited",
                layerColumns.contains(column)
                    ? "u." + quote(column) + "::text"
                    : isData ? "chr(1)" : "null"));
    return sql
        .list(
            query,
            row ->
                Map.entry(
                    row.getLong(1),
                    new Value(
                        row.getString(2), !Objects.equals(row.getString(2), row.getString(3)))),
            ids.values().stream().map(String::valueOf).toList())
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /** Runs work on each table's replies. */
  static void byTable(
      SheetContext context,
      List<Reply> replies,
      AnswerChanges changes,
      BiConsumer<AnsweredRows, List<Reply>> work) {
    replies.stream()
        .collect(
            Collectors.groupingBy(
                reply -> reply.question.table(), LinkedHashMap::new, Collectors.toList()))
        .forEach(
            (table, ofTable) ->
                work.accept(new AnsweredRows(context, table, ofTable, changes), ofTable));
  }
}
