package dev.layover.staging.table;

import static dev.layover.sql.Quoting.quote;

import dev.layover.project.StagedNames;
import dev.layover.sql.Sql;
import dev.layover.text.SqlTemplate;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/**
 * Tells whether a key still belongs to the record that it once did. A row's fingerprint has short
 * digests of a few of its backed-up values that other rows seldom share, so no playbook changes it.
 */
public final class RowFingerprints {
  private static final int MOST_COLUMNS = 4;
  private static final String DIGEST = "left(md5(key || '=' || value), 4)";
  private static final Set<String> TELLING_TYPES = Set.of("text", "varchar", "date", "timestamp");

  private static final String TELLING =
      """
      select key from (select * from {original} limit 1000) o, json_each_text(to_json(o)) with ordinality v(key, value, position)
      where key = any (?::text[]) and value <> '' group by key having 2 * count(distinct value) > count(*)
      order by count(distinct value) desc, min(position) limit {most}""";

  private static final String DIGESTS =
      """
      select row_id, string_agg({digest}, ' ') from {original} o, json_each_text(to_json(o))
      where row_id = any (?::bigint[]) and key = any (?::text[]) and value <> '' group by 1""";

  private final Sql sql;
  private final String original;
  private final List<String> columns;

  public RowFingerprints(Sql sql, String table) {
    this.sql = sql;
    original = "original." + quote(table);
    columns =
        StagedTable.columnsOf(sql, original).entrySet().stream()
            .filter(
                column ->
                    TELLING_TYPES.contains(column.getValue())
                        && !StagedNames.OWN_COLUMNS.contains(column.getKey()))
            .map(Map.Entry::getKey)
            .toList();
  }

  /** Returns the fingerprints of those rows that have any, made without the columns to avoid. */
  public Map<Long, String> of(Collection<Long> ids, Collection<String> avoided) {
    List<String> usable = columns.stream().filter(column -> !avoided.contains(column)).toList();
    return usable.isEmpty()
        ? Map.of()
        : digests(
            ids,
            sql.texts(
                SqlTemplate.fill(TELLING, Map.of("original", original, "most", MOST_COLUMNS)),
                usable));
  }

  /** Returns a test of whether one of these rows has less than half of a fingerprint's values. */
  public BiPredicate<Long, String> differs(Collection<Long> ids) {
    Map<Long, String> now = digests(ids, columns);
    return (id, fingerprint) -> {
      List<String> parts = List.of(StringUtils.split(fingerprint));
      return 2 * parts.stream().filter(now.getOrDefault(id, "")::contains).count() < parts.size();
    };
  }

  private Map<Long, String> digests(Collection<Long> ids, List<String> of) {
    return of.isEmpty() || ids.isEmpty()
        ? Map.of()
        : sql
            .list(
                SqlTemplate.fill(DIGESTS, Map.of("digest", DIGEST, "original", original)),
                row -> Map.entry(row.getLong(1), row.getString(2)),
                ids.stream().map(String::valueOf).toList(),
                of)
            .stream()
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }
}
