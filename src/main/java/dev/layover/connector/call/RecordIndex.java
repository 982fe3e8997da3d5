package dev.layover.connector.call;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.schema.JsonValues;
import dev.layover.text.Json;
import dev.layover.text.JsonPaths;
import dev.layover.value.DateTimes;
import dev.layover.value.Numbers;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds records in a system that has no exact search, by listing all of them once. Only the
 * searched values and the ids are kept in memory, unless a record cannot be read alone.
 * Thread-safe.
 */
public final class RecordIndex {
  private final Resource resource;
  private final BiConsumer<List<String>, Consumer<StoredRecord>> listing;
  private final Predicate<StoredRecord> isReadable;
  private final Map<String, String> unreadable = new ConcurrentHashMap<>();
  private final Map<List<String>, Map<String, Set<String>>> byFields = new HashMap<>();

  /**
   * Creates an empty index.
   *
   * @param listing lists every record, given the fields that each must show
   */
  public RecordIndex(Resource resource, BiConsumer<List<String>, Consumer<StoredRecord>> listing) {
    this(resource, listing, record -> true);
  }

  /** Creates an empty index that keeps the whole of each record that {@code isReadable} refuses. */
  public RecordIndex(
      Resource resource,
      BiConsumer<List<String>, Consumer<StoredRecord>> listing,
      Predicate<StoredRecord> isReadable) {
    this.isReadable = isReadable;
    this.resource = resource;
    this.listing = listing;
  }

  /** Returns whether a record has these values. */
  public static boolean has(StoredRecord record, ObjectNode values, boolean ignoreCase) {
    JsonNode json = Json.read(record.json());
    return values.properties().stream()
        .allMatch(
            field -> {
              JsonNode stored = JsonPaths.field(json, field.getKey());
              return JsonValues.same(field.getValue(), stored)
                  || (ignoreCase
                      && stored.isTextual()
                      && stored.asText().equalsIgnoreCase(field.getValue().asText()));
            });
  }

  /**
   * Returns up to two records with these values. Each is read again, since it may have changed or
   * been deleted.
   */
  public List<StoredRecord> find(ObjectNode values, boolean ignoreCase) {
    return candidates(values).stream()
        .flatMap(id -> Stream.ofNullable(read(id)))
        .filter(record -> has(record, values, ignoreCase))
        .limit(2)
        .toList();
  }

  private @Nullable StoredRecord read(String id) {
    String json = unreadable.get(id);
    return json == null
        ? resource.read(new StoredRecord(id, ""), false)
        : new StoredRecord(id, json);
  }

  /** Adds a record that has been written to the index, and returns it. */
  public synchronized StoredRecord remember(StoredRecord record) {
    byFields.forEach((fields, ids) -> add(ids, fields, record));
    return record;
  }

  /** Forgets a record that has been deleted. */
  public void forget(String id) {
    unreadable.remove(id);
  }

  private synchronized List<String> candidates(ObjectNode values) {
    List<String> fields = values.properties().stream().map(Map.Entry::getKey).toList();
    Map<String, Set<String>> ids =
        byFields.computeIfAbsent(
            fields,
            same -> {
              Map<String, Set<String>> all = new HashMap<>();
              listing.accept(fields, record -> add(all, fields, record));
              return all;
            });
    return List.copyOf(ids.getOrDefault(key(fields, values), Set.of()));
  }

  private void add(Map<String, Set<String>> ids, List<String> fields, StoredRecord record) {
    if (isReadable.test(record)) {
      unreadable.remove(record.resultId());
    } else {
      unreadable.put(record.resultId(), record.json());
    }
    ids.computeIfAbsent(key(fields, Json.read(record.json())), key -> new TreeSet<>())
        .add(record.resultId());
  }

  private static String key(List<String> fields, JsonNode record) {
    return fields.stream()
        .map(field -> String.valueOf(Json.text(JsonPaths.field(record, field))))
        .map(
            text ->
                Optional.ofNullable(Numbers.parse(text))
                    .map(number -> number.stripTrailingZeros().toString())
                    .or(() -> DateTimes.parse(text).map(moment -> moment.toInstant().toString()))
                    .orElse(text.toLowerCase(Locale.ROOT)))
        .collect(joining("\t"));
  }
}
