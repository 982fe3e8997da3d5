package dev.layover.review;

import dev.layover.mapping.reference.StagedReference;
import dev.layover.mapping.reference.StagedReferences;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.sql.Sql;
import dev.layover.staging.table.StagedTable;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Decides which staged columns need masking. */
public final class SensitiveColumns {
  private SensitiveColumns() {}

  public static boolean areNamedIn(Project project) {
    return project.tables().stream().anyMatch(spec -> !spec.verification().sensitive().isEmpty());
  }

  /**
   * Returns the sensitive columns by table, without the tables that have none. They are those under
   * {@code sensitive:}, and any column of the same name in another table, which is usually a copy
   * or a reference.
   */
  public static Map<String, Set<String>> of(Project project, Map<String, StagedTable> staged) {
    Map<String, Set<String>> sensitive = new HashMap<>();
    for (TableSpec spec : project.tables()) {
      StagedTable table = staged.get(spec.name());
      if (table != null && !spec.verification().sensitive().isEmpty()) {
        sensitive.put(
            spec.name(),
            Set.copyOf(
                spec.isAttachmentTable()
                    ? table.columns().keySet()
                    : table.resolve(
                        spec.verification().sensitive(),
                        problem -> spec.refuse("sensitive", problem))));
      }
    }

    Set<String> names = new HashSet<>();
    sensitive.forEach(
        (table, marked) -> {
          if (project.table(table).filter(TableSpec::isAttachmentTable).isEmpty()) {
            names.addAll(marked);
          }
        });
    staged.forEach(
        (name, table) -> {
          Set<String> columns = new HashSet<>(sensitive.getOrDefault(name, Set.of()));
          table.columns().keySet().stream().filter(names::contains).forEach(columns::add);
          if (!columns.isEmpty()) {
            sensitive.put(name, columns);
          }
        });
    return sensitive;
  }

  /**
   * Returns the sensitive columns by table, and also those at the other end of a reference from
   * one.
   */
  public static Map<String, Set<String>> withReferences(Project project, Sql sql) {
    Map<String, StagedTable> staged = StagedTable.all(sql);
    Map<String, Set<String>> columns = new HashMap<>();
    of(project, staged).forEach((table, names) -> columns.put(table, new HashSet<>(names)));
    List<StagedReference> references =
        new StagedReferences(project, sql, staged, Map.of()).declared();
    for (boolean grows = true; grows; ) {
      grows = false;
      for (StagedReference reference : references) {
        grows |=
            spread(
                columns,
                reference.parent(),
                reference.referred(),
                reference.child(),
                reference.columns());
        grows |=
            spread(
                columns,
                reference.child(),
                reference.columns(),
                reference.parent(),
                reference.referred());
      }
    }
    return columns;
  }

  /** Makes one end of a reference sensitive if the other is, and returns whether that is new. */
  private static boolean spread(
      Map<String, Set<String>> sensitive,
      StagedTable from,
      List<String> columns,
      StagedTable to,
      List<String> others) {
    return !Collections.disjoint(columns, sensitive.getOrDefault(from.name(), Set.of()))
        && sensitive.computeIfAbsent(to.name(), table -> new HashSet<>()).addAll(others);
  }
}
