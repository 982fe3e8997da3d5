package dev.layover.profile;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.testing.ClientWorkbook;
import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ProfileTest {
  private final Database old =
      Database.postgres(
          """
      create table clients (id int primary key, name text, email text, born text, kind text, fee text, secret text);
      insert into clients select i, 'Client ' || translate(i::text, '0123456789', 'abcdefghij'), 'c' || i || '@example.org', '2' || i % 9 || '/03/19' || 50 + i, (array['Firm', 'Person'])[1 + i % 2], i || ',50', 'S-' || i % 7 || '-hidden' from generate_series(1, 40) i;
      update clients set born = '31/02/1966', name = 'RenÃ©e <b>Lefort</b>' where id = 1;
      update clients set email = 'ask Bo', kind = 'firm', secret = ' S-9-hidden' where id = 2;
      update clients set email = null, name = 'CLIENT, d' where id = 4;
      update clients set born = null, kind = '=1+1' where id in (3, 4);
      create table matters (number text, client_id int, opened date);
      insert into matters select 'M' || i, i + 30, date '2020-01-01' + i from generate_series(1, 12) i;
      update matters set opened = '1899-12-30' where number = 'M1'""");
  private final TestProject project =
      TestProject.reading(old.url(), "clients: {sensitive: [secret]}\n  matters: {}").backedUp();

  @Test
  void theCountsAreThoseThatTheSourceGives() {
    for (JsonNode table : project.ok("profile", "--json").json().get("tables")) {
      for (JsonNode column : table.get("columns")) {
        String name = column.get("column").asText();
        assertThat(table.get("rows") + "|" + column.get("filled") + "|" + column.get("distinct"))
            .as(name)
            .isEqualTo(
                old.one(
                    "select count(*), count("
                        + name
                        + "), count(distinct "
                        + name
                        + ") from "
                        + table.get("table").asText()));
      }
    }
  }

  @Test
  void textsAreToldApartAndDirtIsFound() {
    assertThat(project.ok("profile").out())
        .containsPattern("email +emails +97% +39")
        .containsPattern("born +dates as text, date_order dmy")
        .containsPattern("kind +pick list.*(Firm|Person) \\(\\d+\\)")
        .containsPattern("fee +numbers as text, decimal_mark , .* 1.50? to 40.50?")
        .containsPattern("opened +dates .* 2020-01-03 to 2020-01-13")
        .contains(
            "born, 1 row: an impossible date, such as \"31/02/1966\"",
            "name, 1 row: garbled by a wrong encoding",
            "email, 1 row: not like the other emails, such as \"ask Bo\"",
            "kind, 1 row: a commoner value in another letter case, such as \"firm\"",
            "opened, 1 row: a date that stands for none");
  }

  @Test
  void keysReferencesOrphansAndDuplicatesAreFoundWithNoneDeclared() {
    assertThat(project.ok("profile").out())
        .contains(
            "matters: 12 rows. Key: number (likely)",
            "client_id refers to clients",
            "with 2 orphans, such as \"41\", \"42\"",
            "Likely duplicates: 1 group");
  }

  @Test
  void excludedRowsAreLeftOut() {
    project.staging().run("update matters set row_exclusion = 'orphan' where client_id > 40");

    JsonNode table = project.ok("profile", "matters", "--json").json().at("/tables/0");

    assertThat(
            table.get("rows")
                + " "
                + table.get("left_out")
                + " "
                + table.at("/references/0/orphans"))
        .isEqualTo("10 2 0");
  }

  @Test
  void noFormShowsASensitiveValueOrRunsTheData() {
    project.ok("profile", "-o", "p.html");
    project.ok("profile", "-o", "p.xlsx");
    ClientWorkbook workbook = new ClientWorkbook(project.folder.resolve("p.xlsx"));

    assertThat(
            List.of(
                project.ok("profile").out(),
                project.ok("profile", "--json").out(),
                project.read("p.html"),
                workbook.sheets.toString()))
        .allSatisfy(
            text -> assertThat(text).contains("31/02/1966", "=1+1").doesNotContain("-hidden"));
    assertThat(project.read("p.html")).contains("&lt;b&gt;Lefort").doesNotContain("<b>Lefort");
    assertThat(workbook.formulas).isZero();
  }

  @Test
  void documentsAreCountedWithThoseThatAreMissing() {
    TestProject files =
        TestProject.reading(
                Database.sqlite(
                        "create table wills (id integer primary key, file text); insert into wills values (1, 'a.txt'), (2, 'b.txt'), (3, 'lost.txt')")
                    .url(),
                "wills: {attachments: {from: {path: file, folder: docs}}}")
            .write("docs/a.txt", "12345")
            .write("docs/b.txt", "123");
    files.run("backup");

    JsonNode documents = files.ok("profile", "--json").json().at("/documents/0");

    assertThat(
            Stream.of("files", "bytes", "largest", "missing")
                .map(key -> documents.get(key).asInt()))
        .containsExactly(3, 8, 5, 1);
  }

  @Test
  void badInputWritesNothing() {
    project.run("profile", "client", "-o", "p.html").refused("clients");
    project.run("profile", "-o", "p.pdf").refused(".html", ".xlsx");
    TestProject.reading(old.url(), "clients: {}").run("profile").refused("layover backup");

    assertThat(project.folder).isDirectoryNotContaining("glob:**/p.*");
  }
}
