package dev.layover.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.SmallMigration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A key is not an identity, and a record that Layover did not create is not its own. */
class RecordOwnershipTest {
  private static final String PEOPLE =
      "create table c (id integer primary key, email text, name text, phone text);";
  private static final String PAY =
      "create table pay (id integer primary key, who text, state text); create table note (id integer primary key, pay_id int references pay, line text);";

  @ParameterizedTest
  @ValueSource(strings = {"link", "update"})
  void twoPeopleWithOneEmailDoNotBecomeOneRecord(String then) {
    SmallMigration job =
        SmallMigration.of(
            PEOPLE + "insert into c values (1, 'home@x', 'Ann', '1'), (2, 'home@x', 'Bob', '2')",
            PEOPLE,
            "{c: {match: {by: email, then: " + then + "}}}");

    job.project().run("restore").expect(1);
    job.source().run("update c set phone = '999' where id = 2");
    job.project().run("delta").expect(1);

    assertThat(job.destination().rows("select name, phone from c")).containsExactly("Ann|1");
    assertThat(job.project().ok("errors").out()).contains("MATCH_SHARED", "name, phone");
    assertThat(job.verdict()).startsWith("Not complete");
    job.project().edit("by: email", "by: [email, name]").ok("retry");
    assertThat(job.destination().rows("select name, phone from c"))
        .containsExactly("Ann|1", "Bob|999");
    job.assertVerified();
  }

