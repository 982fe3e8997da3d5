package dev.layover.review.rows;

import static dev.layover.sql.Quoting.literal;
import static java.util.stream.Collectors.joining;

import dev.layover.review.Redactor;
import dev.layover.text.SqlTemplate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads a staged table for someone who may see neither sensitive values nor the project's secrets.
 *
 * <p>SQL may have copied a sensitive value anywhere. So in a project that has sensitive columns, a
 * value is shown only if it is as it was backed up.
 *
 * @param sensitive the table's sensitive columns; null if the project has none in any table
 */
public record MaskedRows(RowBrowser browser, @Nullable Set<String> sensitive) {
  /** Refuses a request for what is masked. Unlike other failures, it never quotes a value. */
  public static final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    Refusal(String message) {
      super(message);
    }
  }

  public List<GridColumn> columns() {
    return browser.table().columns().stream()
        .map(column -> isMasked(column) ? column.masked() : column)
        .toList();
  }

  public RowBrowser.Ids ids(RowQuery query, long offset) {
    return search(query).ids(offset);
  }

  public RowBrowser.Count count(RowQuery query) {
    return search(query).count();
  }

  public List<GridRow> rows(List<Long> rowIds) {
    return browser.rows(rowIds).stream()
        .map(row -> masked(row, browser.table().columns()))
        .toList();
  }

  public GridRow cell(long rowId, String column) {
    return masked(browser.cell(rowId, column), List.of(unmasked(column)));
  }

  /** Returns the columns of which every value may be shown. It scans the table. */
  public Set<String> whollyShown() {
    GridTable table = browser.table();
    List<GridColumn> shown = table.compared().filter(column -> !isMasked(column)).toList();
    String names =
        shown.stream()
            .map(
                column ->
                    "case when coalesce(bool_and(not ("
                        + table.differs(column, "t", "o")
                        + ")), true) then "
                        + literal(column.name())
                        + " end")
            .collect(joining(", "));
    return Set.copyOf(
        browser
            .sql()
            .texts(
                SqlTemplate.fill(
                    """
        select name from unnest((select array[{names}]::text[] from {stage} t left join {original} o on o.row_id = t.row_id group by ())) name
        where name is not null""",
                    Map.of(
                        "names",
                        names,
                        "stage",
                        table.staged.stage(),
                        "original",
                        table.staged.original()))));
  }

  /** Layover's own texts, such as a result or a message, may have any value in them. */
  private boolean isMasked(GridColumn column) {
    return sensitive != null
        && (column.isOwn()
            ? column.name().matches("result_id|status_subject|row_exclusion")
            : column.isAdded() || sensitive.contains(column.name()));
  }

  private GridColumn unmasked(String name) {
    GridColumn column = browser.table().column(name);
    if (isMasked(column)) {
      throw new Refusal("That column is masked for those who watch. Choose another.");
    }
    return column;
  }

  private MaskedSearch search(RowQuery query) {
    if (!query.where().isEmpty()) {
      throw new Refusal(
          "This address only watches, and runs no SQL. Filter in the boxes above the columns.");
    }
    return new MaskedSearch(
        browser,
        query,
        query.filters().entrySet().stream()
            .filter(filter -> !filter.getValue().isBlank())
            .map(filter -> unmasked(filter.getKey()))
            .toList(),
        unmasked(query.sort().isEmpty() ? "row_id" : query.sort()),
        sensitive != null);
  }

  private GridRow masked(GridRow row, List<GridColumn> columns) {
    List<@Nullable String> values = new ArrayList<>(row.values());
    Map<Integer, @Nullable String> originals = new HashMap<>(row.originals());
    for (int i = 0; sensitive != null && i < columns.size(); i++) {
      GridColumn column = columns.get(i);
      if (isMasked(column)) {
        originals.remove(i);
      }
      if (column.isOwn()
          ? isMasked(column) && values.get(i) != null
          : isMasked(column) || row.isAdded() || originals.containsKey(i)) {
        values.set(i, Redactor.MASK);
      }
    }
    return new GridRow(row.rowId(), row.version(), values, originals, row.isAdded());
  }
}
