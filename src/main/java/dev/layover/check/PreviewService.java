package dev.layover.check;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.mapping.model.Mapping;
import dev.layover.mapping.model.Reference;
import dev.layover.mapping.zone.StatementZones;
import dev.layover.project.Project;
import dev.layover.restore.MappedTables;
import dev.layover.restore.TableResolver;
import dev.layover.restore.plan.Plan;
import dev.layover.restore.plan.PlannedRow;
import dev.layover.restore.plan.Planner;
import dev.layover.restore.plan.ReferenceTranslation;
import dev.layover.restore.plan.Selection;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.sql.Sql;
import dev.layover.sql.UserCondition;
import dev.layover.staging.journal.RowResult;
import dev.layover.staging.table.RowConditions;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Json;
import dev.layover.text.SqlTemplate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs {@code layover preview}, which shows what a restore would send for a sample of rows. The
 * rows go through the restore's own code, in a transaction that is rolled back.
 */
public final class PreviewService {
  private static final String SAMPLE =
      "select row_id from {stage} where {condition} order by batch_number, batch_group, row_id limit {limit}";

  /**
   * What a restore would do with one row.
   *
   * @param outcome one of insert, update, match, skip, fail and block
   */
  public record Row(
      String table,
      @JsonProperty("row_id") long rowId,
      String outcome,
      @Nullable String code,
      @Nullable String message,
      List<String> warnings,
      List<Cell> fields) {}

  /**
   * What a restore would send for one field.
   *
   * @param source the staged values that the field is made from, by column
   * @param remark why no value can be shown, or null if one can
   */
  public record Cell(
      String field,
      Map<String, @Nullable String> source,
      @Nullable String value,
      @Nullable String remark) {}

  private final Project project;
  private final Sql sql;
  private final Planner planner;
  private final TableResolver resolver;

  public PreviewService(Project project, Sql sql, Planner planner, TableResolver resolver) {
    this.project = project;
    this.sql = sql;
    this.planner = planner;
    this.resolver = resolver;
  }

  /**
   * Previews up to {@code limit} rows of each named table.
   *
   * @param shown those of the selected tables whose rows are previewed
   * @param condition selects the rows. If it is null, they are the first rows that are still to be
   *     created or, when there are none, the first restored rows
   */
  public List<Row> preview(
      List<String> names, List<String> shown, @Nullable UserCondition condition, int limit) {
    return sql.inTransaction(true, () -> rows(resolver.forWriting(names), shown, condition, limit));
  }

  private List<Row> rows(
      MappedTables tables, List<String> shown, @Nullable UserCondition condition, int limit) {
    resolver.prepareToSend(tables);
    List<Row> previews = new ArrayList<>();
    for (Mapping mapping : tables.mappings()) {
      if (!shown.contains(mapping.name())) {
        continue;
      }
      List<PlannedRow> rows =
          planner.sample(new Plan(sql, mapping, sample(mapping, condition, limit)));
      if (!rows.isEmpty()) {
        tables.processor().start(mapping, rows.size(), 1);
        tables
            .processor()
            .preview(rows)
            .forEach((row, action) -> previews.add(describe(sql, row, action)));
      }
    }
    return previews;
  }

  private Selection sample(Mapping mapping, @Nullable UserCondition condition, int limit) {
    StagedTable table = mapping.staged();
    String wanted = condition != null ? condition.sql() : defaultCondition(sql, table);
    String query =
        SqlTemplate.fill(
            SAMPLE, Map.of("stage", table.stage(), "condition", wanted, "limit", limit));
    List<String> ids =
        new StatementZones(project, sql).select("--where", table, "", query, sql::texts);
    return new Selection("row_id = any ('{" + String.join(",", ids) + "}')", ids.size(), false);
  }

  private static String defaultCondition(Sql sql, StagedTable table) {
    return sql.exists("select from " + table.stage() + " where " + RowConditions.SENDABLE)
        ? RowConditions.SENDABLE
        : RowConditions.HAS_RESULT;
  }

  private static Row describe(Sql sql, PlannedRow row, String action) {
    Mapping mapping = row.mapping();
    JsonNode staged =
        Json.read(
            sql.text(
                    "select to_json(s.*) from " + mapping.staged().stage() + " s where row_id = ?",
                    row.rowId())
                .orElse("{}"));
    // A parent with no result yet is no fault, because a restore would create it first.
    ReferenceTranslation translation =
        new ReferenceTranslation(row, reference -> ReferenceTranslation.OnUnrestored.LINK);
    Rejection fault = row.fault();
    List<Cell> cells = new ArrayList<>();
    for (int i = 0; i < mapping.fields().size(); i++) {
      Mapping.Field field = mapping.fields().get(i);
      Map<String, @Nullable String> source = new LinkedHashMap<>();
      field.inputs().forEach(column -> source.put(column, Json.text(staged.get(column))));
      try {
        String value = row.fault() == null ? translation.outgoing(row, i) : null;
        String remark =
            row.fault() != null
                ? "not sent"
                : row.takesDefault(i)
                    ? "the destination's default"
                    : value == null ? describeAwaitedKey(row, i) : null;
        if (!row.isAbsent(i)) {
          cells.add(
              new Cell(
                  field.name(),
                  source,
                  value == null || mapping.isReference(i) ? value : row.typed(i).plainText(),
                  remark));
        }
      } catch (RejectedException e) {
        fault = requireNonNullElse(fault, e.rejection());
        cells.add(new Cell(field.name(), source, null, "cannot be sent"));
      }
    }
    String outcome =
        fault == null
            ? action
            : switch (RowResult.failed(0, null, fault).verb()) {
              case SKIPPED -> "skip";
              case BLOCKED -> "block";
              default -> "fail";
            };
    return new Row(
        mapping.name(),
        row.rowId(),
        outcome,
        fault == null ? null : fault.code(),
        fault == null ? null : fault.subject(),
        row.warnings(),
        cells);
  }

  /** Names the row whose future key a field would get, or returns null if it waits for none. */
  private static @Nullable String describeAwaitedKey(PlannedRow row, int field) {
    List<Reference> references = row.mapping().references();
    return IntStream.range(0, references.size())
        .filter(
            i ->
                row.waitsFor(i)
                    && references.get(i).slots().stream().anyMatch(slot -> slot.field() == field))
        .mapToObj(
            i ->
                "the key that row_id "
                    + row.target(i)
                    + " of "
                    + references.get(i).table().name()
                    + " gets")
        .findFirst()
        .orElse(null);
  }
}
