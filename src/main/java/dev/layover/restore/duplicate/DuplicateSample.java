package dev.layover.restore.duplicate;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.mapping.model.Mapping;
import dev.layover.restore.destination.Destinations;
import dev.layover.restore.destination.OwnRecords;
import dev.layover.restore.destination.ValueComparator;
import dev.layover.restore.plan.Plan;
import dev.layover.restore.plan.PlannedRow;
import dev.layover.restore.plan.Planner;
import dev.layover.restore.plan.ReferenceTranslation;
import dev.layover.restore.plan.Selection;
import dev.layover.run.OrderedExecutor;
import dev.layover.run.StoppedException;
import dev.layover.script.RunContext;
import dev.layover.spi.Capability;
import dev.layover.spi.Destination;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.schema.Table;
import dev.layover.spi.schema.Target;
import dev.layover.sql.Quoting;
import dev.layover.sql.Sql;
import dev.layover.text.Digest;
import dev.layover.text.Json;
import dev.layover.text.SqlTemplate;
import dev.layover.value.ColumnType;
import dev.layover.value.ValueKind;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Looks for {@link Duplicates} of a sample of rows, with the destination's own search. */
final class DuplicateSample {
  /**
   * The size of the sample. If two rows in a hundred have a duplicate, a sample this large nearly
   * always includes one.
   */
  static final int SPREAD = 200;

  private static final int AT_EACH_END = 10;
  private static final int MAX_SEARCHED_FIELDS = 4;
  private static final int LONGEST_VALUE = 200;

  /** The kinds that every destination can compare. */
  private static final Set<ValueKind> SEARCHABLE =
      Set.of(
          ValueKind.TEXT,
          ValueKind.INTEGER,
          ValueKind.DECIMAL,
          ValueKind.DATE,
          ValueKind.UUID,
          ValueKind.KEY);

  private static final List<String> SAMPLES =
      List.of(
          """
          select min(row_id)
          from (select row_id, ntile({spread}) over (order by row_id) as part from {stage} where {condition}) r
          group by part""",
          "select row_id from {stage} where {condition} order by {order} limit {few}",
          "select row_id from {stage} where {condition} order by row_id desc limit {few}");

  private final Sql sql;
  private final Destinations destinations;
  private final RunContext context;
  private final Planner planner;
  private final OwnRecords ownRecords;
  private final Plan plan;
  private final int threads;
  private final Mapping mapping;
  private final Set<String> records = new TreeSet<>();
  private boolean tellsRowsApart;
  private boolean searched;

  DuplicateSample(
      Sql sql,
      Destinations destinations,
      RunContext context,
      Planner planner,
      OwnRecords ownRecords,
      Plan plan,
      int threads) {
    this.sql = sql;
    this.destinations = destinations;
    this.context = context;
    this.planner = planner;
    this.ownRecords = ownRecords;
    this.plan = plan;
    this.threads = threads;
    mapping = plan.mapping();
  }

  /**
   * Searches for an evenly spread sample of the rows, and for the first and last few. Each of the
   * three is also judged by itself, since a stopped run or a delta writes only rows at one end.
   */
  Duplicates search(String condition) {
    Map<String, ?> parts =
        Map.of(
            "stage",
            mapping.staged().stage(),
            "condition",
            condition,
            "spread",
            SPREAD,
            "order",
            restoreOrder(),
            "few",
            AT_EACH_END);
    List<List<Long>> samples =
        SAMPLES.stream().map(query -> ids(SqlTemplate.fill(query, parts))).toList();
    List<Long> sampledIds = samples.stream().flatMap(List::stream).distinct().toList();
    Map<Long, Boolean> duplicated = withDuplicates(read(sampledIds));
    long whole = duplicated.values().stream().filter(isWhole -> isWhole).count();
    return new Duplicates(
        sampledIds.size(),
        duplicated.size(),
        tellsRowsApart ? duplicated.size() : 0,
        whole,
        samples.stream()
            .anyMatch(
                sample ->
                    2 * sample.stream().filter(duplicated::containsKey).count() > sample.size()),
        Digest.of(records.toString()),
        searched);
  }

