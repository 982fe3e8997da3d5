package dev.layover.staging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.sql.JooqContexts;
import dev.layover.staging.schema.BackupTables;
import dev.layover.staging.schema.ConsoleTables;
import dev.layover.staging.schema.JournalTables;
import dev.layover.staging.schema.LedgerTable;
import dev.layover.staging.schema.PlaybookStateTables;
import dev.layover.staging.schema.ProjectTables;
import dev.layover.staging.schema.ReviewTables;
import dev.layover.staging.schema.RowTables;
import dev.layover.staging.schema.RunTables;
import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import java.util.ArrayList;
import java.util.List;
import org.jooq.SQLDialect;
import org.junit.jupiter.api.Test;

class LedgerSchemaTest {

  @Test
  void theTypedTablesAreExactlyThoseThatTheMigrationsMake() throws Exception {
    List<String> typed = new ArrayList<>();
    for (Class<?> group :
        List.of(
            BackupTables.class,
            ConsoleTables.class,
            JournalTables.class,
            PlaybookStateTables.class,
            ProjectTables.class,
            ReviewTables.class,
            RowTables.class,
            RunTables.class)) {
      for (java.lang.reflect.Field constant : group.getFields()) {
        LedgerTable table = (LedgerTable) constant.get(null);
        for (org.jooq.Field<?> column : table.fields()) {
          typed.add(
              table.getName()
                  + "."
                  + column.getName()
                  + " "
                  + column
                      .getDataType()
                      .getTypeName(JooqContexts.rendering(SQLDialect.POSTGRES).configuration())
                      .replace("timestamptz", "timestamp with time zone")
                      .replaceFirst("^int$", "integer")
                      .replace(" array", "[]")
                  + (column.getDataType().nullable() ? "" : " not null"));
        }
      }
    }

    Database staging =
        TestProject.init(
                Database.sqlite("create table a (id integer primary key)"),
                Database.sqlite("create table a (id integer primary key)"))
            .backedUp()
            .staging();

    assertThat(typed)
        .containsExactlyInAnyOrderElementsOf(
            staging.rows(
                """
   select relname || '.' || attname || ' ' || format_type(atttypid, null) || case when attnotnull then ' not null' else '' end
   from pg_class c join pg_attribute on attrelid = c.oid and attnum > 0 and not attisdropped
   where relnamespace = 'layover'::regnamespace and relkind = 'r' and relname <> 'flyway_schema_history'"""));
  }
}
