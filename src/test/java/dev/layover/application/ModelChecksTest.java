package dev.layover.application;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import dev.layover.testing.app.Projects;
import dev.layover.text.Json;
import dev.layover.text.Resources;
import org.junit.jupiter.api.Test;

class ModelChecksTest {
  private final Database firm = Database.sqlite(Resources.read("apps/practice.sql"));

  @Test
  void anInvoiceMustEqualItsLinesAndTrustMoneyIsTotalledByMatter() {
    TestProject project =
        Projects.connected(Json.write(firm.url()), Json.write(Database.postgres("select").url()));
    firm.run(
        "insert into invoices values (2, 1, 1, 'B-2', 'issued', 100); insert into invoice_lines values (2, 2, 'Call', 90, 9.99)");
    firm.run("insert into trust_transactions values (3, 1, 2, '2025-03-02', -5)");
    Projects.init(project, "--model", "practice");
    project.backedUp().run("restore", "--create-tables").expect(1);

    assertThat(
            project
                .staging()
                .rows(
                    "select number || ': ' || status_subject from invoices where result_id is null"))
        .containsExactly("B-2: its total is not the sum of its lines' amounts and taxes");
    assertThat(
            project
                .staging()
                .rows(
                    "select id from trust_transactions where status_description like '%trust balance is not negative%'"))
        .containsExactly("3");
    assertThat(project.run("verify").out()).contains("sum of amount by matter_id");
  }

  @Test
  void aTableOfOnesOwnKeepsAModelTablesNameOnceItHasAKey() {
    TestProject project =
        TestProject.reading(firm.url(), "expenses: {}").backedUp().set("model: practice");
    project.run("backup").refused("the model has a table of that name", "key:");

    project.edit("expenses: {}", "expenses: {key: [id]}").ok("backup");
    assertThat(project.staging().rows("select pg_typeof(id)::text from expenses"))
        .hasSize(2)
        .doesNotContain("text");
  }
}
