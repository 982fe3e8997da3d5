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
import java.util.function.Consumer;
import java.util.function.ToLongBiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that was read for one table of the project, in one relation with the layout of an original.
 *
 * @param relation its rows are numbered from 1 in {@code row_id}
 */
record Arrival(TableSpec spec, Shape shape, String relation, long rows) {

  /** Joins a table's intakes and gives them its model's columns, in the caller's transaction. */
  static Arrival modelled(Sql sql, List<Intake> intakes, boolean lasting, Consumer<String> notes) {
    return intakes.get(0).job.spec().model() == null
        ? of(sql, intakes, lasting)
        : Modelling.of(sql, intakes, lasting, notes);
  }

  /** Joins a table's intakes, in the caller's transaction. */
  static Arrival of(Sql sql, List<Intake> intakes, boolean lasting) {
    Intake first = intakes.get(0);
    if (intakes.size() == 1 && !isUnfiltered(first)) {
      return whole(sql, first);
    }
    return joined(
        sql,
        intakes.stream().map(intake -> whole(sql, intake)).toList(),
        lasting,
        (i, insert) ->
            isUnfiltered(intakes.get(i))
                ? FileFilter.run(sql, intakes.get(i), insert)
                : sql.execute(insert));
  }

  /**
   * One after another. {@code copy} runs the insert for the one at a position, and counts its rows.
   */
  static Arrival joined(
      Sql sql, List<Arrival> parts, boolean lasting, ToLongBiFunction<Integer, String> copy) {
    Shape shape = parts.stream().map(Arrival::shape).reduce(Shape::with).orElseThrow();
    String relation = parts.get(0).relation() + "_all";
    TableMaker.createBare(sql, relation, shape, lasting);
    long rows = 0;
    for (int i = 0; i < parts.size(); i++) {
      Shape own = parts.get(i).shape();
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
      rows +=
          copy.applyAsLong(
              i,
              "insert into "
                  + relation
                  + " ("
                  + quoted(own.names())
                  + ", row_id, row_source) select "
                  + values
                  + rows
                  + " + row_number() over (order by row_id), row_source from "
                  + parts.get(i).relation());
    }
    return new Arrival(parts.get(0).spec(), shape, relation, rows);
  }

  private static Arrival whole(Sql sql, Intake intake) {
    return new Arrival(intake.job.spec(), intake.shape(sql), intake.relation(), intake.rows(sql));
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
    return intake.job.extract().findings() != null && intake.job.spec().supply().filter() != null;
  }
}
