package dev.layover.review;

import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.staging.table.StagedTable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Decides which staged columns need masking. */
public final class SensitiveColumns {
  private SensitiveColumns() {}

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
}
