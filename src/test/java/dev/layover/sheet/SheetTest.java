package dev.layover.sheet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.ClientWorkbook;
import dev.layover.testing.Database;
import dev.layover.testing.Scratch;
import dev.layover.testing.TestProject;
import dev.layover.testing.Workbooks;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SheetTest {
  private final Database old =
      Database.sqlite(
          """
      create table clients (id integer primary key, name text, kind text, email text, tax_no text);
      create table matters (id integer primary key, client_id integer references clients, title text);
      insert into clients values (1, '=HYPERLINK("x")', 'P', 'a@example.org', 'TAX-1'), (2, 'Bo Chen', 'F', null, 'TAX-2'), (3, 'Cy Dow', 'no: #1', null, 'TAX-3'),
        (4, 'Di Fox', 'P', 'di@example.org', null), (5, 'FOX, Di', 'P', 'di@example.org', 'TAX-5');
      insert into matters values (10, 3, 'Will'), (11, 5, 'Lease')""");
  private final Database fresh =
      Database.postgres(
          """
      create table clients (id serial primary key, name text, kind text check (kind in ('person', 'firm')), email text not null, tax_no text);
      create table matters (id serial primary key, client_id int not null references clients, title text)""");
  private final TestProject project =
      TestProject.of(
              old,
              fresh,
              "tables:\n  # The firm's clients.\n  clients: {sensitive: [tax_no]}\n  matters: {}\n")
          .backedUp();

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void anUntidyWorkbookGivesTheSameProjectAsACleanOne(long seed) {
    String before = project.read("layover.yml");
    values().load(project).expect(0);
    String clean = project.read("layover.yml");
    project.write("layover.yml", before);

    values().untidy(seed).load(project).expect(0);

    assertThat(project.read("layover.yml").lines())
        .containsExactlyInAnyOrderElementsOf(clean.lines().toList())
        .contains("  # The firm's clients.");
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
    TestProject again =
        new TestProject(Scratch.folder())
            .write("answers/rows.yml", project.read("answers/rows.yml"))
            .write(
                "layover.yml",
                project.read("layover.yml").replaceAll("staging: shared\n|  shared: .*\n", ""))
            .withSharedStaging()
            .backedUp();

    again.ok("playbook");
    again.ok("restore");

    assertThatTheAnswersArrived();
  }

  @Test
  void aCorrectionGivesWayToTheSource() {
    answerEverything();
    old.run("update clients set email = 'new@example.org' where id = 2");

    assertThat(project.ok("backup").err()).contains("1 answer about clients no longer applied");
    assertThat(project.staging().one("select email from clients where id = 2"))
        .isEqualTo("new@example.org");
  }

  @Test
  void aCorrectionDoesNotGiveWayToThePlaybook() {
    answerEverything();
    String corrected = project.staging().one("select email from clients where id = 2");

    project
        .write("playbook/10.sql", "update clients set email = 'playbook@example.org' where id = 2;")
        .run("playbook")
        .refused("the client corrected email", "was");

    assertThat(project.staging().one("select email from clients where id = 2"))
        .isEqualTo(corrected);
  }

  @Test
  void anAnswerDoesNotFollowItsKeyToAnotherRecord() {
    answerEverything();
    project.write("playbook/10.sql", "update clients set name = upper(name);").ok("playbook");

    project
        .write("playbook/10.sql", "update clients set id = id + 1;")
        .run("playbook")
        .refused("answers/rows.yml:", "may be another record");
    project.write("playbook/10.sql", "").ok("playbook");
    old.run("update clients set name = 'Brand New', kind = 'P' where id = 3");
    project.run("backup").refused("may be another record");

    assertThat(project.staging().rows("select name from clients where row_exclusion <> ''"))
        .containsExactly("Cy Dow");
  }

  @Test
  void aRecordThatIsLeftOutIsNeitherBroughtBackNorKeptByAnotherSheet() {
    ClientWorkbook duplicates = ClientWorkbook.ask(project, "duplicates");
    duplicates.answer("clients", "4", "Leave it out").load(project).expect(0);

    duplicates
        .answer("clients", "4", "Keep", "5", "Merge")
        .load(project)
        .refused("an earlier answer leaves this record out", "the row to keep is left out");

    assertThat(
            project
                .staging()
                .rows(
                    "select id from clients where row_exclusion <> '' or row_merged_into is not null"))
        .containsExactly("4");
  }

  @Test
  void rowsThatTheClientKeepsApartAreNotMerged() {
    ClientWorkbook.ask(project, "duplicates")
        .answer("clients", "4", "Not a duplicate", "5", "Not a duplicate")
        .load(project)
        .expect(0);

    project.ok("duplicates", "clients", "--by", "email", "--merge", "--yes");

    assertThat(project.ok("duplicates", "--json").json().get("groups")).isEmpty();
    assertThat(project.staging().number("select count(row_merged_into) from clients")).isZero();
  }

  @Test
  void aSensitiveCorrectionIsKeptOutOfVersionControl() {
    values().load(project).expect(0);
    fresh.run("alter table clients add check (tax_no <> 'TAX-1')");

    ClientWorkbook.ask(project, "findings")
        .type("clients", "1", "Column", "tax_no")
        .type("clients", "1", "New value", "TAX-9")
        .answer("clients", "3", "Leave it out")
        .load(project)
        .expect(0);

    assertThat(project.staging().one("select tax_no from clients where id = 1")).isEqualTo("TAX-9");
    assertThat(project.read("answers/rows.yml") + project.read("layover.yml"))
        .doesNotContain("TAX-");
    assertThat(project.read("answers/.gitignore").lines()).containsExactly("sensitive.yml");
  }

  @Test
  void aTypedDateIsTakenOnlyIfItCanMeanOneDay() {
    TestProject dates =
        TestProject.of(
                Database.postgres(
                    "create table wills (id int primary key, signed date); insert into wills values (1, null)"),
                Database.postgres(
                    "create table wills (id serial primary key, signed date not null)"),
                "tables: {wills: {}}")
            .backedUp();
    ClientWorkbook workbook = ClientWorkbook.ask(dates, "findings");

    Stream.of("03/04/2005", "12.03.24", "today", "30/02/2022")
        .forEach(
            typed ->
                workbook
                    .type("wills", "1", "New value", typed)
                    .load(dates)
                    .refused("Write it as 2024-12-31"));
    workbook.type("wills", "1", "New value", "25.6.2005").load(dates).expect(0);

    assertThat(dates.staging().one("select signed from wills")).isEqualTo("2005-06-25");
  }

  @Test
  void usersWithNoEmailArePairedAndRepairedOneByOne() {
    Database accounts =
        Database.sqlite(
            """
        create table users (id integer primary key, name text, email text); create table notes (id integer primary key, user_id int references users, text text);
        insert into users values (7, 'Former staff', 'former@example.org'), (8, 'Fay Wong', 'fay@example.org')""");
    TestProject staff =
        TestProject.of(
                Database.sqlite(
                    """
        create table users (id integer primary key, name text, email text); create table notes (id integer primary key, user_id int references users, text text);
        insert into users values (1, 'Eli', null), (2, 'Gus', null), (3, 'Hal', null); insert into notes values (1, 1, 'by Eli'), (2, 2, 'by Gus'), (3, 3, 'by Hal')"""),
                accounts,
                "tables: {users: {}, notes: {}}")
            .backedUp();
    ClientWorkbook.ask(staff, "users")
        .answer("users", "1", "Former staff", "2", "Former staff", "3", "former@example.org")
        .load(staff)
        .expect(0);

    ClientWorkbook.ask(staff, "users")
        .answer("users", "1", "Fay Wong", "3", "Create a new user")
        .load(staff)
        .expect(0);
    staff.ok("restore");

    assertThat(
            accounts.rows(
                "select text, name, email from notes join users u on u.id = user_id order by 1"))
        .containsExactly(
            "by Eli|Fay Wong|fay@example.org",
            "by Gus|Former staff|former@example.org",
            "by Hal|Hal|∅");
  }

  @Test
  void eachUnusableAnswerIsNamedByItsCellAndNothingChanges() {
    String before = project.read("layover.yml");
    ClientWorkbook workbook = values().answer("clients.kind", "P", "persn", "F", "company");

    workbook
        .load(project)
        .refused(
            "2 answers that cannot be used",
            "clients.kind!F",
            "\"persn\"",
            "Did you mean \"person\"",
            "\"company\"");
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
    ClientWorkbook.ask(project, "duplicates")
        .answer("clients", "4", "Merge", "5", "Merge")
        .load(project)
        .refused("no row of its group says Keep");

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
    ClientWorkbook.ask(project, "mapping")
        .answer("Mapping", "matters.title", "Approved", "clients.name", "approved")
        .load(project)
        .expect(0);
    project.edit("matters: {}", "matters: {fields: {title: {sql: upper(title)}}}");

    ClientWorkbook again = ClientWorkbook.ask(project, "mapping");

    assertThat(again.column("Mapping", "Answer")).containsOnlyOnce("Approved");
    assertThat(again.column("Mapping", "Since last time")).containsOnlyOnce("Changed");
  }

  @Test
  void badInputChangesNothing() {
    String before = project.read("layover.yml");
    Workbooks.write(
        project.folder.resolve("other.xlsx"), Map.of("Budget", List.of(List.of("Rent", 12))));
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
    return ClientWorkbook.ask(project, "values")
        .answer("clients.kind", "P", "person", "F", "FIRM", "no: #1", "person");
  }

  private void answerEverything() {
    values().load(project).expect(0);
    ClientWorkbook.ask(project, "duplicates")
        .answer("clients", "4", "Keep", "5", "Merge")
        .load(project)
        .expect(0);
    ClientWorkbook.ask(project, "findings")
        .type("clients", "2", "New value", "o'b\"@example.org")
        .answer("clients", "3", "Leave it out")
        .load(project)
        .expect(0);
  }

  private void assertThatTheAnswersArrived() {
    assertThat(
            fresh.rows(
                "select name, kind, email, tax_no, title from clients c left join matters on client_id = c.id order by email"))
        .containsExactly(
            "=HYPERLINK(\"x\")|person|a@example.org|TAX-1|∅",
            "Di Fox|person|di@example.org|TAX-5|Lease",
            "Bo Chen|firm|o'b\"@example.org|TAX-2|∅");
  }
}
