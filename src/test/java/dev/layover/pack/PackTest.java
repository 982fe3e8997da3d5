package dev.layover.pack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.Scratch;
import dev.layover.testing.TestProject;
import dev.layover.testing.TestServer;
import dev.layover.text.Json;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PackTest {
  private static final String SCHEMA =
      "create table clients (id serial primary key, name text not null, will bytea)";

  private final Database old =
      Database.sqlite(
          "create table clients (id integer primary key, name text, file text); insert into clients values (1, 'Ann', 'a.txt'), (2, null, null), (3, 'Zoë\t\\N', null)");
  private final Database fresh =
      Database.postgres(
          SCHEMA
              + "; create table papers (id serial primary key, client_id int references clients, name text, content bytea)");
  private final TestProject project =
      TestProject.of(old, fresh, "tables:\n  clients: {omit: [file]}  # agreed\n")
          .write(".env", "UNUSED=in-the-env-file\n")
          .backedUp();
  private final TestProject copy = new TestProject(Scratch.folder());
  private final Path pack = Scratch.folder().resolve("firm.layover");

  @AfterEach
  void stopStaging() {
    copy.run("db", "stop");
  }

  @Test
  void aHalfDoneMigrationGoesOnInTheCopy() {
    project.write("playbook/10.sql", "update clients set name = upper(name);").ok("playbook");
    project.run("restore").expect(1);
    project
        .staging()
        .run(
            """
        update clients set name = 'Anne' where id = 1;
        create table mine (id serial primary key, note text); insert into mine (note) values ('kept');
        create function shout(text) returns text language sql as 'select upper($1)';
        create view loud as select shout(note) from mine""");
    String rows =
        "select row_id, id, name, batch_number, result_id, status_referencecode, status_description from clients order by 1";
    List<String> before = project.staging().rows(rows);

    project.ok("pack", pack.toString());
    unpack();

    assertThat(copy.staging().rows(rows)).isEqualTo(before);
    assertThat(
            copy.staging()
                .run("insert into mine (note) values ('more')")
                .rows("select * from loud"))
        .containsExactly("KEPT", "MORE");
    assertThat(copy.read("layover.yml")).contains("# agreed");
    old.run("update clients set name = 'Bo' where id = 2");
    copy.run("delta");
    copy.ok("retry");
    assertThat(fresh.rows("select name from clients order by 1"))
        .containsExactly("Anne", "BO", "ZOË\t\\N");
    copy.ok("verify", "--source");
    assertThat(copy.ok("report").out()).contains("Complete and verified");
    assertThat(copy.ok("runs", "--json").json().findValues("by"))
        .isNotEmpty()
        .allMatch(by -> by.get(0).asText().matches(".+@.+"));
  }

  @Test
  void storedFilesComeAlongWithoutTheirSource() throws IOException {
    Path documents = Scratch.folder();
    Files.writeString(documents.resolve("a.txt"), "the will");
    project
        .edit(
            "{omit: [file]}",
            "{omit: [file], attachments: {from: {path: file, folder: "
                + Json.write(documents.toString())
                + "}, to: {table: papers, parent: client_id, name: name, blob: content}}}")
        .backedUp();
    project.staging().run("update clients set name = 'Bo' where id = 2");
    Files.delete(documents.resolve("a.txt"));

    project.ok("pack", pack.toString());
    unpack().ok("restore");

    assertThat(fresh.one("select name, convert_from(content, 'UTF8') from papers"))
        .isEqualTo("a.txt|the will");
  }

  @Test
  void aLinkedPlaybookAndAProgramComeAlong() throws IOException {
    Path shared =
        Files.writeString(
            Scratch.folder().resolve("10.sql"), "update clients set name = upper(name);");
    Files.createSymbolicLink(
        Files.createDirectory(project.folder.resolve("playbook")).resolve("10.sql"), shared);
    assertThat(
            project
                .write("notify.sh", "echo done\n")
                .folder
                .resolve("notify.sh")
                .toFile()
                .setExecutable(true))
        .isTrue();

    project.ok("pack", pack.toString());

    assertThat(unpack().read("playbook/10.sql")).contains("upper(name)");
    assertThat(copy.folder.resolve("notify.sh")).isExecutable();
  }

  @Test
  void purgeLeavesOtherFilesInTheStoresFolder() {
    String stored = "docs/ab/ab" + "0".repeat(62);
    project
        .set("files: docs")
        .write("docs/10/contract.txt", "theirs")
        .write("docs/ab/notes.txt", "theirs")
        .write(stored, "ours");

    project.ok("purge", "--yes");

    assertThat(project.read("docs/10/contract.txt") + project.read("docs/ab/notes.txt"))
        .isEqualTo("theirstheirs");
    assertThat(project.folder.resolve(stored)).doesNotExist();
  }

  @Test
  void aPackHasChecksumsAndNoSecret() throws IOException, NoSuchAlgorithmException {
    project.write("layover.yml.bak", project.read("layover.yml")).ok("pack", pack.toString());

    try (ZipFile zip = new ZipFile(pack.toFile())) {
      String sums =
          new String(zip.getInputStream(zip.getEntry("SHA256SUMS")).readAllBytes(), UTF_8);
      assertThat(sums.lines()).hasSize(zip.size() - 1);
      for (String line : sums.lines().toList()) {
        byte[] bytes = zip.getInputStream(zip.getEntry(line.substring(66))).readAllBytes();
        assertThat(HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes)))
            .isEqualTo(line.substring(0, 64));
        assertThat(new String(bytes, UTF_8))
            .as(line)
            .doesNotContain(TestServer.password(), "in-the-env-file");
      }
    }
  }

  @Test
  void aShortPasswordOrOneInALargeFileStopsThePack() {
    project
        .edit(
            "connections:\n",
            "connections:\n  a: {url: \"postgresql://db/a\", password: \"${SHORT}\"}\n  b: {url: \"postgresql://db/b\", password: \"${LONG}\"}\n")
        .write(".env", project.read(".env") + "\nSHORT=k9x2q\nLONG=a-long-password\n");
    String[] packing = {"pack", pack.toString(), "--hand-over"};

    project.write("notes.md", "Log in with k9x2q\n").run(packing).refused("notes.md:1");
    project
        .write("notes.md", "")
        .write("dump.csv", "a,b\n".repeat(1_500_000) + "1,a-long-password\n")
        .run(packing)
        .refused("dump.csv:1500001");
    project.write("dump.csv", "code\nk9x2q\n").ok(packing);
  }

  @Test
  void aPasswordInAScriptStopsThePack() {
    project.write("notes.md", "Log in with psql postgresql://me:hunter2@db/crm\n");

    assertThat(
            project
                .run("pack", pack.toString(), "--hand-over")
                .refused("notes.md:1", "password")
                .err())
        .doesNotContain("hunter2");

    project
        .write("notes.md", "")
        .write(".env", "API_TOKEN=t0ken-of-a-hook\n")
        .write("env.backup", "API_TOKEN=t0ken-of-a-hook\n")
        .run("pack", pack.toString())
        .refused("env.backup:1");
    project
        .write("env.backup", "")
        .edit("# agreed", "# was password: hunter2")
        .run("pack", pack.toString())
        .refused("layover.yml:");

    assertThat(pack).doesNotExist();
    project.ok("backup");
  }

  @Test
  void aProjectThatWasHandedOverWritesOnlyOnceItIsTakenBack() {
    project.ok("pack", pack.toString(), "--hand-over");

    Stream.of("restore", "retry", "tweak", "delta", "backup", "playbook")
        .forEach(command -> project.run(command).refused("handed over", "--take-back"));
    project.run("exclude", "clients: true", "--reason", "all", "--yes").refused("handed over");
    project.run("reset", "--yes").refused("handed over");
    project.run("sql", "update clients set name = 'x'").expect(2);
    project.run("pack", "--take-back").refused("--yes");
    assertThat(project.ok("sql", "select name from clients").out()).contains("Ann");
    assertThat(fresh.number("select count(*) from clients")).isZero();

    project.ok("pack", "--take-back", "--yes");
    project.run("restore").expect(1);
    assertThat(fresh.number("select count(*) from clients")).isEqualTo(2);
  }

  @Test
  void aBadPackOrFolderChangesNothing() throws IOException {
    project.ok("pack", pack.toString());
    byte[] whole = Files.readAllBytes(pack);
    String folder = copy.folder.resolve("new").toString();

    project.run("pack", pack.toString()).refused("there already");
    project.run("pack").refused("a file to write");
    project
        .run("unpack", pack.toString(), project.folder.toString())
        .refused("not an empty folder");
    project.run("unpack", "missing.layover", folder).refused("no file");
    project.run("unpack", "layover.yml", folder).refused("no pack");
    change("project/layover.yml", "agreed", "altered");
    project
        .run("unpack", pack.toString(), folder)
        .refused("project/layover.yml does not have its checksum");
    change("manifest.json", "\"staging_format\" : ", "\"staging_format\" : 9");
    project.run("unpack", pack.toString(), folder).refused("newer Layover");
    Files.write(pack, Arrays.copyOf(whole, whole.length / 2));
    project.run("unpack", pack.toString(), folder).refused("damaged");

    assertThat(copy.folder).isEmptyDirectory();
  }

  @Test
  void purgeAsksAndThenRemovesTheDataAndNoRecord() {
    project.run("restore").expect(1);
    project.ok("pack", pack.toString());
    unpack();

    assertThat(project.run("purge").refused("--yes").out()).contains("1 row not restored");
    assertThat(project.staging().number("select count(*) from clients")).isEqualTo(3);
    project.ok("purge", "--yes");
    assertThat(copy.ok("purge", "--yes").out()).contains(".env");

    assertThat(
            project
                .staging()
                .rows(
                    "select nspname from pg_namespace where nspname !~ '^pg_|information_schema'"))
        .containsExactly("public");
    assertThat(copy.folder.resolve(".layover/staging")).doesNotExist();
    assertThat(copy.folder.resolve("layover.yml")).exists();
    assertThat(fresh.number("select count(*) from clients")).isEqualTo(2);
  }

  private TestProject unpack() {
    project.ok("unpack", pack.toString(), copy.folder.toString());
    assertThat(copy.read(".env")).contains("# NEW_URL=");
    return copy.write(".env", "NEW_URL=" + fresh.url() + "\n");
  }

  private void change(String entry, String text, String replacement) throws IOException {
    try (FileSystem zip = FileSystems.newFileSystem(pack)) {
      Files.writeString(
          zip.getPath(entry), Files.readString(zip.getPath(entry)).replace(text, replacement));
    }
  }
}
