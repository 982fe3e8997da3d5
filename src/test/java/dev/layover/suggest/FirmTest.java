package dev.layover.suggest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.ClientWorkbook;
import dev.layover.testing.Database;
import dev.layover.testing.Scratch;
import dev.layover.testing.TestProject;
import dev.layover.text.Resources;
import java.time.LocalDateTime;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * Takes an invented law firm, whose two schemas share no table name, from {@code init} to a
 * verified report.
 */
class FirmTest {
  /** A quarter of the 189 lines that such a firm took with no suggestions and no sheets. */
  private static final int MOST_LINES_BY_HAND = 47;

  private final Database old =
      Database.sqlite(Resources.read("firm/old.sql") + Resources.read("firm/dirt.sql"));
  private final Database fresh = Database.sqlite(Resources.read("firm/new.sql"));
  private final TestProject project = TestProject.init(old, fresh).backedUp();
  private final TestProject colleague = new TestProject(Scratch.folder());
  private long linesByHand;

  @AfterEach
  void stopStaging() {
    colleague.run("db", "stop");
  }

  @Test
  void aFirmWithDirtyDataAndAnotherSchemaIsMigratedWithFewLinesByHand() {
    assertThat(project.ok("profile").out())
        .contains(
            "an impossible date, such as \"31/02/1966\"",
            "garbled by a wrong encoding",
            "with 1 orphan, such as \"499\"",
            "Likely duplicates: 1 group");
    settleTheMapping();
    project.ok("exclude", "tbl_file: file_ref like 'ZZZ%'", "--reason", "training file", "--yes");
    askTheClient();
    project.ok("check");
    approveTheMapping();

    String pack = Scratch.folder().resolve("firm.layover").toString();
    project.ok("pack", pack, "--hand-over");
    project.run("restore").refused("handed over");
    project.ok("unpack", pack, colleague.folder.toString());
    colleague.ok("backup");
    colleague.ok("restore");
    colleague.ok("verify", "--source");
    assertThat(colleague.ok("report", "--json").json().get("verdict").asText())
        .isEqualTo("verified");

    assertThatTheRecordsAreRight();
    System.out.println("Lines written by hand: " + linesByHand);
    assertThat(linesByHand).isBetween(1L, (long) MOST_LINES_BY_HAND);
  }

  private void settleTheMapping() {
    project.ok("suggest", "--accept", "--likely");
    project.ok("suggest", "--accept", "--likely");
    for (String field :
        List.of(
            "direction",
            "transacted_on",
            "incurred_on",
            "billing_method",
            "due_on",
            "performed_on",
            "written_at")) {
      byHand("#? " + field + ":", field + ":");
    }
    byHand("#? internal_cost_rate: charge_out_rate", "default_hourly_rate: charge_out_rate");
    byHand(
        "expenses_amount: profit_costs",
        "fees_amount: profit_costs\n      expenses_amount: disbs\n      issued_on: bill_date");
    byHand("omit: [bill_date, disbs, times_printed]", "omit: [times_printed]");
    byHand("vendor_name: payee", "is_taxable: vatable\n      vendor_name: payee");
    byHand("omit: [vatable, cheque_no]", "omit: [cheque_no]");
    byHand(
        "counsel_reference: their_ref",
        "represented_by: their_solicitors\n      counsel_reference: their_ref");
    byHand("omit: [their_solicitors, dx_number]", "omit: [dx_number]");
    project.write(
        "playbook/10-names.sql",
        "update tbl_client set client_name = replace(client_name, 'Ã©', 'é');\n");
    linesByHand += project.read("playbook/10-names.sql").lines().count();
    project.ok("playbook");
  }

  /**
   * Counts every line of {@code layover.yml} that an edit adds or changes, even by only deleting
   * its mark.
   */
  private void byHand(String text, String replacement) {
    List<String> before = project.read("layover.yml").lines().toList();
    linesByHand +=
        project
            .edit(text, replacement)
            .read("layover.yml")
            .lines()
            .filter(line -> !before.contains(line))
            .count();
  }

