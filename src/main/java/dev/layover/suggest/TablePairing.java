package dev.layover.suggest;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Which staged tables go to which target tables, as stated or proposed. */
final class TablePairing {
  private final Map<String, TableMatcher.Match> bySource = new HashMap<>();
  private final Map<String, List<SourceTable>> byTarget = new HashMap<>();

  void put(SourceTable source, TableMatcher.Match match) {
    bySource.put(source.name(), match);
    if (match.confidence().isAtLeast(Confidence.LIKELY) || match.target().records() == 0) {
      byTarget.merge(
          match.target().name(),
          List.of(source),
          (some, more) -> Stream.concat(some.stream(), more.stream()).toList());
    }
  }

  Optional<TableMatcher.Match> of(String source) {
    return Optional.ofNullable(bySource.get(source));
  }

  /**
   * Returns the staged tables that fill a target. A pair that is only possible does not count if
   * the target has records, which references can be mapped to instead.
   */
  List<SourceTable> sourcesOf(String target) {
    return byTarget.getOrDefault(target, List.of());
  }

  TablePairing copy() {
    TablePairing copy = new TablePairing();
    copy.bySource.putAll(bySource);
    copy.byTarget.putAll(byTarget);
    return copy;
  }
}
