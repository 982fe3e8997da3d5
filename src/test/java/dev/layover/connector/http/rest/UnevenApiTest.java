package dev.layover.connector.http.rest;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.Extended;
import dev.layover.testing.TestProject;
import dev.layover.testing.api.RedmineSimulator;
import dev.layover.testing.api.Simulator;
import dev.layover.text.Json;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An API that shows records otherwise than it takes them, and lists or reads only some. */
@Extended
class UnevenApiTest {

  private static final String ITEM = "item: \"/issues/{id}.json\"";

  private final RedmineSimulator api = new RedmineSimulator();

  @AfterEach
  void stop() {
    api.close();
  }

  private TestProject project(String columns, String rows, String keys, String tableKeys) {
    Database source =
        Database.sqlite(
            "create table t (id integer primary key, subject text"
                + columns
                + "); insert into t values "
                + rows);
    return TestProject.between(
            Json.write(source.url()),
            api.connection(
                "settle_time: 0s, assume_no_comments: true, resources: {/issues.json: {wrap: issue, "
                    + keys
                    + "}}"),
            "tables: {t: {to: /issues.json, " + tableKeys + "}}")
        .backedUp();
  }

  private List<String> stored(String field) {
    return api.issues().stream().map(issue -> issue.path(field).asText()).toList();
  }

  /** Fault 103. */
  @Test
  void aPutKeepsTheFieldsThatTheApiShowsUnderOtherNames() {
    TestProject project =
        project(
            ", assigned_to_id int, parent_issue_id int references t, asset text",
            "(1, 'parent', 7, null, 'a'), (2, 'child', 7, 1, 'b')",
            ITEM + ", update_method: PUT",
            "fields: {custom_field_values.2: asset}");
    assertThat(project.ok("restore").err()).doesNotContain("other values");
    project.staging().run("update t set subject = 'edited' where id = 2");

    project.ok("tweak");

    assertThat(stored("subject")).containsExactly("parent", "edited");
    assertThat(stored("parent_issue_id")).containsExactly("null", "101");
    assertThat(stored("assigned_to_id")).containsExactly("7", "7");
    assertThat(api.issues().get(1).at("/custom_field_values/2").asText()).isEqualTo("b");
    assertThat(project.ok("verify").out()).contains("Not compared", "custom_field_values.2");
  }

  /** Fault 104. */
  @Test
  void anIdThatIsShownAsAnObjectIsCompared() {
    TestProject project =
        project(
            ", assigned_to_id int, priority_id int",
            "(1, 'cleared', 7, 2), (2, 'raised', 7, 2), (3, 'assigned', null, 2)",
            ITEM,
            "references: {priority_id: none}");
    project.ok("restore", "--threads", "1");
    project.ok("verify");
    api.issues().get(1).put("priority_id", 4);
    project
        .staging()
        .run(
            "update t set assigned_to_id = case id when 1 then null else 7 end, priority_id = case id when 2 then 1 else 2 end");

    project.run("tweak").expect(1);

    assertThat(stored("assigned_to_id")).containsExactly("7", "7", "7");
    assertThat(stored("priority_id")).containsExactly("2", "4", "2");
    assertThat(
            project
                .staging()
                .rows("select coalesce(status_referencecode, 'sent') from t order by id"))
        .containsExactly("NOT_STORED", "CONFLICT", "sent");
    assertThat(project.run("undo", "--yes").expect(1).out()).contains("1 left");
  }

  /** Fault 104. */
  @Test
  void aFieldThatCannotBeReadIsNotOverwritten() {
    TestProject project =
        project(", asset text", "(1, 'a', 'ours')", ITEM, "fields: {custom_field_values.2: asset}");
    project.ok("restore");
    api.issues().get(0).putObject("custom_field_values").put("2", "theirs");
    project.staging().run("update t set asset = 'edited'");

    project.run("tweak").expect(1);

    assertThat(api.issues().get(0).at("/custom_field_values/2").asText()).isEqualTo("theirs");
    assertThat(project.run("errors").out()).contains("shows a field under another name");
  }

  /** Fault 105. */
  @ParameterizedTest
  @CsvSource({"LOST_AFTER, 0, open closed", "LOST_BEFORE, 1, open"})
  void aLostCreateThatTheListWouldHideIsFoundOrLeftInDoubt(
      Simulator.Fault fault, int status, String subjects) {
    TestProject project =
        project(
            ", status_id int",
            "(1, 'open', 1), (2, 'closed', " + RedmineSimulator.CLOSED + ")",
            ITEM + ", marker: subject",
            "");
    api.script("POST", "/issues.json", Simulator.Fault.NONE, fault);

    project.run("restore", "--threads", "1").expect(status);

    assertThat(String.join(" ", stored("subject"))).isEqualTo(subjects);
  }

  /** Fault 106. */
  @ParameterizedTest
  @ValueSource(ints = {1, RedmineSimulator.CLOSED})
  void aPathThatFindsNoRecordDoesNotShowThatTheyAreGone(int status) {
    TestProject project =
        project(
            ", status_id int",
            "(1, 'one', " + status + "), (2, 'two', " + status + ")",
            "paging: none",
            "references: {status_id: none}");
    project.ok("restore");

    project.run("undo", "--yes").expect(1);
    project.run("restore");

    assertThat(stored("subject")).containsExactlyInAnyOrder("one", "two");
    project.edit("paging: none", ITEM).ok("undo", "--run", "2", "--yes");
    assertThat(api.issues()).isEmpty();
  }