  private String restoreOrder() {
    String parent = mapping.parent().stream().map(Quoting::quote).collect(Collectors.joining(", "));
    return Stream.of(
            Stream.of("batch_group"),
            Stream.of("count(*) over (partition by " + parent + ") desc, " + parent)
                .filter(order -> !parent.isEmpty()),
            mapping.sorting().stream()
                .map(order -> order.expression() + (order.descending() ? " desc" : "")),
            Stream.of("row_id"))
        .flatMap(orders -> orders)
        .collect(Collectors.joining(", "));
  }

  private List<Long> ids(String query) {
    return sql.list(query, row -> row.getLong(1));
  }

  /**
   * Returns the known values of each row, by row id and field position. Large rows are read one at
   * a time.
   */
  private Map<Long, Map<Integer, String>> read(List<Long> rowIds) {
    List<Long> large =
        ids(
            SqlTemplate.fill(
                "select row_id from {stage} layover_row where {sampled} and octet_length(layover_row.*::text) > {bytes}",
                Map.of(
                    "stage",
                    mapping.staged().stage(),
                    "sampled",
                    Selection.of(rowIds).condition(),
                    "bytes",
                    context.project().chunkBytes() / Math.max(1, rowIds.size()))));
    Map<Long, Map<Integer, String>> values = new LinkedHashMap<>();
    Stream.concat(
            Stream.of(rowIds.stream().filter(id -> !large.contains(id)).toList()),
            large.stream().map(List::of))
        .forEach(
            ids ->
                planner
                    .sample(plan.narrowed(Selection.of(ids)))
                    .forEach(row -> values.put(row.rowId(), knownValues(row))));
    return values;
  }

  /**
   * Returns the ids of the rows that seem to have a duplicate, each with whether the duplicate is
   * certain.
   */
  private Map<Long, Boolean> withDuplicates(Map<Long, Map<Integer, String>> values) {
    Map<Integer, Long> distinctCounts = distinctCounts(values.values());
    long most = distinctCounts.values().stream().mapToLong(Long::longValue).max().orElse(0);
    Set<Integer> mostVaried =
        distinctCounts.keySet().stream()
            .filter(field -> requireNonNull(distinctCounts.get(field)) == most)
            .collect(Collectors.toSet());
    tellsRowsApart = 10 * most >= 9L * values.size() && most >= Duplicates.MIN_TO_COMPARE;
    // Search once for all rows, as each search may cost a scan. Use the fields that most rows have
    // and that vary most.
    List<Integer> candidates =
        IntStream.range(0, mapping.fields().size())
            .boxed()
            .filter(this::hasSearchableType)
            .filter(field -> mostHaveValue(values.values(), field))
            .sorted(Comparator.comparingLong(field -> -requireNonNull(distinctCounts.get(field))))
            .limit(MAX_SEARCHED_FIELDS)
            .toList();
    values
        .values()
        .removeIf(
            row ->
                candidates.isEmpty()
                    || !candidates.stream().map(row::get).allMatch(DuplicateSample::isSearchable));
    if (values.isEmpty()) {
      return Map.of();
    }
    List<Target.Field> fields = candidates.stream().map(mapping.target().fields()::get).toList();
    List<List<String>> keys =
        values.values().stream()
            .map(row -> candidates.stream().map(field -> requireNonNull(row.get(field))).toList())
            .toList();
    List<List<StoredRecord>> matches;
    try {
      matches = find(fields, keys);
    } catch (RejectedException | StoppedException cannotSearch) {
      context.stop().check();
      return Map.of();
    }
    searched = true;
    Set<String> ownIds =
        ownRecords.among(
            mapping, matches.stream().flatMap(List::stream).map(StoredRecord::resultId).toList());
    Iterator<List<StoredRecord>> ofEachRow = matches.iterator();
    Map<Long, Boolean> duplicated = new HashMap<>();
    values.forEach(
        (rowId, row) -> {
          for (StoredRecord record : ofEachRow.next()) {
            Set<Integer> equalFields =
                ownIds.contains(record.resultId())
                    ? Set.of()
                    : equalFields(Json.read(record.json()), row);
            // A trigger or a user may have changed a few values.
            if (4 * equalFields.size() >= 3 * row.size()
                && !Collections.disjoint(equalFields, mostVaried)) {
              records.add(record.resultId());
              duplicated.merge(
                  rowId,
                  tellsRowsApart
                      && equalFields.size() == row.size()
                      && equalFields.stream().filter(field -> !mapping.isReference(field)).count()
                          > 1,
                  Boolean::logicalOr);
            }
          }
        });
    return duplicated;
  }

