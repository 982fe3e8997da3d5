package dev.layover.review.rows;

import static dev.layover.sql.Quoting.literal;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.layover.review.Redactor;
import dev.layover.run.RefusedException;
import dev.layover.text.SqlTemplate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a staged table for someone who may see neither sensitive values nor the project's secrets.
 *
 * <p>SQL may have copied a sensitive value anywhere. So in a project that has sensitive columns,
 * the browser must show the values as they were backed up. To mask just the changed ones would not
 * do: which of them have changed can give a copied value away.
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

  /**
   * Returns the columns that are not masked, and are staged just as they were backed up. It scans
   * the table.
   */
  public Set<String> whollyShown() {
    GridTable table = new GridTable(browser.sql(), browser.table().staged);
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

  /** A result, a message or a group that SQL has set may have any value in it. */
  private boolean isMasked(GridColumn column) {
    return sensitive != null
        && (column.isOwn()
            ? column.name().matches("batch_group|result_id|status_subject|row_exclusion")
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
    List<GridColumn> checked =
        Stream.concat(
                query.filters().keySet().stream()
                    .filter(name -> !requireNonNull(query.filters().get(name)).isBlank()),
                Stream.of(query.sort()))
            .filter(name -> !name.isEmpty())
            .map(this::unmasked)
            .filter(
                column ->
                    !column.isOwn()
                        || !(column.kind().isNumber() || column.name().equals(GridColumn.STATE)))
            .toList();
    try {
      browser.table().condition(query);
    } catch (RefusedException mistyped) {
      throw new Refusal(String.valueOf(mistyped.getMessage()));
    }
    return new MaskedSearch(browser, query, checked);
  }

  private GridRow masked(GridRow row, List<GridColumn> columns) {
    List<@Nullable String> values = new ArrayList<>(row.values());
    for (int i = 0; sensitive != null && i < columns.size(); i++) {
      GridColumn column = columns.get(i);
      if (column.isOwn()
          ? isMasked(column) && values.get(i) != null
          : isMasked(column) || row.isAdded()) {
        values.set(i, Redactor.MASK);
      }
    }
    return new GridRow(row.rowId(), row.version(), values, row.originals(), row.isAdded());
  }
}
