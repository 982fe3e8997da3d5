package dev.layover.procedure;

import static java.util.Objects.requireNonNull;

import dev.layover.connector.Moments;
import dev.layover.postgres.Sql;
import dev.layover.project.FilterBinding;
import dev.layover.project.TableSpec;
import dev.layover.project.VariableType;
import dev.layover.project.Variables;
import dev.layover.restore.Migration;
import dev.layover.text.Digest;
import java.time.LocalDateTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a filter on {@code LAST_EXECUTION_TIMESTAMP} from passing over rows that were never read.
 * Staging remembers up to when each table is complete under each filter, and a read starts no later
 * than that.
 */
public final class Coverage {

  private final Sql sql;
  private final Variables variables;
  private final List<TableSpec> tables;

  /** The filter of each table that this read will make complete up to the run's start. */
  private final Map<String, String> completed = new LinkedHashMap<>();

  public Coverage(Migration migration, List<TableSpec> unbound, Consumer<String> notes) {
    sql = migration.sql();
    variables = migration.scope().variables();
    tables = FilterBinding.bind(unbound, this::variablesOf, notes);
  }

  /** With filters that name no variable. */
  public List<TableSpec> tables() {
    return tables;
  }

  /** Belongs in the transaction that stages the rows. */
  public void record() {
    completed.forEach(
        (table, filter) ->
            sql.execute(
                """
                insert into layover.coverage values (?, ?, ?::timestamptz) on conflict (table_name, filter)
                do update set up_to = greatest(coverage.up_to, excluded.up_to)""",
                table,
                filter,
                time(Variables.CURRENT)));
  }

  private Variables variablesOf(TableSpec table) {
    List<String> names = FilterBinding.namesIn(table.supply().filter()).toList();
    if (!names.contains(Variables.LAST)) {
      return variables;
    }
    String filter =
        Digest.of(
            List.of(table.supply(), table.from(), String.valueOf(table.query()))
                + names.stream()
                    .filter(name -> !name.equals(Variables.LAST) && !name.equals(Variables.CURRENT))
                    .map(variables.values()::get)
                    .toList()
                    .toString());
    String last = time(Variables.LAST);
    Optional<String> upTo =
        sql.text(
            "select up_to::text from layover.coverage where table_name = ? and filter = ?",
            table.name(),
            filter);
    boolean gap =
        last != null && upTo.filter(time -> moment(time).isBefore(moment(last))).isPresent();
    // What --since leaves out is for the next run to read.
    if (!gap || !variables.overridden()) {
      completed.put(table.name(), filter);
    }
    return variables.overridden() || (upTo.isPresent() && !gap)
        ? variables
        : variables.with(
            Variables.LAST,
            VariableType.TIMESTAMP.read(upTo.orElse(null), IllegalArgumentException::new));
  }

  private @Nullable String time(String name) {
    return requireNonNull(variables.values().get(name)).text();
  }

  private static LocalDateTime moment(String text) {
    return Moments.inUtc(Moments.parse(text).orElseThrow());
  }
}
