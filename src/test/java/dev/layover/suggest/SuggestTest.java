package dev.layover.suggest;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.setup.DraftComments;
import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import org.junit.jupiter.api.Test;

class SuggestTest {
  private final Database old =
      Database.sqlite(
          """
      create table tblCust (CustID integer primary key, CustName text, EMail text, Tel text, Stat text, Fax text);
      create table tblInv (InvID integer primary key, CustNo integer, InvDate text, TotAmt numeric);
      create table tblAuditLog (LogID integer primary key, Line text);
      insert into tblCust values (1001, 'Ann Lee', 'ann@example.org', '01632 960101', 'Active', 'x'), (1002, 'Bo Chen', 'bo@example.org', '01632 960102', 'CLOSED', null), (1003, 'Cy Dow', null, null, 'Z', null), (1004, 'Di Fox', null, null, 'Active', null);
      insert into tblInv values (1, 1002, '25/06/2020', 10.5), (2, 1001, '03/04/2021', 7), (3, 1002, '14/04/2021', 8);
      insert into tblAuditLog values (1, 'started')""");
  private final Database fresh =
      Database.postgres(
          """
      create type state as enum ('active', 'closed', 'lead');
      create table customers (id serial primary key, name text not null, email text, phone text, status state not null);
      create table invoices (id serial primary key, customer_id int not null references customers, invoice_date date, total_amount numeric, vault varchar(3) not null)""");
  private final TestProject project = TestProject.init(old, fresh).backedUp();

  @Test
  void proposalsHaveReasonsAndChangeNothing() {
    String before = project.read("layover.yml");

    JsonNode tables = project.ok("suggest", "--json").json().get("tables");

    assertThat(tables)
        .extracting(
            table ->
                table.get("table").asText()
                    + " "
                    + table.get("to").asText()
                    + " "
                    + table.get("confidence").asText())
        .containsExactly(
            "tbl_audit_log null null", "tbl_cust customers sure", "tbl_inv invoices sure");
    assertThat(tables.at("/1/fields"))
        .extracting(field -> field.at("/from/0").asText() + " " + field.get("field").asText())
        .containsExactly("cust_name name", "e_mail email", "tel phone", "stat status");
    assertThat(tables.findValuesAsText("reason")).doesNotContain("");
    assertThat(tables.at("/2/fields/0/reason").asText()).isEqualTo("both refer to tbl_cust");
    assertThat(project.read("layover.yml")).isEqualTo(before);
  }

  @Test
  void acceptingLeavesASkeletonThatStopsARestoreUntilItIsDecided() {
    project.ok("suggest", "--accept");

    assertThat(project.read("layover.yml"))
        .contains(
            "#? vault: COLUMN  # required: ",
            "(3)",
            "#? Z: VALUE  # 1 row; one of active, closed, lead");
    project.run("restore").refused("needs a value for vault");

    project
        .edit("#? vault: COLUMN", "vault: {constant: old}")
        .edit("#? Z: VALUE", "Z: lead")
        .ok("restore");
    assertThat(
            fresh.rows(
                "select name, status, invoice_date, total_amount from invoices i join customers c on c.id = customer_id order by 3"))
        .containsExactly(
            "Bo Chen|closed|2020-06-25|10.5",
            "Ann Lee|active|2021-04-03|7",
            "Bo Chen|closed|2021-04-14|8");
  }

  @Test
  void acceptingKeepsCommentsAndChoicesAndASecondTimeChangesNothing() {
    project.edit(
        "from: tblCust\n",
        "from: tblCust  # agreed on Monday\n    # They dial the fax.\n    fields: {phone: fax}\n");

    project.ok("suggest", "--accept");
    String once = project.read("layover.yml");
    project.ok("suggest", "--accept");

    assertThat(once)
        .contains(
            "from: tblCust  # agreed on Monday\n",
            "# They dial the fax.",
            "phone: fax",
            "#? Z: VALUE")
        .doesNotContain("phone: tel");
    assertThat(project.read("layover.yml")).isEqualTo(once);
  }

  @Test
  void aTableThatTheUserKeepsBackStaysBack() {
    project.edit(
        "from: tblInv\n    restore: false  " + DraftComments.NO_TABLE,
        "from: tblInv\n    restore: false");

    project.ok("suggest", "--accept", "--likely");
    project.ok("suggest", "tbl_inv", "--accept");

    assertThat(project.read("layover.yml"))
        .contains("to: customers")
        .doesNotContain("to: invoices");
  }

