package dev.layover.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.CrashingMain;
import dev.layover.testing.Database;
import dev.layover.testing.Practice;
import dev.layover.testing.TestProject;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Promise 4: later edits are sent, and nobody else's are overwritten. */
interface TweakContract extends OnEngine {

  private static List<String> contacts(Practice practice) {
    return practice.destination().rows("select name, email from contacts order by id");
  }

  @Test
  default void recordsWithNoKeyAreUpdatedAndDeletedOneForEachRow() {
    Database destination =
        engine().make("create table log (line text, n int); insert into log values ('SAME', 1)");
    TestProject project =
        TestProject.init(
                Database.sqlite(
                    "create table log (line text, n int); insert into log values ('same', 1), ('same', 1), (null, 2)"),
                destination)
            .backedUp();
    project.ok("restore");
    project.staging().run("update log set n = 5 where row_id in (2, 3)");

    project.ok("tweak");

    assertThat(destination.rows("select * from log"))
        .containsExactlyInAnyOrder("SAME|1", "same|1", "same|5", "∅|5");
    project.ok("undo", "--yes");
    project.ok("undo", "--yes");
    assertThat(destination.rows("select * from log")).containsExactly("SAME|1");
  }

  @Test
  default void sendsOnlyEditedFieldsAndLeavesWhatOthersHaveChanged() {
    Practice practice = Practice.of(engine(), 3);
    practice.project().ok("restore");
    TestProject project = practice.project();
    practice
        .destination()
        .run(engine().spell("update contacts set name = 'theirs ' || id where id < 3"));
    project
        .staging()
        .run(
            "update contacts set email = null where id = 101; update contacts set name = 'ours', email = 'ours@' where id = 102; update matters set contact_id = 103 where id = 5001");

    project.run("tweak").expect(1);

    assertThat(contacts(practice))
        .containsExactly("theirs 1|∅", "theirs 2|ours@", "contact 3|3@example.org");
    assertThat(
            practice.destination().one("select contact_id from matters where title = 'matter 1'"))
        .isEqualTo("3");
    assertThat(
            project
                .staging()
                .rows("select batch_number, status_referencecode from contacts order by id"))
        .containsExactly("20|∅", "11|CONFLICT", "10|∅");
    assertThat(project.ok("conflicts").out())
        .containsPattern("contacts +2 +name +contact 2 +ours +theirs 2");
    assertThat(project.run("tweak").out()).contains("nothing to send");

    // Their edit of contact 1 is still theirs, though Layover has read the record since.
    project.staging().run("update contacts set name = 'late' where id = 101");
    project.run("tweak").expect(1);
    project.run("conflicts", "--where", "id = 101", "--take", "destination").expect(1);
    project.ok("conflicts", "--take", "staging");
    assertThat(contacts(practice)).startsWith("theirs 1|∅", "ours|ours@");
    assertThat(project.ok("tweak", "--all-batches").out()).contains("nothing to send");
  }

  @Test
  default void deltaAndUndoSurviveBeingKilledAroundEachCommit() {
    Practice practice = Practice.of(engine(), 4);
    TestProject project = practice.project().set("chunk_rows: 1");
    project.ok("restore");
    practice.source().run("update contacts set name = name || '!'");

    for (String step : List.of("before:commit:2", "after:commit:2")) {
      project
          .spawn(List.of("-Dcrash=" + step), "delta", "--threads", "1")
          .finish()
          .expect(CrashingMain.KILLED);
    }
    project.ok("delta");
    practice.assertEveryRowArrivedOnce();
    assertThat(project.staging().rows("select distinct batch_number from contacts"))
        .containsExactly("20");

    project
        .spawn(List.of("-Dcrash=after:commit:1"), "undo", "--yes")
        .finish()
        .expect(CrashingMain.KILLED);
    project.ok("undo", "--yes");
    for (String step : List.of("before:commit:2", "after:commit:2")) {
      project
          .spawn(List.of("-Dcrash=" + step), "undo", "--yes", "--threads", "1")
          .finish()
          .expect(CrashingMain.KILLED);
    }
    project.ok("undo", "--yes");
    assertThat(contacts(practice)).isEmpty();
    assertThat(project.ok("status", "--json").json().at("/total/pending").asInt()).isEqualTo(16);
  }
}
