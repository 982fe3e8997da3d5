package dev.layover.staging;

import dev.layover.run.TaskProgress;
import dev.layover.sql.Sql;
import dev.layover.text.Json;
import dev.layover.text.SqlTemplate;
import java.util.List;
import java.util.Map;

/**
 * Stores how far the holder of the write lock is, in {@code layover.progress}. The row means
 * nothing while no run is under way.
 */
public record ProgressStore(Sql sql) {
  private static final String PUBLISH =
      "insert into layover.progress (tasks) values (?) on conflict (is_only) do update set tasks = excluded.tasks returning is_stop_asked";
  private static final String ASK_TO_STOP =
      """
      insert into layover.progress (is_stop_asked)
      select true from layover.run where id = ? and state = 'running' and {isLocked}
      on conflict (is_only) do update set is_stop_asked = true""";

  public List<TaskProgress> tasks() {
    return sql.text("select tasks from layover.progress")
        .map(json -> List.of(Json.read(json, TaskProgress[].class)))
        .orElse(List.of());
  }

  /** Asks a run to stop, and returns false if it is not under way. */
  public boolean askToStop(int run) {
    return sql.execute(SqlTemplate.fill(ASK_TO_STOP, Map.of("isLocked", WriteLock.HELD)), run) > 0;
  }

  /** Returns whether the run has been asked to stop. */
  boolean publish(List<TaskProgress> tasks) {
    return sql.list(PUBLISH, row -> row.getBoolean(1), Json.write(tasks)).get(0);
  }

  void clear() {
    sql.execute("delete from layover.progress");
  }
}
