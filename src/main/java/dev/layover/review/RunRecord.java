package dev.layover.review;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.layover.sql.Sql;
import dev.layover.staging.WriteLock;
import dev.layover.staging.ledger.Run;
import dev.layover.staging.ledger.RunStore;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A run as {@code layover runs} lists it.
 *
 * @param rows its row counts, by outcome
 * @param by who ran it and where, as {@code user@host}; empty for a run of Layover's first release
 */
public record RunRecord(
    @JsonProperty("run") int id,
    String command,
    String state,
    @JsonProperty("started_at") String startedAt,
    @Nullable BigDecimal seconds,
    Map<String, Long> rows,
    @Nullable String message,
    List<String> by) {

  public static List<RunRecord> all(Sql sql) {
    RunStore runs = new RunStore(sql);
    return runs.history(WriteLock.HELD).stream()
        .map(
            run ->
                new RunRecord(
                    run.id(),
                    run.command(),
                    run.state(),
                    run.startedAt(),
                    run.seconds(),
                    runs.counts(new Run(run.id())),
                    run.message(),
                    run.by()))
        .toList();
  }
}
