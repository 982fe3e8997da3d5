package dev.layover.connector.file;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Scratch;
import dev.layover.testing.TestProject;
import dev.layover.testing.Workbooks;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Workbooks as other programs write them, and as people lay them out. */
class WorkbookLayoutsTest {
  private static final String SHEET = "xl/worksheets/sheet1.xml";

  /** Rows and cells that do not give their places. A slash ends a row, and a comma a cell. */
  private static String rows(String text) {
    return Arrays.stream(text.split("/"))
        .map(
            row ->
                Arrays.stream(row.split(",", -1))
                    .map(WorkbookLayoutsTest::cell)
                    .collect(joining("", "<row>", "</row>")))
        .collect(joining());
  }

  private static String cell(String value) {
    return value.isEmpty()
        ? "<c/>"
        : value.matches("\\d+")
            ? "<c><v>" + value + "</v></c>"
            : "<c t='inlineStr'><is><t>" + value + "</t></is></c>";
  }

  private static Map<String, String> merged(String rows, String... ranges) {
    Map<String, String> parts = Workbooks.parts(false, rows(rows));
    String merges =
        Arrays.stream(ranges).map(range -> "<mergeCell ref='" + range + "'/>").collect(joining());
    parts.put(
        SHEET,
        parts
            .get(SHEET)
            .replace("</sheetData>", "</sheetData><mergeCells>" + merges + "</mergeCells>"));
    return parts;
  }

  private static TestProject reading(Map<String, String> parts, String keys) {
    return TestProject.reading(
        Workbooks.zip(Scratch.folder().resolve("t.xlsx"), parts).toString(), "t: {" + keys + "}");
  }

  private static List<String> staged(TestProject project, String columns) {
    return project.backedUp().staging().rows("select " + columns + " from t order by row_id");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Sheet", "Sheet1", "Data"})
  void anOnlySheetWithNoPlacesAndNoStylesIsReadByItsName(String sheet) {
    Map<String, String> parts = Workbooks.parts(false, rows("name,city/Ann,Oslo/Bob,/Cy,Bern"));
    parts.remove("xl/styles.xml");
    parts.put("xl/workbook.xml", parts.get("xl/workbook.xml").replace("Sheet1", sheet));
    assertThat(staged(reading(parts, "from: t.xlsx/" + sheet), "name, city"))
        .containsExactly("Ann|Oslo", "Bob|∅", "Cy|Bern");
  }

  @Test
  void aSourceMayBeOneSheet() {
    Path file = Workbooks.byHand(Scratch.folder().resolve("t.xlsx"), false, rows("name/Ann"));
    assertThat(staged(TestProject.reading(file + "/Sheet1", "t: {}"), "name"))
        .containsExactly("Ann");
    TestProject.reading(file + "/Other", "t: {}")
        .run("backup")
        .refused("no sheet or list", "Sheet1");
  }

  @Test
  void isoDatesAndHoursInCapitalsAreRead() {
    Map<String, String> parts =
        Workbooks.parts(
            false,
            rows("a,b,c,d,e,f")
                + "<row><c t='d' s='1'><v>2024-03-05T00:00:00</v></c><c t='d'><v>2024-03-05T14:29:59.9999997Z</v></c>"
                + "<c t='d' s='2'><v>1899-12-30T09:05:00</v></c><c t='d'><v>09:05:00</v></c><c s='4'><v>1.5</v></c><c s='1'><v>0.75</v></c></row>");
    parts.put("xl/styles.xml", parts.get("xl/styles.xml").replace("00000", "[HH]:MM:SS"));
    assertThat(staged(reading(parts, ""), "a, pg_typeof(a), b, c, d, e, f"))
        .containsExactly("2024-03-05|date|2024-03-05 14:30:00|09:05:00|09:05:00|36:00:00|18:00:00");
  }

  @Test
  void sharedTextsAreJoinedWithoutTheirPhoneticGuides() {
    Map<String, String> parts =
        Workbooks.parts(
            false, rows("a,b") + "<row><c t='s'><v>1</v></c><c t='s'><v>0</v></c></row>");
    parts.put(
        "xl/sharedStrings.xml",
        "<sst><si><t>東京</t><rPh><t>トウキョウ</t></rPh></si><si><r><rPr><b/></rPr><t>R </t></r><r><t>&amp; D</t></r></si></sst>");
    assertThat(staged(reading(parts, ""), "a, b")).containsExactly("R & D|東京");
  }

  @Test
  void aValueMergedDownIsInEachOfItsRowsAndMakesNoRow() {
    Map<String, String> parts =
        merged("id,team,name/1,Red,a/2,,b/3,,c/4,,d/5,Blue,e/,,", "B6:B7", "B2:B4", "A6:A7");
    assertThat(staged(reading(parts, ""), "id, team"))
        .containsExactly("1|Red", "2|Red", "3|Red", "4|∅", "5|Blue");
  }

  @Test
  void aMergedHeaderOfTwoRowsIsJoined() {
    Map<String, String> parts =
        merged(
            "name,Billing,,Shipping,/,city,zip,city,zip/x,A,111,B,222", "A1:A2", "B1:C1", "D1:E1");
    assertThat(
            staged(
                reading(parts, ""), "name, billing_city, billing_zip, shipping_city, shipping_zip"))
        .containsExactly("x|A|111|B|222");
  }

  @Test
  void aHeaderThatMayHaveTwoRowsIsAskedAbout() {
    TestProject project = reading(merged("id,Name,/no,first,last/a,Ann,Lee", "B1:C1"), "limit: 9");
    project.run("backup").refused("line 2", "header_rows: 2");
    assertThat(staged(project.edit("limit: 9", "header_rows: 2"), "id_no, name_first, name_last"))
        .containsExactly("a|Ann|Lee");
  }

  @Test
  void yearsUnderAMergedNameAreNoRecord() {
    reading(merged("Name,Revenue,/,2022,2023/Acme,10,20", "B1:C1"), "")
        .run("backup")
        .refused("line 2", "header_rows: 2");
  }

  @Test
  void anErrorCellIsNoValue() {
    Map<String, String> parts =
        Workbooks.parts(
            false,
            rows("id,n/1,7") + "<row><c><v>2</v></c><c t='e'><f>NA()</f><v>#N/A</v></c></row>");
    reading(parts, "").run("backup").refused("#N/A in Sheet1!B3", "error_cells: empty");
    for (String key : List.of("error_cells: empty", "null_text: '#N/A'")) {
      assertThat(staged(reading(parts, key), "id, n + 1")).containsExactly("1|8", "2|∅");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "<row><c><v>1</v></row>",
        "<row><c t='s'><v>9</v></c></row>",
        "<row><c><v>&x;</v></c></row>",
        "<row><c r='ZZZZZZZZ1'/></row><row><c><v>1</v></c></row>"
      })
  void aBrokenSheetIsCalledDamaged(String row) {
    reading(Workbooks.parts(false, row), "from: t.xlsx/Sheet1")
        .run("backup")
        .refused("t.xlsx is damaged");
  }
}
