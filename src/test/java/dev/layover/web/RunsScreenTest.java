package dev.layover.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.layover.sql.Sql;
import dev.layover.testing.Spawned;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;

class RunsScreenTest extends ScreenTestBase {
  /** Each matter waits for a lock that the test may hold. */
  private static final String HELD_UP =
      TABLES.formatted("")
          + """
          create function wait() returns trigger language plpgsql as $$ begin perform pg_advisory_xact_lock_shared(1); return new; end $$;
          create trigger wait before insert on matter for each row execute function wait();""";

  private static final String SMALL_CHUNKS = "chunk_rows: 2\ntables: {client: {}, matter: {}}\n";

  @Test
  void aWriteNamesItsDestinationAsksFirstAndCanBeUndone() {
    serveFirm();

    open("runs")
        .isAccessible()
        .choose("restore: Create the rows of each table's lowest batch.")
        .press("Choose options")
        .fill("textarea", "client")
        .shows("layover restore client")
        .isAccessible()
        .press("Go on");
    window
        .shows("To create", "client 4", "Go ahead?")
        .showsIn(
            "#stage",
            StringUtils.substringAfterLast(destination.url(), "/").replaceFirst("\\?.*", ""))
        .isAccessible()
        .press("No")
        .shows("Nothing was written");
    assertThat(destination.number("select count(*) from client")).isZero();
    window.press("Start it again");
    agreeToWrite().shows("2 created", "2 failed").isAccessible();
    assertThat(destination.number("select count(*) from client")).isEqualTo(2);

    open("runs").press("Run 2").press("Undo this run").shows("To delete");
    agreeToWrite();
    assertThat(destination.number("select count(*) from client")).isZero();
  }

  @Test
  void aDryRunThatIsSkippedStillLeadsToTheQuestion() {
    serve(TABLES.formatted("") + ROWS, TABLES.formatted(""), "tables: {client: {}, matter: {}}");
    open("command?name=restore");
    try (Sql holder = project.staging().connector().get()) {
      holder.execute("begin; lock table stage.matter");
      window.press("Go on").press("Skip the dry run").shows("Go ahead?");
    }
    assertThat(window.text("main")).doesNotContain("What it would do");
    assertThat(destination.number("select count(*) from client")).isZero();

    agreeToWrite();

    assertThat(destination.number("select count(*) from matter")).isEqualTo(8);
  }

  @Test
  void anAgreementLapsesWhenARunOrAnEditComesBetween() {
    serveFirm();
    project.run("restore", "client").expect(1);
    open("command?name=undo").press("Go on").shows("To undo run 2", "Go ahead?");
    project.run("restore", "matter").expect(1);

    window
        .press("Yes, write to new")
        .showsIn("dialog", "have changed since this was shown")
        .press("Close")
        .press("Look again")
        .shows("To undo run 3");

    window.shows("Go ahead?");
    project.staging().run("update client set name = 'Anne' where id = 1");
    window.press("Yes, write to new").showsIn("dialog", "have changed since this was shown");
    assertThat(destination.number("select count(*) from matter")).isEqualTo(4);
  }

  @Test
  void aDeltaDeletesNoMoreThanWasAgreedTo() {
    serve(TABLES.formatted("") + ROWS, TABLES.formatted(""), "tables: {client: {}, matter: {}}");
    project.ok("restore");
    open("command?name=delta")
        .click("[name='--delete']")
        .press("Go on")
        .showsIn("dialog", "with --at-most")
        .press("Close")
        .fill("[name='--at-most']", "1")
        .press("Go on")
        .shows("Go ahead?");
    source.run("delete from matter where id > 6");

    window.press("Yes, write to new").shows("more than --at-most 1 allows");

    assertThat(destination.number("select count(*) from matter")).isEqualTo(8);
  }

