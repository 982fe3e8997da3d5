package dev.layover.verify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.Engine;
import dev.layover.testing.Practice;
import dev.layover.testing.SmallMigration;
import dev.layover.testing.TestProject;
import java.util.List;
import org.junit.jupiter.api.Test;

class VerifyTest {
  private final Practice practice = Practice.of(Engine.POSTGRESQL, 20);
  private final TestProject project = practice.project();
  private final Database destination = practice.destination();

  private void addTrigger() {
    destination.run(
        """
        create function shout() returns trigger language plpgsql as $$ begin new.name = replace(new.name, 'contact 7', 'CONTACT 7'); return new; end $$;
        create trigger shout before insert on contacts for each row execute function shout()""");
  }

  @Test
  void catchesATriggerADeletedRecordAndASwappedParent() {
    addTrigger();
    project.edit("  matters:\n", "  matters:\n    totals: [{by: contact_id}]\n").ok("restore");
    destination.run(
        "delete from matters where title = 'matter 1'; update matters set contact_id = (select id from contacts where name = 'contact 9') where title = 'matter 2'");

    assertThat(project.run("verify").expect(1).out())
        .contains(
            "contacts.name: 1 of 20 different",
            "meant \"contact 7\", found \"CONTACT 7\"",
            "matters: 1 record missing",
            "matters.contact_id: 1 of 59 different",
            "60 in staging and 59 in the destination; 3 of 20 groups different");
  }

  @Test
  void pointsToTheReportOnlyWhenNoRowIsLeftToRestore() {
    destination.run("alter table matters add constraint picky check (title <> 'matter 1')");
    project.run("restore").expect(1);

    assertThat(project.ok("verify").out())
        .contains("1 row failed or blocked")
        .doesNotContain("layover report");

    destination.run("alter table matters drop constraint picky");
    project.ok("retry");

    assertThat(project.ok("verify").out()).contains("Next: layover report");
  }

  @Test
  void aSampleRunsAfterEachRestoreAndAFieldCanOptOut() {
    addTrigger();
    project.edit("  contacts:\n", "  contacts:\n    verify_sample: 100\n");

    assertThat(project.run("restore").expect(1).out()).contains("not as meant");

    project.edit("verify_sample: 100", "fields: {name: {from: name, verify: false}}");
    assertThat(project.ok("verify").out()).contains("name is not compared");
    assertThat(
            project
                .ok("verify", "matters", "--sample", "50", "--json")
                .json()
                .at("/tables/0/records")
                .asInt())
        .isBetween(5, 55);
    project.run("verify", "--sample", "0").refused("percentage");
  }

  @Test
  void aFaultStandsUntilAWholeVerificationClearsIt() {
    project.ok("restore");
    destination.run("update matters set title = 'changed' where title = 'matter 1'");
    project.run("verify").expect(1);
    project.run("verify", "--sample", "0.0001");
    project.ok("sql", "update matters set title = 'edited' where row_id = 9");
    assertThat(project.ok("report").out()).contains("1 row changed in staging");
    project.ok("tweak");

    assertThat(project.ok("report").out())
        .contains("Not complete", "1 difference in matters")
        .doesNotContain("edited");

    destination.run("update matters set title = 'matter 1' where title = 'changed'");
    project.ok("verify");
    assertThat(project.ok("report").out()).startsWith("Complete and verified");
  }

  @Test
  void totalsOfAnyTypeAgreeAndAColumnsNameDoesNotExemptIt() {
    Database there =
        Database.postgres(
            "create table t (id serial primary key, r real, f float8, m money, c char(4), current_balance int)");
    TestProject sums =
        TestProject.of(
                Database.postgres(
                    "create table t as select i as id, (i + 0.37)::real as r, i * 1000003.37::float8 as f, i + 0.25 as m, 'a' || i % 3 as c, i as current_balance from generate_series(1, 300) i"),
                there,
                "tables: {t: {key: id, fields: {current_balance: {sql: current_balance * 100}}, totals: [{sum: r}, {sum: f}, {sum: m}, {by: c}]}}")
            .backedUp();
    sums.ok("restore");
    sums.ok("verify");
    there.run("update t set current_balance = 0, r = r + 1 where id = 5");

    assertThat(sums.run("verify").expect(1).out())
        .contains("t.current_balance: 1 of 300 different")
        .containsPattern("sum of r: .* 1 of 1 group different");
  }

  @Test
  void whatWasMeantIsWhatWasLastSent() {
    project.ok("restore");
    project.ok(
        "sql",
        "update matters set title = 'edited' where row_id < 4; delete from matters where row_id = 9");
    project.ok("verify");
    project.ok("tweak", "--all-batches");
    project.ok("verify");
    destination.run(
        "update matters set title = 'matter 1' where id = (select min(id) from matters where title = 'edited')");

    assertThat(project.run("verify").expect(1).out())
        .contains("meant \"edited\", found \"matter 1\"");
  }

  @Test
  void aTotalOfAComputedFieldIsNamedAfterTheField() {
    SmallMigration job =
        SmallMigration.of(
                "create table t (id integer primary key, amount real, minutes int); insert into t values (1, 1.25, 5), (2, 2.5, 6)",
                "create table t (id integer primary key, fee_cents int, mins int)",
                "{t: {fields: {fee_cents: {sql: 'round(amount * 100)'}, mins: minutes}, totals: [{sum: amount}, {sum: minutes}]}}")
            .restored();

    String printed = job.project().ok("verify").out();
    job.assertVerified();

    assertThat(List.of(printed, job.page()))
        .allSatisfy(
            text ->
                assertThat(text)
                    .contains("sum of fee_cents (computed from amount)", "375", "sum of minutes")
                    .doesNotContain("sum of amount"));
  }
}
