package dev.layover.restore;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.connector.Held;
import dev.layover.connector.Kind;
import dev.layover.connector.RejectedException;
import dev.layover.connector.Target;
import dev.layover.mapping.Mapping;
import dev.layover.restore.plan.Plan;
import dev.layover.restore.plan.PlannedRow;
import dev.layover.restore.plan.Selection;
import dev.layover.restore.plan.Translation;
import dev.layover.run.RefusedException;
import dev.layover.run.StoppedException;
import dev.layover.staging.Acceptances;
import dev.layover.staging.Discrepancy;
import dev.layover.text.Json;
import dev.layover.text.Words;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Looks in the destination for records that have the values of a sample of rows, and are not the
 * project's own.
 */
final class DuplicateSearch {
  private static final int SAMPLE = 10;
  private static final int LEAST_LATER = 3;
  private static final int MOST_SEARCHED_FIELDS = 4;
  private static final int LONGEST_VALUE = 200;

  /** The kinds that every destination can compare. */
  private static final Set<Kind> SEARCHABLE =
      Set.of(Kind.TEXT, Kind.INTEGER, Kind.DECIMAL, Kind.DATE, Kind.UUID, Kind.KEY);

  private final Migration migration;
  private final Plan plan;
  private final Mapping mapping;

  DuplicateSearch(Migration migration, Plan plan) {
    this.migration = migration;
    this.plan = plan;
    mapping = plan.mapping();
  }

  /**
   * Refuses to create rows that seem to be there, as when a copy of the project has restored them.
   */
  void requireAbsent() {
    boolean isFirst = OwnRecords.isNone(migration.sql(), mapping.staged());
    // Later, one or two may simply have been typed into both systems, and an API is not searched
    // again.
    if (plan.selection().rows() < (isFirst ? 1 : LEAST_LATER)
        || !(isFirst || migration.destinations.get(mapping.destination()).hasTransactions())) {
      return;
    }
    Optional<Discrepancy> found =
        search(isFirst ? "true" : "batch_last is null", isFirst ? 1 : LEAST_LATER, false)
            .filter(each -> !Acceptances.allows(migration.staging, each));
    if (found.isPresent()) {
      throw new RefusedException(
          found.get().summary()
              + " Restoring them would make each a second time.\n"
              + "If another copy of this project restored them, go on in that copy, or undo its run there.\n"
              + "To use the records that are there, give the table a \"match:\" in layover.yml.\n"
              + "To create them all the same: "
              + found.get().acceptCommand());
    }
  }

  /** For restored rows. One second record is enough here, if it has all of several values. */
  Optional<Discrepancy> find() {
    return search("true", 1, true);
  }

  /**
   * The first and the last rows are judged apart from a spread of all, as a stopped run or a delta
   * writes only those.
   */
  private Optional<Discrepancy> search(String condition, int least, boolean anyCounts) {
    Target target = mapping.target();
    boolean keyRefusesRepeats =
        !target.table().key().isEmpty()
            && target.generated().isEmpty()
            && mapping.fields().stream()
                .filter(field -> target.table().key().contains(field.name()))
                .noneMatch(field -> field.term().isLate() || ReadBack.isUnsteady(field));
    if (keyRefusesRepeats
        || mapping.spec().match() != null
        || !mapping.spec().create()
        || mapping.spec().isOfFiles()) {
      return Optional.empty();
    }
    String rows =
        "select row_id from "
            + mapping.staged().stage()
            + " where "
            + plan.selection().condition()
            + " and "
            + condition;
    List<Long> first = ids(rows + " order by row_id limit " + SAMPLE);
    List<Long> last = ids(rows + " order by row_id desc limit " + SAMPLE);
    List<Long> spread =
        ids(
            "select distinct r.row_id from generate_series(1, "
                + SAMPLE
                + ") layover_nth, lateral ("
                + rows
                + " and row_id <= (select max(row_id) from "
                + mapping.staged().stage()
                + ") * layover_nth / "
                + SAMPLE
                + " order by row_id desc limit 1) r");
    Map<Long, Map<Integer, String>> values =
        read(Stream.of(first, last, spread).flatMap(List::stream).distinct().toList());
    Map<Long, Boolean> doubled = withDuplicates(values);
    return Stream.of(spread, first, last)
        .filter(
            sample -> {
              long hits = sample.stream().filter(doubled::containsKey).count();
              return (hits >= least && 2 * hits > sample.size())
                  || (anyCounts && sample.stream().anyMatch(id -> doubled.getOrDefault(id, false)));
            })
        .findFirst()
        .map(
            sample ->
                Discrepancy.of(
                    "duplicates",
                    mapping.name(),
                    target.table().fullName()
                        + " has records that this project did not create, with the same values as "
                        + sample.stream().filter(doubled::containsKey).count()
                        + " of the "
                        + Words.count(sample.size(), "row")
                        + " of "
                        + mapping.name()
                        + " that were looked for.",
                    "Find out who restored them, and take one set back.",
                    target.table().fullName()));
  }

  private List<Long> ids(String query) {
    return migration.sql().list(query, row -> row.getLong(1));
  }