  /** Fault 107. */
  @ParameterizedTest
  @CsvSource({"0,", "101,top", "102,top middle", "103,top middle leaf", "104,alone"})
  void undoLeavesOnlyTheIssueThatSomeoneCommentedOnAndItsAncestors(int commented, String left) {
    TestProject project =
        project(
            ", parent_issue_id int references t, batch int",
            "(1, 'top', null, 0), (2, 'middle', 1, 1), (3, 'leaf', 2, 2), (4, 'alone', null, 3), (5, 'sibling', 1, 4)",
            ITEM + ", update_method: PUT",
            "omit: [batch]");
    project.staging().run("update t set batch_group = batch");
    project.ok("restore");
    if (commented != 0) {
      api.comment(commented);
    }
    project.staging().run("update t set subject = subject || '!'");
    project.ok("tweak");
    project.ok("undo", "--yes");

    String out = project.run("undo", "--yes").expect(commented == 0 ? 0 : 1).out();

    assertThat(String.join(" ", stored("subject"))).isEqualTo(left == null ? "" : left);
    assertThat(out.contains("such as a comment")).isEqualTo(commented != 0);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void undoLeavesTheParentOfAnIssueThatStaysThoughTheListHidesIt(boolean isOfLaterRun) {
    TestProject project =
        project(
            ", parent_issue_id int references t, status_id int",
            "(1, 'parent', null, 1), (2, 'child', 1, " + RedmineSimulator.CLOSED + ")",
            ITEM,
            "references: {status_id: none}");
    project
        .staging()
        .run("update t set batch_number = " + (isOfLaterRun ? 5 : 0) + " where id = 2");
    project.ok("restore");
    if (isOfLaterRun) {
      project.ok("restore", "--batch", "5");
    } else {
      api.comment(102);
    }

    project.run("undo", "--run", "2", "--yes").expect(1);

    assertThat(stored("subject")).containsExactly("parent", "child");
  }

  @Test
  void undoLeavesByDefaultAnIssueThatWasCommentedOnWhileItsChildWasWritten() {
    TestProject project =
        project(
                ", parent_issue_id int references t",
                "(1, 'parent', null), (2, 'child', 1), (3, 'alone', null)",
                ITEM + ", update_method: PUT",
                "")
            .edit("assume_no_comments: true, ", "");
    api.before =
        asked -> {
          if (asked.is("POST", "/issues.json")
              && asked.json().at("/issue/parent_issue_id").asInt() > 0) {
            api.comment(asked.json().at("/issue/parent_issue_id").asInt());
          }
          return null;
        };
    project.ok("restore");
    project.staging().run("update t set subject = 'tweaked' where id = 3");
    project.ok("tweak");
    project.ok("undo", "--yes");

    project.run("undo", "--yes").expect(1);

    assertThat(stored("subject")).containsExactly("parent");
  }

  @Test
  void removeLeavesAParentThatWasTweakedAfterItsCommentedChild() {
    TestProject project =
        project(
            ", parent_issue_id int references t, status_id int",
            "(1, 'parent', null, 1), (2, 'child', 1, 5), (3, 'other', null, 1), (4, 'its child', 3, 5)",
            ITEM,
            "references: {status_id: none}");
    project.ok("restore", "--threads", "1");
    project.staging().run("update t set subject = subject || '!' where id in (1, 3)");
    project.ok("tweak");
    api.comment(Integer.parseInt(project.staging().one("select result_id from t where id = 2")));
    project.staging().run("update t set row_exclusion = 'not wanted'");

    project.run("remove", "--yes").expect(1);

    assertThat(stored("subject")).containsExactly("parent!", "child");
  }

  @Test
  void undoDeletesParentsWhoseChildrenWereWrittenOnManyThreads() {
    String children =
        IntStream.rangeClosed(10, 60)
            .mapToObj(n -> ", (" + n + ", 'child', " + (1 + n % 3) + ")")
            .collect(joining());
    TestProject project =
        project(
            ", parent_issue_id int references t",
            "(1, 'a', null), (2, 'b', null), (3, 'c', null)" + children,
            ITEM,
            "parent: none");
    project.ok("restore", "--threads", "8");

    project.ok("undo", "--yes");

    assertThat(api.issues()).isEmpty();
  }

  @Test
  void aTimeOfChangeThatIsDeclaredVolatileDoesNotHoldUpAnUndo() {
    TestProject project = project("", "(1, 'one')", ITEM + ", volatile: [updated_on]", "");
    project.ok("restore");
    api.comment(101);

    project.ok("undo", "--yes");

    assertThat(api.issues()).isEmpty();
  }

  /** Fault 109. */
  @ParameterizedTest
  @ValueSource(strings = {"", ", /priorities.json: {item: none}"})
  void aLookupFindsEveryValueOfAListWithNoPathForOneRecord(String resource) {
    TestProject project =
        project(
                ", priority text",
                "(1, 'a', 'High'), (2, 'b', 'Urgent'), (3, 'c', 'Low')",
                ITEM,
                "fields: {priority_id: {from: priority, lookup: {destination: /priorities.json, by: name}}}")
            .edit(ITEM + "}", ITEM + "}" + resource);

    project.ok("restore", "--threads", "1");

    assertThat(stored("priority_id")).containsExactly("3", "4", "1");
  }

  /** Fault 109. */
  @Test
  void verifySaysThatRecordsWithNoPathWereNotReadBack() {
    String rows =
        IntStream.rangeClosed(1, 40)
            .mapToObj(n -> "(" + n + ", 't" + n + "')")
            .collect(joining(", "));
    TestProject project = project("", rows, "item: none", "");
    project.ok("restore");

    assertThat(project.run("verify").expect(1).out()).contains("Not read back");
  }
}
