package dev.layover.backup;

import static dev.layover.postgres.Quoting.quote;
import static dev.layover.postgres.Quoting.quoted;
import static java.util.stream.Collectors.joining;

import dev.layover.postgres.Sql;
import dev.layover.project.TableSpec;
import dev.layover.staging.Shape;
import dev.layover.staging.StagedTable;
import dev.layover.staging.TableMaker;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that was read for one table of the project, in one relation with the layout of an original.
 *
 * @param relation its rows are numbered from 1 in {@code row_id}
 */
record Arrival(TableSpec spec, Shape shape, String relation, long rows) {

  /** A query with any of these may leave out rows that the source still has. */
  private static final Pattern FILTERED =
      Pattern.compile("(?i)\\b(where|having|limit|top|fetch|except|intersect|tablesample)\\b");

  /** Joins a table's intakes, in the caller's transaction. */
  static Arrival of(Sql sql, List<Intake> intakes, boolean lasting) {
    Intake first = intakes.get(0);
    TableSpec spec = first.job.spec();
    if (intakes.size() == 1 && !isUnfiltered(first)) {
      return new Arrival(spec, first.shape(sql), first.relation(), first.rows(sql));
    }
    Shape shape =
        intakes.stream().map(intake -> intake.shape(sql)).reduce(Shape::with).orElseThrow();
    String relation = first.relation() + "_all";
    TableMaker.createBare(sql, relation, shape, lasting);
    long rows = 0;
    for (Intake intake : intakes) {
      Shape own = intake.shape(sql);
      String values =
          own.columns().stream()
              .map(
                  part ->
                      Layer.cast(
                              quote(part.name()),
                              part.type(),
                              shape.column(part.name()).orElseThrow().type())
                          + ", ")
              .collect(joining());
      String insert =
          "insert into "
              + relation
              + " ("
              + quoted(own.names())
              + ", row_id, row_source) select "
              + values
              + rows
              + " + row_number() over (order by row_id), row_source from "
              + intake.relation();
      rows += isUnfiltered(intake) ? FileFilter.run(sql, intake, insert) : sql.execute(insert);
    }
    return new Arrival(spec, shape, relation, rows);
  }

  /** Whether a row that was not read is gone from the source. */
  boolean isComplete() {
    return isComplete(spec);
  }

  static boolean isComplete(TableSpec spec) {
    return !spec.supply().isPartial()
        && (spec.query() == null || !FILTERED.matcher(spec.query()).find());
  }

  /** The columns that say which row of a source is which; may be empty. */
  static List<String> key(TableSpec spec, Shape shape, @Nullable StagedTable staged) {
    List<String> present =
        Stream.concat(
                shape.names().stream(),
                staged == null ? Stream.of() : staged.columns().keySet().stream())
            .distinct()
            .toList();
    List<String> named = shape.resolve(spec.key(), present, message -> spec.refuse("key", message));
    // A key that the playbook or the DBA adds says nothing of the source's rows.
    return !named.isEmpty() && shape.names().containsAll(named) ? named : shape.key();
  }

  static boolean isUnfiltered(Intake intake) {
    return intake.job.extract().file() != null && intake.job.spec().supply().filter() != null;
  }
}
