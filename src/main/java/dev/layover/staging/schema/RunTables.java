package dev.layover.staging.schema;

import static org.jooq.impl.SQLDataType.BIGINT;
import static org.jooq.impl.SQLDataType.CLOB;
import static org.jooq.impl.SQLDataType.INTEGER;
import static org.jooq.impl.SQLDataType.TIMESTAMPWITHTIMEZONE;

import java.time.OffsetDateTime;
import org.jooq.Field;
import org.jooq.JSON;
import org.jooq.JSONB;
import org.jooq.impl.SQLDataType;

/** The tables that record runs. */
@SuppressWarnings("serial") // Tables are never serialised.
public final class RunTables {
  public static final RunTable RUN = new RunTable();
  public static final RunLogTable RUN_LOG = new RunLogTable();
  public static final RunStepTable RUN_STEP = new RunStepTable();
  public static final ArchivedResultTable ARCHIVED_RESULT = new ArchivedResultTable();

  private RunTables() {}

  /** Each command that wrote, or tried to. */
  public static final class RunTable extends LedgerTable {
    public final Field<Integer> id = required("id", INTEGER);
    public final Field<String> command = required("command", CLOB);
    public final Field<String> state = required("state", CLOB);
    public final Field<OffsetDateTime> startedAt = required("started_at", TIMESTAMPWITHTIMEZONE);
    public final Field<OffsetDateTime> finishedAt = optional("finished_at", TIMESTAMPWITHTIMEZONE);
    public final Field<String> message = optional("message", CLOB);
    public final Field<Integer> undoes = optional("undoes", INTEGER);
    public final Field<JSONB> tally = required("tally", SQLDataType.JSONB);
    public final Field<String> procedure = optional("procedure", CLOB);
    public final Field<Integer> attempt = required("attempt", INTEGER);
    public final Field<String[]> runBy = required("run_by", CLOB.array());

    private RunTable() {
      super("run");
    }
  }

  /** What scripts printed and rules found. */
  public static final class RunLogTable extends LedgerTable {
    public final Field<Long> id = required("id", BIGINT);
    public final Field<Integer> runId = required("run_id", INTEGER);
    public final Field<String> step = required("step", CLOB);
    public final Field<String> line = required("line", CLOB);

    private RunLogTable() {
      super("run_log");
    }
  }

  /** The steps of procedures' runs, from which they resume. */
  public static final class RunStepTable extends LedgerTable {
    public final Field<Integer> runId = required("run_id", INTEGER);
    public final Field<String> number = required("number", CLOB);
    public final Field<String> label = required("label", CLOB);
    public final Field<String> action = required("action", CLOB);
    public final Field<String> state = required("state", CLOB);
    public final Field<OffsetDateTime> startedAt = required("started_at", TIMESTAMPWITHTIMEZONE);
    public final Field<OffsetDateTime> finishedAt = optional("finished_at", TIMESTAMPWITHTIMEZONE);
    public final Field<String> message = optional("message", CLOB);
    public final Field<JSON> variables = optional("variables", SQLDataType.JSON);

    private RunStepTable() {
      super("run_step");
    }
  }

  /** The results that resets have cleared. */
  public static final class ArchivedResultTable extends LedgerTable {
    public final Field<Integer> runId = required("run_id", INTEGER);
    public final Field<String> tableName = required("table_name", CLOB);
    public final Field<Long> rowId = required("row_id", BIGINT);
    public final Field<Integer> batchNumber = optional("batch_number", INTEGER);
    public final Field<String> resultId = optional("result_id", CLOB);
    public final Field<String> resultReferencecode = optional("result_referencecode", CLOB);
    public final Field<String> resultAction = optional("result_action", CLOB);
    public final Field<String> statusReferencecode = optional("status_referencecode", CLOB);
    public final Field<String> statusSubject = optional("status_subject", CLOB);

    private ArchivedResultTable() {
      super("archived_result");
    }
  }
}
