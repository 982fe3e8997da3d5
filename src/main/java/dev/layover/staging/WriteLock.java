package dev.layover.staging;

import dev.layover.run.RefusedException;
import dev.layover.sql.Sql;
import dev.layover.sql.SqlFailure;
import dev.layover.staging.ledger.RunStore;

/**
 * The project's write lock, a PostgreSQL advisory lock. One command holds it at a time, and the
 * server releases it if that command dies.
 */
public final class WriteLock implements AutoCloseable {
  /** "Lay" and "over" in ASCII. */
  private static final int FIRST = 0x4c6179;

  private static final int SECOND = 0x6f766572;

  /** SQL for the condition that some command holds the lock. */
  public static final String HELD =
      "exists (select from pg_locks where locktype = 'advisory' and granted and classid = "
          + FIRST
          + " and objid = "
          + SECOND
          + " and database = (select oid from pg_database where datname = current_database()))";

  private final Sql holder;

  /**
   * Takes the lock, or refuses if another command holds it. It waits a few seconds first, since the
   * server may not yet have noticed that a holder was killed.
   */
  public WriteLock(Staging staging) {
    holder = staging.connect();
    try {
      holder.execute(
          "set idle_session_timeout = 0; set tcp_keepalives_idle = 20; set tcp_keepalives_interval = 5; set lock_timeout = '3s'; set synchronous_commit = off");
      holder.execute("select pg_advisory_lock(" + FIRST + ", " + SECOND + ")");
      // Another project may have staged its first rows while this one waited.
      staging.ownership().requireForWriting();
      // From here on a run that has lost the lock can add nothing to the journal.
      new RunStore(staging.sql()).stopAbandoned();
    } catch (RefusedException e) {
      holder.close();
      throw e;
    } catch (SqlFailure e) {
      holder.close();
      if (!e.is("55P03")) {
        throw e;
      }
      String other =
          new RunStore(staging.sql())
              .findRunning()
              .map(run -> " (run " + run.id() + ", " + run.command() + ")")
              .orElse("");
      throw new RefusedException(
          "Another Layover command is writing to this project"
              + other
              + ".\nWait for it to finish; layover status shows how far it is.",
          e);
    }
  }

  /** Returns whether any command holds the lock. */
  public static boolean isHeld(Sql sql) {
    return sql.exists("select where " + HELD);
  }

  Sql connection() {
    return holder;
  }

  @Override
  public void close() {
    holder.close();
  }
}
