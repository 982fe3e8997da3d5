package dev.layover.connector.tree;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.Extended;
import dev.layover.testing.FileServer;
import dev.layover.testing.Programs;
import dev.layover.testing.Scratch;
import dev.layover.testing.TestProject;
import dev.layover.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Folders, S3 and WebDAV as sources and destinations, against real servers. */
class TreeServersTest {
  private static final int IN_PARTS = 17 << 20;

  private static TestProject copying(Share share, FileServer server) {
    return Share.init("--source", share.folder.toString(), "--destination", server.url("new/docs"));
  }

  @ParameterizedTest
  @EnumSource
  void aTreeArrivesAsItWasFollowsTheSourceAndIsUndone(FileServer.Kind kind) throws IOException {
    Share share = Share.ofFirm().put("large.bin", Share.noise(IN_PARTS));
    try (FileServer server = new FileServer(kind)) {
      TestProject project = copying(share, server);
      project.ok("delta");
      assertThat(server.hashes("new/docs")).isEqualTo(FileServer.hashesOf(share.folder));
      assertThat(server.date("new/docs/" + Share.WILL)).isEqualTo("2011-03-04T05:06:07Z");
      assertThat(project.read("layover.yml")).doesNotContain("cret");

      share.put(Share.WILL, "signed again").put("Smith/new.txt", "new");
      project.ok("delta");
      assertThat(server.hashes("new/docs")).isEqualTo(FileServer.hashesOf(share.folder));
      project.ok("verify", "--source");
      assertThat(project.ok("report").out()).startsWith("Complete and verified");

      project.ok("undo", "--yes");
      assertThat(server.text("new/docs/" + Share.WILL)).isEqualTo("signed");
      server.put("new/docs/readme.txt", "theirs!");
      assertThat(project.run("verify").expect(1).out()).contains("sha256");
      project.run("undo", "--yes").expect(1);
      assertThat(server.hashes("new/docs")).containsOnlyKeys("readme.txt");
    }
  }

  @ParameterizedTest
  @EnumSource
  void nothingThatIsThereIsOverwrittenAndNoPathLeadsOutside(FileServer.Kind kind)
      throws IOException {
    try (FileServer server = new FileServer(kind).put("new/docs/" + Share.WILL, "theirs")) {
      TestProject project = copying(Share.ofFirm(), server).backedUp();
      project.staging().run("update files set name = '../../out.txt' where name = 'readme.txt'");

      project.run("restore").expect(1);
      assertThat(
              project
                  .staging()
                  .rows("select path, status_referencecode from files where result_id is null"))
          .containsExactlyInAnyOrder(Share.WILL + "|MATCH_FOUND", "readme.txt|VALUE_WOULD_CHANGE");
      project.ok("undo", "--yes");

      assertThat(server.hashes("")).containsOnlyKeys("new/docs/" + Share.WILL);
      assertThat(server.text("new/docs/" + Share.WILL)).isEqualTo("theirs");
    }
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "FOLDER")
  void aServerIsASourceOfFilesAndOfAttachments(FileServer.Kind kind) throws IOException {
    Share share = Share.ofFirm();
    try (FileServer server = new FileServer(kind).put("older/beside.txt", "no part of it")) {
      FileServer.client("copy", share.folder.toString(), server.remote("old"));
      TestProject tree = Share.init("--source", server.url("old"), "--destination", "folder:out");
      tree.ok("delta");
      assertThat(FileServer.hashesOf(tree.folder.resolve("out")))
          .isEqualTo(FileServer.hashesOf(share.folder));
      assertThat(Files.getLastModifiedTime(tree.folder.resolve("out/" + Share.WILL)).toString())
          .startsWith("2011-03-04T05:06:07");

      String table = "create table matter (id integer primary key, path text)";
      TestProject records =
          TestProject.of(
                  Database.sqlite(
                      table
                          + "; insert into matter values (7, 'S:\\Docs\\1001 - WILL\\signed\\Will.pdf')"),
                  Database.sqlite(table),
                  "tables: {matter: {attachments: {from: {path: path, connection: files, folder: old/Smith, prefix: 'S:\\Docs'}, to: {connection: files, folder: new}}}}")
              .edit("connections:\n", "connections:\n  files: \"" + server.url("") + "\"\n");
      server.put("new/1/1001 - Will/Signed/will.pdf", "theirs");
      assertThat(records.ok("delta").err())
          .contains("no record claims them: 1 file (1001 - Will/Drafts/will.pdf)");
      assertThat(server.text("new/1/1001 - Will/Signed/will (2).pdf")).isEqualTo("signed");
      records.ok("verify");
    }
  }

  @Test
  void aFolderThatAServerCannotListKeepsTheReportFromBeingComplete() throws IOException {
    try (FileServer server = new FileServer(FileServer.Kind.WEBDAV)) {
      Programs.output(
          "sh",
          "-c",
          "d=\"$0\"/bucket/old/$(printf 'caf\\351') && mkdir -p \"$d\" && echo lost > \"$d/lost.txt\"",
          server.disk.toString());
      server.put("old/a.txt", "a");
      TestProject project =
          Share.init("--source", server.url("old"), "--destination", "folder:out");
      project.ok("delta");
      project.ok("verify");

      assertThat(project.run("report").out())
          .startsWith("Not complete")
          .contains("could not be listed");
    }
  }

