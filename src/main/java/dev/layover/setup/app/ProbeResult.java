package dev.layover.setup.app;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.run.RefusedException;
import dev.layover.run.StoppedException;
import dev.layover.spi.Destination;
import dev.layover.spi.Session;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.schema.JsonValues;
import dev.layover.spi.schema.Target;
import dev.layover.text.Json;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Probe} has found out about one table.
 *
 * @param returned the columns that came back as they were sent
 * @param changed the others, each with what was sent and what came back
 * @param untried the columns for which the probe had no value
 */
public record ProbeResult(
    String table,
    List<Step> steps,
    List<String> returned,
    Map<String, String> changed,
    List<String> untried) {
  private static final String FAILED = "failed";

  /**
   * How one operation went.
   *
   * @param outcome "ok", "failed", or "none" if the definition has no such call or it cannot be
   *     tried
   */
  public record Step(String operation, String outcome, String detail) {}

  static ProbeResult of(String table) {
    return new ProbeResult(
        table, new ArrayList<>(), new ArrayList<>(), new LinkedHashMap<>(), new ArrayList<>());
  }

  public boolean hasFault() {
    return !changed.isEmpty() || steps.stream().anyMatch(step -> step.outcome().equals(FAILED));
  }

  void notTried(String operation, String reason) {
    steps.add(new Step(operation, "none", reason));
  }

  void compare(Target target, Map<String, String> row, StoredRecord record) {
    JsonNode held = Json.read(record.json());
    for (Target.Field field : target.fields()) {
      String column = field.column().name();
      if (JsonValues.same(field.json(row.get(column)), held.get(column))
          || String.valueOf(row.get(column)).equals(Json.text(held.get(column)))) {
        returned.add(column);
      } else {
        changed.put(
            column,
            "sent "
                + row.get(column)
                + ", and "
                + (held.has(column)
                    ? "got " + Json.text(held.get(column))
                    : "the definition does not read it"));
      }
    }
  }

  /** Adds a step to the result. The step has failed if the work gives null. */
  @Nullable StoredRecord attempt(
      Destination host, String operation, Function<Session, @Nullable StoredRecord> work) {
    StoredRecord record = null;
    String problem = "the new record was not found";
    try (Session session = host.open()) {
      record = work.apply(session);
    } catch (RejectedException e) {
      problem =
          e.rejection().subject()
              + (e.rejection().detail().isEmpty() ? "" : ". " + e.rejection().detail());
    } catch (StoppedException | RefusedException e) {
      problem = String.valueOf(e.getMessage()).replace('\n', ' ');
    }
    Step step =
        record == null ? new Step(operation, FAILED, problem) : new Step(operation, "ok", "");
    if (!steps.contains(step)) {
      steps.add(step);
    }
    return record;
  }
}
