package dev.layover.staging.schema;

import static org.jooq.impl.SQLDataType.BIGINT;
import static org.jooq.impl.SQLDataType.BOOLEAN;
import static org.jooq.impl.SQLDataType.CLOB;
import static org.jooq.impl.SQLDataType.INTEGER;
import static org.jooq.impl.SQLDataType.TIMESTAMPWITHTIMEZONE;

import java.time.OffsetDateTime;
import org.jooq.Field;

/** The tables that hold what checks and verifications found. */
@SuppressWarnings("serial") // Tables are never serialised.
public final class ReviewTables {
  public static final FindingTable FINDING = new FindingTable();
  public static final VerificationTable VERIFICATION = new VerificationTable();
  public static final SourceCheckTable SOURCE_CHECK = new SourceCheckTable();
  public static final PriorRecordTable PRIOR_RECORD = new PriorRecordTable();
  public static final KeptValueTable KEPT_VALUE = new KeptValueTable();
  public static final AcceptanceTable ACCEPTANCE = new AcceptanceTable();

  public static final QuestionTable QUESTION = new QuestionTable();
  public static final ExclusionTable EXCLUSION = new ExclusionTable();

  private ReviewTables() {}

  /** What the rows of the workbooks for the client ask. */
  public static final class QuestionTable extends LedgerTable {
    public final Field<String> ref = required("ref", CLOB);
    public final Field<String> question = required("question", CLOB);

    private QuestionTable() {
      super("question");
    }
  }

  /** The rows that {@code layover exclude} has left out. */
  public static final class ExclusionTable extends LedgerTable {
    public final Field<Integer> tableId = required("table_id", INTEGER);
    public final Field<Long> rowId = required("row_id", BIGINT);
    public final Field<String> reason = required("reason", CLOB);
    public final Field<Boolean> isNamed = required("is_named", BOOLEAN);

    private ExclusionTable() {
      super("exclusion");
    }
  }

  /** The rows that the last check found at fault. */
  public static final class FindingTable extends LedgerTable {
    public final Field<Integer> cause = required("cause", INTEGER);
    public final Field<String> tableName = required("table_name", CLOB);
    public final Field<Long> rowId = required("row_id", BIGINT);
    public final Field<Boolean> blocked = required("blocked", BOOLEAN);

    private FindingTable() {
      super("finding");
    }
  }

  /** Each table's last verification. */
  public static final class VerificationTable extends LedgerTable {
    public final Field<Integer> tableId = required("table_id", INTEGER);
    public final Field<OffsetDateTime> madeAt = required("made_at", TIMESTAMPWITHTIMEZONE);
    public final Field<Long> lastEntry = required("last_entry", BIGINT);
    public final Field<String> findings = required("findings", CLOB);
    public final Field<String> stamp = required("stamp", CLOB);
    public final Field<String> project = required("project", CLOB);

    private VerificationTable() {
      super("verification");
    }
  }

  /** How each source differed from its backup when it was read again. */
  public static final class SourceCheckTable extends LedgerTable {
    public final Field<Integer> tableId = required("table_id", INTEGER);
    public final Field<OffsetDateTime> madeAt = required("made_at", TIMESTAMPWITHTIMEZONE);
    public final Field<Long> rowsNow = required("rows_now", BIGINT);
    public final Field<Long> added = required("added", BIGINT);
    public final Field<Long> changed = required("changed", BIGINT);
    public final Field<Long> removed = required("removed", BIGINT);
    public final Field<String[]> addedKeys = required("added_keys", CLOB.array());
    public final Field<String[]> changedKeys = required("changed_keys", CLOB.array());
    public final Field<String[]> removedKeys = required("removed_keys", CLOB.array());
    public final Field<Long> unclaimed = required("unclaimed", BIGINT);
    public final Field<String[]> unclaimedPaths = required("unclaimed_paths", CLOB.array());

    private SourceCheckTable() {
      super("source_check");
    }
  }

  /** Records that were in the destination before the first write. */
  public static final class PriorRecordTable extends LedgerTable {
    public final Field<Integer> tableId = required("table_id", INTEGER);
    public final Field<String> resultId = required("result_id", CLOB);

    private PriorRecordTable() {
      super("prior_record");
    }
  }

  /** The destination's values that were kept when conflicts were settled. */
  public static final class KeptValueTable extends LedgerTable {
    public final Field<Integer> tableId = required("table_id", INTEGER);
    public final Field<Long> rowId = required("row_id", BIGINT);
    public final Field<String> field = required("field", CLOB);
    public final Field<String> digest = required("digest", CLOB);

    private KeptValueTable() {
      super("kept_value");
    }
  }

  /** The discrepancies that a person has accepted. */
  public static final class AcceptanceTable extends LedgerTable {
    public final Field<String> name = required("name", CLOB);
    public final Field<String> fingerprint = required("fingerprint", CLOB);
    public final Field<String> summary = required("summary", CLOB);
    public final Field<String> remedy = required("remedy", CLOB);
    public final Field<String> reason = optional("reason", CLOB);
    public final Field<String> acceptedBy = optional("accepted_by", CLOB);
    public final Field<OffsetDateTime> acceptedAt = optional("accepted_at", TIMESTAMPWITHTIMEZONE);
    public final Field<Boolean> stoppedWrite = required("stopped_write", BOOLEAN);

    private AcceptanceTable() {
      super("acceptance");
    }
  }
}
