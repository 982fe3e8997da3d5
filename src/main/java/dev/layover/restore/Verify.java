package dev.layover.restore;

import static dev.layover.text.Words.count;

import dev.layover.mapping.Mapping;
import dev.layover.postgres.Sql;
import dev.layover.project.TableSpec;
import dev.layover.staging.Run;
import dev.layover.staging.Verification;
import dev.layover.text.Words;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Verifies tables, and keeps what it finds for the report. It writes nothing to a destination. */
public record Verify(Tables tables, int threads) {
  /** What a run's tally calls the records and totals that are not as they should be. */
  public static final String FAULTS = "not as meant";

  public List<Verification> all(double percent) {
    Map<String, Verification.Stored> stored = Verification.all(tables.migration.sql());
    return tables.mappings.stream()
        .map(mapping -> one(mapping, percent, stored.get(mapping.name())))
        .toList();
  }

  /**
   * As part of a run, which gets what is found in its log and its tally. A table whose percentage
   * is 0 is passed over.
   */
  public long within(Run run, ToDoubleFunction<TableSpec> percent) {
    Map<String, Verification.Stored> stored = Verification.all(tables.migration.sql());
    long faults = 0;
    for (Mapping mapping : tables.mappings) {
      if (percent.applyAsDouble(mapping.spec()) > 0) {
        Verification found =
            one(mapping, percent.applyAsDouble(mapping.spec()), stored.get(mapping.name()));
        tables
            .migration
            .scope()
            .log(
                mapping.name()
                    + ": "
                    + count(found.records(), "record")
                    + " verified"
                    + (found.faults() == 0
                        ? "."
                        : ", and "
                            + Words.number(found.faults())
                            + " "
                            + FAULTS
                            + ". See: layover verify "
                            + mapping.name()));
        faults += found.faults();
      }
    }
    if (faults > 0) {
      run.record(tables.migration.sql(), FAULTS, faults);
    }
    return faults;
  }

  private Verification one(Mapping mapping, double percent, Verification.@Nullable Stored known) {
    Sql sql = tables.migration.sql();
    long entry = sql.number("select max(id) from layover.journal");
    Verification found = new ReadBack(tables.migration, mapping).run(percent, threads);

    // A clean sample neither clears a fault nor undoes a whole verification.
    if (percent >= 100
        || found.faults() > 0
        || known == null
        || (known.found().faults() == 0
            && (known.isStale() || known.found().percent() < percent))) {
      found.save(sql, mapping.staged(), entry);
    }
    return found;
  }
}