  /** The known values of each row. Large rows are read one at a time. */
  private Map<Long, Map<Integer, String>> read(List<Long> rowIds) {
    List<Long> large =
        ids(
            "select row_id from "
                + mapping.staged().stage()
                + " layover_row where "
                + Selection.of(rowIds).condition()
                + " and octet_length(layover_row.*::text) > "
                + migration.project.chunkBytes() / SAMPLE);
    Map<Long, Map<Integer, String>> values = new LinkedHashMap<>();
    Stream.concat(
            Stream.of(rowIds.stream().filter(id -> !large.contains(id)).toList()),
            large.stream().map(List::of))
        .forEach(
            some ->
                migration
                    .planner()
                    .sample(plan.narrowed(Selection.of(some)))
                    .forEach(row -> values.put(row.rowId(), knownValues(row))));
    return values;
  }

  /** The rows that seem to be there, each with whether its record leaves no doubt. */
  private Map<Long, Boolean> withDuplicates(Map<Long, Map<Integer, String>> values) {
    Map<Integer, Long> variety =
        IntStream.range(0, mapping.fields().size())
            .boxed()
            .collect(
                Collectors.toMap(
                    field -> field,
                    field ->
                        values.values().stream()
                            .map(row -> row.get(field))
                            .filter(Objects::nonNull)
                            .distinct()
                            .count()));
    long most = variety.values().stream().mapToLong(Long::longValue).max().orElse(0);
    Set<Integer> telling =
        variety.keySet().stream()
            .filter(field -> requireNonNull(variety.get(field)) == most)
            .collect(Collectors.toSet());
    boolean tellsRowsApart = most == values.size() && most >= LEAST_LATER;
    // One search for all, as each may cost a scan: by the fields that most rows have, and that tell
    // most of them apart.
    List<Integer> candidates =
        IntStream.range(0, mapping.fields().size())
            .boxed()
            .filter(
                field ->
                    SEARCHABLE.contains(mapping.target().fields().get(field).kind())
                        && mapping.fields().get(field).destination().type().kind() != Kind.JSON
                        && !mapping.fields().get(field).destination().type().staged().equals("xml"))
            .filter(
                field ->
                    4 * values.values().stream().filter(row -> isSearchable(row.get(field))).count()
                        >= 3L * values.size())
            .sorted(Comparator.comparingLong(field -> -requireNonNull(variety.get(field))))
            .limit(MOST_SEARCHED_FIELDS)
            .toList();
    values
        .values()
        .removeIf(
            row ->
                candidates.isEmpty()
                    || !candidates.stream().map(row::get).allMatch(DuplicateSearch::isSearchable));
    if (values.isEmpty()) {
      return Map.of();
    }
    List<List<Held>> found;
    try {
      found =
          migration.ask(
              mapping.destination(),
              session ->
                  session.find(
                      mapping.target().table(),
                      candidates.stream().map(mapping.target().fields()::get).toList(),
                      false,
                      values.values().stream()
                          .map(
                              row ->
                                  candidates.stream()
                                      .map(field -> requireNonNull(row.get(field)))
                                      .toList())
                          .toList()));
    } catch (RejectedException | StoppedException cannotSearch) {
      migration.stop.check();
      return Map.of();
    }
    Set<String> own =
        OwnRecords.among(
            migration, mapping, found.stream().flatMap(List::stream).map(Held::resultId).toList());
    Iterator<List<Held>> records = found.iterator();
    Map<Long, Boolean> doubled = new HashMap<>();
    values.forEach(
        (rowId, row) -> {
          for (Held record : records.next()) {
            Set<Integer> held =
                own.contains(record.resultId()) ? Set.of() : held(Json.read(record.json()), row);
            // A trigger or a user may have changed a few values.
            if (4 * held.size() >= 3 * row.size() && !Collections.disjoint(held, telling)) {
              doubled.merge(
                  rowId,
                  tellsRowsApart
                      && held.size() == row.size()
                      && held.stream().filter(field -> !mapping.isReference(field)).count() > 1,
                  Boolean::logicalOr);
            }
          }
        });
    return doubled;
  }

  private static boolean isSearchable(@Nullable String value) {
    return value != null && !value.isBlank();
  }

  /** The short values that need no script and no row that is yet to be restored, by field. */
  private Map<Integer, String> knownValues(PlannedRow row) {
    Translation translation = new Translation(row, reference -> Translation.Waiting.BLOCK);
    Map<Integer, String> values = new HashMap<>();
    for (int field = 0; field < mapping.fields().size(); field++) {
      try {
        String value =
            mapping.fields().get(field).term().isLate()
                    || ReadBack.isUnsteady(mapping.fields().get(field))
                    || row.isAbsent(field)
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

  /** The fields in which a record has these values. */
  private Set<Integer> held(JsonNode record, Map<Integer, String> values) {
    return values.keySet().stream()
        .filter(
            position -> {
              Target.Field field = mapping.target().fields().get(position);
              return Likeness.holds(
                  record.path(field.column().name()), field, values.get(position), false);
            })
        .collect(Collectors.toSet());
  }
}
