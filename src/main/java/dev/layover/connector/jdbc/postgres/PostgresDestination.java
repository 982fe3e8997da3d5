package dev.layover.connector.jdbc.postgres;

import dev.layover.connector.Catalog;
import dev.layover.connector.Constraints;
import dev.layover.connector.Destination;
import dev.layover.connector.NewTable;
import dev.layover.connector.Session;
import dev.layover.connector.Table;
import dev.layover.connector.Target;
import dev.layover.connector.UnavailableException;
import dev.layover.postgres.PostgresLogin;
import dev.layover.postgres.ServerErrors;
import dev.layover.postgres.Sql;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** PostgreSQL as a destination. */
final class PostgresDestination implements Destination {
  private final PostgresLogin login;
  private final Sql sql;
  private final PostgresCatalog catalog;
  private final String database;
  private final Map<String, PostgresTable> tables = new ConcurrentHashMap<>();

  PostgresDestination(PostgresLogin login) {
    this.login = login;
    sql = new Sql(login.connect());
    catalog = new PostgresCatalog(sql);
    boolean clusterKnown =
        sql.exists("select where has_function_privilege('pg_control_system()', 'execute')");
    String cluster =
        clusterKnown
            ? sql.text("select system_identifier::text from pg_control_system()").orElseThrow()
            : login.url().hosts();
    database =
        "postgresql "
            + cluster
            + "/"
            + sql.number("select oid from pg_database where datname = current_database()");
  }

  @Override
  public Catalog catalog() {
    return catalog.catalog();
  }

  @Override
  public String identity(Table table) {
    return database + "/" + catalog.oid(table);
  }

  @Override
  public synchronized Constraints constraints(Table table) {
    return PostgresConstraints.of(sql, catalog, table);
  }

  @Override
  public boolean reusesKeys(Table table) {
    return false;
  }

  @Override
  public synchronized boolean mayHideRecords(Table table) {
    return describe(table, sql).hidesRows();
  }

  @Override
  public int mostThreads(Table table) {
    return Integer.MAX_VALUE;
  }

  @Override
  public synchronized Optional<String> obstacle(Target target) {
    if (sql.exists("select where current_setting('transaction_read_only')::boolean")) {
      return Optional.of(
          "the database is read-only. Connect to the primary server, as a user who may write");
    }
    return describe(target.table(), sql).obstacle(target);
  }

  @Override
  public synchronized boolean takesKnots(Target target) {
    return describe(target.table(), sql).canDrawKeys(target);
  }

  @Override
  public synchronized boolean storesVerbatim(Target target) {
    return describe(target.table(), sql).storesVerbatim(target);
  }

  @Override
  public synchronized void create(List<NewTable> missing) {
    new PostgresDefinitions().create(sql, missing, ServerErrors::inFull);
  }

  @Override
  public Session open() {
    try {
      return new PostgresSession(new Sql(login.open()), this);
    } catch (SQLException e) {
      throw new UnavailableException(ServerErrors.sentence(e), e);
    }
  }

  @Override
  public String address(Table table) {
    return catalog.address(table);
  }

  @Override
  public void close() {
    sql.close();
  }

  PostgresTable describe(Table table, Sql through) {
    return tables.computeIfAbsent(
        table.fullName(), name -> new PostgresTable(through, catalog, table));
  }
}
