package dev.layover.web;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

class RowsScreenTest extends ScreenTestBase {
  private static final String GRID = ".tabulator-tableholder";

  private static String cell(int row, int column) {
    return ".tabulator-row:nth-child(%d) [tabulator-field=c%d]".formatted(row, column);
  }

  private void select(int firstRow, int rows) {
    window.click(cell(firstRow, 3));
    IntStream.range(1, rows).forEach(i -> window.type(Keys.chord(Keys.SHIFT, Keys.ARROW_DOWN)));
    window.showsIn("#selection", rows + " row");
  }

  @Test
  void filtersSortsAndPagesPastOneScan() {
    serve(
        "create table t (id int primary key, note text); insert into t select i, case when i % 1000 > 0 then '50%_' || i end from generate_series(1, 5150) i",
        "create table t (id int primary key, note text)", "tables: {t: {}}");
    project.staging().run("update t set note = 'mended' where id = 77");

    open("rows")
        .showsIn("#position", "Rows 1 to 100 of 5,150")
        .press("id")
        .settled()
        .press("id")
        .showsIn(cell(1, 2), "5150");
    for (int page = 1; page <= 51; page++) {
      window.press("Next").showsIn("#position", "Rows %,d to".formatted(page * 100 + 1));
    }
    assertThat(window.text(cell(1, 2))).isEqualTo("50");
    window
        .fill("[data-filter=note]", "null", Keys.ENTER)
        .showsIn("#position", "of 5")
        .fill("[data-filter=id]", ">= 4000", Keys.ENTER)
        .showsIn("#position", "1 to 2 of 2");
    assertThat(window.text("#command"))
        .contains("note is null", "id >= '4000'", "order by id desc");
    window
        .press("Clear 2 filters")
        .showsIn("#position", "5,150")
        .fill("[data-filter=note]", "0%_515", Keys.ENTER)
        .showsIn("#position", "1 to 2 of 2");
    window
        .press("Clear 1 filter")
        .showsIn("#position", "5,150")
        .click("#changed")
        .showsIn("#position", "1 to 1 of 1")
        .showsIn("mark", "mended")
        .isAccessible();
    assertThat(window.script("return document.querySelector('mark').title"))
        .isEqualTo("As backed up: 50%_77");
    window
        .fill("#where", "nope = 1", Keys.ENTER)
        .showsIn("#problem", "column \"nope\" does not exist")
        .isAccessible();
  }

  @Test
  void aCellIsEditedFromTheKeyboardAndKeepsItsLineEnds() {
    serveFirm();
    project.staging().run("update client set name = E'Bo\\r\\nLtd' where id = 2");

    open("rows?table=client")
        .tabTo(GRID)
        .type(Keys.ARROW_DOWN, Keys.ARROW_RIGHT, Keys.ARROW_RIGHT, Keys.ARROW_RIGHT, Keys.ENTER)
        .showsIn("dialog", "name of row 2", "As backed up: Bo")
        .isAccessible();
    window
        .type(Keys.chord(Keys.CONTROL, Keys.END), " & O'Neil", Keys.chord(Keys.CONTROL, Keys.ENTER))
        .lacks("dialog")
        .showsIn(cell(2, 3), "Bo ↵ Ltd & O'Neil");
    window
        .type(Keys.ARROW_RIGHT, Keys.ARROW_RIGHT, Keys.ENTER)
        .showsIn("dialog", "since of row 2")
        .type("01/02/2020")
        .press("Save")
        .showsIn("dialog", "in this form: 2027-01-31");
    window.fill("dialog textarea", "2020-02-01").press("Save").lacks("dialog");

    assertThat(project.staging().one("select name || since from client where id = 2"))
        .isEqualTo("Bo\r\nLtd & O'Neil2020-02-01");
  }

  @Test
  void anEditOfARowThatHasChangedIsRefusedAndNothingIsLost() {
    serveFirm();
    open("rows?table=client");
    project.staging().run("update client set email = 'theirs@example.org' where id = 1");

    window
        .click(cell(1, 3))
        .type(Keys.ENTER)
        .fill("dialog textarea", "Mine")
        .press("Save")
        .showsIn("dialog", "This row has changed since");

    assertThat(window.script("return document.querySelector('dialog textarea').value"))
        .isEqualTo("Mine");
    assertThat(project.staging().one("select name || email from client where id = 1"))
        .isEqualTo("Anntheirs@example.org");
    window
        .press("Save")
        .showsIn("dialog", "This row has changed since")
        .press("Cancel")
        .showsIn(cell(1, 4), "theirs@");
    select(1, 3);
    project.staging().run("update client set name = 'Cyrus' where id = 3");
    window
        .press("Park")
        .press("Move them")
        .showsIn("dialog", "Some of these rows have changed")
        .press("Cancel");
    assertThat(staged("select distinct batch_number from client")).containsExactly("0");
    project.staging().run("update client set name = 'Diana' where id = 4");
    window
        .press("Group")
        .click("dialog fieldset label:last-child")
        .settled()
        .press("Move them")
        .showsIn("dialog", "Some of these rows have changed")
        .press("Cancel");
    window
        .click(cell(1, 3))
        .type(Keys.ENTER)
        .fill("dialog textarea", "Mine")
        .press("Save")
        .lacks("dialog");
    assertThat(project.staging().one("select name || email from client where id = 1"))
        .isEqualTo("Minetheirs@example.org");
  }

  @Test
  void aSelectionIsParkedGroupedExcludedAndMerged() {
    serveFirm();
    open("rows?table=matter");
    select(2, 2);
    window
        .press("Park")
        .isAccessible()
        .press("Move them")
        .lacks("dialog")
        .showsIn(cell(2, 1), "parked");
    window
        .fill("[data-filter=client_id]", ">2", Keys.ENTER)
        .showsIn("#position", "of 4")
        .press("Group")
        .click("dialog fieldset label:last-child")
        .showsIn("dialog", "All 4 rows")
        .press("Move them")
        .lacks("dialog");
    assertThat(staged("select concat(batch_number, '/', batch_group) from matter order by id"))
        .containsExactly("0/0", "1000/0", "1000/0", "0/0", "0/1", "0/1", "0/1", "0/1");

    open("rows?table=client");
    select(4, 1);
    window
        .press("Exclude")
        .fill("dialog input", "--left us")
        .press("Go on")
        .shows("client 1 matter 2", "It writes to no destination");
    assertThat(staged("select id from client where row_exclusion <> ''")).isEmpty();
    window.press("Yes, go ahead").showsIn("#stage", "Done");
    assertThat(staged("select row_exclusion from matter where client_id = 4"))
        .containsOnly("--left us (under client)");

    open("rows?table=client");
    select(1, 2);
    window
        .press("Merge")
        .shows("The row that stays is row_id 1")
        .press("Yes, go ahead")
        .showsIn("#stage", "Done");
    assertThat(staged("select row_merged_into from client where id = 2")).containsExactly("1");
  }

  @Test
  void aWideTableShowsSomeColumnsAtATime() {
    String table =
        IntStream.range(0, 400)
            .mapToObj(i -> "c" + i + " int default " + i)
            .collect(joining(", ", "create table t (id int primary key, ", ");"));
    serve(table + "insert into t (id) values (1)", table, "tables: {t: {}}");

    open("rows")
        .shows("Columns 1 to 40 of 409")
        .press("Later columns")
        .shows("Columns 41 to 80")
        .fill("#grid [type=search]", "c39", "9")
        .shows("Columns 1 to 1 of 1")
        .showsIn(cell(1, 402), "399")
        .isAccessible();
  }
}
