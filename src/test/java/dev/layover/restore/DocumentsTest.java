package dev.layover.restore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.FileServer;
import dev.layover.testing.TestProject;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Attachments that arrive as they were: by stored paths, with dates and versions, under composite
 * keys, and with their rows.
 */
class DocumentsTest {
  private static final String MATTER = "create table matter (id integer primary key, number text)";

  private static Set<String> written(TestProject project) {
    return FileServer.hashesOf(project.folder.resolve("out")).keySet();
  }

  private static TestProject listing(
      String documents, Database destination, String from, String to) {
    return TestProject.of(
        Database.sqlite(
            MATTER
                + "; insert into matter values (1, 'A'); create table doc (id integer primary key, matter int, path text, v int, saved datetime); insert into doc values "
                + documents),
        destination,
        "tables: {matter: {attachments: {from: {table: doc, parent: matter, path: path, folder: docs"
            + from
            + "}, to: "
            + to
            + "}}}");
  }

  @Test
  void storedPathsAreFoundByTheirPrefixAndInAnyCaseThatIsClear() {
    TestProject project =
        listing(
                """
        (1, 1, '\\\\FS01\\Docs\\Smith\\Drafts\\will.pdf', 1, null), (2, 1, '\\\\fs01\\docs\\SMITH\\signed\\WILL.PDF', 1, null), (3, 1, 'S:\\Old\\café.txt', 1, null),
        (4, 1, '\\\\FS01\\Docs\\Twin.txt', 1, null), (5, 1, '\\\\FS01\\Docs2\\twin.txt', 1, null), (6, 1, '\\\\FS01\\Docs\\..\\layover.yml', 1, null)""",
                Database.sqlite(MATTER),
                ", prefix: {'\\\\FS01\\Docs\\': '', 'S:\\Old': archive}",
                "{folder: out}")
            .write("docs/Smith/Drafts/will.pdf", "draft")
            .write("docs/Smith/Signed/will.pdf", "signed")
            .write("docs/smith/other.txt", "other")
            .write("docs/archive/cafe\u0301.txt", "from a Mac")
            .write("docs/twin.txt", "one")
            .write("docs/TWIN.txt", "two");

    assertThat(project.run("delta").expect(1).err())
        .contains("Paths such as \\\\FS01\\Docs2\\twin.txt", "prefix:");

    assertThat(written(project))
        .containsExactlyInAnyOrder(
            "1/Smith/Drafts/will.pdf", "1/Smith/Signed/will.pdf", "1/archive/cafe\u0301.txt");
    assertThat(
            project
                .staging()
                .rows(
                    "select id, split_part(problem, ':', 1) from matter_attachments where problem is not null"))
        .containsExactlyInAnyOrder(
            "4|its path fits several files that differ only in letter case",
            "5|its path leads outside the folder",
            "6|its path leads outside the folder");
  }

  @Test
  void aFileThatGoesMissingIsSaidToBeAndUndoLeavesTheFoldersThatWereThere() throws IOException {
    TestProject project =
        listing("(1, 1, 'IN/A.TXT', 1, null)", Database.sqlite(MATTER), "", "{folder: out}")
            .write("docs/In/a.txt", "a");
    Files.createDirectories(project.folder.resolve("out/1"));
    project.ok("delta");
    Files.delete(project.folder.resolve("docs/In/a.txt"));

    project.run("delta").expect(1);
    assertThat(project.staging().one("select status_referencecode from matter_attachments"))
        .isEqualTo("FILE_MISSING");

    project.ok("undo", "--run", "1", "--yes");
    assertThat(project.folder.resolve("out/1")).isEmptyDirectory();
  }

  @Test
  void aMandatoryFileStaysWithItsOwnRecordOrHoldsItBack() {
    Database source =
        Database.sqlite(
            "create table ver (id integer primary key, path text); insert into ver values (1, 'a'), (2, 'b'), (3, 'c'), (4, 'd'), (5, 'e')");
    Database destination =
        Database.sqlite(
            "create table ver (id integer primary key, path text, content blob not null)");
    TestProject project =
        TestProject.of(
            source,
            destination,
            "tables: {ver: {attachments: {from: {path: path, folder: docs}, to: {blob: content}}}}");
    Stream.of("a", "b", "c", "d", "e").forEach(name -> project.write("docs/" + name, name));
    project
        .backedUp()
        .staging()
        .run(
            """
        update ver set id = id + 1; update ver_attachments set parent_id = parent_id + 1;
        update ver_attachments set batch_number = 1000 where name = 'c'; update ver_attachments set parent_id = 3 where name = 'e'""");

    project.run("restore").expect(1);

    assertThat(destination.rows("select path, cast(content as text) from ver"))
        .containsExactly("a|a", "d|d");
    project.edit("{ver: {", "{ver: {match: {by: [content]}, ").run("retry").refused("is a file");
  }

