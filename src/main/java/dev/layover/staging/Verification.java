package dev.layover.staging;

import dev.layover.postgres.Sql;
import dev.layover.text.Json;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the last verification of a table found. It is stored as JSON.
 *
 * @param records how many were looked for
 * @param differing how many of those have other values than were meant
 * @param notes what could not be compared, a sentence each
 */
public record Verification(
    String table,
    double percent,
    long records,
    long missing,
    List<Example> missingExamples,
    long differing,
    List<Field> fields,
    List<Total> totals,
    List<String> notes) {
  /** One record or one group, with both sides' values. */
  public record Example(String which, @Nullable String meant, @Nullable String found) {}

  /**
   * One field of all the records.
   *
   * @param inputs the staged columns that it is made from
   * @param isCopied whether it is one of them as it stands
   */
  public record Field(
      String name,
      List<String> inputs,
      boolean isCopied,
      long compared,
      long different,
      List<Example> examples) {}

  /** A figure that the project names, over all its groups. */
  public record Total(
      String name,
      List<String> inputs,
      long groups,
      long different,
      String staged,
      String destination,
      List<Example> examples) {}

  /** One that is stored: when it was made, and whether its table has been written to since. */
  public record Stored(Verification found, String at, boolean isStale) {}

  /** The records and the groups that are not as they should be. */
  public long faults() {
    return missing + differing + totals.stream().mapToLong(Total::different).sum();
  }

  /** The entry is the journal's last before it began. */
  public void save(Sql sql, StagedTable staged, long entry) {
    sql.execute(
        "insert into layover.verification values (?, now(), ?, ?) on conflict (table_id) do update set made_at = now(), last_entry = excluded.last_entry, findings = excluded.findings",
        staged.id(),
        entry,
        Json.write(this));
  }

  /** By table. */
  public static Map<String, Stored> all(Sql sql) {
    Map<String, Stored> all = new HashMap<>();
    sql.list(
            "select findings, to_char(made_at, 'YYYY-MM-DD HH24:MI \"UTC\"'), exists (select from layover.journal j where j.table_id = v.table_id and j.id > last_entry and (held is not null or before is not null)) from layover.verification v",
            row ->
                new Stored(
                    Json.read(row.getString(1), Verification.class),
                    row.getString(2),
                    row.getBoolean(3)))
        .forEach(stored -> all.put(stored.found().table(), stored));
    return all;
  }
}
