package dev.layover.restore;

import static dev.layover.text.Messages.count;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.layover.mapping.column.ReferenceName;
import dev.layover.mapping.reference.StagedReference;
import dev.layover.mapping.reference.StagedReferences;
import dev.layover.project.Project;
import dev.layover.restore.plan.ReferenceKeys;
import dev.layover.sql.Sql;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Names;
import dev.layover.text.SqlTemplate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the rows under some staged rows: those that refer to them, at any depth, and the duplicates
 * that are merged into them. It follows only the declared references that mean "belongs to". So it
 * leaves one that is optional or names a member of staff, one that leads back up a cycle, and one
 * that stays within its table, unless that is the table's parent.
 */
public final class Descendants {
  /**
   * The scratch table of the rows found, with the columns {@code table_id}, {@code row_id} and
   * {@code label}. It includes the rows that the search started from.
   */
  public static final String ROWS = "pg_temp.layover_under";

  private static final String CREATE_LINKS =
      """
      drop table if exists pg_temp.layover_links, pg_temp.layover_under;
      create temp table layover_links (parent_table int, parent_row bigint, table_id int, row_id bigint)""";

  private static final String ADD_LINKS =
      "insert into pg_temp.layover_links select {parent}, target, {child}, row_id from ({targets}) t where target > 0";

  private static final String WALK =
      """
      create index on pg_temp.layover_links (parent_table, parent_row); analyze pg_temp.layover_links;
      set local enable_hashjoin = off; set local enable_mergejoin = off;
      create temp table layover_under as
      with recursive found (table_id, row_id, label) as (
        select * from ({start}) s
        union
        select l.table_id, l.row_id, f.label from found f
          join pg_temp.layover_links l on (l.parent_table, l.parent_row) = (f.table_id, f.row_id))
      select table_id, row_id, min(label) as label from found group by 1, 2;
      set local enable_hashjoin = default; set local enable_mergejoin = default;
      alter table pg_temp.layover_under add primary key (table_id, row_id); analyze pg_temp.layover_under""";

  private static final String STILL_REFERRING =
      """
      select count(*) from ({targets}) t join pg_temp.layover_under p on (p.table_id, p.row_id) = ({parent}, t.target)
      where not exists (select from pg_temp.layover_under c where (c.table_id, c.row_id) = ({child}, t.row_id))""";

  /** The share of a table's rows that must have a reference for it to count as mandatory. */
  private static final double NEARLY_ALL = 0.9;

  private final Project project;
  private final Sql sql;
  private final StagedReferences references;
  private final List<StagedReference> followed = new ArrayList<>();
  private final List<StagedReference> unfollowed = new ArrayList<>();

  public Descendants(Project project, Sql sql, Map<String, StagedTable> staged) {
    this.project = project;
    this.sql = sql;
    references = new StagedReferences(project, sql, staged, Map.of());
    List<StagedReference> declared = references.declared();
    // Of a cycle's references, the one that the fewest rows have is taken to lead back.
    Map<StagedReference, Double> weights = new HashMap<>();
    declared.forEach(
        each ->
            weights.put(
                each,
                !isWithinTable(each)
                        && tablesUnder(List.of(each.child()), declared).contains(each.parent())
                    ? weightOf(each)
                    : 1));
    for (StagedReference each :
        declared.stream()
            .sorted(Comparator.comparing(one -> -requireNonNull(weights.get(one))))
            .toList()) {
      boolean owns =
          isWithinTable(each)
              ? isParent(each)
              : mayOwn(each, declared)
                  && !tablesUnder(List.of(each.child()), followed).contains(each.parent());
      (owns ? followed : unfollowed).add(each);
    }
  }

  /**
   * Fills {@link #ROWS}. A row gets the label of a row that it is under.
   *
   * @param start for each table, a query for the ids and the labels of the rows to start from
   */
  public void find(Map<StagedTable, String> start) {
    Set<StagedTable> reached = tablesUnder(start.keySet(), followed);
    sql.transaction(
        () -> {
          sql.execute(CREATE_LINKS);
          followed.stream()
              .filter(each -> reached.contains(each.parent()))
              .forEach(
                  each ->
                      sql.withoutPlannerMethod(
                          "nestloop", () -> sql.execute(fill(ADD_LINKS, each))));
          for (StagedTable table : reached) {
            String merges =
                "select row_id, row_merged_into as target from "
                    + table.stage()
                    + " where row_merged_into is not null";
            sql.execute(
                SqlTemplate.fill(
                    ADD_LINKS,
                    Map.of("parent", table.id(), "child", table.id(), "targets", merges)));
          }
          String rows =
              start.entrySet().stream()
                  .map(
                      each ->
                          "select " + each.getKey().id() + ", r.* from (" + each.getValue() + ") r")
                  .collect(Collectors.joining(" union all "));
          sql.execute(
              SqlTemplate.fill(
                  WALK,
                  Map.of("start", rows.isEmpty() ? "select 0, 0::bigint, '' where false" : rows)));
        });
  }

