package dev.layover.sheet;

import static dev.layover.sql.Quoting.quote;
import static java.util.Objects.requireNonNull;

import dev.layover.project.answer.RowAnswer;
import dev.layover.sql.Sql;
import dev.layover.staging.table.RowFinder;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Digest;
import dev.layover.text.Messages;
import dev.layover.text.SqlTemplate;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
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

  void add(Reply reply, RowAnswer.Decision decision) {
    changes.rows.add(new RowAnswer(table.name(), new TreeMap<>(reply.question.row()), decision, 0));
  }

  /**
   * Gives a column a value, or marks the cell under {@code heading}.
   *
   * @param seen a digest of the value that the client saw; null if the sheet showed none
   */
  void correct(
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
