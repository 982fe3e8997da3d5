package dev.layover.review.rows;

import static java.util.stream.Collectors.joining;

import dev.layover.mapping.zone.StatementZones;
import dev.layover.project.Project;
import dev.layover.run.RefusedException;
import dev.layover.sql.Sql;
import dev.layover.sql.UserCondition;
import dev.layover.staging.table.RowConditions;
import dev.layover.text.Messages;
import dev.layover.text.SqlTemplate;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads a staged table for the grid. Filtering and sorting scan the table once for thousands of row
 * ids, and each page of those is then read by its key.
 */
public record RowBrowser(Project project, Sql sql, GridTable table) {
  static final int IDS_IN_A_SCAN = 5_000;
  private static final int ROWS_IN_A_PAGE = 500;
  private static final int SHOWN_CHARACTERS = 200;
  private static final int MOST_CHARACTERS = 1_000_000;
  private static final int MOST_VALUES = 200;

  private static final String PAGE =
      """
      select s.row_id, s.version::text::bigint, o.row_id is null, s.shown, array[{changed}]::bool[], array[{originals}]::text[]
      from unnest(?::bigint[]) with ordinality wanted(id, place)
      join lateral (select r.xmin as version, r.row_id, array[{values}] as shown from {stage} r where r.row_id = wanted.id) s on true
      join {stage} t on t.row_id = s.row_id left join {original} o on o.row_id = s.row_id order by wanted.place""";

  /**
   * The ids of some of a query's rows, in its order.
   *
   * @param condition the SQL that selects all of them
   * @param statement the whole query as a user would write it
   */
  public record Ids(List<Long> rowIds, boolean hasMore, String condition, String statement) {}

  /**
   * How many rows a query has.
   *
   * @param version the sum of their versions, or 0 if that was not asked for
   */
  public record Count(long rows, long version, String condition) {}

  public Ids ids(RowQuery query, long offset) {
    return idsOf(
        query,
        list(
            query,
            "select row_id"
                + rowsOf(query)
                + " offset "
                + Math.max(0, offset)
                + " limit "
                + (IDS_IN_A_SCAN + 1),
            row -> row.getLong(1)));
  }

  /**
   * Describes the ids that a scan found, of which one beyond {@link #IDS_IN_A_SCAN} shows that
   * there are more.
   */
  Ids idsOf(RowQuery query, List<Long> ids) {
    return new Ids(
        ids.subList(0, Math.min(ids.size(), IDS_IN_A_SCAN)),
        ids.size() > IDS_IN_A_SCAN,
        table.condition(query),
        "select *" + rowsOf(query));
  }

  String rowsOf(RowQuery query) {
    return table.fromWhere(query) + " order by " + table.order(query);
  }

  public Count count(RowQuery query, boolean withVersion) {
    String condition = table.condition(query);
    return list(
            query,
            "select count(*), "
                + (withVersion ? "sum(xmin::text::bigint)" : "0")
                + table.fromWhere(query),
            row -> new Count(row.getLong(1), row.getLong(2), condition))
        .get(0);
  }

  /** Reads rows in the order of their ids. One that has been deleted is absent. */
  public List<GridRow> rows(List<Long> rowIds) {
    if (rowIds.size() > ROWS_IN_A_PAGE) {
      throw new RefusedException("Ask for at most " + ROWS_IN_A_PAGE + " rows at a time.");
    }
    return read(rowIds, table.columns(), SHOWN_CHARACTERS);
  }

  /** Reads one whole value, as a row with just that column. */
  public GridRow cell(long rowId, String column) {
    GridRow cell =
        read(List.of(rowId), List.of(table.column(column)), MOST_CHARACTERS).stream()
            .findFirst()
            .orElseThrow(
                () ->
                    new RefusedException(
                        "Row " + rowId + " has been deleted. Load the rows again."));
    if (Stream.concat(cell.values().stream(), cell.originals().values().stream())
        .anyMatch(value -> StringUtils.length(value) >= MOST_CHARACTERS)) {
      throw new RefusedException(
          "This value has "
              + Messages.count(MOST_CHARACTERS, "character")
              + " or more. Read or change it with SQL.");
    }
    return cell;
  }

  /** Returns a column's commonest values, among the rows that are not left out. */
  public Map<String, Long> values(String name) {
    String value = table.column(name).sql();
    Map<String, Long> counts = new LinkedHashMap<>();
    sql.list(
            "select "
                + value
                + "::text, count(*) from "
                + table.staged.stage()
                + " where "
                + value
                + " is not null and "
                + RowConditions.WANTED
                + " group by 1 order by 2 desc, 1 limit "
                + MOST_VALUES,
            row -> Map.entry(row.getString(1), row.getLong(2)))
        .forEach(count -> counts.put(count.getKey(), count.getValue()));
    return counts;
  }

  private List<GridRow> read(List<Long> rowIds, List<GridColumn> columns, int characters) {
    Set<GridColumn> compared = table.compared().collect(Collectors.toSet());
    Function<Function<GridColumn, String>, String> each =
        part -> columns.stream().map(part).collect(joining(", "));
    String query =
        SqlTemplate.fill(
            PAGE,
            Map.of(
                "stage", table.relation,
                "original", table.staged.original(),
                "values", each.apply(column -> start(column, column.sql(), characters)),
                "changed",
                    each.apply(
                        column ->
                            compared.contains(column)
                                ? "o.row_id is not null and " + table.differs(column, "t", "o")
                                : "false"),
                "originals",
                    each.apply(
                        column ->
                            compared.contains(column)
                                ? "left(o." + column.sql() + "::text, " + (characters + 1) + ")"
                                : "null")));
    return sql.list(
        query, row -> rowOf(row, characters), rowIds.stream().map(String::valueOf).toList());
  }

  /** Returns SQL for a value's first characters, and one more to show that it goes on. */
  private static String start(GridColumn column, String value, int characters) {
    return "left("
        + (column.type().equals("bytea") ? "substr(" + value + ", 1, " + characters + ")" : value)
        + "::text, "
        + (characters + 1)
        + ")";
  }

  private static GridRow rowOf(ResultSet row, int characters) throws SQLException {
    Boolean[] changed = (Boolean[]) row.getArray(5).getArray();
    String[] backedUp = (String[]) row.getArray(6).getArray();
    UnaryOperator<@Nullable String> brief =
        text ->
            text == null || text.length() <= characters
                ? text
                : Messages.brief(text + "…", characters + 1);
    Map<Integer, @Nullable String> originals = new HashMap<>();
    IntStream.range(0, changed.length)
        .filter(i -> changed[i])
        .forEach(i -> originals.put(i, brief.apply(backedUp[i])));
    return new GridRow(
        row.getLong(1),
        row.getLong(2),
        Stream.of((String[]) row.getArray(4).getArray()).map(brief).toList(),
        originals,
        row.getBoolean(3));
  }

  private <T> List<T> list(RowQuery query, String statement, Sql.RowReader<T> reader) {
    List<T> rows = new ArrayList<>();
    select(query, statement, text -> rows.addAll(sql.list(text, reader)));
    return rows;
  }

  /** A condition may call a function that writes, so its transaction is rolled back. */
  void select(RowQuery query, String statement, Consumer<String> execute) {
    sql.inTransaction(
        true,
        () ->
            UserCondition.explainingFailure(
                "The filter",
                query.table(),
                "",
                () -> {
                  new StatementZones(project, sql)
                      .runAndShow(
                          statement,
                          execute,
                          problem ->
                              new RefusedException(
                                  "The condition cannot choose rows, as " + problem));
                  return true;
                }));
  }
}
