package dev.layover.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A key that passes to another row, and keys that are spelt anew. */
class KeyChangesTest {
  private final Database source =
      Database.postgres(
          """
      create table customer (id text primary key, name text, email text, phone text);
      create table invoice (id int primary key, customer_id text, total int);
      insert into customer values ('1', 'Ann', 'ann@a', '111'), ('2', 'Bob', 'bob@a', '222'), ('3', 'Cy', 'cy@a', '333');
      insert into invoice values (1, '2', 500), (2, '1', 10)""");
  private final Database destination =
      Database.postgres(
          """
      create table customer (id serial primary key, name text, email text, phone text);
      create table invoice (id serial primary key, customer_id int references customer, total int)""");
  private final TestProject project =
      TestProject.of(
          source,
          destination,
          "tables: {customer: {}, invoice: {references: {customer_id: customer}}}");

  @BeforeEach
  void migrate() {
    project.ok("delta");
  }

  private List<String> records() {
    return destination.rows(
        "select name, total from customer c left join invoice i on customer_id = c.id order by 1, 2");
  }

  private void reuseBobsKey() {
    source.run("delete from customer where id = '2'");
    project.ok("delta");
    source.run(
        "insert into customer values ('2', 'Zoe', null, null); insert into invoice values (3, '2', 7)");
    assertThat(project.run("delta", "--delete", "--yes").expect(1).out())
        .contains("reused or respelt", "layover conflicts customer");
    assertThat(records()).containsExactly("Ann|10", "Bob|500", "Cy|∅");
  }

  @Test
  void aHeldRowThatWasDeletedFromStagingIsStillAskedAboutBeforeADeletion() {
    source.run("delete from customer where id = '3'");
    project.ok("delta");
    source.run("insert into customer values ('3', 'Zoe', null, null)");
    project.run("delta").expect(1);
    project.staging().run("delete from customer where name = 'Zoe'");

    assertThat(project.run("delta", "--delete", "--yes").err())
        .contains("Not deleted: 1 record", "layover conflicts customer --as new");
    assertThat(records()).contains("Cy|∅");

    project.ok("conflicts", "customer", "--as", "new");
    project.ok("delta", "--delete", "--yes");
    assertThat(records()).containsExactly("Ann|10", "Bob|500");
  }

  @Test
  void aNewcomerGetsItsOwnRecordAndChildrenAndTheFirstHolderKeepsItsOwn() {
    reuseBobsKey();
    assertThat(project.ok("conflicts").out()).contains("Zoe", "Bob", "--as same|new");
    assertThat(project.run("conflicts", "--take", "source").expect(1).err())
        .contains("--as same|new");
    project.run("delta").expect(1);

    project.ok("conflicts", "customer", "--as", "new");
    source.run("update invoice set total = 501 where id = 1");
    project.ok("delta");

    assertThat(records()).containsExactly("Ann|10", "Bob|501", "Cy|∅", "Zoe|7");
  }

  @Test
  void aKeysThirdHolderDoesNotInheritTheEditsOfItsSecond() {
    reuseBobsKey();
    project.staging().run("update customer set row_exclusion = 'only Zoe' where name = 'Zoe'");
    source.run("update customer set email = 'z@a', phone = '1' where id = '2'");
    project.run("backup");
    source.run("update customer set name = 'Max', email = 'm@b', phone = '2' where id = '2'");
    project.run("backup");

    project.run("conflicts", "customer", "--as", "new");
    project.run("delta");

    assertThat(destination.rows("select name from customer"))
        .containsExactlyInAnyOrder("Ann", "Bob", "Cy", "Max");
  }

  @Test
  void theSameOneUpdatesItsRecord() {
    reuseBobsKey();

    project.ok("conflicts", "--as", "same");
    project.ok("retry");
    project.ok("delta");

    assertThat(records()).containsExactly("Ann|10", "Cy|∅", "Zoe|7", "Zoe|500");
    assertThat(project.staging().number("select count(*) from customer")).isEqualTo(3);
  }

  @Test
  void anUnchangedReturnAndOrdinaryEditsAskNothingButAWholeNewPersonDoes() {
    source.run("delete from customer where id = '3'");
    project.ok("delta");
    source.run(
        "insert into customer values ('3', 'Cy', 'cy@a', '333'); update customer set name = 'Annie', email = 'x@b', phone = '9' where id = '1'");
    project.ok("delta");

    source.run("update customer set name = 'Zoe', email = 'zoe@a', phone = '444' where id = '2'");
    project.run("delta").expect(1);

    assertThat(records()).containsExactly("Annie|10", "Bob|500", "Cy|∅");
  }

  @ParameterizedTest
  @ValueSource(strings = {"lpad(%s, 3, '0')", "md5(%s)", "replace(%s, '2', '002')"})
  void respeltKeysAreHeldAndKeepTheirRecordsWhenTheyAreTheSame(String spelling) {
    project.write("playbook/1.sql", "update customer set name = upper(name);").ok("delta");
    List<String> before = destination.rows("select * from customer order by id");
    source.run(
        "insert into invoice values (3, '2', 7); update customer set id = "
            + spelling.formatted("id")
            + "; update invoice set customer_id = "
            + spelling.formatted("customer_id"));

    project.run("delta", "--delete", "--yes").expect(1);
    assertThat(records()).containsExactly("ANN|10", "BOB|500", "CY|∅");
    project.ok("conflicts", "--as", "same");
    project.ok("retry");
    project.ok("delta", "--delete", "--yes");

    assertThat(destination.rows("select * from customer order by id")).isEqualTo(before);
    assertThat(records()).containsExactly("ANN|10", "BOB|7", "BOB|500", "CY|∅");
    project.ok("verify");
  }

  @Test
  void rowsThatReplaceAllOthersAreHeldUntilTheyAreWithdrawnOrCalledNew() {
    source.run("update customer set id = name, phone = name");
    project.run("delta", "customer").expect(1);
    project.run("conflicts", "--as", "same").refused("no gone row", "--as new");

    source.run("delete from customer where name <> 'Cy'");
    project.run("delta", "customer").expect(1);
    assertThat(project.ok("conflicts", "--as", "new", "--json").json().get("settled").asInt())
        .isEqualTo(1);
    project.ok("delta");

    assertThat(records()).containsExactly("Ann|10", "Bob|500", "Cy|∅", "Cy|∅");
  }
}
