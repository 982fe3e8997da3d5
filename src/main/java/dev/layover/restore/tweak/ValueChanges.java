package dev.layover.restore.tweak;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.mapping.model.Mapping;
import dev.layover.restore.MappedTables;
import dev.layover.restore.plan.Plan;
import dev.layover.restore.plan.PlannedRow;
import dev.layover.restore.plan.Planner;
import dev.layover.restore.plan.ReferenceTranslation;
import dev.layover.restore.plan.Selection;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StoredRecord;
import dev.layover.sql.Sql;
import dev.layover.text.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Collects the old and new values of edited rows, for a dry run to show. */
public final class ValueChanges {
  /**
   * One field that an update would write.
   *
   * @param from what the record held when Layover last wrote or read it
   * @param remark why there is no new value to show, or null if there is one
   */
  public record Change(
      String table,
      @JsonProperty("row_id") long rowId,
      @JsonProperty("result_id") String resultId,
      String field,
      @JsonProperty("old") @Nullable String from,
      @JsonProperty("new") @Nullable String to,
      @Nullable String remark) {}

  private final int rowsPerTable;
  private final Supplier<Map<String, Set<String>>> sensitive;
  private final String mask;
  private final List<Change> changes = new ArrayList<>();

  /** Returns one that collects nothing. */
  static ValueChanges none() {
    return new ValueChanges(0, Map::of, "");
  }

  /**
   * Takes at most this many rows of each table. {@code mask} stands for each value that is made
   * from a sensitive column.
   */
  public ValueChanges(int rowsPerTable, Supplier<Map<String, Set<String>>> sensitive, String mask) {
    this.sensitive = sensitive;
    this.mask = mask;
    this.rowsPerTable = rowsPerTable;
  }

  public List<Change> all() {
    return changes;
  }

  /** Adds a table's first edited rows. Their formulas and hooks run as they do in a preview. */
  void add(
      Sql sql,
      Planner planner,
      MappedTables tables,
      Mapping mapping,
      Selection edited,
      UpdateOperation update) {
    if (rowsPerTable == 0 || edited.rows() == 0) {
      return;
    }
    List<Long> ids =
        sql.list(
            "select row_id from "
                + mapping.staged().stage()
                + " where "
                + edited.condition()
                + " order by 1 limit "
                + rowsPerTable,
            row -> row.getLong(1));
    List<PlannedRow> rows = planner.sample(new Plan(sql, mapping, Selection.of(ids)));
    Set<String> withheld = sensitive.get().getOrDefault(mapping.name(), Set.of());
    tables.processor().start(mapping, rows.size(), 1);
    tables.processor().preview(rows);
    rows.stream()
        .sorted(Comparator.comparingLong(PlannedRow::rowId))
        .forEach(row -> add(row, update.edit(row), withheld));
  }

  private void add(PlannedRow row, RowEdit edit, Set<String> withheld) {
    StoredRecord record = edit.storedRecord();
    JsonNode held = record.json().isEmpty() ? Json.object() : Json.read(record.json());
    ReferenceTranslation translation =
        new ReferenceTranslation(row, reference -> ReferenceTranslation.OnUnrestored.BLOCK);
    for (String name : edit.changedColumns()) {
      int field = row.mapping().target().fieldNames().indexOf(name);
      Rejection fault = row.fault() != null ? row.fault() : translation.problem(field);
      String value =
          fault != null
              ? null
              : row.mapping().isReference(field)
                  ? translation.value(field)
                  : row.typed(field).plainText();
      boolean isShown = Collections.disjoint(withheld, row.mapping().fields().get(field).inputs());
      UnaryOperator<@Nullable String> shown = text -> isShown || text == null ? text : mask;
      changes.add(
          new Change(
              row.mapping().name(),
              row.rowId(),
              record.resultId(),
              name,
              shown.apply(Json.text(held.get(name))),
              shown.apply(value),
              shown.apply(fault == null ? null : fault.subject())));
    }
  }
}
