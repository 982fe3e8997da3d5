package dev.layover.staging.schema;

import static org.jooq.impl.SQLDataType.BIGINT;
import static org.jooq.impl.SQLDataType.BLOB;
import static org.jooq.impl.SQLDataType.BOOLEAN;
import static org.jooq.impl.SQLDataType.CLOB;
import static org.jooq.impl.SQLDataType.INTEGER;
import static org.jooq.impl.SQLDataType.TIMESTAMPWITHTIMEZONE;

import java.time.OffsetDateTime;
import org.jooq.Field;

/** The tables through which commands and consoles share progress, findings and schedules. */
@SuppressWarnings("serial") // Tables are never serialised.
public final class ConsoleTables {
  public static final LastCheckTable LAST_CHECK = new LastCheckTable();
  public static final ProgressTable PROGRESS = new ProgressTable();
  public static final ScheduleTable SCHEDULE = new ScheduleTable();
  public static final ScheduledTaskTable SCHEDULED_TASK = new ScheduledTaskTable();

  private ConsoleTables() {}

  /** What the last check found. */
  public static final class LastCheckTable extends LedgerTable {
    public final Field<Boolean> isOnly = required("is_only", BOOLEAN);
    public final Field<OffsetDateTime> checkedAt = required("checked_at", TIMESTAMPWITHTIMEZONE);
    public final Field<String> findings = required("findings", CLOB);

    private LastCheckTable() {
      super("last_check");
    }
  }

  /** How far the holder of the write lock is. */
  public static final class ProgressTable extends LedgerTable {
    public final Field<Boolean> isOnly = required("is_only", BOOLEAN);
    public final Field<String> tasks = required("tasks", CLOB);
    public final Field<Boolean> isStopAsked = required("is_stop_asked", BOOLEAN);

    private ProgressTable() {
      super("progress");
    }
  }

  /** Whether each procedure's schedule is paused, and what came of its last time. */
  public static final class ScheduleTable extends LedgerTable {
    public final Field<String> procedure = required("procedure", CLOB);
    public final Field<Boolean> isPaused = required("is_paused", BOOLEAN);
    public final Field<OffsetDateTime> lastDue = optional("last_due", TIMESTAMPWITHTIMEZONE);
    public final Field<String> lastOutcome = optional("last_outcome", CLOB);

    private ScheduleTable() {
      super("schedule");
    }
  }

  /** The next times, which db-scheduler writes. */
  public static final class ScheduledTaskTable extends LedgerTable {
    public final Field<String> taskName = required("task_name", CLOB);
    public final Field<String> taskInstance = required("task_instance", CLOB);
    public final Field<byte[]> taskData = optional("task_data", BLOB);
    public final Field<OffsetDateTime> executionTime =
        required("execution_time", TIMESTAMPWITHTIMEZONE);
    public final Field<Boolean> picked = required("picked", BOOLEAN);
    public final Field<String> pickedBy = optional("picked_by", CLOB);
    public final Field<OffsetDateTime> lastSuccess =
        optional("last_success", TIMESTAMPWITHTIMEZONE);
    public final Field<OffsetDateTime> lastFailure =
        optional("last_failure", TIMESTAMPWITHTIMEZONE);
    public final Field<Integer> consecutiveFailures = optional("consecutive_failures", INTEGER);
    public final Field<OffsetDateTime> lastHeartbeat =
        optional("last_heartbeat", TIMESTAMPWITHTIMEZONE);
    public final Field<Long> version = required("version", BIGINT);

    private ScheduledTaskTable() {
      super("scheduled_task");
    }
  }
}
