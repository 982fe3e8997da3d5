package dev.layover.restore;

import static dev.layover.sql.Quoting.quote;

import dev.layover.project.StagedNames;
import dev.layover.project.TableSpec;
import dev.layover.sql.Sql;
import dev.layover.staging.table.SourceSchema;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.SqlTemplate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * Merges duplicates into their survivors, and can fill the survivors' blanks from them.
 *
 * @param relation the table, or the playbook's copy of it
 */
public record RowMerger(Sql sql, TableSpec spec, SourceSchema schema, String relation) {
  private static final String PAIRS = "unnest(?::bigint[], ?::bigint[]) p(duplicate, survivor)";

  private static final String MERGE =
      "update {table} s set row_merged_into = p.survivor from "
          + PAIRS
          + " where s.row_id = p.duplicate";

  private static final String FILL =
      """
      update {table} s set {column} = f.value from (
        select distinct on (p.survivor) p.survivor, d.{column} as value, d.row_source from {pairs} join {table} d on d.row_id = p.duplicate
        where btrim(d.{column}::text) <> '' order by p.survivor, d.row_id) f
      where s.row_id = f.survivor and coalesce(btrim(s.{column}::text), '') = '' and ({anySource} or s.row_source = f.row_source)""";

  /**
   * Merges each duplicate, given by its id with its survivor's. Returns how many blanks it filled.
   */
  public long merge(Map<Long, Long> survivors, boolean fills) {
    Object[] pairs = {
      survivors.keySet().stream().map(String::valueOf).toList(),
      survivors.values().stream().map(String::valueOf).toList()
    };
    Map<String, Boolean> columns = fills && !survivors.isEmpty() ? fillable() : Map.of();
    return sql.withoutPlannerMethod(
        "nestloop",
        () -> {
          long filled = 0;
          for (Map.Entry<String, Boolean> column : columns.entrySet()) {
            filled +=
                sql.execute(
                    SqlTemplate.fill(
                        FILL,
                        Map.of(
                            "table",
                            relation,
                            "pairs",
                            PAIRS,
                            "column",
                            quote(column.getKey()),
                            "anySource",
                            column.getValue())),
                    pairs);
          }
          sql.execute(SqlTemplate.fill(MERGE, Map.of("table", relation)), pairs);
          return filled;
        });
  }

  /**
   * Returns the columns to fill, each with whether another source's value will do. A key means
   * something only within its source. A reference is not filled if it has several parts, which
   * could come from different rows, or stays within the table, where it could lead to the survivor
   * itself.
   */
  private Map<String, Boolean> fillable() {
    Set<String> present = StagedTable.columnsOf(sql, relation).keySet();
    Map<String, Boolean> columns = new LinkedHashMap<>();
    present.stream()
        .filter(name -> !StagedNames.OWN_COLUMNS.contains(name))
        .forEach(name -> columns.put(name, true));
    BiConsumer<List<String>, Boolean> restrict =
        (names, isPlain) ->
            names.stream()
                .flatMap(name -> schema.resolve(name, present).stream())
                .forEach(
                    name ->
                        columns.computeIfPresent(
                            name, (same, any) -> isPlain ? Boolean.FALSE : null));
    schema
        .foreignKeys()
        .forEach(
            key ->
                restrict.accept(
                    key.columns(),
                    key.columns().size() == 1 && !key.sourceTable().equals(schema.sourceTable())));
    for (TableSpec.Reference reference : spec.references()) {
      TableSpec.Choice choice = reference.choice();
      restrict.accept(
          reference.columns(),
          reference.columns().size() == 1
              && choice == null
              && !reference.table().equals(spec.name()));
      restrict.accept(choice == null ? List.of() : List.of(choice.column()), false);
    }
    restrict.accept(spec.key().isEmpty() ? schema.key() : spec.key(), false);
    return columns;
  }
}
