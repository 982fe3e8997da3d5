package dev.layover.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.spi.Connectors;
import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import dev.layover.testing.Watched;
import org.junit.jupiter.api.Test;

/** Values of MariaDB and MySQL that mean more than their digits or bytes. */
interface MySqlValuesContract extends OnEngine {
  @Test
  default void bitsAndZeroFilledNumbersArriveAsTheyAreShown() {
    Database source =
        engine()
            .make(
                """
        create table t (id int primary key, a bit(8), b bit(64), c bit(12), d bit(8), e bit(1), f bit(8),
          zip int(5) zerofill, price decimal(5,2) zerofill, n int(5) zerofill);
        insert into t values (1, b'00001010', x'8000000000000001', b'101', b'101', 1, b'101', 2134, 1.5, 42),
          (2, 0, null, null, null, null, null, 1234567, null, null)""");
    Database destination =
        Database.postgres(
            "create table t (id int primary key, a varbit(8), b bit(64), c bytea, d text, e bit(1), f int, zip varchar(9), price text, n int)");
    TestProject project = TestProject.init(source, destination).backedUp();
    project.ok("check");
    project.ok("restore");
    assertThat(
            destination.rows("select id, a, b, c, d, e::text, f, zip, price, n from t order by id"))
        .containsExactly(
            "1|00001010|1" + "0".repeat(62) + "1|\\x0005|00000101|1|5|02134|001.50|42",
            "2|00000000|∅|∅|∅|∅|∅|1234567|∅|∅");
    project.ok("verify");

    Database file =
        Database.sqlite(
            "create table t (id integer primary key, a text, b text, c blob, d integer, e, f, zip text, price real, n)");
    TestProject.init(source, file).backedUp().ok("restore");
    assertThat(file.one("select a, d, zip, price, n from t where id = 1"))
        .isEqualTo("00001010|5|02134|1.5|42");
  }

  @Test
  default void zeroFilledNumbersOfAQueryArriveAsTheyAreShown() {
    Database source =
        engine()
            .make(
                """
        create table t (id int primary key, zip int(5) zerofill, price decimal(5,2) zerofill, small tinyint(3) zerofill, n int unsigned);
        insert into t values (1, 2134, 1.5, 7, 42)""");
    Database destination =
        Database.postgres(
            "create table t (id int primary key, code text, price text, small text, n text, sum text, number int)");
    TestProject.of(
            source,
            destination,
            "tables: {t: {key: [id], from: {query: 'select id, zip as code, price, small, n, zip + 1 as sum, zip as number from (select * from t) x'}}}")
        .backedUp()
        .ok("restore");
    assertThat(destination.rows("select * from t"))
        .containsExactly("1|02134|001.50|007|42|2135|2134");
  }

  @Test
  default void aBitStringArrivesAsTheSameBits() {
    Database source =
        Database.postgres(
            "create table t (id int primary key, a bit(8), b varbit); insert into t values (1, '00000101', repeat('1', 64)::varbit), (2, null, null), (3, null, repeat('1', 65)::varbit)");
    Database destination =
        engine().make("create table t (id int primary key, a bit(8), b bit(64))");
    TestProject.init(source, destination).backedUp().run("restore").expect(1);
    assertThat(destination.rows("select id, bin(a), hex(b) from t order by id"))
        .containsExactly("1|101|FFFFFFFFFFFFFFFF", "2|∅|∅");
  }

  @Test
  default void utf8KeptInLatin1IsNoticedAndDecodedOnRequest() {
    Database source =
        engine()
            .make(
                """
        create table t (id int primary key, name varchar(20), town varchar(20)) character set latin1;
        insert into t values (1, _latin1 x'436166C3A9', 'Köln'), (2, _latin1 x'436166E9', 'Straße'), (3, _latin1 x'C381E2809DF09F9880', null);
        create table k (name varchar(20) primary key) character set latin1;
        insert into k select name from t""");
    TestProject project = TestProject.reading(source.url(), "t: {}\n  k: {}").set("chunk_rows: 1");
    assertThat(
            project
                .run("backup", "t")
                .refused("\"CafÃ©\" for \"Café\"", "decodeUtf8=t.name", "keepLatin1=t.name")
                .err())
        .doesNotContain("town");
    project.edit(
        source.url(),
        source.url() + (source.url().contains("?") ? "&" : "?") + "keepLatin1=t.name");
    project.run("backup").refused("decodeUtf8=k.name");
    project.edit("keepLatin1=t.name", "keepLatin1=all").backedUp();
    assertThat(project.staging().one("select name from t where id = 1")).isEqualTo("CafÃ©");

    source.run("delete from k where name = _latin1 x'436166E9'");
    project.edit("keepLatin1=all", "decodeUtf8=t.name,k.name");
    assertThat(project.ok("backup").err()).doesNotContain("latin1");
    assertThat(project.staging().rows("select name, town from t order by id"))
        .containsExactly("Café|Köln", "Café|Straße", "Á”😀|∅");
    assertThat(project.staging().rows("select name from k where row_gone is null"))
        .containsExactlyInAnyOrder("Café", "Á”😀");
  }

