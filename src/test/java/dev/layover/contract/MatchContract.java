package dev.layover.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A destination that has data already. */
interface MatchContract extends OnEngine {
  String PEOPLE = "create table people (id serial primary key, email text, name text, phone text);";

  private Database destination() {
    return engine()
        .make(
            PEOPLE
                + "insert into people (email, name, phone) values ('ÉVA@x', 'theirs', '1'), ('twin@x', 't1', null), ('twin@x', 't2', null), ('', 'blank', null)");
  }

  private static TestProject project(Database destination, String keys) {
    return TestProject.of(
            Database.sqlite(
                "create table people (id integer primary key, email text, name text, phone text);"
                    + "insert into people values (1, 'éva@x', 'ours', ''), (2, 'twin@x', 'twin', null), (3, '', 'no key', null), (4, 'new@x', 'first', '4'), (5, 'NEW@x', 'second', null)"),
            destination,
            "tables:\n  people: {" + keys + "}\n")
        .backedUp();
  }

  private static String states(TestProject project) {
    return String.join(
        " ",
        project
            .staging()
            .rows(
                "select coalesce(status_referencecode, layover.state(people)) from people order by id"));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 100})
  default void updateFillsInAndASecondRowWithOtherValuesDoesNotTakeTheFirstsRecord(int chunkRows) {
    Database destination = destination();
    List<String> before = destination.rows("select * from people order by id");
    TestProject project =
        project(destination, "match: {by: [email], then: update, ignore_case: true}")
            .set("chunk_rows: " + chunkRows);

    project.run("restore", "--threads", "8").expect(1);

    assertThat(states(project)).isEqualTo("matched MATCH_AMBIGUOUS created created MATCH_SHARED");
    assertThat(
            destination.rows(
                "select email, name, phone from people where id = 1 or id > 4 order by id"))
        .containsExactly("ÉVA@x|ours|1", "|no key|∅", "new@x|first|4");
    assertThat(project.run("tweak").out()).contains("nothing to send");

    project.ok("undo", "--yes");
    assertThat(destination.rows("select * from people order by id")).isEqualTo(before);
    assertThat(states(project)).isEqualTo("pending pending pending pending pending");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      match: {by: email, then: link, ignore_case: true}, create: false    | matched MATCH_AMBIGUOUS NO_MATCH NO_MATCH NO_MATCH | theirs/1
      match: {by: email, then: skip, ignore_case: true}                   | SKIPPED MATCH_AMBIGUOUS created created SKIPPED   | theirs/1
      match: {by: email, then: error, ignore_case: true}                  | MATCH_FOUND MATCH_AMBIGUOUS created created MATCH_FOUND | theirs/1
      match: {by: email, then: update, ignore_case: true, copy_empty: true} | matched MATCH_AMBIGUOUS created created MATCH_SHARED | ours/
      """)
  default void eachChoiceDoesWhatItSays(String keys, String states, String first) {
    Database destination = destination();
    TestProject project = project(destination, keys);

    project.run("restore").expect(1);

    assertThat(states(project)).isEqualTo(states);
    assertThat(destination.one("select name, phone from people where id = 1").replace('|', '/'))
        .isEqualTo(first);
  }

  @Test
  default void withoutIgnoreCaseTheColumnsCollationDecides() {
    Database destination = destination();
    boolean caseBlind =
        destination.number("select count(*) from people where email = 'TWIN@X'") > 0;
    TestProject project = project(destination, "match: {by: email}");

    project.run("restore").expect(1);

    assertThat(states(project))
        .isEqualTo(
            caseBlind
                ? "matched MATCH_AMBIGUOUS created created MATCH_SHARED"
                : "created MATCH_AMBIGUOUS created created created");
  }
}