  private void askTheClient() {
    ClientWorkbook.ask(project, "values")
        .answer("tbl_bill.bill_status", "S", "issued")
        .answer("tbl_client.client_type", "I", "Person ", "C", "organisation")
        .answer("tbl_client_ledger.dr_cr", "CR", "deposit", "DR", "withdrawal")
        .answer("tbl_fee_earner.grade", "P", "partner", "S", "associate", "L", "paralegal")
        .answer("tbl_file.file_status", "O", "open", "H", "on hold")
        .answer("tbl_file.fee_basis", "CF", "contingency")
        .answer(
            "tbl_receipt.how_paid", "BAC", "bank_transfer", "TFR", "trust_transfer", "CC", "card")
        .answer(
            "tbl_time_sheet.activity_code",
            "ATT · Attendance on client",
            "Client meeting",
            "LO",
            "Correspondence",
            "CRT",
            "Court appearance")
        .untidy(1)
        .load(project)
        .expect(0);
    ClientWorkbook.ask(project, "users")
        .answer("tbl_fee_earner", "4", "Odile Farraday (practice.admin@example.org)")
        .untidy(2)
        .load(project)
        .expect(0);
    ClientWorkbook.ask(project, "duplicates")
        .answer("tbl_client", "104", "Keep", "108", "Merge")
        .untidy(3)
        .load(project)
        .expect(0);
    ClientWorkbook.ask(project, "findings")
        .type("tbl_client", "109", "New value", LocalDateTime.of(1966, 2, 28, 0, 0))
        .type("tbl_time_sheet", "9011", "New value", "Telephone call")
        .answer("tbl_key_date", "8", "Leave it out")
        .type("tbl_key_date", "8", "Comment", "The file was destroyed")
        .untidy(4)
        .load(project)
        .expect(0);
  }

  private void approveTheMapping() {
    ClientWorkbook mapping = ClientWorkbook.ask(project, "mapping");
    int answer = mapping.headings("Mapping").indexOf("Answer");
    int lines = mapping.questions("Mapping").size();
    mapping.questions("Mapping").forEach(row -> row.set(answer, "Approved"));
    mapping.load(project).expect(0);
    assertThat(project.ok("sheet", "mapping").err())
        .contains("approved " + lines + " of the mapping's " + lines + " lines");
  }

  private void assertThatTheRecordsAreRight() {
    assertThat(
            fresh.rows(
                "select display_name, kind, email, born_on, (select count(*) from matters where client_id = c.id) from contacts c where city = 'Saltmere' order by 1"))
        .containsExactly(
            "Idris Malpass|person|idris.m@example.com|1949-01-09|1",
            "Petra Vanterpool|person|petra.v@example.com|1974-06-25|2",
            "Renée Lefort|person|r.lefort@example.com|1966-02-28|0");
    assertThat(
            fresh.one(
                "select status, billing_method, u.email, s.last_name, a.name from matters m join users u on u.id = responsible_user_id join users s on s.id = supervising_user_id join practice_areas a on a.id = practice_area_id where matter_number = 'VAN001/1'"))
        .isEqualTo("on_hold|contingency|practice.admin@example.org|Akinwande|Civil Litigation");
    assertThat(
            fresh.rows(
                "select matter_number, sum(duration_minutes), count(invoice_id) from time_entries t join matters m on m.id = matter_id group by 1 order by 1"))
        .isEqualTo(
            old.rows(
                "select FileRef, sum(Mins), count(BillID) from tblTimeSheet join tblFile using (FileID) where FileID <> 510 group by 1 order by 1"));
    assertThat(
            fresh.rows(
                "select number, issued_on, fees_amount, expenses_amount, tax_amount, total_amount, (select sum(amount) from payments where invoice_id = i.id) from invoices i order by 1"))
        .isEqualTo(
            old.rows(
                "select BillNo, BillDate, ProfitCosts, Disbs, VAT, Gross, (select sum(Amount) from tblReceipt r where r.BillID = b.BillID) from tblBill b where FileID <> 510 order by 1"));
    assertThat(
            fresh.rows(
                "select a.name, count(*) from time_entries join activity_types a on a.id = activity_type_id group by 1 order by 1"))
        .containsExactly(
            "Client meeting|2",
            "Correspondence|2",
            "Court appearance|1",
            "Document drafting|3",
            "Phone call|2");
    assertThat(
            fresh.rows(
                "select direction, sum(amount) from trust_transactions group by 1 order by 1"))
        .containsExactly("deposit|264658.55", "withdrawal|246238");
    assertThat(
            fresh.rows(
                "select due_on, remind_days_before, initials from deadlines join users u on u.id = assignee_id where title in ('Chase the landlord', 'Directions hearing', 'Destroy papers', 'Test reminder') order by 1"))
        .containsExactly("2021-07-30|7|NB", "2021-09-07|7|DOA");
    assertThat(
            fresh.one(
                "select last_name from matter_notes join users u on u.id = author_id where subject = 'Disclosure'"))
        .isEqualTo("Stroudley");
  }
}