  @Test
  void aReusedKeyDoesNotPutTheNewFileIntoTheOldRecord() {
    Database source =
        Database.sqlite(
            "create table ver (id integer primary key, path text); insert into ver values (1, 'a'), (2, 'b'), (3, 'c')");
    Database destination =
        Database.sqlite(
            "create table ver (id integer primary key, path text, content blob not null)");
    TestProject project =
        TestProject.of(
            source,
            destination,
            "tables: {ver: {attachments: {from: {path: path, folder: docs}, to: {blob: content}}}}");
    Stream.of("a", "b", "c", "d").forEach(name -> project.write("docs/" + name, name));
    project.ok("delta");
    source.run("delete from ver where id = 3");
    project.ok("delta");
    source.run("insert into ver values (3, 'd')");

    project.run("delta").expect(1);

    assertThat(destination.rows("select path, cast(content as text) from ver"))
        .containsExactly("a|a", "b|b", "c|c");
  }

  @Test
  void versionsAndDatesGoIntoNamesOrColumns() throws IOException {
    String documents =
        "(1, 1, 'A/b.bin', 10, '2012-07-01 12:00:00'), (2, 1, 'A/a.bin', 9, '2011-01-01 12:00:00')";
    String from = ", version: v, modified_at: saved, pattern: '{number}/**'";
    TestProject toFolder =
        listing(documents, Database.sqlite(MATTER), from, "{folder: out}")
            .write("docs/A/a.bin", "nine")
            .write("docs/A/b.bin", "ten")
            .backedUp();
    toFolder.staging().run("update matter_attachments set name = 'will.pdf'");
    toFolder.run("restore").refused("time_zone");
    assertThat(
            toFolder.edit("{matter: {", "{matter: {time_zone: Europe/Berlin, ").ok("restore").err())
        .doesNotContain("other values");
    assertThat(written(toFolder)).containsExactlyInAnyOrder("1/will (v9).pdf", "1/will (v10).pdf");
    assertThat(
            Files.getLastModifiedTime(toFolder.folder.resolve("out/1/will (v10).pdf")).toInstant())
        .isEqualTo("2012-07-01T10:00:00Z");
    toFolder.ok("verify");

    Database database =
        Database.postgres(
            "create table matter (id serial primary key, number text); create table doc (id serial primary key, matter int, v int, saved timestamp, data bytea)");
    listing(
            documents,
            database,
            from,
            "{table: doc, parent: matter, blob: data, version: v, modified_at: saved}")
        .write("docs/A/a.bin", "nine")
        .write("docs/A/b.bin", "ten")
        .ok("delta");
    assertThat(
            database.rows("select v, saved::text, convert_from(data, 'UTF8') from doc order by id"))
        .containsExactly("9|2011-01-01 12:00:00|nine", "10|2012-07-01 12:00:00|ten");
  }

