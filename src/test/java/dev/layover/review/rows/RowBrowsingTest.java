package dev.layover.review.rows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.layover.api.Layover;
import dev.layover.api.callback.FrontEnd;
import dev.layover.cli.Main;
import dev.layover.cli.output.LineProgress;
import dev.layover.run.Progress;
import dev.layover.run.StopSignal;
import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import dev.layover.text.SecretMask;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The grid's calls on the facade, with the names and types that could trip their SQL. */
class RowBrowsingTest {
  private static Layover facadeOf(TestProject project) {
    return new Layover(
        project.folder,
        Main.standardConnectors(),
        new FrontEnd() {
          @Override
          public Progress progress() {
            return new LineProgress(line -> {});
          }

          @Override
          public StopSignal stop() {
            return new StopSignal();
          }
        });
  }

  private static RowQuery filtered(String table, String column, String filter) {
    return new RowQuery(table, Map.of(column, filter), "", false, List.of(), column, false);
  }

  private static void set(Layover layover, String column, String value) {
    long version = layover.rows("t", List.of(1L)).get(0).version();
    layover.changeRows(
        new RowChange(
            new RowQuery("t", Map.of(), "", false, List.of(1L), "", false),
            1,
            version,
            column,
            value));
  }

  @ParameterizedTest
  @ValueSource(strings = {"wanted", "o", "r", "s", "original"})
  void noNameOfATableOrColumnIsTakenForOneOfOurs(String table) {
    Database source =
        Database.postgres(
            "create table %1$s (id int primary key, place text, version json, shown bytea, o point, t int[]); insert into %1$s values (20, 'a', '{}', 'x', '(1,2)', '{1}'), (10, 'b', null, null, null, null)"
                .formatted(table));
    TestProject project = TestProject.reading(source.url(), table + ": {}").backedUp();
    project.staging().run("update " + table + " set version = '[1]' where id = 20");
    Layover layover = facadeOf(project);

    List<Long> changed =
        layover
            .rowIds(new RowQuery(table, Map.of(), "", true, List.of(), "version", true), 0)
            .rowIds();

    assertThat(layover.rows(table, changed))
        .singleElement()
        .satisfies(
            row -> {
              assertThat(row.values().subList(2, 8))
                  .containsExactly("20", "a", "[1]", "\\x78", "(1,2)", "{1}");
              assertThat(row.originals()).isEqualTo(Map.of(4, "{}"));
            });
  }

  @Test
  void anInstantIsFilteredAsItIsShownAndNothingIsRoundedOrGuessed() {
    Database source =
        Database.postgres(
            "create table t (id int primary key, at timestamptz); insert into t values (1, '2027-01-31 23:30Z'), (2, '2027-01-31 22:30Z')");
    TestProject project =
        TestProject.reading(source.url(), "t: {time_zone: Europe/Berlin}").backedUp();
    project.staging().run("alter table t add price numeric(10, 2)");
    Layover layover = facadeOf(project);

    for (String filter :
        List.of(
            "2027-01-31 23:30",
            "= 2027-01-31 23:30:00",
            "= 2027-02-01 00:30+01",
            "> 2027-01-31 23:00")) {
      assertThat(layover.rowIds(filtered("t", "at", filter), 0).rowIds())
          .as(filter)
          .containsExactly(1L);
    }
    assertThatThrownBy(() -> set(layover, "at", "2027-01-31 10:00"))
        .hasMessageContaining("its offset");
    assertThatThrownBy(() -> set(layover, "price", "1.239"))
        .hasMessageContaining("would round or cut");
    set(layover, "price", "1.2");
    set(layover, "at", "2027-01-31 10:00+02");
    assertThat(
            project
                .staging()
                .one("select price || ' ' || (at at time zone 'UTC') from t where id = 1"))
        .isEqualTo("1.20 2027-01-31 08:00:00");
  }

  @Test
  void aWatcherSeesNeitherEndOfASensitiveReferenceNorTheStartOfACutSecret() {
    String secret = "Sup3rS3cretValue99";
    Database source =
        Database.postgres(
            "create table account (code text primary key, note text); create table payment (id int primary key, account_code text references account);"
                + "insert into account values ('IBAN-1', repeat('x', 190) || '"
                + secret
                + "'); insert into payment values (1, 'IBAN-1')");
    TestProject project =
        TestProject.reading(source.url(), "{account: {}, payment: {sensitive: [account_code]}}")
            .edit(
                "connections:\n",
                "connections:\n  other: {url: \"postgresql://db/other\", password: "
                    + secret
                    + "}\n")
            .backedUp();

    List<String> values =
        facadeOf(project).forWatcher().rows("account", List.of(1L)).get(0).values();

    assertThat(values.get(2)).isEqualTo("•••");
    assertThat(SecretMask.current().apply(values.get(3))).endsWith("xxx***…");
  }
}
