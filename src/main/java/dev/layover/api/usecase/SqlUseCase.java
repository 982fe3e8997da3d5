package dev.layover.api.usecase;

import dev.layover.api.callback.SqlListener;
import dev.layover.api.request.SqlRequest;
import dev.layover.api.result.ResultRows;
import dev.layover.api.result.StatementResult;
import dev.layover.mapping.zone.StatementZones;
import dev.layover.project.Project;
import dev.layover.run.Progress;
import dev.layover.run.RefusedException;
import dev.layover.sql.DatabaseErrors;
import dev.layover.sql.Sql;
import dev.layover.sql.SqlFailure;
import dev.layover.sql.SqlScript;
import dev.layover.staging.Staging;
import dev.layover.staging.ledger.HandoverStore;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.List;

/** Runs a user's SQL against staging. Its changes count as edits by hand. */
public final class SqlUseCase {
  private static final int FETCH_ROWS = 100;

  private long changed;
  private String handover = "";
  private final SqlRequest request;
  private final SqlListener listener;

  public SqlUseCase(SqlRequest request, SqlListener listener) {
    this.request = request;
    this.listener = listener;
  }

  /**
   * The script is one transaction, unless it has its own BEGIN and COMMIT or a statement that no
   * transaction may hold. It then runs as psql would run it.
   */
  public void run(Project project, Progress progress) {
    List<SqlScript.Part> statements = SqlScript.split(request.script().get());
    if (statements.isEmpty()) {
      throw new RefusedException(
          "There is no statement to run. Give one, as in: layover sql \"select * from TABLE limit 10\"");
    }
    boolean atomic =
        statements.stream()
            .noneMatch(part -> part.controlsTransaction() || part.needsOwnTransaction());
    try (Staging staging = Staging.open(project, progress);
        Sql sql = staging.connectAsUser()) {
      StatementZones zones = new StatementZones(project, sql);
      handover = new HandoverStore(sql).find().orElse("");
      if (!handover.isEmpty() || request.onlyReads()) {
        sql.execute("set default_transaction_read_only = on");
      }
      listener.started(sql::cancel);
      sql.setAutoCommit(!atomic);
      for (int i = 0; i < statements.size(); i++) {
        run(sql, zones, statements.get(i), i == statements.size() - 1, atomic);
        if (!atomic) {
          // So that the work on time zones joins the script's own transaction, and never ends it.
          sql.setAutoCommit(!sql.isInTransaction());
        }
      }
      if (atomic) {
        run(
            sql,
            zones,
            new SqlScript.Part("commit", statements.get(statements.size() - 1).line()),
            false,
            true);
      } else if (hasWritten(sql)) {
        throw new RefusedException(
            "The script ends inside a transaction, which was rolled back. End it with COMMIT.");
      }
    }
  }

  private void run(
      Sql sql, StatementZones zones, SqlScript.Part part, boolean isLast, boolean atomic) {
    try {
      zones.runAndShow(
          part.text(),
          text ->
              sql.with(
                  connection -> {
                    try (Statement statement = connection.createStatement()) {
                      execute(sql, statement, new SqlScript.Part(text, part.line()), isLast);
                      return true;
                    }
                  }),
          problem -> new RefusedException(place(part.line()) + problem + outcome(atomic)));
    } catch (SqlFailure e) {
      throw e.is("08", "57P") ? e : refusal(e, part, atomic);
    }
  }

  private void execute(Sql sql, Statement statement, SqlScript.Part part, boolean isLast)
      throws SQLException {
    listener.checkCancelled();
    statement.setEscapeProcessing(false);
    statement.setFetchSize(FETCH_ROWS);
    boolean hasRows = statement.execute(part.text());
    for (SQLWarning notice = statement.getWarnings();
        notice != null;
        notice = notice.getNextWarning()) {
      listener.notice(String.valueOf(notice.getMessage()));
    }
    if (hasRows) {
      ResultRows rows = new ResultRows(statement.getResultSet());
      listener.rows(rows, isLast);
      // A row that is never computed would neither do what its functions do, nor fail the script.
      if (rows.next()
          && (!isLast || hasWritten(sql) || StatementZones.mayWrite(sql, part.text()))) {
        while (rows.next()) {
          listener.checkCancelled();
        }
      }
      return;
    }
    long rows = Math.max(0, statement.getLargeUpdateCount());
    changed += rows;
    boolean countsRows =
        rows > 0 || part.text().matches("(?is)(insert|update|delete|merge|with)\\b.*");
    listener.done(
        new StatementResult(changed, countsRows ? rows : null, part.controlsTransaction()), isLast);
  }

  private static boolean hasWritten(Sql sql) {
    return sql.exists("select where txid_current_if_assigned() is not null");
  }

  private RefusedException refusal(SqlFailure failure, SqlScript.Part part, boolean atomic) {
    String advice =
        part.text().matches("(?is)copy\\b.*\\bstd(in|out)\\b.*")
            ? "\nFor COPY to or from this terminal, use: psql \"$(layover db url)\""
            : failure.is("42P01")
                ? "\nSee the staged tables with: layover status"
                : failure.is("25006") && request.onlyReads()
                    ? "\nAn export only reads. Select just the query."
                    : failure.is("25006") && !handover.isEmpty()
                        ? "\n" + handover + " To write again: layover pack --take-back"
                        : "";
    return new RefusedException(
        place(part.lineOf(failure.reason()))
            + DatabaseErrors.inFull(failure.reason())
            + advice
            + outcome(atomic),
        failure);
  }

  private String place(int line) {
    return (request.file() != null ? request.file() + ":" : "line ") + line + ": ";
  }

  private static String outcome(boolean atomic) {
    return atomic ? "\nNothing was changed." : "\nWhat was committed before it stays.";
  }
}
