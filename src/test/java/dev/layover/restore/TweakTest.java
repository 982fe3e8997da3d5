package dev.layover.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.Engine;
import dev.layover.testing.Practice;
import dev.layover.testing.TestProject;
import dev.layover.testing.Watched;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TweakTest {
  private static Practice restored(Engine engine) {
    Practice practice = Practice.of(engine, 3);
    practice.project().ok("restore");
    return practice;
  }

  private static List<String> contacts(Practice practice) {
    return practice.destination().rows("select name, email from contacts order by id");
  }

  @Test
  void takesTheLowestBatchWithEditsAndRetryRepeatsAFailedUpdate() {
    Practice practice = restored(Engine.POSTGRESQL);
    TestProject project = practice.project();
    project
        .staging()
        .run(
            "update contacts set email = 'bad' where id = 101; update contacts set name = 'later', batch_number = 50 where id = 102; update contacts set name = 'parked', batch_number = 1000 where id = 103");

    assertThat(project.run("tweak").expect(1).out())
        .contains("More edits wait in other batches: 1 row", "parked rows are not sent: 1 row");
    project.staging().run("update contacts set email = 'good@' where id = 101");
    project.ok("retry");
    assertThat(contacts(practice))
        .containsExactly("contact 1|good@", "contact 2|2@example.org", "contact 3|3@example.org");

    project.ok("delta");
    assertThat(project.staging().rows("select batch_number from contacts order by id"))
        .containsExactly("21", "60", "1000");
    project.ok("tweak", "--batch", "1000");
    assertThat(contacts(practice)).endsWith("later|2@example.org", "parked|3@example.org");
  }

  @Test
  void aDeletedRecordIsARowErrorAndAnUnrestoredRowIsUntouched() {
    Practice practice = restored(Engine.SQLITE);
    practice.destination().run("delete from matters where title = 'matter 1'");
    Database staging =
        practice
            .project()
            .staging()
            .run(
                "update matters set title = 'x' where id = 5001; insert into contacts (id, name) values (1, 'new'); update matters set contact_id = 1 where id = 5002");

    practice.project().run("tweak").expect(1);

    assertThat(staging.rows("select status_referencecode from matters where id < 5003 order by id"))
        .containsExactly("RECORD_MISSING", "PARENT_NOT_RESTORED");
    assertThat(staging.one("select batch_number, status_description from contacts where id = 1"))
        .isEqualTo("0|∅");
  }

  @Test
  void aClockFieldResendsNothingAndAChangedMappingDoes() {
    Practice practice = Practice.of(Engine.POSTGRESQL, 3);
    practice
        .destination()
        .run(
            "alter table contacts add loaded timestamptz, add twice text generated always as (name || name) stored, alter id drop default, alter id add generated always as identity");
    TestProject project =
        practice
            .project()
            .edit(
                "    to: contacts\n",
                "    to: contacts\n    fields: {loaded: {sql: clock_timestamp()}}\n");
    project.ok("restore");
    assertThat(project.ok("tweak").out()).contains("nothing to send");

    project.edit("fields: {", "fields: {name: {sql: upper(name)}, ").ok("tweak");

    assertThat(practice.destination().rows("select twice from contacts where id = 1"))
        .containsExactly("CONTACT 1CONTACT 1");
    assertThat(project.ok("tweak").out()).contains("nothing to send");
  }

  @Test
  void forARowLinkedByHandOnlyLaterEditsCount() {
    Practice practice = Practice.of(Engine.POSTGRESQL, 1);
    TestProject project = practice.project();
    practice
        .destination()
        .run("insert into contacts values (70, 'theirs', 'theirs@'), (71, 'other', null)");
    project
        .staging()
        .run("update contacts set name = 'before the link'; update contacts set result_id = '70'");
    project.ok("restore");
    assertThat(project.ok("tweak").out()).contains("nothing to send");

    project.staging().run("update contacts set email = 'after@'");
    project.ok("tweak");
    assertThat(contacts(practice)).containsExactly("theirs|after@", "other|∅");

    project.staging().run("update contacts set result_id = '71'");
    project.ok("tweak");
    assertThat(practice.destination().rows("select distinct contact_id from matters"))
        .containsExactly("71");
    assertThat(project.staging().one("select layover.state(contacts) from contacts"))
        .isEqualTo("matched");
  }

  @Test
  void anEditMadeWhileItsRowWasInFlightIsSentByTheNextTweak() {
    Practice practice = Practice.of(Engine.POSTGRESQL, 1);
    TestProject project = practice.project();
    project
        .through(
            Watched.at(
                false,
                "commit",
                1,
                () -> project.staging().run("update contacts set name = 'meanwhile'")))
        .ok("restore");

    project.ok("tweak");

    assertThat(contacts(practice)).containsExactly("meanwhile|1@example.org");
  }

  @Test
  void aStrangersRecordUnderAReusedKeyIsNotWrittenTo() {
    Practice practice = Practice.of(Engine.SQLITE, 3);
    practice.project().staging().run("update contacts set email = null");
    practice.project().ok("restore", "contacts");
    practice
        .destination()
        .run(
            "delete from contacts where id = 3; insert into contacts (name) values ('a stranger')");
    practice.project().staging().run("update contacts set email = 'ours@' where id = 103");

    practice.project().run("tweak").expect(1);

    assertThat(contacts(practice)).endsWith("a stranger|∅");
  }

  @ParameterizedTest
  @ValueSource(strings = {"before the restore", "while it is in flight", "after it"})
  void columnsThatAreSwappedOrReplacedCountAsEdits(String when) {
    Practice practice = Practice.of(Engine.POSTGRESQL, 1);
    TestProject project = practice.project();
    practice.destination().run("alter table contacts drop constraint has_at");
    Runnable alter =
        () ->
            project
                .staging()
                .run(
                    "alter table matters drop title; alter table matters add title text default 'new'; alter table contacts rename name to was; alter table contacts rename email to name; alter table contacts rename was to email");
    switch (when) {
      case "before the restore" -> {
        alter.run();
        project.ok("restore");
      }
      case "after it" -> {
        project.ok("restore");
        alter.run();
      }
      default -> {
        project.through(Watched.at(true, "commit", 1, alter)).ok("restore");
      }
    }
    project.ok("tweak", "--all-batches");

    assertThat(contacts(practice)).containsExactly("1@example.org|contact 1");
    assertThat(practice.destination().rows("select distinct title from matters"))
        .containsExactly("new");

    project.staging().run("update matters set title = 'matter 1' where id = 5001");
    project.ok("tweak", "--all-batches");
    assertThat(practice.destination().rows("select title from matters order by id"))
        .containsExactly("matter 1", "new", "new");
    project.ok("verify");
  }
}
