package dev.layover.connector.file;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.Scratch;
import dev.layover.testing.TestProject;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Text files as databases, Access and spreadsheets export them. */
class ExportsOfOtherProgramsTest {
  private static TestProject reading(String text, String keys) {
    return TestProject.reading(
        new TestProject(Scratch.folder()).write("t.csv", text).folder.toString(),
        "t: {" + keys + "}");
  }

  private static List<String> staged(TestProject project, String columns) {
    return project.backedUp().staging().rows("select " + columns + " from t order by row_id");
  }

  @Test
  void aDumpWithBackslashEscapesIsAskedAboutAndThenRead() {
    String dump = "id\tv\n1\t\\N\n2\tC:\\\\dir\n3\ta\\nb\\tc\n4\t\n5\t\\\\N\n";
    reading(dump, "").run("backup").refused("line 2", "escape: backslash", "escape: none");
    assertThat(
            staged(reading(dump + "6\t\"a\\\nb\\\tc\"\n", "escape: backslash, quote: none"), "v"))
        .containsExactly("∅", "C:\\dir", "a\nb\tc", "", "\\N", "\"a\nb\tc\"");
    assertThat(staged(reading(dump, "escape: none"), "v")).startsWith("\\N", "C:\\\\dir");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"\"say \\\"hi\\\", Bo\"|say \"hi\", Bo", "\"5\\\"\"|5\"", "a \\\"b\\\"|a \"b\""})
  void anEscapedQuoteIsAskedAboutAndThenRead(String example) {
    String text = "id,v\n1," + example.replaceFirst("\\|.*", "") + "\n";
    String value = example.replaceFirst(".*\\|", "");
    reading(text, "").run("backup").refused("line 2", "escape: backslash", "escape: quotes");
    assertThat(staged(reading(text, "escape: backslash"), "v")).containsExactly(value);
    assertThat(staged(reading(text + "2,C:\\dir\\new\n", "escape: quotes"), "v"))
        .containsExactly(value, "C:\\dir\\new");
  }

  @Test
  void aNullAmongNumbersNeedsNoSetting() {
    Database destination = Database.postgres("create table t (id int primary key, n int)");
    TestProject.ofFiles(destination, "t.csv", "id,n\n1,\\N\n2,5\n").backedUp().ok("restore");
    assertThat(destination.rows("select n from t order by id")).containsExactly("∅", "5");
  }

  @Test
  void backslashesThatCannotBeEscapesAreText() {
    String paths = "id\tv\n1\tC:\\temp\n2\tC:\\Users\n";
    assertThat(staged(reading(paths, ""), "v")).containsExactly("C:\\temp", "C:\\Users");
    reading(paths, "escape: backslash").run("backup").refused("line 3", "starts no escape");
    assertThat(staged(reading("id,v\n1,\"{\"\"a\"\":\"\"x\\\"\"y\"\"}\"\n", ""), "v"))
        .containsExactly("{\"a\":\"x\\\"y\"}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      name,Billing,/,city,zip/x,A,111            | name, billing_city, billing_zip
      name,Billing,Billing/name,city,zip/x,A,111 | name, billing_city, billing_zip
      name,town,weight/,,kg/x,A,111              | name, town, weight_kg
      name,town,price/,,$/x,A,111                | name, town, price
      """)
  void aSecondRowOfNamesIsNoRecord(String lines, String columns) {
    String text = lines.replace('/', '\n');
    reading(text, "").run("backup").refused("line 2", "header_rows: 2");
    assertThat(staged(reading(text, "header_rows: 2"), columns)).containsExactly("x|A|111");
    assertThat(staged(reading(text, "header_rows: 1"), "name")).hasSize(2);
  }

  @Test
  void aSpaceMayFollowEverySeparatorButThoseBeforeQuotes() {
    assertThat(staged(reading("id, a, b\n1, x,\"y, z\"\n", ""), "a, b")).containsExactly("x|y, z");
    assertThat(staged(reading("\"a\",\"b\"\n\"x\", y\n", ""), "b")).containsExactly(" y");
  }

  @Test
  void aFirstRecordWithGapsIsARecord() {
    assertThat(staged(reading("name,age,size\nAnn,n/a,NULL\nBo,3,4\nCy,5,6\n", ""), "name"))
        .hasSize(3);
  }

  @Test
  void aSpreadsheetsErrorInACsvFileIsNamed() {
    reading("id,v\n1,#REF!\n", "").run("backup").refused("#REF! on line 2", "error_cells: empty");
    assertThat(staged(reading("id,v\n1,#REF!\n2,#1\n", "error_cells: empty"), "v"))
        .containsExactly("∅", "#1");
  }

  @ParameterizedTest
  @CsvSource({
    "t.csv,UTF-16LE",
    "t.csv,UTF-16BE",
    "t.csv,UTF-32LE",
    "t.json,UTF-16LE",
    "t.jsonl,UTF-16LE"
  })
  void aByteOrderMarkNamesTheEncoding(String name, String encoding) throws IOException {
    String text = name.endsWith("csv") ? "id\tv\r\n1\tCafé 大\r\n" : "{\"v\": \"Café 大\"}";
    Path file =
        Files.writeString(
            Scratch.folder().resolve(name), "\uFEFF" + text, Charset.forName(encoding));
    assertThat(staged(TestProject.reading(file.toString(), "t: {}"), "v"))
        .containsExactly("Café 大");
  }

  @Test
  void accessValuesAndThousandsNeedNoSetting() {
    Database destination =
        Database.postgres(
            "create table t (id int primary key, active boolean, born date, at time, qty int, total numeric)");
    TestProject.ofFiles(
            destination,
            "t.csv",
            """
        id,active,born,at,qty,total
        1,-1,1/25/1968 0:00:00,12/30/1899 14:30:00,"1,500","1,234.50"
        2,0,2/3/1991 0:00:00,30.12.1899 9:05:00 PM,7,2
        3,,,12/30/1899,,
        """)
        .backedUp()
        .ok("restore");
    assertThat(destination.rows("select * from t order by id"))
        .containsExactly(
            "1|t|1968-01-25|14:30:00|1500|1234.50",
            "2|f|1991-02-03|21:05:00|7|2",
            "3|∅|∅|00:00:00|∅|∅");
  }

  @Test
  void aNotANumberInJsonIsRefusedWithoutTheParsersAdvice() {
    TestProject project = TestProject.ofFiles(Database.postgres(""), "t.jsonl", "{\"a\": NaN}");
    assertThat(project.run("backup").refused("line 1", "NaN").err()).doesNotContain("enable");
  }

  @Test
  void minusOneBesideOneAndATimeOnARealDayFail() {
    Database destination =
        Database.postgres("create table t (id int primary key, active boolean, at time)");
    TestProject.ofFiles(destination, "t.csv", "id,active,at\n1,-1,\n2,1,\n3,0,1/2/2024 9:00\n")
        .backedUp()
        .run("restore")
        .expect(1);
    assertThat(destination.rows("select id from t")).containsExactly("2");
  }
}
