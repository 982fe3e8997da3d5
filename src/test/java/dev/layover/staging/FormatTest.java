package dev.layover.staging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.setup.SqliteSample;
import dev.layover.sql.PostgresLogin;
import dev.layover.testing.Database;
import dev.layover.testing.Scratch;
import dev.layover.testing.TestProject;
import dev.layover.text.Json;
import dev.layover.text.Resources;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Staging from every format that there has been. docs/architecture.md says how to add a dump. */
class FormatTest {
  static IntStream formats() {
    return IntStream.rangeClosed(1, Migrations.FORMAT);
  }

  private static TestProject open(int format, Database staging) {
    String folder = "formats/" + format + "/";
    TestProject project =
        new TestProject(Scratch.folder())
            .write(
                "layover.yml",
                Resources.read(folder + "layover.yml")
                    .replace(
                        "connections:\n",
                        "staging: dump\nconnections:\n  dump: " + Json.write(staging.url()) + "\n"))
            .write("playbook/10-titles.sql", Resources.read(folder + "10-titles.sql"));
    staging.run(Resources.read(folder + "staging.sql"));
    List.of("old", "new")
        .forEach(
            name ->
                SqliteSample.run(
                    project.folder.resolve(name + ".db"), Resources.read(folder + name + ".sql")));
    return project;
  }

  /**
   * The dump has restored, failed, blocked, parked and deleted rows, a playbook, and an edit that
   * waits for a tweak.
   */
  @ParameterizedTest
  @MethodSource("formats")
  void aHalfDoneMigrationOpensAndIsFinished(int format) {
    Database staging = Database.postgres("");
    TestProject project = open(format, staging);
    // As if the transaction that loaded the dump had the id that the rows are stamped with.
    staging.run("update stage.contacts set row_stamp = pg_current_xact_id()::xid");

    assertThat(project.ok("status", "--json").json().get("total").toString())
        .contains(
            "\"created\":5", "\"failed\":1", "\"blocked\":1", "\"excluded\":1", "\"pending\":1");
    // Flyway compares each migration with the one that made the dump, so an edit to a released one
    // fails here.
    Migrations.flyway(new PostgresLogin("dump", staging.url(), null, null).dataSource()).validate();
    assertThat(staging.number("select max(version::int) from layover.flyway_schema_history"))
        .isEqualTo(Migrations.FORMAT);
    finish(project);
  }

  /** Format 1 had no packs. */
  static IntStream packedFormats() {
    return formats().skip(1);
  }

  @ParameterizedTest
  @MethodSource("packedFormats")
  void aPackOfItOpensAndIsFinished(int format) {
    TestProject project = new TestProject(Scratch.folder());
    project.ok(
        "unpack",
        Path.of("src/test/resources/formats/" + format + "/engagement.layover")
            .toAbsolutePath()
            .toString(),
        project.folder.toString());
    try {
      finish(project);
    } finally {
      project.ok("db", "stop");
    }
  }

  private static void finish(TestProject project) {
    Database destination = Database.sqliteAt(project.folder.resolve("new.db"));
    project.ok(
        "sql",
        "update contacts set email = 'cy@example.org' where email is null; update matters set batch_number = 0 where batch_number = 1000");
    project.ok("retry");
    Database.sqliteAt(project.folder.resolve("old.db"))
        .run("insert into matters values (16, 1, 'late')");
    project.ok("delta");
    project.ok("verify");

    assertThat(
            destination.rows(
                "select name, email, title from matters m join contacts c on c.id = contact_id order by title"))
        .containsExactly(
            "Cy|cy@example.org|BLOCKED",
            "Ann|ann@example.org|FIRST",
            "Ann|ann@example.org|LATE",
            "Bo, edited|bo@example.org|PARKED",
            "Bo, edited|bo@example.org|SECOND",
            "Ann|ann@example.org|THIRD");
    for (int run = 0; run < 3; run++) {
      project.ok("undo", "--yes");
    }
    assertThat(destination.number("select count(*) from contacts")).isZero();
  }

  @Test
  void recordsThatFormat1ComposedFromTheirRowsAreWrittenOut() {
    Database staging = Database.postgres("");
    TestProject project = open(1, staging);
    String held = "select held from layover.journal where id = 1";
    String records = staging.one(held);
    // The source has since changed the first row, and the record must come from its first version.
    staging.run(
        """
        update layover.journal set held = '{=,=,NULL}', echo =
          '(select to_json(r.*) from (select e.result_id::int8 as "id", s."name" as "name", s."email" as "email") r)' where id = 1;
        insert into layover.first_version select 1, row_id, to_json(o) from original.contacts o where row_id = 1;
        begin; set local layover.writing = on; update original.contacts set name = 'Anne' where row_id = 1; commit""");

    project.ok("status");

    assertThat(staging.one(held)).isEqualTo(records);
  }

  @Test
  void stagingFromANewerLayoverIsRefusedAndLeftAsItIs() {
    Database staging = Database.postgres("");
    TestProject project = open(Migrations.FORMAT, staging);
    staging.run(
        "update layover.flyway_schema_history set version = '99' where version = '"
            + Migrations.FORMAT
            + "'");
    String everything =
        "select query_to_xml('select xmin, * from ' || oid::regclass, false, false, '') from pg_class where relkind = 'r' and relnamespace::regnamespace::text ~ 'layover|stage|original' order by oid";
    List<String> before = staging.rows(everything);

    for (String command :
        List.of("status", "backup", "restore", "delta", "reset --yes", "undo --yes")) {
      project.run(command.split(" ", -1)).refused("newer Layover");
    }

    assertThat(staging.rows(everything)).isNotEmpty().isEqualTo(before);
  }

  @Test
  void anEmbeddedServerFromANewerLayoverIsNotStarted() {
    TestProject project =
        new TestProject(Scratch.folder())
            .write("layover.yml", "connections:\n")
            .write(".layover/staging/PG_VERSION", "99\n");

    project.run("status").refused("newer Layover", "PostgreSQL 99");

    assertThat(project.folder.resolve(".layover/staging").toFile().list())
        .containsExactly("PG_VERSION");
  }
}
