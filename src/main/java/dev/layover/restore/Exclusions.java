package dev.layover.restore;

import static dev.layover.sql.Quoting.literal;
import static dev.layover.text.Messages.count;

import dev.layover.project.Project;
import dev.layover.project.answer.RowAnswers;
import dev.layover.run.RefusedException;
import dev.layover.sql.Sql;
import dev.layover.staging.table.ExclusionStore;
import dev.layover.staging.table.RowConditions;
import dev.layover.staging.table.StagedTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Leaves rows out together with their {@link Descendants}. The rows that a user or the client named
 * are remembered, and those under them are worked out afresh whenever staging is merged. It works
 * in the caller's transaction.
 */
public final class Exclusions {
  /** How the reason starts of a row that the client's answers leave out. */
  public static final String BY_CLIENT = "Left out by the client";

  /**
   * What a change did.
   *
   * @param rows by table, how many more rows are excluded, or how many fewer
   */
  public record Change(Map<String, Long> rows, List<String> remarks) {}

  private final Project project;
  private final Sql sql;
  private final ExclusionStore store;

  public Exclusions(Project project, Sql sql) {
    this.project = project;
    this.sql = sql;
    store = new ExclusionStore(sql);
  }

  public Change exclude(RowChoice choice, String reason) {
    Map<String, StagedTable> staged = StagedTable.all(sql);
    Map<String, Long> before = excludedRows(staged, "true");
    Map<String, Long> restoredBefore = excludedRows(staged, RowConditions.CREATED);
    StagedTable table = choice.staged(project, staged);
    store.name(table, choice.rowIds(project, sql, table), reason);
    Descendants descendants = new Descendants(project, sql, staged);
    spread(staged, descendants);
    List<String> remarks = new ArrayList<>(descendants.remarks());
    long restored =
        differences(restoredBefore, excludedRows(staged, RowConditions.CREATED)).values().stream()
            .mapToLong(rows -> rows)
            .sum();
    if (restored > 0) {
      remarks.add(
          "Already restored: "
              + count(restored, "row")
              + ". Delete their records with: layover remove");
    }
    return new Change(differences(before, excludedRows(staged, "true")), remarks);
  }

  /**
   * Takes back the exclusion of named rows. A row that is also under another named row stays out.
   */
  public Change reverse(RowChoice choice) {
    Map<String, StagedTable> staged = StagedTable.all(sql);
    Map<String, Long> before = excludedRows(staged, "true");
    StagedTable table = choice.staged(project, staged);
    String rowIds = choice.rowIds(project, sql, table);
    if (store.unname(table, rowIds) == 0) {
      throw new RefusedException(
          "layover exclude was given none of these rows of "
              + table.name()
              + ".\nTheir row_exclusion says why they are left out, if they are. Reverse the row that they are under, or change the playbook or the answer that sets it.");
    }
    spread(staged, new Descendants(project, sql, staged));
    long staying =
        sql.number(
            "select count(*) from "
                + table.stage()
                + " where row_exclusion <> '' and row_id in ("
                + rowIds
                + ")");
    return new Change(
        differences(excludedRows(staged, "true"), before),
        staying == 0
            ? List.of()
            : List.of(
                "Still left out for another reason: "
                    + count(staying, "row")
                    + " of "
                    + table.name()
                    + ". See their row_exclusion."));
  }

  /** Brings the rows under the named ones up to date, and says so if that changes any. */
  public void refresh(Consumer<String> notes) {
    if (store.tables().isEmpty() && RowAnswers.filesIn(project).isEmpty()) {
      return;
    }
    Map<String, StagedTable> staged = StagedTable.all(sql);
    spread(staged, new Descendants(project, sql, staged)).forEach(notes);
  }

  private List<String> spread(Map<String, StagedTable> staged, Descendants descendants) {
    Set<Integer> recorded = store.tables();
    Map<StagedTable, String> start = new LinkedHashMap<>();
    for (StagedTable table : staged.values()) {
      String named =
          ExclusionStore.named(table)
              + " union all select row_id, row_exclusion from "
              + table.stage()
              + " where starts_with(row_exclusion, "
              + literal(BY_CLIENT)
              + ") and row_id not in (select row_id from layover.exclusion where table_id = "
              + table.id()
              + ")";
      if (sql.exists(named)) {
        start.put(
            table,
            "select row_id, row_exclusion || "
                + literal(" (under " + table.name() + ")")
                + " from ("
                + named
                + ") n");
      }
    }
    descendants.find(start);
    List<String> notes = new ArrayList<>();
    for (StagedTable table : staged.values()) {
      String rows =
          "select row_id, label from " + Descendants.ROWS + " where table_id = " + table.id();
      long freed = recorded.contains(table.id()) ? store.releaseAllBut(table, rows) : 0;
      long added = sql.exists(rows) ? store.cover(table, rows) : 0;
      if (added > 0) {
        notes.add(
            table.name()
                + ": left out with the rows that they are under: "
                + count(added, "row")
                + ".");
      }
      if (freed > 0) {
        notes.add(
            table.name()
                + ": no longer under a row that is left out: "
                + count(freed, "row")
                + ".");
      }
    }
    return notes;
  }

  private Map<String, Long> excludedRows(Map<String, StagedTable> staged, String condition) {
    Map<String, Long> rows = new LinkedHashMap<>();
    staged.forEach(
        (name, table) ->
            rows.put(
                name,
                sql.number(
                    "select count(*) from "
                        + table.stage()
                        + " where row_exclusion <> '' and "
                        + condition)));
    return rows;
  }

  private static Map<String, Long> differences(Map<String, Long> fewer, Map<String, Long> more) {
    Map<String, Long> rows = new LinkedHashMap<>(more);
    rows.replaceAll((table, number) -> number - fewer.getOrDefault(table, 0L));
    rows.values().removeIf(number -> number <= 0);
    return rows;
  }
}