  @Test
  void rowsThatAreAlikeShareARecordUntilOneChanges() {
    SmallMigration job =
        SmallMigration.of(
                PEOPLE + "insert into c values (1, 'a@x', 'Ann', '1'), (2, 'a@x', 'Ann', '1')",
                PEOPLE,
                "{c: {match: {by: email, then: update}}}")
            .restored();
    job.assertVerified();

    job.source().run("update c set phone = '999' where id = 2");
    job.project().run("delta");

    assertThat(job.destination().rows("select name, phone from c")).containsExactly("Ann|1");
    assertThat(job.verdict()).startsWith("Not complete");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLinkedRecordFollowsEditsByHandAndNeitherTheSourceNorThePlaybook(boolean byHand) {
    SmallMigration job =
        SmallMigration.of(
            PEOPLE + "insert into c values (1, 'a@x', 'LEE, A', '1')",
            PEOPLE + "insert into c values (7, 'a@x', 'Ann Lee', '2')",
            byHand ? "{c: {}}" : "{c: {match: {by: email}}}");
    if (byHand) {
      job.edit("update c set result_id = '7'");
    }
    job.restored().source().run("update c set name = 'DO NOT USE'");
    job.project().write("playbook/1.sql", "update c set email = upper(email)").ok("delta");
    assertThat(job.destination().one("select * from c")).isEqualTo("7|a@x|Ann Lee|2");

    for (String phone : List.of("555", "1")) {
      job.edit("update c set phone = '" + phone + "'");
      job.project().ok("tweak");
      assertThat(job.destination().one("select * from c")).isEqualTo("7|a@x|Ann Lee|" + phone);
    }
    job.source().run("update c set phone = '0'");
    job.project().ok("delta");

    assertThat(job.destination().one("select * from c")).isEqualTo("7|a@x|Ann Lee|1");
    job.assertVerified();
    assertThat(job.page()).contains("keep their own values");
    job.source().run("update c set email = 'zoe@x'");
    job.project().ok("delta");
    assertThat(job.verdict()).startsWith(byHand ? "Complete and verified" : "Not complete");
  }

  @Test
  void aRecordThatIsUpdatedOnMatchFollowsTheSourceAndIsVerified() {
    SmallMigration job =
        SmallMigration.of(
                PEOPLE + "insert into c values (1, 'a@x', 'Ann', null)",
                PEOPLE + "insert into c values (7, 'a@x', 'theirs', '2')",
                "{c: {match: {by: email, then: update}}}")
            .restored();
    job.source().run("update c set name = 'Anne'");
    job.project().ok("delta");

    assertThat(job.destination().one("select * from c")).isEqualTo("7|a@x|Anne|2");
    job.assertVerified();
    job.destination().run("update c set name = 'other'");
    assertThat(job.verdict()).contains("1 difference in c");
  }

  @ParameterizedTest
  @ValueSource(strings = {"open", "paid"})
  void aStrangerUnderAReusedKeyIsNeitherWrittenNorGivenChildren(String anns) {
    SmallMigration job =
        SmallMigration.of(
                PAY + "insert into pay values (1, 'Ann', '" + anns + "'), (2, 'Bob', 'open')",
                PAY,
                "{pay: {}, note: {}}")
            .restored();
    job.destination()
        .run(
            "delete from pay where who = 'Bob'; insert into pay (who, state) values ('Stranger', 'open')");
    // A record that is made after the stranger's does not show that the key was never given out
    // again.
    job.source()
        .run("insert into pay values (3, 'Cy', 'new'); insert into note values (1, 2, 'for Bob')");
    job.project().run("delta").expect(1);

    job.edit("update pay set state = 'void' where who = 'Bob'");
    job.project().run("tweak").expect(1);

    assertThat(job.destination().one("select * from pay where id = 2"))
        .isEqualTo("2|Stranger|open");
    assertThat(job.destination().rows("select * from note")).isEmpty();
    assertThat(job.project().staging().one("select layover.state(pay) from pay where id = 2"))
        .isEqualTo("conflict");
    job.edit("update pay set result_id = null where who = 'Bob'");
    job.project().ok("delta");
    assertThat(
            job.destination().rows("select who, state, line from note join pay on pay.id = pay_id"))
        .containsExactly("Bob|void|for Bob");
    job.assertVerified();
  }

  @Test
  void aRenamedRecordBelowOneThatIsStillThereIsTheSame() {
    SmallMigration job =
        SmallMigration.of(
                PAY + "insert into pay values (1, 'Ann', 'open'), (2, 'Bob', 'open')",
                PAY,
                "{pay: {}}")
            .restored();
    job.destination().run("update pay set who = 'Anne' where id = 1");

    job.edit("update pay set state = 'paid'");
    job.project().ok("tweak");

    assertThat(job.destination().rows("select who, state from pay"))
        .containsExactly("Anne|paid", "Bob|paid");
  }

  @Test
  void aRecordWithNoneOfItsDistinctiveValuesIsAStrangersEvenWhereKeysComeFromASequence() {
    SmallMigration job =
        SmallMigration.of(
                Database.sqlite(
                    PEOPLE
                        + "insert into c values (1, 'a@x', 'Ann', 'none'), (2, 'b@x', 'Bob', 'none')"),
                Database.postgres(PEOPLE.replace("integer", "serial")),
                "{c: {}}")
            .restored();
    job.destination()
        .run("delete from c where id = 1; insert into c values (1, 's@x', 'Stranger', 'none')");

    job.edit("update c set phone = '5' where id = 1");
    job.project().run("tweak").expect(1);

    assertThat(job.destination().one("select phone from c where id = 1")).isEqualTo("none");
  }

  @Test
  void whatAHookSetOnInsertStaysWhenAnotherColumnIsEdited() {
    SmallMigration job =
        SmallMigration.of(
            PAY
                + "insert into pay values (1, 'Ann', 'old'), (2, 'Bob', 'old'); insert into note values (1, 1, 'old')",
            PAY,
            "{pay: {script: h.py}, note: {script: h.py}}");
    job.project()
        .write(
            "h.py",
            """
        def on_row(row):
            if row.action == "insert":
                row.target.update({"state": "migrated"} if "state" in row.target else {"pay_id": 2})
        """)
        .ok("restore");

    job.edit(
        "update pay set who = 'Anne' where id = 1; update pay set state = 'typed' where id = 2; update note set line = 'new'");
    job.project().ok("tweak");

    assertThat(job.destination().rows("select who, state from pay"))
        .containsExactly("Anne|migrated", "Bob|typed");
    assertThat(job.destination().one("select pay_id, line from note")).isEqualTo("2|new");
    assertThat(job.project().ok("tweak").out()).contains("nothing to send");
    job.assertVerified();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aNewcomerIsNotLinkedToTheRecordOfARowThatIsGoneOrExcluded(boolean gone) {
    SmallMigration job =
        SmallMigration.of(
                PEOPLE + "insert into c values (1, 'home@x', 'Husband', '1')",
                PEOPLE,
                "{c: {match: {by: email}}}")
            .restored();
    job.edit("update c set row_exclusion = " + (gone ? "null" : "'wall'"));
    job.source()
        .run(
            "insert into c values (2, 'home@x', 'Wife', '2'); delete from c where id = 1 and "
                + gone);

    job.project().run("delta").expect(1);

    assertThat(job.project().staging().one("select status_referencecode from c where id = 2"))
        .isEqualTo("MATCH_SHARED");
    assertThat(job.verdict()).contains("but still in the destination");
  }

  @Test
  void aNamesakeUnderAReusedKeyIsNotWritten() {
    SmallMigration job =
        SmallMigration.of(
                PEOPLE + "insert into c values (1, 'a@x', 'Ann', '0'), (2, 'jo@x', 'Jo', '0')",
                "create table c (id integer primary key, name text, email text, phone text)",
                "{c: {}}")
            .restored();
    job.destination()
        .run(
            "delete from c where id = 2; insert into c (name, email, phone) values ('Jo', 'stranger@z', '0')");
    job.source().run("update c set phone = '1'");

    job.project().run("delta").expect(1);

    assertThat(job.destination().rows("select phone from c order by id")).containsExactly("1", "0");
  }

  @Test
  void anEditThatWasSentDoesNotOpenALinkedFieldToTheSource() {
    SmallMigration job =
        SmallMigration.of(
                PEOPLE + "insert into c values (1, 'a@x', 'Al', '1')",
                PEOPLE + "insert into c values (7, 'a@x', 'theirs', null)",
                "{c: {match: {by: email}, fields: {name: {sql: \"name || ' ' || phone\"}}}}")
            .restored();
    job.edit("update c set name = 'Alan'");
    job.project().ok("tweak");

    job.source().run("update c set phone = 'DISABLED'");
    job.project().ok("delta");

    assertThat(job.destination().one("select name, phone from c")).isEqualTo("Alan 1|∅");
  }
}
