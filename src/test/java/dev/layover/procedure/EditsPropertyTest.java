package dev.layover.procedure;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.Engine;
import dev.layover.testing.TestProject;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/**
 * Random edits at the source, by hand and in the destination, against a model of one field's
 * three-way merge.
 */
class EditsPropertyTest {
  private static final List<String> COLUMNS = List.of("a", "b");

  /** One field of one row, in every place that has it. */
  private static final class Cell {
    String source = "start";
    String original = source;
    String layer = source;
    String staged = source;
    String sent = source;
    String held = source;
    String destination = source;
    boolean againstSource;
    boolean againstDestination;

    void merge(String next, boolean rowChangedAtSource) {
      if (staged.equals(layer)) {
        staged = next;
      } else if (rowChangedAtSource && !next.equals(layer)) {
        againstSource = true;
      }
      layer = next;
      againstSource &= !staged.equals(layer);
    }

    void tweak() {
      if (!staged.equals(sent)) {
        sent = staged;
        againstDestination = !destination.equals(held) && !destination.equals(staged);
        if (!againstDestination) {
          destination = staged;
          held = staged;
        }
      }
    }
  }

  @Property(tries = 5, seed = "1815", shrinking = net.jqwik.api.ShrinkingMode.OFF)
  void noEditIsEverLostUnreported(@ForAll long seed) {
    Random random = new Random(seed);
    // Three values stay, so that a record whose a and b were edited is plainly still the same.
    String schema =
        "create table t (id serial primary key, name text, code text, town text, a text, b text);";
    Database source =
        Database.sqlite(
            schema.replace("serial", "integer")
                + "insert into t values (1, 'one', 'c1', 't1', 'start', 'start'), (2, 'two', 'c2', 't2', 'start', 'start'), (3, 'three', 'c3', 't3', 'start', 'start')");
    Database destination = (random.nextBoolean() ? Engine.POSTGRESQL : Engine.SQLITE).make(schema);
    TestProject project = TestProject.init(source, destination).backedUp();
    project.ok("restore");
    List<List<Cell>> rows =
        Stream.generate(() -> List.of(new Cell(), new Cell())).limit(3).toList();
    String suffix = "";

    for (int step = 0; step < 36; step++) {
      int id = random.nextInt(3);
      int column = random.nextInt(2);
      Cell cell = rows.get(id).get(column);
      String value = "v" + step;
      String update =
          "update t set " + COLUMNS.get(column) + " = '" + value + "' where id = " + (id + 1);
      int action = random.nextInt(12);
      if (action < 3) {
        source.run(update);
        cell.source = value;
      } else if (action < 5) {
        project.staging().run(update);
        cell.staged = value;
      } else if (action < 7) {
        destination.run(update);
        cell.destination = value;
      } else {
        if (action == 7) {
          suffix = random.nextBoolean() ? "" : "+" + step;
          project
              .write(
                  "playbook/p.sql",
                  suffix.isEmpty() ? "" : "update t set a = a || '" + suffix + "'")
              .ok("playbook");
          merge(rows, suffix, false);
        } else if (action == 8) {
          settle(project, rows, random.nextBoolean());
        } else {
          assertThat(
                  project
                      .run(
                          action == 9
                              ? new String[] {"tweak", "--all-batches"}
                              : new String[] {"delta"})
                      .status())
              .isLessThan(2);
          if (action > 9) {
            merge(rows, suffix, true);
          }
          rows.stream()
              .filter(row -> row.stream().noneMatch(each -> each.againstSource))
              .forEach(row -> row.forEach(Cell::tweak));
        }
        assertAgrees(project, destination, rows);
      }
    }
  }

  private static void merge(List<List<Cell>> rows, String suffix, boolean backup) {
    for (List<Cell> row : rows) {
      boolean changed = backup && row.stream().anyMatch(cell -> !cell.source.equals(cell.original));
      for (Cell cell : row) {
        cell.original = backup ? cell.source : cell.original;
        cell.merge(cell.original + (row.indexOf(cell) == 0 ? suffix : ""), changed);
      }
    }
  }

  private static void settle(TestProject project, List<List<Cell>> rows, boolean forSource) {
    assertThat(project.run("conflicts", "--take", forSource ? "source" : "destination").status())
        .isLessThan(2);
    for (List<Cell> row :
        rows.stream()
            .filter(
                row -> row.stream().anyMatch(cell -> cell.againstSource || cell.againstDestination))
            .toList()) {
      for (Cell cell : row) {
        if (!cell.againstSource && !cell.againstDestination) {
          cell.tweak();
          continue;
        }
        if (forSource) {
          cell.staged = cell.layer;
          cell.destination = cell.layer;
          cell.held = cell.layer;
        }
        cell.sent = cell.staged;
        cell.againstSource = false;
        cell.againstDestination = false;
      }
    }
  }

  private static void assertAgrees(
      TestProject project, Database destination, List<List<Cell>> rows) {
    Function<Function<Cell, String>, List<String>> view =
        value -> rows.stream().map(row -> row.stream().map(value).collect(joining("|"))).toList();
    assertThat(project.staging().rows("select a, b from t order by id"))
        .isEqualTo(view.apply(cell -> cell.staged));
    assertThat(destination.rows("select a, b from t order by id"))
        .isEqualTo(view.apply(cell -> cell.destination));
    Set<String> reported = new TreeSet<>();
    project
        .ok("conflicts", "--json")
        .json()
        .get("conflicts")
        .forEach(each -> reported.add(each.get("row_id").asText() + each.get("field").asText()));
    assertThat(
            IntStream.range(0, 6)
                .filter(
                    i ->
                        rows.get(i / 2).get(i % 2).againstSource
                            || rows.get(i / 2).get(i % 2).againstDestination)
                .mapToObj(i -> (i / 2 + 1) + COLUMNS.get(i % 2))
                .toList())
        .containsExactlyElementsOf(reported);
  }
}