  @Extended
  @ParameterizedTest
  @EnumSource(names = {"RCLONE_S3", "WEBDAV"})
  void aCertificateIsCheckedAndMayBeOfAPrivateAuthority(FileServer.Kind kind) throws IOException {
    Path keys = Scratch.folder();
    Programs.output(
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-subj",
        "/CN=files",
        "-addext",
        "subjectAltName=IP:127.0.0.1",
        "-keyout",
        keys + "/key.pem",
        "-out",
        keys + "/cert.pem");
    try (FileServer server =
        new FileServer(kind, "--cert", keys + "/cert.pem", "--key", keys + "/key.pem")) {
      Files.writeString(server.disk.resolve("bucket/a.txt"), "a");
      String url = server.url("").replace("+http:", "+https:");
      TestProject project =
          TestProject.between("\"" + url + "\"", "folder:out", "tables: {files: {restore: false}}");

      project.run("backup").refused("ca_file");
      project
          .edit("\"" + url + "\"", "{url: \"" + url + "\", ca_file: " + keys + "/cert.pem}")
          .ok("backup");
      assertThat(project.staging().rows("select path, size from files")).containsExactly("a.txt|1");
    }
  }

  @Extended
  @Test
  void aBucketsEarlierVersionsAreKept() throws IOException {
    try (FileServer server = new FileServer(FileServer.Kind.MINIO)) {
      FileServer.client("backend", "versioning", server.remote(""), "Enabled");
      server
          .put("old/a/will.pdf", "first")
          .put("old/a/will.pdf", "second")
          .put("old/a b+\u0001", "");

      TestProject project = Share.init("--source", server.url("old")).backedUp();

      assertThat(project.staging().rows("select path, size from files where size > 0"))
          .containsExactly("a/will.pdf|6");
      assertThat(
              project
                  .staging()
                  .rows("select path, sha256 = encode(sha256('first'), 'hex') from versions"))
          .containsExactly("a/will.pdf|t");
    }
  }

  @Extended
  @ParameterizedTest
  @EnumSource(names = {"RCLONE_S3", "WEBDAV"})
  void aWrongLoginIsRefusedAndNoneComesFromTheEnvironment(FileServer.Kind kind) throws IOException {
    try (FileServer server = new FileServer(kind).put("a.txt", "a")) {
      TestProject project = new TestProject(Scratch.folder());
      project.environment.putAll(
          Map.of(
              "AWS_ACCESS_KEY_ID", FileServer.USER, "AWS_SECRET_ACCESS_KEY", FileServer.PASSWORD));

      assertThat(
              project
                  .run("init", "--source", server.url("").replace("cret+of", "cret+or"))
                  .refused("password")
                  .err())
          .doesNotContain("cret+");
      project
          .spawn(List.of(), "init", "--source", server.url("").replaceFirst("//.*@", "//"))
          .finish()
          .refused("password");
      assertThat(project.folder).isEmptyDirectory();
    }
  }

  @Extended
  @ParameterizedTest
  @EnumSource(names = {"FOLDER", "RCLONE_S3", "WEBDAV"})
  void aFileThatIsDamagedInTheStoreIsNotSent(FileServer.Kind kind) throws IOException {
    try (FileServer server = new FileServer(kind)) {
      TestProject project =
          copying(
                  new Share().put("a/small.txt", "small").put("a/large.bin", Share.noise(IN_PARTS)),
                  server)
              .backedUp();
      for (String sha256 : project.staging().rows("select sha256 from files")) {
        Files.writeString(
            project.folder.resolve(".layover/files/" + sha256.substring(0, 2) + "/" + sha256),
            "X",
            StandardOpenOption.WRITE);
      }

      project.run("restore").expect(1);

      assertThat(project.staging().rows("select status_referencecode from files"))
          .containsExactly("FILE_DAMAGED", "FILE_DAMAGED");
      assertThat(server.hashes("new")).isEmpty();
    }
  }

  @Extended
  @ParameterizedTest
  @EnumSource
  void killedRestoresLeaveEachFileOnce(FileServer.Kind kind) throws IOException {
    Share share = new Share().put("a/large.bin", Share.noise(4 * IN_PARTS));
    for (int i = 0; i < 300; i++) {
      share.put("f" + i % 7 + "/" + i + ".txt", "file " + i);
    }
    try (FileServer server = new FileServer(kind)) {
      TestProject project = copying(share, server).backedUp();
      StringBuilder printed = new StringBuilder();
      for (int kill = 0; kill < 3; kill++) {
        long enough = Share.filesIn(server.disk.resolve("bucket")) + 25;
        printed.append(
            Share.kill(
                project, "restore", () -> Share.filesIn(server.disk.resolve("bucket")) >= enough));
      }

      printed.append(project.ok("restore").err());

      assertThat(printed).contains("that an earlier run left unanswered");
      assertThat(server.hashes("new/docs")).isEqualTo(FileServer.hashesOf(share.folder));
      if (kind == FileServer.Kind.MINIO) {
        assertThat(
                Json.read(FileServer.client("backend", "list-multipart-uploads", server.remote("")))
                    .path("bucket"))
            .isEmpty();
      }
      project.ok("verify");
    }
  }
}
