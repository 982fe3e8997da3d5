package dev.layover.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.testing.Engine;
import dev.layover.testing.Practice;
import dev.layover.testing.TestProject;
import org.junit.jupiter.api.Test;

class ExportTest {
  private static final String QUERY =
      "select * from (values ('=1+1', -5.50, 9007199254740993, date '2024-01-15', true), ('', null, 1, '1850-01-01', false), (E'@a\\r\\x01_x0041_', 'NaN', 2, null, null), ('-5', 0, 3, null, null)) v(\"=t\", n, big, day, ok)";

  private final Practice practice = Practice.of(Engine.SQLITE, 2);
  private final TestProject project = practice.project();

  @Test
  void csvKeepsTextFromBeingRun() {
    assertThat(
            project.ok("sql", "--format", "csv", "update contacts set name = name; " + QUERY).out())
        .isEqualTo(
            "'=t,n,big,day,ok\r\n'=1+1,-5.50,9007199254740993,2024-01-15,true\r\n\"\",,1,1850-01-01,false\r\n\"'@a\r\001_x0041_\",NaN,2,,\r\n-5,0,3,,\r\n");
  }

  /** A formula would be refused on the way back, as one that was never calculated. */
  @Test
  void aWorkbookReadsBackAsItWasWritten() {
    project.ok("sql", "-o", "rows.xlsx", QUERY);

    TestProject back =
        TestProject.reading(
                project.folder.resolve("rows.xlsx").toString(), "rows_: {from: rows.xlsx}")
            .backedUp();

    assertThat(back.staging().rows("select t, n, big, day, ok from rows_ order by row_id"))
        .containsExactly(
            "=1+1|-5.5|9007199254740993|2024-01-15|t",
            "∅|∅|1|1850-01-01|f",
            "@a\r\001_x0041_|NaN|2|∅|∅",
            "-5|0|3|∅|∅");
  }

  @Test
  void aTextTooLongForACellIsRefusedAndLeavesNoFile() {
    project
        .run("sql", "-o", "long.xlsx", "select repeat('x', 40000) as body")
        .refused("40,000 characters in body", "--format csv");

    assertThat(project.folder.resolve("long.xlsx")).doesNotExist();
  }

  @Test
  void errorsListsEveryRowInTrouble() {
    project.staging().run("update contacts set email = 'none' where id = 101");
    project.run("restore").expect(1);

    JsonNode rows = project.ok("errors", "--format", "json").json();

    assertThat(rows.findValuesAsText("state"))
        .containsExactly("failed", "blocked", "blocked", "blocked");
    assertThat(project.ok("errors", "contacts", "--format", "csv").out())
        .startsWith(
            "table,row_id,key,source,state,code,message,log\r\ncontacts,1,101,source,failed,");
  }
}
