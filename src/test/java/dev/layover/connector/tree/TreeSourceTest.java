package dev.layover.connector.tree;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.FileServer;
import dev.layover.testing.Programs;
import dev.layover.testing.Scratch;
import dev.layover.testing.TestProject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A folder of documents as a source. */
class TreeSourceTest {
  private Share share;

  @BeforeEach
  void fill() throws IOException {
    share = Share.ofFirm();
  }

  private TestProject init(String... options) {
    return Share.init(
        Stream.concat(Stream.of("--source", share.folder.toString()), Stream.of(options))
            .toArray(String[]::new));
  }

  @Test
  void foldersAndFilesAreTwoTablesWithThePatternsColumns() {
    Database staging = init("--pattern", Share.PATTERN).backedUp().staging();

    assertThat(staging.rows("select path, sha256 from files"))
        .containsExactlyInAnyOrderElementsOf(
            FileServer.hashesOf(share.folder).entrySet().stream()
                .map(file -> file.getKey() + "|" + file.getValue())
                .toList());
    assertThat(
            staging.rows(
                "select name, parent, size, content_type, modified_at = '2011-03-04 05:06:07.25Z', client, number, matter, subfolder from files where path = '"
                    + Share.WILL
                    + "'"))
        .containsExactly(
            "will.pdf|Smith/1001 - Will/Signed|6|application/pdf|t|Smith|1001|Will|Signed");
    assertThat(
            staging.rows(
                "select concat(client, '|', number, '|', matter) from files where path like 'Müller%' or parent is null order by name collate \"C\""))
        .containsExactly("Müller & Co|1002|Lease - A", "Müller & Co||", "||");
    assertThat(staging.rows("select path from folders where parent is null"))
        .containsExactlyInAnyOrder("Smith", "Müller & Co", "Vacant");
    assertThat(
            staging.number(
                "select count(*) from files f where parent not in (select path from folders)"))
        .isZero();
  }

  @Test
  void anInventoryCopiesNothingAndALaterBackupDoes() {
    TestProject project = init("--inventory");

    assertThat(project.ok("backup").err()).contains("5 files, 23 bytes", "inventory");
    assertThat(project.folder.resolve(".layover/files")).doesNotExist();
    assertThat(project.staging().rows("select count(*), count(sha256), sum(size) from files"))
        .containsExactly("5|0|23");

    project.edit(", inventory: true", "").backedUp();
    assertThat(
            project
                .staging()
                .rows("select count(*), count(sha256), count(status_referencecode) from files"))
        .containsExactly("5|5|0");
  }

  @Test
  void aSecondBackupReadsOnlyWhatHasChanged() throws IOException {
    TestProject project = init().backedUp();
    String before = project.staging().one("select sha256 from files where name = 'readme.txt'");
    // Only reading the file could show this change.
    FileTime date = Files.getLastModifiedTime(share.folder.resolve("readme.txt"));
    Files.setLastModifiedTime(
        share.put("readme.txt", "READ ME").folder.resolve("readme.txt"), date);
    share.put(Share.WILL, "signed again");
    Files.delete(share.folder.resolve("Müller & Co/empty.txt"));

    Database staging = project.backedUp().staging();

    assertThat(staging.one("select sha256 from files where name = 'readme.txt'")).isEqualTo(before);
    assertThat(staging.rows("select size from files where path = '" + Share.WILL + "'"))
        .containsExactly("12");
    assertThat(staging.rows("select name from files where row_gone is not null"))
        .containsExactly("empty.txt");
  }

  @Test
  void everyOddEntryIsARowAndNoLinkLeadsOutside() throws IOException {
    Path outside = new Share().put("secret.txt", "secret").folder;
    Files.createSymbolicLink(share.folder.resolve("to a file"), outside.resolve("secret.txt"));
    Files.createSymbolicLink(share.folder.resolve("to a folder"), outside);
    Files.createSymbolicLink(share.folder.resolve("Smith/loop"), share.folder);
    Files.createSymbolicLink(share.folder.resolve("broken"), share.folder.resolve("nothing"));
    Files.createSymbolicLink(share.folder.resolve("inside"), share.folder.resolve("readme.txt"));
    Programs.output(
        "sh",
        "-c",
        "cd \"$0\" && mkfifo pipe && d=$(printf 'caf\\351') && mkdir $d && echo 1 > $d/$(printf 'a\\351') && echo 22 > $d/$(printf 'a\\350')",
        share.folder.toString());

    Database staging = init().backedUp().staging();

    assertThat(
            staging.rows(
                "select name, split_part(problem, ':', 1) from files where sha256 is null"))
        .containsExactlyInAnyOrder(
            "to a file|its path leads outside the folder",
            "to a folder|its path leads outside the folder",
            "loop|it is a link to a folder",
            "broken|its file is missing",
            "pipe|its path is that of no file");
    assertThat(
            staging.rows(
                "select path, size from files where name = 'inside' or parent like 'caf%'"))
        .containsExactlyInAnyOrder("inside|7", "caf%E9/a%E9|2", "caf%E9/a%E8|3");
  }