  /**
   * Returns a sentence on the references that the last search followed, and on each that it did
   * not.
   */
  public List<String> remarks() {
    Set<Integer> found =
        Set.copyOf(sql.list("select distinct table_id from " + ROWS, row -> row.getInt(1)));
    List<String> remarks = new ArrayList<>();
    List<String> through =
        followed.stream()
            .filter(each -> found.contains(each.parent().id()) && found.contains(each.child().id()))
            .map(StagedReference::label)
            .distinct()
            .toList();
    if (!through.isEmpty()) {
      remarks.add("Followed: " + String.join("; ", through) + ".");
    }
    for (StagedReference each : unfollowed) {
      long rows =
          found.contains(each.parent().id())
              ? sql.withoutPlannerMethod("nestloop", () -> sql.number(fill(STILL_REFERRING, each)))
              : 0;
      if (rows > 0) {
        remarks.add(
            "Not followed: "
                + each.label()
                + ", by which "
                + count(rows, "other row")
                + " would still refer to these. Clear or change it there, or make it that table's \"parent:\".");
      }
    }
    Map<String, StagedTable> staged = StagedTable.all(sql);
    references.likely().stream()
        .filter(each -> found.contains(requireNonNull(staged.get(each.parents().get(0))).id()))
        .forEach(
            each ->
                remarks.add(
                    "Not followed: "
                        + each.table()
                        + "."
                        + each.column()
                        + ", which seems to refer to "
                        + each.parents().get(0)
                        + ". If it does, put it under \"references:\"."));
    return remarks;
  }

  private String fill(String template, StagedReference reference) {
    return SqlTemplate.fill(
        template,
        Map.of(
            "parent",
            reference.parent().id(),
            "child",
            reference.child().id(),
            "targets",
            ReferenceKeys.targets(sql, reference.child(), reference.asReference())));
  }

  /** A matter does not belong to its reviewer, nor an hour to the invoice that it may be on. */
  private boolean mayOwn(StagedReference reference, List<StagedReference> declared) {
    boolean isOnly =
        declared.stream()
            .filter(other -> other.child().id() == reference.child().id() && !isWithinTable(other))
            .allMatch(other -> other.columns().equals(reference.columns()));
    List<String> parentNames =
        Stream.of(
                reference.parent().name(),
                project.table(reference.parent().name()).orElseThrow().to())
            .map(ReferenceName::plainTable)
            .toList();
    ReferenceName name = new ReferenceName(reference.columns().get(0));
    // An owner is no role where there is a table of owners.
    boolean isOfStaff =
        parentNames.stream().anyMatch(ReferenceName::isOfStaff)
            || (name.isRole() && name.match(parentNames, false) != ReferenceName.Match.EXACT);
    return isParent(reference)
        || (!isOfStaff
            && (isOnly || reference.choice() != null || weightOf(reference) >= NEARLY_ALL));
  }

  private double weightOf(StagedReference reference) {
    String value = reference.asReference().inputs().get(0).expression();
    return isParent(reference)
        ? 2
        : sql.list(
                "select count("
                    + value
                    + ") / greatest(count(*), 1.0) from "
                    + reference.child().stage(),
                row -> row.getDouble(1))
            .get(0);
  }

  private boolean isParent(StagedReference reference) {
    List<String> stated =
        requireNonNullElse(
            project.table(reference.child().name()).orElseThrow().parent(), List.of());
    return reference.columns().stream()
        .allMatch(column -> Names.find(column, stated).isPresent() || column.contains("parent"));
  }

  private static boolean isWithinTable(StagedReference reference) {
    return reference.child().id() == reference.parent().id();
  }

  /** Returns the tables, and all that lead to them through these references. */
  private static Set<StagedTable> tablesUnder(
      Collection<StagedTable> tables, List<StagedReference> references) {
    Map<Integer, StagedTable> reached = new LinkedHashMap<>();
    tables.forEach(table -> reached.put(table.id(), table));
    for (int size = 0; size != reached.size(); ) {
      size = reached.size();
      references.stream()
          .filter(each -> reached.containsKey(each.parent().id()))
          .forEach(each -> reached.put(each.child().id(), each.child()));
    }
    return new LinkedHashSet<>(reached.values());
  }
}
