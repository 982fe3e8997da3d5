package dev.layover.review;

import static java.util.Objects.requireNonNull;

import dev.layover.mapping.reference.StagedReference;
import dev.layover.mapping.reference.StagedReferences;
import dev.layover.project.ModelSpec;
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
   * or a reference. A model's table may also keep the source of one in {@code extra}.
   */
  public static Map<String, Set<String>> of(Project project, Map<String, StagedTable> staged) {
    Map<String, Set<String>> sensitive = new HashMap<>();
    for (TableSpec spec : project.tables()) {
      StagedTable table = staged.get(spec.name());
      if (table != null && !spec.verification().sensitive().isEmpty()) {
        sensitive.put(spec.name(), Set.copyOf(named(spec, table)));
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
            if (isOfModel(project, name) && table.columns().containsKey(ModelSpec.EXTRA)) {
              columns.add(ModelSpec.EXTRA);
            }
            sensitive.put(name, columns);
          }
        });
    return sensitive;
  }

  /**
   * Returns the sensitive columns by table, and also those in which the same values may have been
   * backed up: the columns that one may have been made from, those at the other end of a reference,
   * and the attachments, which are named by their owner's key.
   */
  public static Map<String, Set<String>> withPossibleCopies(Project project, Sql sql) {
    Map<String, StagedTable> staged = StagedTable.all(sql);
    Map<String, Set<String>> columns = new HashMap<>();
    of(project, staged).forEach((table, names) -> columns.put(table, new HashSet<>(names)));
    for (TableSpec spec : project.tables()) {
      Set<String> marked = columns.get(spec.name());
      StagedTable table = staged.get(spec.name());
      if (marked != null && table != null && !spec.verification().sensitive().isEmpty()) {
        marked.addAll(possibleSources(sql, spec, table));
      }
    }
    spreadAlong(new StagedReferences(project, sql, staged, Map.of()).declared(), columns);
    for (TableSpec spec : project.tables()) {
      StagedTable table = staged.get(spec.name());
      if (table != null
          && spec.isAttachmentTable()
          && columns.containsKey(requireNonNull(spec.attachments()).owner())) {
        columns.put(spec.name(), table.columns().keySet());
      }
    }
    return columns;
  }

  private static boolean isOfModel(Project project, String table) {
    return project.table(table).map(TableSpec::model).isPresent();
  }

  private static List<String> named(TableSpec spec, StagedTable table) {
    return spec.isAttachmentTable()
        ? List.copyOf(table.columns().keySet())
        : table.resolve(
            spec.verification().sensitive(), problem -> spec.refuse("sensitive", problem));
  }

  /**
   * A column that was added or renamed in staging may have its values from any other. A model's key
   * is a copy of the source's, which may fill another of its columns too.
   */
  private static Set<String> possibleSources(Sql sql, TableSpec spec, StagedTable table) {
    if (!StagedTable.columnsOf(sql, table.original()).keySet().containsAll(named(spec, table))) {
      return table.columns().keySet();
    }
    return spec.model() == null ? Set.of() : Set.of(ModelSpec.KEY);
  }

  private static void spreadAlong(
      List<StagedReference> references, Map<String, Set<String>> columns) {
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
