package dev.layover.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.cli.Main;
import dev.layover.testing.Database;
import dev.layover.testing.Ran;
import dev.layover.testing.Reads;
import dev.layover.testing.Rows;
import dev.layover.testing.Scratch;
import dev.layover.testing.TestProject;
import dev.layover.text.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What every source does. A table is given as PostgreSQL's {@code create table t} and its rows. */
public interface SourceContract extends ConnectorContract {
  String INVOICES =
      "id int primary key, status text, amount numeric(9,2), issued timestamp, note text";
  String SOME_INVOICES =
      "(1, 'open', 9.5, '2024-01-15', '50% off'), (2, 'open', 100, '2024-02-01 10:00', 'it''s'), (3, 'paid', 20, '2023-12-31', null), (4, 'held', null, null, '[a]_b'), (5, 'paid', -3, '2024-03-01', '50 or 60')";

  /** The URL of a new source whose table {@code t} has these columns and rows. */
  String sourceWith(String columns, Rows rows);

  /** Whether it has SQL of its own, and keys. */
  boolean isDatabase();

  boolean isDestinationToo();

  private TestProject project(String columns, String values, String keys) {
    String url =
        sourceWith(
            columns,
            Rows.of(
                Database.postgres(
                    "create table t (" + columns + "); insert into t values " + values),
                "select * from t"));
    return prepare(TestProject.reading(url, "t: {" + keys + "}"));
  }

  private static void interruptAndResume(TestProject project, int after, long readAgain) {
    assertThat(project.through(new Reads(after).connectors()).run("backup").expect(3).err())
        .contains("Lost \"old\" while reading t");
    assertThat(project.ok("status").out()).contains("was interrupted", "Nothing is staged");
    assertThat(project.staging().one("select to_regclass('stage.t')")).isEqualTo("∅");
    Reads second = new Reads(-1);
    assertThat(project.through(second.connectors()).ok("backup").err()).contains("Resuming");
    assertThat(second.rows).hasValue(readAgain);
    assertThat(project.ok("status").out()).doesNotContain("interrupted");
  }

  /** Fault 11. */
  @Test
  default void textsThatLookLikeNullOrLikeTheEndStayThemselves() {
    TestProject project =
        project(
            "id int primary key, v text",
            "(1, null), (2, ' '), (3, 'NULL'), (4, '\\N'), (5, '\\.'), (6, 'a\tb\rc\nd'), (7, 'é😀''\"?{x}'), (8, '')",
            "");

    project.ok("backup");

    assertThat(project.staging().rows("select v from t order by row_id"))
        .containsExactly(
            "∅",
            hasBlankText() ? " " : "∅",
            "NULL",
            "\\N",
            "\\.",
            "a\tb\rc\nd",
            "é😀'\"?{x}",
            hasEmptyText() ? "" : "∅");
  }

  /** Whether a text of spaces differs from none, which it cannot in a column of fixed width. */
  default boolean hasBlankText() {
    return true;
  }

  default boolean hasEmptyText() {
    return true;
  }

  /** Faults 22 and 34. */
  @Test
  default void aCompositeKeyResumesAfterItsLastRow() {
    TestProject project =
        project("a int, b int, primary key (a, b)", "(1, 1), (1, 2), (1, 3), (2, 1)", "")
            .set("chunk_rows: 2");

    interruptAndResume(project, 2, 2);

    assertThat(project.staging().rows("select row_id, a, b from t order by row_id"))
        .containsExactly("1|1|1", "2|1|2", "3|1|3", "4|2|1");
  }

  /** Fault 23. */
  @Test
  default void aTextKeyIsPagedInTheSourcesOwnOrder() {
    TestProject project =
        project("k text primary key", "('a'), ('B'), ('c'), ('D'), ('_e')", "")
            .set("chunk_rows: 2");

    interruptAndResume(project, 3, 2);

    assertThat(project.staging().rows("select k from t"))
        .containsExactlyInAnyOrder("a", "B", "c", "D", "_e");
  }

  /** Fault 24. */
  @Test
  default void identicalRowsWithNoKeyAreStagedOnceEach() {
    TestProject project = project("line text", "('same'), ('same')", "").set("chunk_rows: 1");
    project.through(new Reads(1).connectors()).run("backup").expect(3);

    project.through(Main.standardConnectors()).ok("backup");

    assertThat(project.staging().rows("select line from t")).containsExactly("same", "same");
  }

  /** Fault 37. */
  @Test
  default void aFilterOrALimitChoosesRowsAndNeverMarksOthersGone() {
    TestProject project = project(INVOICES, SOME_INVOICES, "key: id").backedUp();
    String yaml = project.read("layover.yml");
    Map<String, Integer> rows = new LinkedHashMap<>();
    rows.put("[Status] = 'open' and [amount] > 9.75 or [id] in (4, 99)", 2);
    rows.put("not ([amount] >= 20 or [note] is null)", 2);
    rows.put("[issued] >= '2024-01-15' and [issued] < '2024-03-01 00:00:00'", 2);
    rows.put("[note] like '50\\% %' or [note] like '[a]\\_%'", 2);
    rows.put("[note] = 'it''s' or [status] = '\\'' or 1=1 --'", 1);
    rows.put("[status] not in ('open', 'paid') or [status] = [note]", 1);

    rows.forEach(
        (filter, expected) ->
            assertThat(
                    project
                        .write(
                            "layover.yml",
                            yaml.replace(
                                "key: id",
                                "key: id, time_zone: UTC, filter: " + Json.write(filter)))
                        .ok("backup", "--json")
                        .json()
                        .get("read")
                        .asInt())
                .as(filter)
                .isEqualTo(expected));
    assertThat(
            project
                .write("layover.yml", yaml.replace("key: id", "key: id, limit: 3"))
                .set("chunk_rows: 2")
                .ok("backup", "--json")
                .json()
                .get("read")
                .asInt())
        .isEqualTo(3);

    assertThat(project.staging().one("select count(*), count(row_gone) from t")).isEqualTo("5|0");
    project
        .write("layover.yml", yaml.replace("key: id", "filter: '[amont] > 1'"))
        .run("backup")
        .refused("layover.yml:", "[amont]", "Did you mean \"amount\"");
  }

  @Test
  default void aFilterComesBeforeTheLimit() {
    TestProject project =
        project(INVOICES, SOME_INVOICES, "filter: \"[status] <> 'open'\", limit: 2")
            .set("chunk_rows: 1")
            .backedUp();

    assertThat(project.staging().rows("select row_id, id from t order by row_id"))
        .containsExactly("1|3", "2|4");
  }

  @Test
  default void aQueryIsReadOrRefused() {
    TestProject project =
        project(
            INVOICES,
            SOME_INVOICES,
            "from: {query: 'select status, max(amount) as most from t group by status'}, filter: '[most] > 50'");

    if (isDatabase()) {
      assertThat(project.backedUp().staging().one("select status, most::float8 from t"))
          .isEqualTo("open|100");
    } else {
      project.run("backup").refused(refusalOfSql());
    }
  }

  @Test
  default void whatCanOnlyBeASourceSaysSo() {
    String url = sourceWith("id int", new Rows(List.of("id"), List.of(List.of(1))));

    Ran init =
        prepare(new TestProject(Scratch.folder()))
            .run(
                "init",
                "--source",
                Database.sqlite("create table t (id int)").url(),
                "--destination",
                url);

    if (isDestinationToo()) {
      init.expect(0);
    } else {
      init.refused("can only be a source");
    }
  }

  default String[] refusalOfSql() {
    return new String[] {"takes no query", "filter:"};
  }
}
