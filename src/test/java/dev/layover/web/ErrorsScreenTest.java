package dev.layover.web;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ErrorsScreenTest extends ScreenTestBase {
  @Test
  void aCauseLeadsToItsRowsWhichAreFixedAndRetriedThere() {
    serveFirm();
    project.run("restore").expect(1);

    open("")
        .shows("6 rows failed or blocked", "client 4 2 2 0", "matter 8 4 0 4", "client_id → client")
        .press("See the errors")
        .shows("2 rows of client", "which block 4 other rows")
        .settled()
        .isAccessible();
    window
        .press("Fix the rows")
        .showsIn("#position", "1 to 2 of 2")
        .press("Set a value")
        .choose("email")
        .fill("dialog textarea", "new@example.org")
        .click("dialog fieldset label:last-child")
        .settled()
        .press("Set it")
        .lacks("dialog");
    window.press("Retry").press("Go on").shows("layover retry --only", "client 1");
    agreeToWrite();
    assertThat(destination.rows("select name from client order by 1"))
        .containsExactly("Ann", "Bo", "Cy");

    open("errors").press("Retry everything");
    agreeToWrite();
    open("errors").shows("No row is in error");
    assertThat(destination.number("select count(*) from matter")).isEqualTo(8);
  }

  @Test
  void aCheckInATerminalShowsItsFindings() {
    serveFirm();
    open("errors").shows("None has run yet");
    project.run("check").expect(1);

    open("errors")
        .shows("2 client have no email; they block 4 rows")
        .isAccessible()
        .press("Fix the rows")
        .showsIn("#position", "1 to 2 of 2")
        .showsIn("#grid", "Bo", "Di");
  }

  @Test
  void aConflictShowsBothValuesAndIsSettled() {
    serveFirm();
    project.run("restore").expect(1);
    destination.run("update client set name = 'Theirs' where name = 'Ann'");
    project.staging().run("update client set name = 'Ours' where id = 1");
    project.run("tweak").expect(1);

    open("errors")
        .shows("client row 1 name Ann Ours Take staging Theirs Take destination")
        .isAccessible()
        .press("Take staging")
        .shows("The values in staging would replace those in the destination.");
    agreeToWrite();

    assertThat(destination.rows("select name from client order by 1"))
        .containsExactly("Cy", "Ours");
  }

  @Test
  void rowsInDoubtAreSentOnlyWhenAskedFor() {
    serveFirm();
    project
        .staging()
        .run(
            "update client set status_referencecode = 'IN_DOUBT', status_subject = 'no answer' where id = 1");
    project
        .staging()
        .run(
            "update client set status_referencecode = 'IN_DOUBT', status_subject = 'another cause' where id = 3");

    open("errors")
        .shows("in doubt", "any that did arrive would be there twice")
        .isAccessible()
        .press("Send these again");
    agreeToWrite();

    assertThat(destination.rows("select name from client")).containsExactly("Ann");
  }
}