  /** Returns the records that match each key. An API takes one call for a key, so those overlap. */
  private List<List<StoredRecord>> find(List<Target.Field> fields, List<List<String>> keys) {
    Table table = mapping.target().table();
    Function<List<List<String>>, List<List<StoredRecord>>> search =
        some ->
            destinations.withRetry(
                mapping.destination(), session -> session.find(table, fields, false, some));
    Destination destination = destinations.get(mapping.destination());
    if (destination.has(Capability.BULK_READS)) {
      return search.apply(keys);
    }
    // The first key goes alone, as it shows whether the API can search or must be listed whole.
    List<List<StoredRecord>> matches = new ArrayList<>(search.apply(keys.subList(0, 1)));
    try (OrderedExecutor<List<List<StoredRecord>>> calls =
        new OrderedExecutor<>(
            Math.min(threads, destination.writeLimits().maxThreads(table)), matches::addAll)) {
      keys.stream().skip(1).forEach(key -> calls.add(() -> search.apply(List.of(key))));
      calls.finish();
    }
    return matches;
  }

  /** Counts the distinct values of each field, by its position. */
  private Map<Integer, Long> distinctCounts(Collection<Map<Integer, String>> rows) {
    Map<Integer, Long> counts = new HashMap<>();
    IntStream.range(0, mapping.fields().size())
        .forEach(
            field ->
                counts.put(
                    field,
                    rows.stream()
                        .map(row -> row.get(field))
                        .filter(Objects::nonNull)
                        .distinct()
                        .count()));
    return counts;
  }

  private boolean hasSearchableType(int field) {
    ColumnType type = mapping.fields().get(field).destination().type();
    return SEARCHABLE.contains(mapping.target().fields().get(field).kind())
        && type.kind() != ValueKind.JSON
        && !type.staged().equals("xml");
  }

  /** Returns whether at least three quarters of the rows have a value in the field. */
  private static boolean mostHaveValue(Collection<Map<Integer, String>> rows, int field) {
    return 4 * rows.stream().filter(row -> isSearchable(row.get(field))).count()
        >= 3L * rows.size();
  }

  private static boolean isSearchable(@Nullable String value) {
    return value != null && !value.isBlank();
  }

  /**
   * Returns a row's short values that depend on no script and no unrestored row, by field position.
   */
  private Map<Integer, String> knownValues(PlannedRow row) {
    ReferenceTranslation translation =
        new ReferenceTranslation(row, reference -> ReferenceTranslation.OnUnrestored.BLOCK);
    Map<Integer, String> values = new HashMap<>();
    for (int field = 0; field < mapping.fields().size(); field++) {
      try {
        String value =
            mapping.fields().get(field).expression().isLate()
                    || mapping.fields().get(field).isVolatile()
                    || row.isAbsent(field)
                    || row.takesDefault(field)
                ? null
                : translation.outgoing(row, field);
        if (value != null && value.length() <= LONGEST_VALUE) {
          values.put(field, value);
        }
      } catch (RejectedException unknown) {
        values.remove(field);
      }
    }
    return values;
  }

  /** Returns the positions of the fields in which a record has the given values. */
  private Set<Integer> equalFields(JsonNode record, Map<Integer, String> values) {
    return values.keySet().stream()
        .filter(
            position -> {
              Target.Field field = mapping.target().fields().get(position);
              return ValueComparator.holds(
                  record.path(field.column().name()), field, values.get(position), false);
            })
        .collect(Collectors.toSet());
  }
}