  @Test
  void aGivenPairGetsItsFields() {
    JsonNode table =
        project
            .ok("suggest", "tbl_audit_log", "--to", "customers", "--json")
            .json()
            .at("/tables/0");

    assertThat(table.get("confidence").asText()).isEqualTo("stated");
    assertThat(table.get("unfilled").findValuesAsText("column")).containsExactly("name", "status");
    assertThat(table.at("/unfilled/1/allowed"))
        .extracting(JsonNode::asText)
        .containsExactly("active", "closed", "lead");
  }

  @Test
  void theValuesOfASensitiveColumnAreNotShownOrWritten() {
    project.edit("from: tblCust\n", "from: tblCust\n    sensitive: [stat]\n");

    assertThat(project.ok("suggest", "--accept", "--likely").out() + project.read("layover.yml"))
        .contains("status")
        .doesNotContain("CLOSED");
  }

  @Test
  void aModelIsFilledWithNoDestination() {
    TestProject reading = TestProject.reading(old.url(), "tbl_cust: {from: tblCust}").backedUp();

    reading.ok(
        "suggest", "tbl_cust", "--model", "practice", "--to", "contacts", "--accept", "--likely");

    assertThat(
            reading
                .backedUp()
                .staging()
                .rows("select id, email from contacts where email is not null order by 1"))
        .containsExactly("1001|ann@example.org", "1002|bo@example.org");
  }

  @Test
  void aRoleIsNotTakenForOneOfTheContactsByChance() {
    Database notes =
        Database.sqlite(
            """
        create table contacts (id integer primary key, name text); create table earners (id integer primary key, name text);
        create table notes (id integer primary key, created_by integer);
        insert into contacts values (1, 'Window cleaner'), (2, 'Printer'); insert into earners values (1, 'Ann'), (2, 'Bo');
        insert into notes values (1, 2), (2, 2)""");
    Database copy =
        Database.postgres(
            "create table contacts (id serial primary key, name text); create table earners (id serial primary key, name text); create table notes (id serial primary key, created_by int)");

    TestProject.init(notes, copy)
        .backedUp()
        .run("restore")
        .refused("notes.created_by seems to refer to");
  }

  @Test
  void whatIsAlikeButMeansSomethingElseIsNeverTaken() {
    TestProject alike =
        TestProject.init(
                Database.sqlite(
                    """
        create table tbl_visits (id integer primary key, email text, blood text, state text, duration_minutes int, amount_cents int);
        insert into tbl_visits values (1, 'does@example.org', 'O-', 'Not paid', 90, 150), (2, 'b@example.org', 'O+', 'paid', 30, 250), (3, 'c@example.org', 'O+', 'paid', 45, 50)"""),
                Database.sqlite(
                    """
        create table visit (id integer primary key, email text, blood text check (blood in ('O+', 'A+')), state text check (state in ('paid', 'open')), duration_hours numeric, amount numeric);
        insert into visit (email) values ('does@example.org'), ('z@example.org')"""))
            .backedUp();

    alike.ok("suggest", "tbl_visits", "--to", "visit", "--accept", "--likely");

    assertThat(alike.read("layover.yml"))
        .contains("#? duration_hours: duration_minutes", "#? match:");
    assertThat(alike.read("layover.yml").replaceAll("#.*", ""))
        .contains("blood", "state")
        .doesNotContain("O-", "Not paid", "duration_minutes", "amount_cents", "match");
  }

  @Test
  void aProposalThatTheUserHasRewrittenStays() {
    project.ok("suggest", "--accept");
    project
        .edit("Z: VALUE  # 1 row; one of active, closed, lead", "Z: lead  # ask Jane")
        .ok("suggest", "--accept");

    assertThat(project.read("layover.yml")).contains("#? Z: lead  # ask Jane");
  }

  @Test
  void badInputChangesNothing() {
    String before = project.read("layover.yml");

    project.run("suggest", "tbl_cuts", "--accept").refused("tbl_cust");
    project
        .run("suggest", "tbl_cust", "--to", "custmers", "--accept")
        .refused("no table \"custmers\"", "customers");
    project.run("suggest", "--to", "customers", "--accept").refused("--to");
    project.run("suggest", "--model", "practise", "--accept").refused("practice");
    project.run("suggest", "--likely").refused("--accept");
    TestProject.init(old, fresh).run("suggest", "--accept").refused("layover backup");

    assertThat(project.read("layover.yml")).isEqualTo(before);
  }
}
