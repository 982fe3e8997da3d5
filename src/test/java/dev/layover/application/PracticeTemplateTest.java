package dev.layover.application;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.Extended;
import dev.layover.testing.Scratch;
import dev.layover.testing.TestProject;
import dev.layover.testing.app.ClioSimulator;
import java.math.BigDecimal;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@Extended
class PracticeTemplateTest {
  @Test
  void goesIntoClioWithItsTotalsRight() {
    try (ClioSimulator clio = new ClioSimulator()) {
      IntStream.rangeClosed(1, 8)
          .forEach(number -> clio.addUser("User " + number, "user" + number + "@firm.example"));
      TestProject project = new TestProject(Scratch.folder());
      project.ok("init", "--template", "practice", "--destination", clio.url());
      assertThat(project.read("layover.yml"))
          .contains("type: clio")
          .doesNotContain("token-of-the-firm");

      assertThat(project.withSharedStaging().backedUp().run("check").expect(1).out())
          .contains("is none of", "tasks: minutes (Clio has no place for it; 600 rows)");
      project
          .staging()
          .run(
              "update matters set status = lower(trim(status)); update tasks set row_exclusion = 'its matter is gone' where matter_id = '999'");
      project.ok("restore");

      Map<String, BigDecimal> budgets = new TreeMap<>();
      clio.records
          .of("matters")
          .values()
          .forEach(
              matter ->
                  budgets.merge(
                      clio.records
                          .of("contacts")
                          .get(matter.at("/client/id").asLong())
                          .get("primary_phone_number")
                          .asText(),
                      matter.at("/matter_budget/budget").decimalValue(),
                      BigDecimal::add));
      assertThat(
              budgets.entrySet().stream()
                  .map(budget -> budget.getKey() + " " + budget.getValue().setScale(2)))
          .containsExactlyElementsOf(
              Database.sqliteAt(project.folder.resolve("old.db"))
                  .rows(
                      "select printf('%s %.2f', Phone, sum(Budget)) from Matters join Contacts using (ContactId) group by Phone order by 1"));
      assertThat(clio.records.of("tasks")).hasSize(598);
      assertThat(project.ok("verify").out()).contains("sum of budget by contact_id");
    }
  }
}