  @Test
  void aPatternFindsEachFilesRecordAndGuessesNone() {
    TestProject project =
        TestProject.of(
            Database.sqlite(
                MATTER
                    + "; insert into matter values (1, 'ab'), (2, 'AB'), (3, 'cd'), (4, 'cd'), (5, 'ef')"),
            Database.sqlite(MATTER),
            "tables: {matter: {attachments: {from: {folder: docs, pattern: '*/{number} - {title}/**', by: number}, to: {folder: out}}}}");
    Stream.of(
            "x/AB - Will/In/a.txt",
            "x/cd - Two/b.txt",
            "y/EF - Lease/c.txt",
            "y/gh - None/d.txt",
            "e.txt")
        .forEach(path -> project.write("docs/" + path, path));

    assertThat(project.run("delta").expect(1).err())
        .contains(
            "fit several records", "no record claims them: 2 files (e.txt, y/gh - None/d.txt)");

    assertThat(written(project)).containsExactlyInAnyOrder("2/In/a.txt", "5/c.txt");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "client text, no int, primary key (client, no) | {folder: out} | A/1/x.txt A/2/y.txt B/1/z.txt",
        "id integer primary key, client text, no int | {folder: out} | 1/x.txt 2/y.txt 3/z.txt",
        "| {folder: out} | A/1/x.txt A/2/y.txt B/1/z.txt",
        "client text, no int, primary key (client, no) | {table: doc, parent: [c, n], blob: data, name: name} | A/1/x.txt A/2/y.txt B/1/z.txt"
      })
  void aParentMayHaveACompositeKey(String columns, String to, String expected) {
    Database source =
        Database.sqlite(
            """
        create table matter (client text, no int, primary key (client, no)); insert into matter values ('A', 1), ('A', 2), ('B', 1);
        create table doc (id integer primary key, c text, n int, name text, data blob); insert into doc values (1, 'B', 1, 'z.txt', x'7a'), (2, 'A', 2, 'y.txt', x'79'), (3, 'A', 1, 'x.txt', x'78')""");
    for (String from :
        List.of("{table: doc, parent: [c, n], blob: data, name: name}", "{folder: docs}")) {
      Database destination =
          Database.sqlite(
              "create table doc (id integer primary key, c text, n int, name text, data blob); create table matter ("
                  + requireNonNullElse(columns, "a")
                  + ")");
      TestProject project =
          TestProject.of(
                  source,
                  destination,
                  "tables: {matter: {restore: "
                      + (columns != null)
                      + ", attachments: {from: "
                      + from
                      + ", to: "
                      + to
                      + "}}}")
              .write("docs/A/1/x.txt", "x")
              .write("docs/A/2/y.txt", "y")
              .write("docs/B/1/z.txt", "z");

      project.ok("delta");

      assertThat(
              to.contains("folder")
                  ? written(project)
                  : Set.copyOf(destination.rows("select c || '/' || n || '/' || name from doc")))
          .containsExactlyInAnyOrder(expected.split(" ", -1));
      project.ok("verify");
      project.ok("undo", "--yes");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRecordThatNeedsItsFileIsWrittenWithItOrNotAtAll(boolean inPostgres) {
    Database destination =
        inPostgres
            ? Database.postgres(
                "create table ver (id serial primary key, n int not null, content bytea not null)")
            : Database.sqlite(
                "create table ver (id integer primary key, n int not null, content blob not null)");
    String contents =
        "select n, "
            + (inPostgres ? "convert_from(content, 'UTF8')" : "cast(content as text)")
            + " from ver order by n";
    TestProject project =
        TestProject.of(
                Database.sqlite(
                    "create table ver (id integer primary key, n int, path text); insert into ver values (1, 1, 'a.txt'), (2, 2, 'b.txt'), (3, 3, 'c.txt')"),
                destination,
                "tables: {ver: {omit: [path], attachments: {from: {path: path, folder: docs}, to: {blob: content}}}}")
            .write("docs/a.txt", "one")
            .write("docs/b.txt", "two")
            .backedUp();
    // A file follows the key that its row was backed up with.
    project.staging().run("update ver set id = id + 1; insert into ver (id, n) values (1, 9)");

    project.run("restore").expect(1);
    assertThat(destination.rows(contents)).containsExactly("1|one", "2|two");
    assertThat(
            project
                .staging()
                .rows("select status_referencecode, status_subject from ver where n = 3"))
        .containsExactly("FILE_MISSING|its file is missing: \"c.txt\"");
    assertThat(project.staging().one("select result_raw_content::text from ver where n = 1"))
        .doesNotContain(HexFormat.of().formatHex("one".getBytes(UTF_8)));

    project.staging().run("delete from ver where n = 9");
    project.write("docs/c.txt", "three").backedUp().ok("retry");
    project.write("docs/a.txt", "one again").ok("delta");
    assertThat(destination.rows(contents)).containsExactly("1|one again", "2|two", "3|three");
    project.ok("verify");
    assertThat(project.ok("report").out()).startsWith("Complete and verified");

    project.ok("undo", "--yes");
    assertThat(destination.rows(contents)).containsExactly("1|one", "2|two", "3|three");
    project.ok("undo", "--yes");
    project.run("undo", "--yes");
    assertThat(destination.rows(contents)).isEmpty();
  }
}
