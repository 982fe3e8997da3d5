package dev.layover.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.ServedConsole;
import dev.layover.testing.TestProject;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

class RecordScreenTest extends ScreenTestBase {
  @Test
  void aRecordShowsItsValuesLogAndRelatives() {
    serveFirm();
    project.staging().run("update client set name = 'Anne' where id = 1");
    project.run("restore").expect(1);

    open("record?table=client")
        .fill("[name=key]", "1", Keys.ENTER)
        .shows(
            "layover trace client 1",
            "name Ann Anne changed",
            "run 2: created",
            "Last sent",
            "2 rows of matter, by client_id")
        .isAccessible();
    window.press("2").shows("Row 2 of matter", "1 row of client, by client_id");
    open("record?table=client&key=77").shows("No row of client has the key").isAccessible();
  }

  @Test
  void aStoredFileIsOnlyDownloaded() {
    source =
        Database.postgres(
            "create table note (id int primary key, name text, body bytea); insert into note values (1, 'a b.html', '<script>alert(1)</script>')");
    project =
        TestProject.reading(source.url(), "note: {attachments: {from: {blob: body, name: name}}}")
            .backedUp();
    console = new ServedConsole(project);

    open("record?table=note&key=1").press("a b.html");

    assertThat(window.downloaded("a b.html")).isEqualTo("<script>alert(1)</script>");
    assertThat(window.text("h1")).isEqualTo("Record");
  }

  @Test
  void dataAndNamesStayTextAndShowNoSecret() {
    String markup = "<img src=x id=injected>";
    source =
        Database.postgres(
            "create table t (id int primary key, note text); insert into t select i, '"
                + markup
                + " hunter2&<hunter2>' from generate_series(1, 2) i");
    destination =
        Database.postgres(
            "create table t (id int primary key, note text, \"" + markup + "\" text)");
    project =
        TestProject.of(source, destination, "tables: {t: {}}")
            .edit(
                "connections:\n",
                "connections:\n  other: {url: \"postgresql://db/other\", password: \"hunter2&<hunter2>\"}\n")
            .backedUp();
    project.staging().run("alter table t add \"" + markup + "\" text");
    console = new ServedConsole(project);

    for (String path :
        List.of("rows", "record?table=t&key=1", "mapping", "profile?table=t", "sql")) {
      open(path);
      if (path.equals("sql")) {
        window.type("select * from t").press("Run");
      }
      window.shows(markup).settled().lacks("#injected");
      assertThat(window.script("return document.documentElement.outerHTML"))
          .asString()
          .as(path)
          .doesNotContain("hunter2");
    }
    open("rows")
        .click("[tabulator-field=c3].tabulator-cell")
        .type(Keys.ENTER)
        .showsIn("dialog", "can be changed only with SQL")
        .lacks("dialog textarea");
  }
}
