package dev.layover.sheet;

import dev.layover.testing.ClientWorkbook;
import org.junit.jupiter.api.Test;
import dev.layover.testing.Scratch;
import dev.layover.testing.TestProject;
import org.junit.jupiter.params.ParameterizedTest;
import java.util.Map;
import java.util.List;
import dev.layover.testing.Workbooks;
import dev.layover.testing.Database;
import static org.assertj.core.api.Assertions.assertThat;
import org.junit.jupiter.params.provider.ValueSource;

class SheetTest {
  private final Database old = Database.sqlite("""
      create table clients (id integer primary key, name text, kind text, email text, tax_no text);
      create table matters (id integer primary key, client_id integer references clients, title text);
      insert into clients values (1, '=HYPERLINK("x")', 'P', 'a@example.org', 'TAX-1'), (2, 'Bo Chen', 'F', null, 'TAX-2'), (3, 'Cy Dow', 'no: #1', null, 'TAX-3'),
        (4, 'Di Fox', 'P', 'di@example.org', null), (5, 'FOX, Di', 'P', 'di@example.org', 'TAX-5');
      insert into matters values (10, 3, 'Will'), (11, 5, 'Lease')""");
  private final Database fresh = Database.postgres("""
      create table clients (id serial primary key, name text, kind text check (kind in ('person', 'firm')), email text not null, tax_no text);
      create table matters (id serial primary key, client_id int not null references clients, title text)""");
  private final TestProject project = TestProject.of(old, fresh, "tables:\n  # The firm's clients.\n  clients: {sensitive: [tax_no]}\n  matters: {}\n").backedUp();

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void anUntidyWorkbookGivesTheSameProjectAsACleanOne(long seed) {
    String before = project.read("layover.yml");
    values().load(project).expect(0);
    String clean = project.read("layover.yml");
    project.write("layover.yml", before);

    values().untidy(seed).load(project).expect(0);

    assertThat(project.read("layover.yml").lines()).containsExactlyInAnyOrderElementsOf(clean.lines().toList()).contains("  # The firm's clients.");
    assertThat(clean).isNotEqualTo(before);
  }

  @Test
  void answersHoldAfterAResetAndAFreshBackup() {
    answerEverything();
    project.ok("restore");
    project.ok("reset", "--yes");
    fresh.run("truncate clients cascade");
    old.run("insert into matters values (12, 3, 'Later')");

    project.backedUp().ok("restore");

    assertThatTheAnswersArrived();
  }

  @Test
  void answersHoldInANewStagingDatabase() {
    answerEverything();
    TestProject again = new TestProject(Scratch.folder()).write("answers/rows.yml", project.read("answers/rows.yml"))
        .write("layover.yml", project.read("layover.yml").replaceAll("staging: shared\n|  shared: .*\n", "")).withSharedStaging().backedUp();

    again.ok("playbook");
    again.ok("restore");

    assertThatTheAnswersArrived();
  }

  @Test
  void aCorrectionGivesWayToTheSource() {
    answerEverything();
    old.run("update clients set email = 'new@example.org' where id = 2");

    assertThat(project.ok("backup").err()).contains("1 answer about clients no longer applied");
    assertThat(project.staging().one("select email from clients where id = 2")).isEqualTo("new@example.org");
  }

  @Test
  void eachUnusableAnswerIsNamedByItsCellAndNothingChanges() {
    String before = project.read("layover.yml");
    ClientWorkbook workbook = values().answer("clients.kind", "P", "persn", "F", "company");

    workbook.load(project).refused("2 answers that cannot be used", "clients.kind!F", "\"persn\"", "Did you mean \"person\"", "\"company\"");
    assertThat(project.read("layover.yml")).isEqualTo(before);

    assertThat(workbook.load(project, "--partial").expect(1).out()).contains("Kept 1 answer");
    assertThat(project.read("layover.yml")).contains("no: #1").doesNotContain("persn");
  }

  @Test
  void columnsThatWereSortedApartAreRefused() {
    ClientWorkbook workbook = values();
    List<List<Object>> rows = workbook.questions("clients.kind");
    rows.get(0).set(0, rows.get(1).set(0, rows.get(0).get(0)));

    workbook.load(project).refused("sorted without the others");
  }

  @Test
  void aMergeNeedsOneRowToKeep() {
    ClientWorkbook.ask(project, "duplicates").answer("clients", "4", "Merge", "5", "Merge").load(project).refused("no row of its group says Keep");

    assertThat(project.folder.resolve("answers")).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(strings = {"values", "duplicates", "findings", "mapping"})
  void aWorkbookHasChoicesAndNoFormulaOrSensitiveValue(String kind) {
    ClientWorkbook workbook = ClientWorkbook.ask(project, kind);

    assertThat(workbook.dropDowns).isPositive();
    assertThat(workbook.formulas).isZero();
    assertThat(workbook.sheets.toString()).doesNotContain("TAX-");
  }

  @Test
  void anApprovalLapsesWhenItsLineChanges() {
    ClientWorkbook.ask(project, "mapping").answer("Mapping", "matters → matters.title", "Approved", "clients → clients.name", "approved").load(project).expect(0);
    project.edit("matters: {}", "matters: {fields: {title: {sql: upper(title)}}}");

    ClientWorkbook again = ClientWorkbook.ask(project, "mapping");

    assertThat(again.column("Mapping", "Answer")).containsOnlyOnce("Approved");
    assertThat(again.column("Mapping", "Since last time")).containsOnlyOnce("Changed");
  }

  @Test
  void badInputChangesNothing() {
    String before = project.read("layover.yml");
    Workbooks.write(project.folder.resolve("other.xlsx"), Map.of("Budget", List.of(List.of("Rent", 12))));
    project.write("text.xlsx", "not a workbook");

    project.run("sheet", "valeus").expect(2);
    project.run("sheet").refused("--load");
    project.run("sheet", "values", "-o", "v.csv").refused(".xlsx");
    project.run("sheet", "values", "-o", "other.xlsx").refused("there already");
    project.run("sheet", "users").refused("Name it");
    project.run("sheet", "--load", "missing.xlsx").refused("no file");
    project.run("sheet", "--load", "text.xlsx").refused("text.xlsx");
    project.run("sheet", "--load", "other.xlsx").refused("\"Ref\" and \"Answer\"");

    assertThat(project.read("layover.yml")).isEqualTo(before);
    assertThat(project.folder).isDirectoryNotContaining("glob:**/{v.csv,users.xlsx,answers}");
  }

  private ClientWorkbook values() {
    return ClientWorkbook.ask(project, "values").answer("clients.kind", "P", "person", "F", "FIRM", "no: #1", "person");
  }

  private void answerEverything() {
    values().load(project).expect(0);
    ClientWorkbook.ask(project, "duplicates").answer("clients", "4", "Keep", "5", "Merge").load(project).expect(0);
    ClientWorkbook.ask(project, "findings").type("clients", "2", "New value", "o'b\"@example.org").answer("clients", "3", "Leave it out").load(project).expect(0);
  }

  private void assertThatTheAnswersArrived() {
    assertThat(fresh.rows("select name, kind, email, tax_no, title from clients c left join matters on client_id = c.id order by email"))
        .containsExactly("=HYPERLINK(\"x\")|person|a@example.org|TAX-1|∅", "Di Fox|person|di@example.org|TAX-5|Lease", "Bo Chen|firm|o'b\"@example.org|TAX-2|∅");
  }
}
