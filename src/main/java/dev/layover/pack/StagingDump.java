package dev.layover.pack;

import dev.layover.run.RefusedException;
import dev.layover.sql.Sql;
import dev.layover.sql.SqlFailure;
import dev.layover.text.Messages;
import dev.layover.text.Resources;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.postgresql.PGConnection;

/**
 * The definitions of everything in a staging database, as plain SQL. With each table's rows in
 * COPY's text format it makes the database again, on any platform and any later PostgreSQL. The
 * embedded server comes without {@code pg_dump}. It is stored as JSON.
 *
 * @param before the statements that come before the rows
 */
record StagingDump(List<String> before, List<Rows> tables, List<String> after) {
  /** The handover marks the project that stays behind, and never the one that is unpacked. */
  private static final String TABLES =
      """
      select c.oid::regclass::text, string_agg(quote_ident(attname), ', ' order by attnum)
      from pg_class c join pg_namespace n on n.oid = relnamespace join pg_attribute on attrelid = c.oid
      where relkind = 'r' and nspname !~ '^pg_' and nspname <> 'information_schema' and c.oid <> 'layover.handover'::regclass
        and attnum > 0 and not attisdropped and attgenerated = '' and not (nspname = 'stage' and attname = 'row_stamp')
        and (c.tableoid, c.oid) not in (select classid, objid from pg_depend where deptype = 'e')
      group by c.oid order by c.oid""";

  private static final String SETTINGS =
      """
      set local check_function_bodies = off; set local search_path = stage, public;
      do $$ begin
        execute format('alter role current_user in database %I set search_path = stage, public', current_database());
      end $$""";

  /**
   * One table, and the columns whose values are kept. A row's stamp means nothing in another
   * server.
   */
  record Rows(String table, String columns) {}

  /** Opens the rows of the table at a position of {@link #tables}. */
  interface RowSource {
    InputStream open(int position) throws IOException;
  }

  /** Reads the definitions. The caller's transaction must last until the rows are read too. */
  static StagingDump of(Sql sql) {
    sql.execute("set local search_path = ''");
    Map<Integer, List<String>> steps =
        sql
            .list(
                Resources.read("staging/definitions.sql"),
                row -> Map.entry(row.getInt(1), row.getString(2)))
            .stream()
            .collect(
                Collectors.groupingBy(
                    Map.Entry::getKey,
                    Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
    if (steps.containsKey(0)) {
      throw new RefusedException(
          "Staging has objects that a pack cannot hold: "
              + Messages.list(steps.getOrDefault(0, List.of()))
              + ".\nReplace them with plain tables, views or functions, or drop them.");
    }
    return new StagingDump(
        steps.getOrDefault(1, List.of()),
        sql.list(TABLES, row -> new Rows(row.getString(1), row.getString(2))),
        steps.getOrDefault(2, List.of()));
  }

  /** Makes everything in an empty database, in one transaction. */
  void load(Sql sql, RowSource source, Runnable check) {
    sql.transaction(
        () -> {
          sql.execute(SETTINGS);
          List<String> waiting = new ArrayList<>(runWhatCan(sql, before).keySet());
          for (int i = 0; i < tables.size(); i++) {
            check.run();
            copy(sql, i, source);
          }
          waiting.addAll(after);
          runWhatCan(sql, waiting).values().stream()
              .findFirst()
              .ifPresent(
                  failure -> {
                    throw failure;
                  });
        });
    sql.execute("set default_statistics_target = 10; analyze");
  }

  private void copy(Sql sql, int position, RowSource source) {
    Rows rows = tables.get(position);
    sql.with(
        connection -> {
          try (InputStream in = source.open(position)) {
            return connection
                .unwrap(PGConnection.class)
                .getCopyAPI()
                .copyIn("copy " + rows.table() + " (" + rows.columns() + ") from stdin", in);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  /**
   * An object may need one that comes later, so failed statements are tried again while that helps.
   */
  private static Map<String, SqlFailure> runWhatCan(Sql sql, Collection<String> statements) {
    Map<String, SqlFailure> failed = new LinkedHashMap<>();
    for (String statement : statements) {
      try {
        sql.withSavepoint(() -> sql.execute(statement));
      } catch (SqlFailure e) {
        failed.put(statement, e);
      }
    }
    return failed.isEmpty() || failed.size() == statements.size()
        ? failed
        : runWhatCan(sql, failed.keySet());
  }
}
