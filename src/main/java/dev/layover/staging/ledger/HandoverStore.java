package dev.layover.staging.ledger;

import static dev.layover.staging.schema.ProjectTables.HANDOVER;

import dev.layover.run.Operator;
import dev.layover.run.RefusedException;
import dev.layover.sql.Sql;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/** Stores whether the project has been handed over in a pack, in {@code layover.handover}. */
public final class HandoverStore {
  private final Sql sql;

  public HandoverStore(Sql sql) {
    this.sql = sql;
  }

  /**
   * Returns a sentence that says in which file, by whom and when, if the project is handed over.
   */
  public Optional<String> find() {
    return sql.dsl()
        .select(HANDOVER.file, HANDOVER.packedBy, HANDOVER.packedAt)
        .from(HANDOVER)
        .fetchOptional(
            row ->
                "This project was handed over in "
                    + row.value1()
                    + ", by "
                    + row.value2()
                    + " at "
                    + row.value3().toInstant().truncatedTo(ChronoUnit.SECONDS)
                    + ".");
  }

  /** Refuses a project that is handed over. */
  public void requireNone() {
    find()
        .ifPresent(
            handover -> {
              throw new RefusedException(
                  handover
                      + " Two copies that both write could double records.\n"
                      + "Unpack what you get back into a new folder. If the pack was never used, take this one back with: layover pack --take-back");
            });
  }

  public void set(String file) {
    clear();
    sql.dsl()
        .insertInto(HANDOVER)
        .set(HANDOVER.file, file)
        .set(HANDOVER.packedBy, Operator.current())
        .execute();
  }

  public void clear() {
    sql.dsl().deleteFrom(HANDOVER).execute();
  }
}
