package dev.layover.connector.jdbc.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import org.junit.jupiter.api.Test;

class InsteadRulesTest {
  private static final String TABLE =
      "create table pay (id serial primary key, day date, amount int);";

  @Test
  void rowsArriveWhereAPlainInsertPutsThem() {
    Database source =
        Database.postgres(
            TABLE
                + """
        insert into pay (day, amount) values ('2005-05-01', 1), ('2007-06-01', 2), ('1999-01-01', 3), ('2008-06-01', 4), ('2005-06-01', 5)""");
    Database destination =
        Database.postgres(
            TABLE
                + """
        create table pay_2007 () inherits (pay);
        create table pay_2008 () inherits (pay);
        create rule new_key as on insert to pay where extract(year from new.day) = 2007 do instead insert into pay_2007 (day, amount) values (new.day, new.amount);
        create rule same_key as on insert to pay where extract(year from new.day) = 2008 do instead insert into pay_2008 values (new.*);
        create rule dropped as on insert to pay where new.day < '2000-01-01' do instead nothing;
        create rule frozen as on update to pay where new.amount < 0 do instead nothing""");
    TestProject project = TestProject.init(source, destination).backedUp();
    project.run("restore").expect(1);
    String held = "select tableoid::regclass::text, amount from pay order by amount";
    assertThat(destination.rows(held))
        .containsExactly("pay|1", "pay_2007|2", "pay_2008|4", "pay|5");
    assertThat(
            project
                .staging()
                .rows(
                    "select result_id, amount from pay where result_id is not null order by amount"))
        .isEqualTo(destination.rows("select id, amount from pay order by amount"));
    assertThat(project.staging().one("select status_referencecode from pay where amount = 3"))
        .isEqualTo("NOT_STORED");

    project.ok("sql", "update pay set amount = case amount when 5 then -5 else amount * 10 end");
    project.run("tweak").expect(1);
    assertThat(destination.rows(held))
        .containsExactly("pay|5", "pay|10", "pay_2007|20", "pay_2008|40");
    project.run("undo", "--yes");
    assertThat(destination.rows(held))
        .containsExactly("pay|1", "pay_2007|2", "pay_2008|4", "pay|5");
    project.run("undo", "--yes");
    assertThat(destination.rows(held)).isEmpty();
  }

  @Test
  void aTableWithNoKeyIsRefusedBeforeAnyWrite() {
    Database source =
        Database.postgres("create table log (line text); insert into log values ('a')");
    Database destination =
        Database.postgres(
            "create table log (line text); create rule quiet as on insert to log where new.line = '' do instead nothing");
    TestProject.init(source, destination)
        .backedUp()
        .run("restore")
        .refused("DO INSTEAD rule", "primary key");
  }
}
