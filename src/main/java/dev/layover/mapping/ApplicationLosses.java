package dev.layover.mapping;

import static dev.layover.sql.Quoting.quote;
import static dev.layover.text.Messages.count;
import static java.util.stream.Collectors.joining;

import dev.layover.mapping.column.ColumnLayout;
import dev.layover.mapping.column.ExtraMembers;
import dev.layover.project.ModelSpec;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.project.app.Losses;
import dev.layover.sql.Sql;
import dev.layover.staging.table.RowConditions;
import dev.layover.staging.table.StagedTable;
import dev.layover.staging.table.StagedTableStore;
import dev.layover.text.SqlTemplate;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the staged data that a destination's application cannot take, with the reasons. */
public final class ApplicationLosses {
  private static final String MEMBERS =
      """
      select m.key, count(*) from {stage}, jsonb_each(case when jsonb_typeof(extra) = 'object' then extra end) m(key, member)
      where m.member not in ('null', '""', '[]') and {wanted} group by 1 order by 1""";

  private ApplicationLosses() {}

  /** Returns the reason for each table that has rows and is not restored, by the table's name. */
  public static Map<String, String> ofTables(Project project, Sql sql) {
    List<String> withRows = new StagedTableStore(sql).namesWithRows();
    Map<String, String> reasons = new LinkedHashMap<>();
    for (TableSpec spec : project.tables()) {
      Losses losses = spec.losses();
      if (losses != null) {
        Optional.ofNullable(losses.ofTable()).ifPresent(reason -> reasons.put(spec.name(), reason));
        String ofFiles = losses.ofTable() != null ? losses.ofTable() : losses.ofFiles();
        if (spec.attachments() != null && ofFiles != null) {
          reasons.put(spec.attachments().table(), ofFiles);
        }
      }
    }
    reasons.keySet().retainAll(withRows);
    return reasons;
  }

  /** Returns the staged columns that the definition says are never sent. */
  static List<String> declared(TableSpec spec, StagedTable table) {
    Losses losses = spec.losses();
    return losses == null
        ? List.of()
        : table.columns().keySet().stream().filter(losses.reasons()::containsKey).toList();
  }

  /** Returns whether a column with nowhere to go is the application's loss, and no oversight. */
  static boolean excuses(TableSpec spec, String column) {
    ModelSpec model = spec.model();
    return model != null
        && model.losses() != null
        && (model.types().containsKey(column) || column.equals(ModelSpec.EXTRA));
  }

  /**
   * Returns each column that loses something, with the reason and the number of rows.
   *
   * @param lost the columns that have nowhere to go
   */
  static List<String> ofColumns(
      Sql sql, ColumnLayout layout, List<String> lost, ExtraMembers extra) {
    Losses losses = layout.spec().losses();
    StagedTable table = layout.staged();
    if (losses == null) {
      return List.of();
    }
    Map<String, String> conditions = new LinkedHashMap<>();
    Stream.concat(declared(layout.spec(), table).stream(), lost.stream())
        .filter(
            column ->
                !column.equals(ModelSpec.EXTRA)
                    && !layout.sent().containsValue(column)
                    && !layout.computed().containsKey(column))
        .forEach(
            column ->
                conditions.put(
                    column + " (" + losses.reasonFor(column), holdsSomething(table, column)));
    losses.partial().stream()
        .filter(loss -> table.columns().containsKey(loss.column()))
        .forEach(
            loss ->
                conditions.put(
                    loss.column() + " (" + loss.reason(),
                    quote(loss.column()) + " is not null and (" + loss.where() + ")"));
    losses.defaulted().stream()
        .flatMap(column -> Stream.ofNullable(layout.sent().get(column)))
        .forEach(
            column ->
                conditions.put(
                    "the nulls of "
                        + column
                        + " ("
                        + losses.title()
                        + " needs a value, and gets a default",
                    quote(column) + " is null"));
    List<String> found = new ArrayList<>();
    if (!conditions.isEmpty()) {
      String counts =
          conditions.values().stream()
              .map(condition -> "count(*) filter (where " + condition + ")")
              .collect(joining(", "));
      Iterator<String> rows =
          sql.list(
                  "select array["
                      + counts
                      + "]::text[] as counts from "
                      + table.stage()
                      + " where "
                      + RowConditions.WANTED,
                  row -> Sql.strings(row, "counts"))
              .get(0)
              .iterator();
      conditions
          .keySet()
          .forEach(start -> describe(start, Long.parseLong(rows.next())).ifPresent(found::add));
    }
    if (lost.contains(ModelSpec.EXTRA) || extra.isTakenApart()) {
      List<String> unread = extra.unread();
      sql
          .list(
              SqlTemplate.fill(
                  MEMBERS, Map.of("stage", table.stage(), "wanted", RowConditions.WANTED)),
              row -> Map.entry(ModelSpec.EXTRA + "." + row.getString(1), row.getLong(2)))
          .stream()
          .filter(member -> !extra.isTakenApart() || unread.contains(member.getKey()))
          .forEach(
              member ->
                  describe(member.getKey() + " (the model has no column for it", member.getValue())
                      .ifPresent(found::add));
    }
    return found;
  }

  /** A flag says nothing where it is as a record without that flag would have it. */
  private static String holdsSomething(StagedTable table, String column) {
    return table.type(column).equals("bool")
        ? quote(column) + " = " + !column.equals("active")
        : quote(column) + "::text <> ''";
  }

  private static Optional<String> describe(String start, long rows) {
    return rows == 0 ? Optional.empty() : Optional.of(start + "; " + count(rows, "row") + ")");
  }
}