  @Test
  void aProjectInsideTheTreeKeepsOnlyItsOwnFilesOutOfIt() throws IOException {
    new TestProject(share.folder)
        .ok("init", "Smith", "--source", ".", "--destination", "folder:Smith/out");
    Files.createSymbolicLink(share.folder.resolve("env.txt"), share.folder.resolve("Smith/.env"));
    share.put("Vacant/readme.txt", "named like a path");
    TestProject project =
        new TestProject(share.folder.resolve("Smith")).withSharedStaging().backedUp().backedUp();

    assertThat(
            project
                .staging()
                .rows(
                    "select count(*), count(sha256), min(path) filter (where sha256 is null) from files"))
        .containsExactly("7|6|env.txt");
    assertThat(project.run("restore").refused("a folder of its own source").err())
        .doesNotContain("seems to refer");
    project.edit("folder:out", "folder:" + Scratch.folder()).run("restore").expect(1);
  }

  @Test
  void aFolderWithTablesStaysOneAndSaysHowToReadItAsATree() throws IOException {
    share.put("index.csv", "id,name\n1,a\n");
    TestProject project = new TestProject(Scratch.folder());

    assertThat(project.ok("init", "--source", share.folder.toString()).out())
        .contains("1 table", "--source folder:" + share.folder);
    assertThat(
            Share.init("--source", "folder:" + share.folder)
                .backedUp()
                .staging()
                .number("select count(*) from files"))
        .isEqualTo(6);
  }

  @Test
  void badInputIsRefusedAndAnUnmountedShareMarksNothingGone() throws IOException {
    TestProject fresh = new TestProject(Scratch.folder());
    for (String pattern : List.of("{a}/{a}/**", "**/{a}", "{two words}/**", "{a/**", "{name}/**")) {
      fresh
          .run("init", "--source", share.folder.toString(), "--pattern", pattern)
          .refused("pattern");
    }
    fresh
        .run("init", "--source", Database.sqlite("create table t (a)").url(), "--inventory")
        .refused("folder of documents");

    TestProject project = init().backedUp();
    FileUtils.cleanDirectory(share.folder.toFile());
    project.run("backup").refused("is empty", "mounted");
    assertThat(project.staging().number("select count(row_gone) from files")).isZero();
  }

  @Test
  void filesGoIntoATableWithTheirRowsUnderTheirMatters() throws IOException {
    Files.createSymbolicLink(
        share.folder.resolve("Smith/1001 - Will/lost.pdf"), share.folder.resolve("nothing"));
    Database destination =
        Database.postgres(
            """
        create table matters (id int generated always as identity (start 50) primary key, number int);
        create table document (id serial primary key, matter_id int not null references matters, title text, content bytea not null)""");
    TestProject project =
        TestProject.of(
                Database.sqlite(
                    "create table matters (id integer primary key, number int); insert into matters values (1, 1002), (2, 1001)"),
                destination,
                """
        tables:
          matters: {}
          files:
            source: share
            to: document
            filter: "[number] is not None"
            references: {number: {table: matters, columns: [number]}}
            fields: {matter_id: number, title: name, content: {file: sha256}}
            omit: [path, parent, modified_at, created_at, size, content_type, subfolder, client, matter]
        """)
            .edit(
                "connections:\n",
                "connections:\n  share: {url: \"folder:"
                    + share.folder
                    + "\", pattern: \""
                    + Share.PATTERN
                    + "\"}\n")
            .backedUp();

    assertThat(project.run("check").expect(1).out()).contains("its file is missing");
    project.run("restore").expect(1);
    String documents =
        "select number, convert_from(content, 'UTF8') from document d join matters m on m.id = matter_id";
    assertThat(destination.rows(documents))
        .containsExactlyInAnyOrder("1001|draft", "1001|signed", "1002|lease");
    assertThat(
            project
                .staging()
                .rows("select name, status_referencecode from files where result_id is null"))
        .containsExactly("lost.pdf|FILE_MISSING");

    share.put(Share.WILL, "signed again");
    project.run("delta");
    assertThat(destination.rows(documents)).contains("1001|signed again");
    project.ok("verify");
    project.run("undo", "--yes");
    assertThat(destination.rows(documents)).contains("1001|signed");

    destination.run("update document set content = 'edited' where content = 'lease'");
    assertThat(project.run("verify").expect(1).out()).contains("content");
  }
}
