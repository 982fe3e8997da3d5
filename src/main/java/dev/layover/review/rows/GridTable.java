package dev.layover.review.rows;

import static java.util.stream.Collectors.joining;

import dev.layover.project.StagedNames;
import dev.layover.run.RefusedException;
import dev.layover.sql.Sql;
import dev.layover.sql.UserCondition;
import dev.layover.staging.table.StagedTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A staged table as the grid shows it: its columns, and the SQL for a choice of its rows. */
public final class GridTable {
  private static final List<GridColumn> LEADING =
      List.of(own("row_id", "int8", false), own(GridColumn.STATE, "text", false));
  private static final List<GridColumn> TRAILING =
      List.of(
          own("batch_number", "int4", true),
          own("batch_group", "int4", true),
          own("result_id", "text", true),
          own("status_referencecode", "text", false),
          own("status_subject", "text", false),
          own("row_exclusion", "text", true),
          own("row_merged_into", "int8", true),
          own("row_source", "text", false));

  final StagedTable staged;

  /** SQL for the rows, which may be a subquery and so needs an alias. */
  final String relation;

  private final boolean asBackedUp;
  private final Map<String, String> originalTypes;
  private final List<GridColumn> columns;

  public GridTable(Sql sql, StagedTable staged) {
    this(sql, staged, false);
  }

  /**
   * With {@code asBackedUp}, each row has its state as it is now and its data as it was backed up,
   * so that nothing shows what SQL has done to it.
   */
  public GridTable(Sql sql, StagedTable staged, boolean asBackedUp) {
    this.staged = staged;
    originalTypes = StagedTable.columnsOf(sql, staged.original());
    Stream<GridColumn> data =
        staged.columns().entrySet().stream()
            .map(
                column ->
                    new GridColumn(
                        column.getKey(),
                        asBackedUp
                            ? originalTypes.getOrDefault(column.getKey(), "text")
                            : column.getValue(),
                        false,
                        true,
                        !originalTypes.containsKey(column.getKey()),
                        false));
    columns = Stream.of(LEADING.stream(), data, TRAILING.stream()).flatMap(part -> part).toList();
    this.asBackedUp = asBackedUp;
    relation = asBackedUp ? backedUpRows() : staged.stage();
  }

  private String backedUpRows() {
    return Stream.concat(
            StagedNames.OWN_COLUMNS.stream().map(name -> "t." + name),
            columns.stream()
                .filter(column -> !column.isOwn())
                .map(column -> (column.isAdded() ? "null::text as " : "o.") + column.sql()))
        .collect(
            joining(
                ", ",
                "(select '0'::xid as xmin, ",
                " from "
                    + staged.stage()
                    + " t left join "
                    + staged.original()
                    + " o on o.row_id = t.row_id)"));
  }

  private static GridColumn own(String name, String type, boolean isEditable) {
    return new GridColumn(name, type, true, isEditable, false, false);
  }

  public List<GridColumn> columns() {
    return columns;
  }

  GridColumn column(String name) {
    return columns.stream()
        .filter(column -> column.name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new RefusedException(
                    staged.name()
                        + " has no column \""
                        + name
                        + "\". Load the page again, without that filter."));
  }

  String name() {
    return StagedNames.inSql(staged.name());
  }

  /**
   * Returns what follows {@code select ...} in the query for these rows, as a user would write it.
   */
  String fromWhere(RowQuery query) {
    String condition = condition(query);
    return " from "
        + (asBackedUp ? relation + " " : "")
        + name()
        + (condition.equals("true") ? "" : " where " + condition);
  }

  /** Returns the condition for a query's rows, as it could be typed after {@code TABLE:}. */
  String condition(RowQuery query) {
    List<String> parts = new ArrayList<>();
    if (!query.rowIds().isEmpty()) {
      parts.add(
          query.rowIds().stream().map(String::valueOf).collect(joining(", ", "row_id in (", ")")));
    }
    query
        .filters()
        .forEach(
            (name, filter) ->
                parts.add(filter.isBlank() ? "" : RowFilter.sql(column(name), filter)));
    if (!query.where().isEmpty()) {
      String checked =
          UserCondition.parse(
                  query.where(), "Give one condition, with no semicolon, as it would follow WHERE.")
              .sql();
      parts.add(query.where().contains("--") ? checked : "(" + query.where() + ")");
    }
    if (query.changedOnly()) {
      String original = staged.name().equals("o") ? "original" : "o";
      parts.add(
          "not exists (select from original."
              + name()
              + " "
              + original
              + " where "
              + original
              + ".row_id = "
              + name()
              + ".row_id"
              + compared()
                  .map(column -> " and not (" + differs(column, name(), original) + ")")
                  .collect(joining())
              + ")");
    }
    parts.removeIf(String::isEmpty);
    return parts.isEmpty() ? "true" : String.join(" and ", parts);
  }

  String order(RowQuery query) {
    String direction = query.descending() ? " desc" : "";
    return query.sort().isEmpty() || query.sort().equals("row_id")
        ? "row_id" + direction
        : column(query.sort()).orderedSql() + direction + " nulls last, row_id";
  }

  /** Returns the columns that the original has too. */
  Stream<GridColumn> compared() {
    return columns.stream().filter(column -> !column.isOwn() && !column.isAdded());
  }

  /**
   * Returns SQL for whether a row's value differs from its original's. Both rows are given by their
   * aliases.
   */
  String differs(GridColumn column, String row, String backedUp) {
    String cast =
        column.type().matches("text|int[248]|bool|date|timestamp(tz)?|uuid|bytea")
                && column.type().equals(originalTypes.get(column.name()))
            ? ""
            : "::text";
    return row
        + "."
        + column.sql()
        + cast
        + " is distinct from "
        + backedUp
        + "."
        + column.sql()
        + cast;
  }
}