  @Test
  void aRunFromATerminalShowsLiveAndCanBeStopped() {
    serve(TABLES.formatted("") + ROWS, HELD_UP, SMALL_CHUNKS);
    project.staging().run("update matter set batch_number = 5, batch_group = 7");
    open("");
    Spawned restore;
    try (Sql holder = destination.connector().get()) {
      holder.execute("select pg_advisory_lock(1)");
      restore = project.spawn(List.of(), "restore", "--threads", "1");

      window
          .shows(
              "Run 2 is under way",
              "matter 0 of 8 rows",
              "Batch 5 Group 7",
              "2 rows of 1 parent",
              "Parents: client #1",
              "Time left")
          .isAccessible();
      assertThat(project.ok("status").out())
          .contains("in batch 5, group 7, with 1 parent in flight");
      window.press("Stop the run");
      await()
          .atMost(Duration.ofMinutes(1))
          .until(restore::errorsSoFar, text -> text.contains("Asked to stop"));
    }

    restore.finish().expect(3);
    window.shows("A restore was interrupted");
    assertThat(destination.number("select count(*) from matter")).isEqualTo(2);
    project.run("runs", "2", "--stop").refused("not under way");
    project.ok("restore");
    assertThat(destination.rows("select title from matter")).hasSize(8).doesNotHaveDuplicates();
  }

  @Test
  void aRunThatWasStartedHereOutlivesTheBrowserAndTheConsole() {
    serve(TABLES.formatted("") + ROWS, HELD_UP, SMALL_CHUNKS);
    try (Sql holder = destination.connector().get()) {
      holder.execute("select pg_advisory_lock(1)");
      open("")
          .press("Restore")
          .press("Yes, write to new")
          .shows("is under way", "matter 0 of 8 rows");
      window.open(URI.create("about:blank"));
      console.close();
    }

    await()
        .atMost(Duration.ofMinutes(2))
        .until(() -> staged("select state from layover.run where id = 2").equals(List.of("done")));
    assertThat(destination.number("select count(*) from matter")).isEqualTo(8);
  }

  @Test
  void aProcedureTakesItsVariablesAndItsArtifactsAndTheReportAreDownloads() {
    serve(
        TABLES.formatted("") + ROWS,
        TABLES.formatted(""),
        """
        tables: {client: {}, matter: {}}
        procedures:
          cutover:
            variables: {Who: {default: nobody}}
            steps: [restore, {script: note.py}]
        """);
    project.write(
        "note.py",
        "print('noted')\nopen(pb.artifact_path('who.html'), 'w').write(pb.variables['Who'])\n");
    String who = "a \"b\" \\n @c #d";

    open("runs")
        .fill("[data-prefix='Who=']", who)
        .press("Run cutover")
        .shows("Its steps restore script: note.py");
    project.write("note.py", project.read("note.py") + "# changed\n");
    window
        .press("Yes, write to new")
        .showsIn("dialog", "have changed since this was shown")
        .press("Close")
        .press("Look again")
        .lacks("#stage [data-body*='1']");
    agreeToWrite();
    open("runs/2").shows("restore done", "noted").isAccessible().click("a[href*=artifact]");
    assertThat(window.downloaded("who.html")).isEqualTo(who);

    open("").press("Verify").showsIn("#stage", "Done");
    open("runs").press("Report").shows("Complete and verified").press("Download report.html");
    assertThat(window.downloaded("report.html")).contains("Complete and verified");
  }

  @Test
  void aScheduleShowsItsNextAndLastRunsAndIsPaused() {
    serveFirm(
        "tables: {client: {}}\nprocedures: {often: {schedule: {cron: '*/2 * * * * *', time_zone: Asia/Tokyo}, steps: [{sql: select 1}]}}\n");

    open("runs")
        .shows("Asia/Tokyo", "+09:00", "run often")
        .isAccessible()
        .press("Pause")
        .shows("paused", "Done.");

    assertThat(project.ok("schedules", "--json").json().at("/schedules/0/paused").asBoolean())
        .isTrue();
  }
}
