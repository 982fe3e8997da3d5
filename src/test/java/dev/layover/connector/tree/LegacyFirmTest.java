package dev.layover.connector.tree;

import static org.assertj.core.api.Assertions.assertThat;

import com.healthmarketscience.jackcess.ColumnBuilder;
import com.healthmarketscience.jackcess.DataType;
import com.healthmarketscience.jackcess.DatabaseBuilder;
import com.healthmarketscience.jackcess.RelationshipBuilder;
import com.healthmarketscience.jackcess.Table;
import com.healthmarketscience.jackcess.TableBuilder;
import dev.layover.testing.Database;
import dev.layover.testing.Extended;
import dev.layover.testing.FileServer;
import dev.layover.testing.Scratch;
import dev.layover.testing.TestProject;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;

/**
 * A small firm's whole migration: its Access database and its shared drive, into PostgreSQL and S3.
 */
class LegacyFirmTest {
  private static final int CLIENTS = 20;
  private static final int MATTERS = 60;

  private final Share share = new Share();

  @Extended
  @Test
  void itArrivesThroughKillsAndTheReportAddsUp() throws IOException {
    Database destination =
        Database.postgres(
            """
        create table clients (id int generated always as identity (start 500) primary key, name text not null);
        create table matters (id int generated always as identity (start 900) primary key, client_id int not null references clients, matter_no int not null, title text)""");
    Path access = firm();
    try (FileServer server = new FileServer(FileServer.Kind.RCLONE_S3)) {
      TestProject project =
          Share.init("--source", access.toString(), "--destination", destination.url())
              .edit(
                  "connections:\n", "connections:\n  bucket: \"" + server.url("documents") + "\"\n")
              .edit(
                  "  matters:\n",
                  "  matters:\n    attachments:\n      from: {folder: \""
                      + share.folder
                      + "\", pattern: \"{client}/{matter_no} - {title}/**\", by: matter_no}\n      to: {connection: bucket}\n");
      Share.kill(
          project, "backup", () -> Share.filesIn(project.folder.resolve(".layover/files")) > 40);
      project.ok("backup");
      project.ok(
          "sql",
          "update matters_attachments set row_exclusion = 'a thumbnail cache' where name = 'Thumbs.db'");
      for (int kill = 0; kill < 3; kill++) {
        long enough = Share.filesIn(server.disk) + 30;
        Share.kill(project, "restore", () -> Share.filesIn(server.disk) >= enough);
      }
      project.ok("restore");
      project.ok("verify", "--source");

      assertThat(
              destination.rows(
                  "select matter_no, name from matters m join clients c on c.id = client_id order by 1"))
          .isEqualTo(
              IntStream.range(0, MATTERS)
                  .mapToObj(i -> (1000 + i) + "|Client " + i % CLIENTS)
                  .toList());
      Map<String, String> expected = new HashMap<>();
      Map<String, String> newIds =
          destination.rows("select matter_no, id from matters").stream()
              .collect(Collectors.toMap(row -> row.substring(0, 4), row -> row.substring(5)));
      FileServer.hashesOf(share.folder)
          .forEach(
              (path, hash) -> {
                String[] parts = path.split("/", 3);
                expected.put(newIds.get(parts[1].substring(0, 4)) + "/" + parts[2], hash);
              });
      long files = expected.size();
      expected.keySet().removeIf(path -> path.endsWith("Thumbs.db"));
      assertThat(server.hashes("documents")).isEqualTo(expected);

      assertThat(project.ok("report").out()).startsWith("Complete and verified");
      long bytes = FileUtils.sizeOf(share.folder.toFile());
      long arrived = FileUtils.sizeOf(server.disk.toFile());
      assertThat(figures(project, "data-table")).startsWith(files, 1L, 0L, 0L, files - 1);
      assertThat(figures(project, "data-bytes"))
          .containsExactly(bytes, bytes - arrived, 0L, 0L, arrived);
    }
  }

  private static List<Long> figures(TestProject project, String attribute) {
    String row =
        StringUtils.substringBetween(
            project.read("report.html"), attribute + "=\"matters_attachments\"", "</tr>");
    return Pattern.compile(">([\\d,]+)<")
        .matcher(row)
        .results()
        .map(figure -> Long.valueOf(figure.group(1).replace(",", "")))
        .toList();
  }

  private Path firm() throws IOException {
    Path file = Scratch.folder().resolve("firm.accdb");
    try (var access =
        new DatabaseBuilder(file)
            .setFileFormat(com.healthmarketscience.jackcess.Database.FileFormat.V2010)
            .setAutoSync(false)
            .create()) {
      Table clients =
          new TableBuilder("Clients")
              .addColumn(new ColumnBuilder("ID", DataType.LONG))
              .addColumn(new ColumnBuilder("Name", DataType.TEXT))
              .setPrimaryKey("ID")
              .toTable(access);
      Table matters =
          new TableBuilder("Matters")
              .addColumn(new ColumnBuilder("ID", DataType.LONG))
              .addColumn(new ColumnBuilder("ClientID", DataType.LONG))
              .addColumn(new ColumnBuilder("MatterNo", DataType.LONG))
              .addColumn(new ColumnBuilder("Title", DataType.MEMO))
              .setPrimaryKey("ID")
              .toTable(access);
      new RelationshipBuilder(clients, matters).addColumns("ID", "ClientID").toRelationship(access);
      for (int i = 0; i < CLIENTS; i++) {
        clients.addRow(i + 1, "Client " + i);
      }
      for (int i = 0; i < MATTERS; i++) {
        matters.addRow(i + 1, i % CLIENTS + 1, 1000 + i, "Matter " + i);
        for (String name :
            List.of(
                "Drafts/will.pdf",
                "Signed/will.pdf",
                "Letters/2011/a.docx",
                "Letters/2012/a.docx",
                "note.txt")) {
          share.put(
              "Client " + i % CLIENTS + "/" + (1000 + i) + " - Matter/" + name,
              (name + i).repeat(200));
        }
      }
    }
    share
        .put("Client 5/1005 - Matter/deposition.mp4", Share.noise(90 << 20))
        .put("Client 0/1000 - Matter/Thumbs.db", "cache");
    return file;
  }
}
