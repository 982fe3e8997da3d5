package dev.layover.procedure;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.testing.Database;
import dev.layover.testing.People;
import dev.layover.testing.TestProject;
import dev.layover.testing.Watched;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProcedureTest {

  private static People with(String table, String procedures) {
    People people = People.of("# here");
    people.project().edit("    # here\n", table.indent(4));
    people.destination().run("create table switch (state text)");
    people
        .project()
        .write(
            "layover.yml",
            people.project().read("layover.yml") + "procedures:\n" + procedures.indent(2));
    return people;
  }

  @Test
  void stepsReadVariablesAndSetThemForLaterOnes() {
    People people =
        with(
            "filter: '[id] >= First'\nfields: {a: {variable: Tag}, b: {formula: 'Tag * First'}, n: {sql: ':First + id'}}",
            """
            Move People:
              variables:
                First: {type: integer, default: 1}
                Tag: {formula: "'t' + str(First)"}
                Made: {type: integer}
                Rows: {type: integer}
                Day: {type: date}
              steps:
                - assign: {Tag: {formula: "Tag + chr(39) + ';--'"}}
                - backup: people
                - playbook
                - sql: "update people set batch_number = 1000 where id < :First; select count(*) as n from people where batch_number = 0 and '{}'::jsonb ? :Tag is false"
                  outputs: {Rows: n}
                - {restore: [people], outputs: {Made: created}}
                - {script: note.py, outputs: [Day]}
                - {call: record, with: {State: {variable: Tag}}}
            record:
              variables: {State: {default: none}}
              steps: [{sql: "insert into switch values (:State)", connection: new}]
            """);
    people
        .project()
        .write(
            "note.py",
            "open(pb.shared_artifact_path('made.txt'), 'w').write(str(pb.variables['Made']))\npb.set_output('Day', date(2024, 2, 29))");

    JsonNode ran = people.project().ok("run", "move people", "--var", "first=3", "--json").json();

    assertThat(people.sent("a, b, n"))
        .containsExactly("t3';--|t3';--t3';--t3';--|6", "t3';--|t3';--t3';--t3';--|7");
    assertThat(people.destination().rows("select * from switch")).containsExactly("t3';--");
    assertThat(ran.at("/this_run/read").asInt()).isEqualTo(2);
    assertThat(people.project().ok("runs", "2").out())
        .contains("Rows = 2", "Made = 2", "Day = 2024-02-29", "7.1", "shared/made.txt");
    people.project().ok("restore", "people", "--batch", "1000");
    assertThat(people.sent("a")).hasSize(4).containsOnly("t3';--");
    assertThat(people.project().ok("tweak", "--var", "Tag=other").out())
        .contains("nothing to send");
  }

  @Test
  void finallyAlwaysRunsAndAFailedRunResumesAtItsStep() {
    People people =
        with(
            "",
            """
            cutover:
              variables: {N: {type: integer, default: 0}}
              steps:
                - {sql: "insert into switch values ('off')", connection: new, always: true}
                - sql: "update people set email = email || '+'"
                - assign: {N: 7}
                - script: flaky.py
                - migrate: people
              finally:
                - sql: "select 1 / (:N - 7 + (select count(result_id) from people))"
                - {sql: "insert into switch values ('on ' || :N)", connection: new}
            """);
    people.project().write("flaky.py", "raise ValueError('not yet')");

    assertThat(people.project().run("run", "cutover").expect(3).err())
        .contains("not yet", "division by zero", "layover run \"cutover\" --resume");
    assertThat(
            people
                .project()
                .ok("runs", "2", "--json")
                .json()
                .get("steps")
                .findValuesAsText("state"))
        .containsExactly("done", "done", "done", "failed", "failed", "done");
    people
        .project()
        .write("flaky.py", "assert pb.variables['N'] == 7")
        .ok("run", "cutover", "--resume");

    assertThat(people.destination().rows("select * from switch"))
        .containsExactly("off", "on 7", "off", "on 7");
    assertThat(people.sent("email")).containsExactly("ann@x+", "+", "cy+", "∅");
    people.project().run("run", "cutover", "--resume").refused("none to resume");
    people.project().ok("undo", "--yes");
    assertThat(people.sent("email")).isEmpty();
  }

  @Test
  void finallyRunsAfterCtrlC() {
    People people =
        with(
            "",
            "p: {steps: [restore], finally: [{sql: \"insert into switch values ('on')\", connection: new}, {tweak: people}]}");
    TestProject project = people.project().set("chunk_rows: 1");

    project.through(Watched.at(true, "commit", 1, project::interrupt)).run("run", "p").expect(3);

    assertThat(project.ok("runs", "2", "--json").json().get("steps").findValuesAsText("state"))
        .containsExactly("failed", "done", "done");
  }

  @Test
  void mistakesAreFoundBeforeAnyStepAndTheSourceIsOnlyRead() {
    People people =
        with("", "p: {variables: {N: {type: integer, default: 1}}, steps: [restore, STEP]}");
    String yaml = people.project().read("layover.yml");
    Map.of(
            "{sql: 'select :M'}",
            "\"M\", which is no variable",
            "{call: p}",
            "p -> p",
            "{assign: {M: 1}}",
            "not among the variables",
            "{assign: {N: {formula: M}}}",
            "no variable",
            "{backup: peple}",
            "Did you mean \"people\"",
            "{backup: people, connection: new}",
            "unknown key \"connection\"",
            "{backup: people, filter: '[emial] is null'}",
            "Did you mean \"email\"",
            "{script: none.py}",
            "no such file")
        .forEach(
            (step, message) ->
                people
                    .project()
                    .write("layover.yml", yaml.replace("STEP", step))
                    .run("run", "p")
                    .refused(message));
    people
        .project()
        .write("layover.yml", yaml.replace("STEP", "{sql: 'delete from people', connection: old}"))
        .run("run", "p", "--var", "N=1.5")
        .refused("needs a whole number");
    assertThat(people.sent("a")).isEmpty();

    assertThat(people.project().run("run", "p").expect(3).err()).contains("only a source");

    assertThat(people.source().number("select count(*) from people")).isEqualTo(4);
  }

  /**
   * Fault 35: one row is stamped just before a run and committed after it, and one has no stamp.
   */
  @ParameterizedTest
  @ValueSource(strings = {"delta", "run nightly"})
  void aFilterReadsFromTheLastSuccessfulStartWithAnOverlap(String command) {
    Database source =
        Database.postgres(
            "create table t (id int primary key, at timestamptz); insert into t values (1, now() - interval '1 day'), (2, null)");
    Database destination =
        Database.postgres("create table t (id int primary key check (id <> 2), at timestamptz)");
    TestProject project =
        TestProject.of(
            source,
            destination,
            "tables: {t: {filter: '[at] > LAST_EXECUTION_TIMESTAMP'}}\nprocedures: {nightly: {steps: [delta]}}");
    Function<String, Integer> read =
        more ->
            project
                .run((command + " --json" + more).split(" "))
                .expect(1)
                .json()
                .at("/this_run/read")
                .asInt();

    assertThat(project.run(command.split(" ")).expect(1).err())
        .contains("LAST_EXECUTION_TIMESTAMP is empty");
    source.run(
        "insert into t values (3, now() - interval '5 minutes'), (4, now() - interval '15 minutes')");

    // Row 4 is older than the overlap, and is found by its key.
    assertThat(read.apply("")).isEqualTo(3);
    assertThat(read.apply(" --since 1")).isEqualTo(1);
    assertThat(read.apply(" --since 2000-01-01")).isEqualTo(4);
    assertThat(destination.rows("select id from t order by id")).containsExactly("1", "3", "4");
    assertThat(project.staging().number("select count(row_gone) from t")).isZero();
  }

  @Test
  void theLastExecutionIsExactlyTheCurrentOneOfTheLastRunThatFinished() {
    People people =
        with(
            "",
            "p: {variables: {N: {type: integer, default: 1}}, steps: [{sql: 'select 1 / :N'}]}");

    JsonNode first = people.project().ok("run", "p", "--json").json().get("variables");
    people.project().run("run", "p", "--var", "N=0").expect(3);
    JsonNode third = people.project().ok("run", "p", "--json").json().get("variables");

    assertThat(first.get("LAST_EXECUTION_TIMESTAMP").isNull()).isTrue();
    assertThat(third.get("LAST_EXECUTION_TIMESTAMP"))
        .isEqualTo(first.get("CURRENT_EXECUTION_TIMESTAMP"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{variable: Nope}",
        "{sql: ':Nope'}",
        "{formula: Nope, map: {x: y}}",
        "{formula: '[Nope]'}"
      })
  void anUnknownNameInAFieldIsFoundBeforeAnyStep(String value) {
    People people =
        with(
            "fields: {a: " + value + "}",
            "p: {steps: [{sql: \"insert into switch values ('off')\", connection: new}, restore]}");

    people.project().run("run", "p").refused("Nope");

    assertThat(people.destination().rows("select * from switch")).isEmpty();
  }

  @Test
  void aResumedRunKeepsWhatAStepSetsAnewAndAFailedOneReportsInJson() {
    People people =
        with(
            "",
            "p: {variables: {N: {type: integer}}, steps: [{sql: 'select count(*) as n from people', outputs: [N], always: true}, {sql: 'delete from people where id = 1'}, {script: s.py}]}");
    people.project().write("s.py", "assert pb.variables['N'] == 3");

    JsonNode failed = people.project().run("run", "p", "--json").expect(3).json();

    assertThat(failed.get("steps").findValuesAsText("state"))
        .containsExactly("done", "done", "failed");
    assertThat(
            people
                .project()
                .ok("run", "p", "--resume", "--json")
                .json()
                .get("steps")
                .findValuesAsText("step"))
        .containsExactly("1", "2", "3");
  }

  @Test
  void outsideAProcedureAVariableIsWhatRowsWereLastMovedWith() {
    People people =
        with(
            "fields: {a: {variable: Wave}}",
"""
one: {variables: {Wave: {default: first}}, steps: [restore: people, assign: {Wave: later}]}
idle: {variables: {Wave: {default: unrelated}}, steps: [sql: select 1]}
two: {variables: {Wave: {default: second}}, steps: [restore: teams]}
""");
    people.edit("update people set batch_number = 1000 where id > 1");
    people.project().ok("run", "one");
    people.project().ok("run", "idle");

    assertThat(people.project().ok("restore", "people", "--batch", "1000").err())
        .contains("Wave has its value from run 2");
    assertThat(people.sent("a")).hasSize(4).containsOnly("first");
    people.project().ok("run", "two");
    people.project().run("retry").refused("--var Wave=VALUE");
    people.project().ok("retry", "--var", "Wave=third");
  }
}
