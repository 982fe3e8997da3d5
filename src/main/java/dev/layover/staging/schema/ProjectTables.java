package dev.layover.staging.schema;

import static org.jooq.impl.SQLDataType.BIGINT;
import static org.jooq.impl.SQLDataType.BOOLEAN;
import static org.jooq.impl.SQLDataType.CLOB;
import static org.jooq.impl.SQLDataType.INTEGER;

import java.time.OffsetDateTime;
import org.jooq.Field;
import org.jooq.JSONB;
import org.jooq.impl.SQLDataType;

/** The tables that describe the project and its staged tables. */
@SuppressWarnings("serial") // Tables are never serialised.
public final class ProjectTables {
  public static final StagedTableTable STAGED_TABLE = new StagedTableTable();
  public static final OwnerTable OWNER = new OwnerTable();
  public static final HomeTable HOME = new HomeTable();

  public static final HandoverTable HANDOVER = new HandoverTable();

  private ProjectTables() {}

  /** The pack in which the project has been handed over, if it has. */
  public static final class HandoverTable extends LedgerTable {
    public final Field<Boolean> isOnly = required("is_only", BOOLEAN);
    public final Field<String> file = required("file", CLOB);
    public final Field<String> packedBy = required("packed_by", CLOB);
    public final Field<OffsetDateTime> packedAt =
        required("packed_at", SQLDataType.TIMESTAMPWITHTIMEZONE);

    private HandoverTable() {
      super("handover");
    }
  }

  /** Each table of schema stage that Layover keeps. */
  public static final class StagedTableTable extends LedgerTable {
    public final Field<Integer> id = required("id", INTEGER);
    public final Field<String> name = required("name", CLOB);
    public final Field<JSONB> shape = required("shape", SQLDataType.JSONB);
    public final Field<String[]> firstColumns = required("first_columns", CLOB.array());
    public final Field<Long> rowsRead = required("rows_read", BIGINT);
    public final Field<String[]> sourceAddresses = required("source_addresses", CLOB.array());
    public final Field<Integer> openBatch = optional("open_batch", INTEGER);
    public final Field<Integer> openTweakBatch = optional("open_tweak_batch", INTEGER);
    public final Field<String> destinationIdentity = optional("destination_identity", CLOB);
    public final Field<Long> vouchedEntry = required("vouched_entry", BIGINT);
    public final Field<Integer> utcUntilRun = optional("utc_until_run", INTEGER);

    public final Field<String> checkedLayout = optional("checked_layout", CLOB);
    public final Field<Long> checkedEntry = optional("checked_entry", BIGINT);

    private StagedTableTable() {
      super("staged_table");
    }
  }

  /** The project that this staging database belongs to. */
  public static final class OwnerTable extends LedgerTable {
    public final Field<Boolean> isOnly = required("is_only", BOOLEAN);
    public final Field<String> project = required("project", CLOB);
    public final Field<String> lastWriter = optional("last_writer", CLOB);

    private OwnerTable() {
      super("owner");
    }
  }

  /** The server that the row stamps were made in. */
  public static final class HomeTable extends LedgerTable {
    public final Field<Long> systemIdentifier = required("system_identifier", BIGINT);

    private HomeTable() {
      super("home");
    }
  }
}