  @Test
  default void aRefusalIsReportedThoughAnotherTableWaitsForTheConnection() {
    Database source =
        engine()
            .make(
                """
        create table t (name varchar(20)) character set latin1;
        insert into t with recursive n (i) as (select 1 union all select i + 1 from n where i < 400) select 'Ann' from n a, n b;
        insert into t values (_latin1 x'436166C3A9');
        create table k like t;
        insert into k select * from t""");
    // After a write, no second connection can join the snapshot.
    Connectors inUse =
        Watched.everyConnector(
            made -> {
              source.run("insert into k values ('Bo')");
              return made;
            });
    TestProject.reading(source.url(), "t: {}\n  k: {}")
        .set("chunk_rows: 200000")
        .through(inUse)
        .run("backup")
        .refused("decodeUtf8=");
  }

  @Test
  default void latin1ThatIsUtf8OnlyByAccidentIsKept() {
    Database source =
        engine()
            .make(
                "create table t (id int primary key, name varchar(20)) character set latin1; insert into t values (1, 'NESTLÉ®'), (2, 'CAFÉ’S'), (3, 'Gruß…')");
    TestProject project = TestProject.reading(source.url(), "t: {}").backedUp();
    assertThat(project.staging().rows("select name from t order by id"))
        .containsExactly("NESTLÉ®", "CAFÉ’S", "Gruß…");

    source.run("insert into t values (4, 'MÉ™mmÉ™dov')");
    project.run("backup").refused("Məmmədov");
  }

  @Test
  default void aMigratedTimeOfLastChangeOutlastsALinkATweakAndItsUndo() {
    String schema =
        "create table emp (id serial primary key, name text, buddy int references emp, changed timestamp not null default current_timestamp on update current_timestamp);";
    Database source =
        engine()
            .make(
                schema
                    + "set foreign_key_checks = 0; insert into emp values (1, 'a', 2, '2010-01-01 10:00:00'), (2, 'b', 1, '2011-01-01 10:00:00')");
    Database destination = engine().make(schema);
    String all = "select name, buddy, concat(changed) from emp order by id";
    TestProject project = TestProject.init(source, destination).backedUp();
    project.ok("restore");
    assertThat(destination.rows(all))
        .containsExactly("a|2|2010-01-01 10:00:00", "b|1|2011-01-01 10:00:00");

    project
        .staging()
        .run(
            "update emp set name = 'c' where id = 1; update emp set changed = '2012-01-01 10:00:00+00' where id = 2");
    project.ok("tweak");
    assertThat(destination.rows(all))
        .containsExactly("c|2|2010-01-01 10:00:00", "b|1|2012-01-01 10:00:00");
    project.ok("undo", "--yes");
    assertThat(destination.rows(all))
        .containsExactly("a|2|2010-01-01 10:00:00", "b|1|2011-01-01 10:00:00");
  }

  @Test
  default void aMigratedTimeOfLastChangeOutlastsAFilePutIntoItsRecord() {
    Database source =
        Database.sqlite(
            "create table t (id integer primary key, scan blob, changed text); insert into t values (1, x'4142', '2010-01-01 10:00:00')");
    Database destination =
        engine()
            .make(
                "create table t (id serial primary key, photo blob, changed datetime default current_timestamp on update current_timestamp)");
    TestProject.of(
            source,
            destination,
            "tables: {t: {attachments: {from: {blob: scan}, to: {blob: photo}}}}")
        .backedUp()
        .ok("restore");
    assertThat(destination.rows("select hex(photo), concat(changed) from t"))
        .containsExactly("4142|2010-01-01 10:00:00");
  }
}
