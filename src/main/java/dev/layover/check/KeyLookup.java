package dev.layover.check;

import static java.util.stream.Collectors.joining;

import dev.layover.restore.plan.KeyComparison;
import dev.layover.restore.plan.PlanTable;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.schema.CollationFolding;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Target;
import dev.layover.sql.Sql;
import dev.layover.text.SqlTemplate;
import dev.layover.value.ValueKind;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Compares rows by the values of some fields, with each other and with the destination's records.
 */
record KeyLookup(CheckContext context, OutgoingValues values, Findings findings) {
  private static final String COLLECT_KEYS =
      """
      drop table if exists pg_temp.layover_keys;
      create temp table layover_keys as
      select row_number() over () as n, *
      from (select {id} as id, array[{parts}] as key from {rows} s where {condition}) k
      where array_position(key, null) is null;
      create index on layover_keys (n)""";

  private static final String NEXT_KEYS =
      "select id, key from layover_keys where n > ? order by n limit ?";

  /** The values that one row is looked up by, as staging spells them. */
  private record RowKey(long rowId, List<String> parts) {}

  /**
   * Returns a list of SQL expressions that is equal for rows whose keys the destination equates.
   */
  String comparable(List<Integer> fields, boolean ignoreCase) {
    return fields.stream().map(field -> comparable(field, ignoreCase)).collect(joining(", "));
  }

  /**
   * Looks up the rows that meet a condition in the destination. The receiver gets the records by
   * row id, one chunk at a time, for the rows that have any. A row that refers to a row with no
   * result yet is not looked up. If the destination refuses the search, that is reported as
   * untested.
   */
  void find(
      List<Integer> fields,
      String condition,
      boolean ignoreCase,
      Consumer<Map<Long, List<StoredRecord>>> receiver) {
    Sql sql = context.sql();
    sql.execute(
        SqlTemplate.fill(
            COLLECT_KEYS,
            Map.of(
                "id",
                PlanTable.ROW_ID,
                "parts",
                fields.stream().map(this::keyPart).collect(joining(", ")),
                "rows",
                values.relation(),
                "condition",
                condition)));
    int chunkRows = context.project().chunkRows();
    for (long done = 0; ; done += chunkRows) {
      context.stop().check();
      List<RowKey> keys =
          sql.list(
              NEXT_KEYS,
              row -> new RowKey(row.getLong(1), Sql.strings(row, "key")),
              done,
              chunkRows);
      if (keys.isEmpty()) {
        return;
      }
      try {
        receiver.accept(findRecords(fields, keys, ignoreCase));
        findings.flush();
      } catch (RejectedException e) {
        findings.addUntested(
            values.mapping(), "the records that are there, as " + e.rejection().subject());
        return;
      }
    }
  }

  /** Returns how many records have a value in one field, up to two. */
  int count(int field, String value, boolean ignoreCase) {
    return findRecords(List.of(field), List.of(new RowKey(0, List.of(value))), ignoreCase)
        .getOrDefault(0L, List.of())
        .size();
  }

  private Map<Long, List<StoredRecord>> findRecords(
      List<Integer> fields, List<RowKey> keys, boolean ignoreCase) {
    Target target = values.mapping().target();
    List<Target.Field> columns = fields.stream().map(target.fields()::get).toList();
    List<UnaryOperator<String>> converters = fields.stream().map(values::converter).toList();
    List<List<String>> converted =
        keys.stream()
            .map(
                key ->
                    IntStream.range(0, fields.size())
                        .mapToObj(i -> converters.get(i).apply(key.parts().get(i)))
                        .toList())
            .toList();
    Iterator<List<StoredRecord>> answers =
        context
            .lookups()
            .withSession(
                values.mapping().destination(),
                session -> session.find(target.table(), columns, ignoreCase, converted))
            .iterator();
    Map<Long, List<StoredRecord>> recordsByRow = new LinkedHashMap<>();
    for (RowKey key : keys) {
      List<StoredRecord> records = answers.next();
      if (!records.isEmpty()) {
        recordsByRow.put(key.rowId(), records);
      }
    }
    return recordsByRow;
  }

  /**
   * Uses {@code concat} because it spells a boolean as staging does, and a cast to text does not.
   */
  private String keyPart(int field) {
    return values.mapping().isReference(field)
        ? "nullif(concat(" + values.table().key(field, false) + "), '')"
        : "concat(" + values.value(field) + ")";
  }

  private String comparable(int field, boolean ignoreCase) {
    Column column = values.mapping().fields().get(field).destination();
    String text = values.value(field) + "::text";
    if (column.type().intended().isNumber() && !values.mapping().isReference(field)) {
      return values.kind(field).isNumber()
          ? values.value(field)
          : "coalesce(trim_scale(layover.number_in(" + text + "))::text, " + text + ")";
    }
    if (column.type().kind().hasDate() && !values.kind(field).hasDate()) {
      return "coalesce(layover.moment_in(" + text + ")::text, " + text + ")";
    }
    Set<CollationFolding> folds = new HashSet<>(column.folds());
    if (ignoreCase || column.type().kind() == ValueKind.UUID) {
      folds.add(CollationFolding.CASE);
    }
    return KeyComparison.fold(text, folds) + " collate \"C\"";
  }
}
