package dev.layover.setup;

import static dev.layover.sql.Quoting.literal;
import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.Ran;
import dev.layover.testing.Scratch;
import dev.layover.testing.TestProject;
import dev.layover.testing.TestServer;
import dev.layover.text.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class InitTest {
  private final TestProject here = new TestProject(Scratch.folder());

  @Test
  void pairsLooselyListsTheRestAndKeepsThePasswordOutOfTheProject() throws IOException {
    Database source =
        Database.postgres(
            """
        create table "Country" ("Code" text primary key); insert into "Country" values ('NZ');
        create table "ClientFile" ("FileID" int primary key, "FullName" text, "Fax" text, "CountryCode" text references "Country"); insert into "ClientFile" values (5, 'x', 'y', 'NZ');
        create view recent as select 1""");
    Database destination =
        Database.postgres(
            "create table clientfile (id serial primary key, full_name text, countrycode text); create table other (n int)");

    Ran init =
        here.ok("init", "my project", "--source", source.url(), "--destination", destination.url());

    TestProject project = new TestProject(here.folder.resolve("my project"));
    assertThat(init.out())
        .contains(
            "only backed up (\"restore: false\"): country",
            "not sent (\"omit:\"): fax",
            "Views are left out: recent",
            "destination: other",
            "layover -C \"my project\" backup");
    assertThat(init.out() + init.err() + project.read("layover.yml"))
        .doesNotContain(TestServer.password());
    assertThat(project.read(".env")).contains(TestServer.password());
    assertThat(
            PosixFilePermissions.toString(
                Files.getPosixFilePermissions(project.folder.resolve(".env"))))
        .isEqualTo("rw-------");
    assertThat(project.read(".gitignore").lines()).containsExactly(".env", ".layover/");
    project.withSharedStaging().backedUp().ok("restore");
    assertThat(destination.rows("select * from clientfile")).containsExactly("1|x|NZ");
    assertThat(project.staging().rows("select code from country")).containsExactly("NZ");
    assertThat(project.ok("status").out()).contains("tables that are only backed up: country.");
    here.run("init", "my project", "--source", source.url()).refused("is there already");
  }

  @Test
  void aPasswordOfAnyCharactersWorksForAUserWithFewRights() {
    String password = "p@ss/w#rd?'\"$ +:\\";
    Database source =
        Database.postgres(
            "create table t (id int primary key); insert into t values (1); create role modest login password "
                + literal(password)
                + "; grant select on t to modest");
    Database destination =
        Database.postgres(
            "create table t (id int generated always as identity (start 7) primary key); grant select, insert on t to modest");
    UnaryOperator<String> asModest =
        url -> url.replace("layover:" + TestServer.password(), "modest:" + password);
    here.ok(
        "init",
        "--source",
        asModest.apply(source.url()),
        "--destination",
        asModest.apply(destination.url()));
    Database staging = Database.postgres("");
    staging.run("alter database " + staging.one("select current_database()") + " owner to modest");

    here.edit(
            "connections:\n",
            "staging: own\nconnections:\n  own: "
                + Json.write(asModest.apply(staging.url()))
                + "\n")
        .backedUp()
        .ok("restore");

    assertThat(destination.rows("table t")).containsExactly("7");
    assertThat(here.read(".layover/layover.log")).doesNotContain(password);
  }

  @Test
  void tablesOfOneNameInTwoSchemasStayApart() {
    String schema =
        "create schema a; create schema b; create table a.t (n int); create table b.t (n int);";
    Database destination = Database.postgres(schema);

    TestProject project =
        TestProject.init(
                Database.postgres(
                    schema + "insert into a.t values (1); insert into b.t values (2)"),
                destination)
            .backedUp();
    project.ok("restore");

    assertThat(project.staging().one("select a_t.n, b_t.n from a_t, b_t"))
        .isEqualTo(destination.one("select x.n, y.n from a.t x, b.t y"))
        .isEqualTo("1|2");
  }

  @Test
  void aSourceThatCannotBeOpenedIsExplainedAndNothingIsWritten() throws IOException {
    int closedPort;
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      closedPort = socket.getLocalPort();
    }
    here.write("notes.db", "This is no database, though its name says so.");
    Map<String, String> messages =
        Map.of(
            TestServer.url("postgres").replace(TestServer.password(), "hunter2"),
            "Check the user and the password",
            TestServer.url("nowhere"),
            "Check the database name",
            "postgresql://u:hunter2@127.0.0.1:" + closedPort + "/x",
            "nothing answers there",
            "postgresql://u:hunter2@127.0.0.1:port/x",
            "a number for the port",
            "postgresql://u:hunter2/x",
            "Cannot read the postgresql URL",
            "postgre://u:hunter2@127.0.0.1/x",
            "Use one of: postgresql://",
            "sqlite:absent.db",
            "there is no file",
            "notes.db",
            "not a database");

    messages.forEach(
        (url, message) ->
            assertThat(
                    here.run("init", "p", "--source", url)
                        .refused(message, "Nothing was written")
                        .err())
                .doesNotContain("hunter2"));

    assertThat(here.folder.toFile().list()).containsExactly("notes.db");
  }

  @Test
  void aSecretBesideAVariableInAUrlGoesToTheEnvFile() {
    Database source = Database.postgres("create table t (id int primary key)");
    TestProject project =
        new TestProject(Scratch.folder())
            .write(".env", "NAME=" + source.one("select current_database()") + "\n");

    project.ok(
        "init",
        "--source",
        source.url().replaceFirst("/test\\d+", "/\\${NAME}?sslpassword=hunter2&key=opens"));

    assertThat(project.read("layover.yml"))
        .doesNotContain("hunter2", "opens", TestServer.password());
    assertThat(project.read(".env")).contains("hunter2", "opens");
  }
}
