package dev.layover.review;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.mapping.model.Mapping;
import dev.layover.mapping.model.Reference;
import dev.layover.project.Project;
import dev.layover.project.StagedNames;
import dev.layover.project.TableSpec;
import dev.layover.restore.plan.Baseline;
import dev.layover.restore.plan.Plan;
import dev.layover.restore.plan.PlanTable;
import dev.layover.restore.plan.PlannedRow;
import dev.layover.restore.plan.Planner;
import dev.layover.restore.plan.ReferenceTranslation;
import dev.layover.restore.plan.Selection;
import dev.layover.run.RefusedException;
import dev.layover.sql.Sql;
import dev.layover.staging.table.RowState;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Json;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that is known about one row, for {@code layover trace}.
 *
 * @param sent each field as it was last sent; empty if the row was never sent
 * @param result the record as the destination last returned it; the missing node if there is none
 */
public record Trace(
    String table,
    @JsonProperty("row_id") long rowId,
    String state,
    JsonNode original,
    JsonNode staged,
    Map<String, @Nullable String> sent,
    JsonNode result,
    List<String> log,
    List<RelatedRows> parents,
    List<RelatedRows> children) {
  private static final int MAX_SHOWN = 10;

  /**
   * The rows of one table that are related by one reference: how many there are, and the first few.
   */
  public record RelatedRows(String table, String by, long rows, List<RelatedRow> first) {}

  /** A parent or a child of the traced row. */
  public record RelatedRow(
      @JsonProperty("row_id") long rowId,
      String key,
      String state,
      @JsonProperty("result_id") @Nullable String resultId) {}

  /**
   * Traces the rows that have this source key or, if none has, this result or reference code. A key
   * such as {@code #12} names a row by its id.
   *
   * @param mappings empty if the project restores none
   */
  public static List<Trace> of(
      Project project,
      Sql sql,
      Planner planner,
      List<Mapping> mappings,
      TableSpec spec,
      String key) {
    StagedTable table =
        Optional.ofNullable(StagedTable.all(sql).get(spec.name()))
            .orElseThrow(
                () ->
                    new RefusedException(
                        "Table \""
                            + spec.name()
                            + "\" is not in staging yet. Run: layover backup"));
    List<String> conditions =
        key.matches("#\\d{1,18}")
            ? List.of("row_id = substr(?, 2)::bigint")
            : List.of(keyOf(project, table) + " = ?", "? in (result_id, result_referencecode)");
    List<String> ids =
        conditions.stream()
            .map(
                condition ->
                    sql.texts(
                        "select row_id from "
                            + table.stage()
                            + " where "
                            + condition
                            + " order by row_id limit "
                            + MAX_SHOWN,
                        key))
            .filter(matches -> !matches.isEmpty())
            .findFirst()
            .orElseThrow(
                () ->
                    new RefusedException(
                        "No row of "
                            + table.name()
                            + " has the key, result or reference code \""
                            + key
                            + "\".\nPut commas between the parts of a key. To name a row by its row_id, write '#12'."));
    return ids.stream()
        .map(id -> traceRow(project, sql, planner, mappings, table, Long.parseLong(id)))
        .toList();
  }

  private static Trace traceRow(
      Project project,
      Sql sql,
      Planner planner,
      List<Mapping> mappings,
      StagedTable table,
      long rowId) {
    String where = " s where row_id = " + rowId;
    ObjectNode staged =
        (ObjectNode)
            Json.read(sql.text("select to_json(s.*) from " + table.stage() + where).orElseThrow());
    JsonNode original =
        sql.text("select to_json(s.*) from " + table.original() + where)
            .<JsonNode>map(json -> ((ObjectNode) Json.read(json)).without(StagedNames.OWN_COLUMNS))
            .orElseGet(Json::object);
    Map<String, @Nullable String> sent = new LinkedHashMap<>();
    List<RelatedRows> parents = new ArrayList<>();
    List<RelatedRows> children = new ArrayList<>();
    for (Mapping mapping : mappings) {

      List<Reference> references = mapping.references();
      if (mapping.name().equals(table.name())) {
        PlannedRow row =
            planner
                .sample(new Plan(sql, mapping, new Selection("row_id = " + rowId, 1, true)))
                .get(0);
        IntStream.range(0, references.size())
            .filter(i -> row.target(i) != 0)
            .forEach(
                i ->
                    parents.add(
                        relatedRows(
                            project,
                            sql,
                            references.get(i).table(),
                            references.get(i).label(),
                            Long.toString(row.target(i)))));
        if (row.resultId() != null && row.wasCreated()) {
          ReferenceTranslation translation =
              new ReferenceTranslation(row, reference -> ReferenceTranslation.OnUnrestored.DEFER);
          Baseline baseline =
              Baseline.of(row, row.lastWrite(), translation, Baseline.headersOf(sql, table));
          IntStream.range(0, mapping.fields().size())
              .filter(i -> baseline.wasSent(row, i))
              .forEach(
                  i ->
                      sent.put(
                          mapping.fields().get(i).name(),
                          baseline.lastSentValue(row, translation, i)));
        }
      }
      int[] referencesToTable =
          IntStream.range(0, references.size())
              .filter(i -> references.get(i).table().id() == table.id())
              .toArray();
      if (referencesToTable.length > 0) {
        PlanTable lines =
            planner.table(new Plan(sql, mapping, new Selection("true", 0, true)), false);
        Arrays.stream(referencesToTable)
            .mapToObj(
                i ->
                    relatedRows(
                        project,
                        sql,
                        mapping.staged(),
                        references.get(i).label(),
                        "select "
                            + PlanTable.ROW_ID
                            + " from "
                            + lines.relation()
                            + " where "
                            + lines.target(i)
                            + " = "
                            + rowId))
            .filter(relatedRows -> relatedRows.rows() > 0)
            .forEach(children::add);
      }
    }
    return new Trace(
        table.name(),
        rowId,
        sql.text("select " + RowState.OF_ROW + " from " + table.stage() + where).orElseThrow(),
        original,
        staged,
        sent,
        staged.path("result_raw_content"),
        staged.path("status_description").asText("").lines().toList(),
        parents,
        children);
  }

  private static RelatedRows relatedRows(
      Project project, Sql sql, StagedTable table, String by, String rowIds) {
    String rows = " from " + table.stage() + " where row_id in (" + rowIds + ")";
    return new RelatedRows(
        table.name(),
        by,
        sql.number("select count(*)" + rows),
        sql.list(
            "select row_id, "
                + keyOf(project, table)
                + ", "
                + RowState.OF_ROW
                + ", result_id"
                + rows
                + " order by row_id limit "
                + MAX_SHOWN,
            row ->
                new RelatedRow(
                    row.getLong(1), row.getString(2), row.getString(3), row.getString(4))));
  }

  private static String keyOf(Project project, StagedTable table) {
    return table.keyText(project.table(table.name()).orElseThrow());
  }
}
