package dev.layover.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.layover.testing.BrowserWindow;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

class SqlScreenTest extends ScreenTestBase {
  private static final String EDITOR = ".CodeMirror textarea";
  private static final String RUN = Keys.chord(Keys.CONTROL, Keys.ENTER);

  private BrowserWindow write(String script) {
    window.click(".CodeMirror").type(Keys.chord(Keys.CONTROL, "a"), Keys.DELETE, script);
    return window;
  }

  @Test
  void namesAreCompletedAndRowsAreShownAndExported() {
    serveFirm();

    open("sql")
        .type("select * from cli", Keys.chord(Keys.CONTROL, " "))
        .showsIn(".CodeMirror-hints", "client")
        .type(Keys.ENTER, " where ema", Keys.chord(Keys.CONTROL, " "))
        .showsIn(".CodeMirror-hints", "email");
    window
        .type(Keys.ENTER, " is null", RUN)
        .showsIn("#messages", "2 rows")
        .showsIn("#grid", "Bo", "Di")
        .isAccessible()
        .tabTo(".tabulator-tableholder")
        .tabTo(EDITOR);
    write("select * from matter m where m.")
        .showsIn(".CodeMirror-hints", "m.client_id")
        .type(Keys.ESCAPE);
    write("select '=1+' || i as formula from generate_series(1, 1500) i")
        .press("Run")
        .showsIn("#messages", "The first 1,000 rows")
        .press("Export")
        .choose("CSV")
        .press("Export");

    assertThat(window.downloaded("rows.csv").lines()).hasSize(1501).endsWith("'=1+1500");
    write("update client set name = 'x' returning *")
        .press("Export")
        .press("Export")
        .showsIn("#messages", "An export only reads");
    assertThat(staged("select id from client where name = 'x'")).isEmpty();
    assertThat(project.folder.resolve(".layover").toFile().list())
        .noneMatch(name -> name.contains("export"));
  }

  @Test
  void aQueryThatWritesRunsForEveryRowThoughFewAreShown() {
    serveFirm();
    project
        .staging()
        .run(
            "create table public.seen (n int); create function public.see(n int) returns int language sql as 'insert into public.seen values (n) returning n'");

    open("sql")
        .type("select see(i) from generate_series(1, 3000) i", RUN)
        .showsIn("#messages", "The first 1,000 rows");

    assertThat(staged("select count(*) from public.seen")).containsExactly("3000");
  }

  @Test
  void aCancelledOrFailedScriptChangesNothing() {
    serveFirm();
    open("sql");
    write("update client set name = 'x'; select pg_sleep(600)").type(RUN);
    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () ->
                staged(
                            "select 1 from pg_stat_activity where query = 'select pg_sleep(600)' and datname = current_database()")
                        .size()
                    == 1);

    window.press("Cancel").showsIn("#messages", "canceling statement", "Nothing was changed");
    write("update client set name = 'x';\nselect nope")
        .type(RUN)
        .showsIn("#messages", "line 2", "Nothing was changed")
        .isAccessible();

    assertThat(staged("select id from client where name = 'x'")).isEmpty();
  }

  @Test
  void aRecipeRunsAndAStatementJoinsTheEndOfThePlaybook() {
    serveFirm();
    project.write("playbook/90-first.sql", "update client set name = name || '-a';");

    open("sql")
        .choose("park")
        .press("Insert")
        .type("name", Keys.TAB, "client", Keys.TAB, "Ann", Keys.ENTER)
        .lacks("dialog")
        .press("Run")
        .showsIn("#messages", "1 row changed");
    write("update client set name = upper(name)")
        .press("Add to the playbook")
        .type("Shout names", Keys.ENTER)
        .press("Run the playbook")
        .press("Yes, go ahead")
        .showsIn("#stage", "Done");

    assertThat(staged("select name || batch_number from client where id < 3 order by id"))
        .containsExactly("ANN-A1000", "BO-A0");
  }
}
