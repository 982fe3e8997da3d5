package dev.layover.api.result;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** Numbers of rows for each table. In JSON it is a list with an object for each table. */
public final class Counts {
  /** What is counted. Its name in lower case is its key in JSON. */
  public enum Measure {
    READ,
    NEW,
    CHANGED,
    GONE,
    IN_CONFLICT,
    TO_CREATE,
    TO_UPDATE,
    TO_DELETE,
    TO_PUT_BACK,
    TO_RESET_ONLY,
    IN_OTHER_BATCHES,
    TO_KEEP,
    TO_CLEAR,
    TO_LEAVE_OUT,
    TO_TAKE_BACK,
    TO_MERGE,
    SETTLED,
    TO_SEND,
    FAULTY,
    BLOCKED_BY_THOSE,
    IN_THE_SOURCE_NOW,
    ADDED,
    REMOVED,
    NEWLY_UNCLAIMED,
    READ_BACK,
    MISSING,
    DIFFERENT
  }

  private final List<Measure> measures = new ArrayList<>();
  private final Map<String, Map<Measure, Long>> byTable = new LinkedHashMap<>();

  public Counts add(Measure measure, Map<String, Long> numbers) {
    measures.add(measure);
    numbers.forEach(
        (table, number) ->
            byTable
                .computeIfAbsent(table, name -> new EnumMap<>(Measure.class))
                .put(measure, number));
    return this;
  }

  public <T> Counts add(
      Measure measure, List<T> items, Function<T, String> table, ToLongFunction<T> number) {
    Map<String, Long> numbers = new LinkedHashMap<>();
    items.forEach(item -> numbers.put(table.apply(item), number.applyAsLong(item)));
    return add(measure, numbers);
  }

  /** In the order that they were added. */
  public List<Measure> measures() {
    return List.copyOf(measures);
  }

  public List<String> tables() {
    return List.copyOf(byTable.keySet());
  }

  public long of(String table, Measure measure) {
    return byTable.getOrDefault(table, Map.of()).getOrDefault(measure, 0L);
  }

  public long total(Measure measure) {
    return tables().stream().mapToLong(table -> of(table, measure)).sum();
  }

  @JsonValue
  List<Map<String, Object>> json() {
    List<Map<String, Object>> objects = new ArrayList<>();
    for (String table : tables()) {
      Map<String, Object> object = new LinkedHashMap<>(Map.of("table", table));
      measures.forEach(
          measure -> object.put(measure.name().toLowerCase(Locale.ROOT), of(table, measure)));
      objects.add(object);
    }
    return objects;
  }
}
