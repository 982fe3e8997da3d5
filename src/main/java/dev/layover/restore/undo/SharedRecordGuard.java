package dev.layover.restore.undo;

import static dev.layover.sql.Quoting.literal;

import dev.layover.mapping.model.Mapping;
import dev.layover.restore.MappedTables;
import dev.layover.restore.destination.Destinations;
import dev.layover.spi.Capability;
import dev.layover.spi.record.ReferringColumns;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.sql.Sql;
import dev.layover.staging.journal.JournalEntry;
import dev.layover.staging.table.RowConditions;
import dev.layover.text.SqlTemplate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds records that must not be deleted because, according to staging, another row shares them or
 * refers to them.
 */
public final class SharedRecordGuard {
  static final Rejection SHARED =
      new Rejection(StatusCodes.SHARED, "another staged row shares its record");

  private static final String SHARED_RECORDS =
      """
      select result_id
      from (select row_id, result_id, result_action, result_entry, row_gone, {leftOut} as left_out from {stage}
            union all select row_id, result_id, result_action, result_entry, row_gone, true from {deleted} d) s
      where result_id <> '' and coalesce(result_action, '') not in ('created', 'unlinked')
        and {counts} and result_id in ({resultIds})""";

  /** An API that finds or creates may answer two rows' creations with the same record. */
  private static final String CREATED_TWICE =
      """
      select result_id from {stage} where {created} and result_id in ({resultIds})
      group by 1 having count(*) > 1""";

  private static final String PARENT_RECORDS =
      """
      select distinct layover.field(result_raw_content, {field}) from {stage} s
      where result_id <> '' and {counts} and layover.field(result_raw_content, {field}) in ({resultIds})""";

  /**
   * A child in the parent's own table may be deleted just before it. {@link RevertOperation} sees
   * to those.
   */
  private static final String NOT_IN_QUESTION =
      "not exists (select from ({resultIds}) q(id) where q.id = s.result_id)";

  private final Sql sql;
  private final Destinations destinations;

  public SharedRecordGuard(Sql sql, Destinations destinations) {
    this.sql = sql;
    this.destinations = destinations;
  }

  /**
   * Returns, by result id, why records must stay. A record stays if it is also the result of a row
   * that did not create it. An API may have no way to report children, so there a record also stays
   * if it has restored children.
   *
   * @param resultIds a query for the ids in question
   * @param sharerCounts the condition that a sharing row {@code s} counts; {@code left_out} is true
   *     if it is excluded, merged or deleted, and {@code {child}} is its table's id
   * @param childCounts the condition that a child {@code s} counts, where {@code {child}} is its
   *     table's id
   */
  Map<String, Rejection> among(
      MappedTables tables,
      JournalEntry.Header header,
      String resultIds,
      String sharerCounts,
      String childCounts) {
    Map<String, Rejection> shared = new HashMap<>();
    for (Mapping mapping : tables.mappings()) {
      if (!destinations.get(mapping.destination()).has(Capability.FOREIGN_KEYS)) {
        String counts =
            mapping.staged().id() == header.tableId()
                ? SqlTemplate.fill(NOT_IN_QUESTION, Map.of("resultIds", resultIds))
                : childCounts;
        Rejection reason = ReferringColumns.referredBy(mapping.name());
        parentsOf(mapping, header.tableId(), resultIds, counts)
            .forEach(id -> shared.put(id, reason));
      }
      if (mapping.destination().equals(header.destination())
          && mapping.target().table().fullName().equals(header.destinationTable())) {
        String query =
            SqlTemplate.fill(
                SHARED_RECORDS,
                Map.of(
                    "leftOut",
                    RowConditions.LEFT_OUT,
                    "stage",
                    mapping.staged().stage(),
                    "deleted",
                    mapping.staged().deleted(),
                    "counts",
                    SqlTemplate.fill(sharerCounts, Map.of("child", mapping.staged().id())),
                    "resultIds",
                    resultIds));
        sql.texts(query).forEach(id -> shared.put(id, SHARED));
        if (!destinations.get(mapping.destination()).has(Capability.SQL)) {
          Map<String, Object> parts =
              Map.of(
                  "stage",
                  mapping.staged().stage(),
                  "created",
                  RowConditions.CREATED,
                  "resultIds",
                  resultIds);
          sql.texts(SqlTemplate.fill(CREATED_TWICE, parts)).forEach(id -> shared.put(id, SHARED));
        }
      }
    }
    return shared;
  }

  /** Returns those of the result ids that the restored rows of a child table refer to. */
  private List<String> parentsOf(
      Mapping child, int parentTableId, String resultIds, String childCounts) {
    String counts = SqlTemplate.fill(childCounts, Map.of("child", child.staged().id()));
    return child.references().stream()
        .filter(reference -> reference.table().id() == parentTableId)
        .flatMap(reference -> reference.slots().stream())
        .filter(slot -> slot.keyPart() == 0 && slot.keySize() == 1)
        .map(slot -> literal(child.fields().get(slot.field()).name()))
        .map(
            field ->
                SqlTemplate.fill(
                    PARENT_RECORDS,
                    Map.of(
                        "field",
                        field,
                        "stage",
                        child.staged().stage(),
                        "counts",
                        counts,
                        "resultIds",
                        resultIds)))
        .flatMap(query -> sql.texts(query).stream())
        .toList();
  }
}
