package dev.layover.connector.file;

import static dev.layover.sql.Quoting.literal;
import static org.assertj.core.api.Assertions.assertThat;

import com.healthmarketscience.jackcess.ColumnBuilder;
import com.healthmarketscience.jackcess.DataType;
import com.healthmarketscience.jackcess.DatabaseBuilder;
import com.healthmarketscience.jackcess.RelationshipBuilder;
import com.healthmarketscience.jackcess.Table;
import com.healthmarketscience.jackcess.TableBuilder;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.NamedCsvRecord;
import dev.layover.project.StagedNames;
import dev.layover.testing.Database;
import dev.layover.testing.Programs;
import dev.layover.testing.PublicData;
import dev.layover.testing.Scratch;
import dev.layover.testing.TestProject;
import dev.layover.text.Json;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AccessFilesTest {
  private final Path folder = Scratch.folder();

  /** mdbtools shares no code with Jackcess. It cannot read calculated or complex columns. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "testV1997.mdb",
        "testV2010.accdb",
        "delTestV2010.accdb",
        "fixedNumericTestV2010.accdb",
        "indexTestV2010.accdb"
      })
  void aPublicFileReadsAsMdbtoolsReadsIt(String name) {
    String file = PublicData.folder("access").resolve(name).toString();
    List<String> tables = Programs.output("mdb-tables", "-1", file).lines().toList();
    assertThat(tables).isNotEmpty();
    for (String table : tables) {
      List<NamedCsvRecord> theirs =
          CsvReader.builder()
              .ofNamedCsvRecord(
                  Programs.output(
                      "mdb-export",
                      "-T",
                      "%Y-%m-%d %H:%M:%S",
                      "-D",
                      "%Y-%m-%d",
                      "-b",
                      "hex",
                      "-0",
                      "∅",
                      file,
                      table))
              .stream()
              .toList();
      Database staging =
          TestProject.reading(file, "t: {from: " + Json.write(table) + "}").backedUp().staging();

      assertThat(staging.number("select count(*) from t")).as(table).isEqualTo(theirs.size());
      for (int row = 0; row < theirs.size(); row++) {
        for (String column : theirs.get(row).getHeader()) {
          String staged = StagedNames.column(column);
          String value = theirs.get(row).getField(column);
          String type = staging.one("select pg_typeof(" + staged + ") from t limit 1");
          assertThat(
                  staging.one(
                      "select "
                          + staged
                          + " is not distinct from "
                          + (value.equals("∅") ? "null" : literal(value))
                          + "::"
                          + type
                          + " from t where row_id = "
                          + (row + 1)))
              .as("%s.%s of row %d is %s", table, column, row + 1, value)
              .isEqualTo("t");
        }
      }
    }
  }

  @Test
  void calculatedColumnsHaveTheirSavedValues() {
    Database staging =
        TestProject.reading(
                PublicData.folder("access").resolve("calcFieldTestV2010.accdb").toString(),
                "table1: {}")
            .backedUp()
            .staging();

    assertThat(
            staging.rows(
                "select last_first = last_name || ', ' || first_name, round(monthly_salary * 12) = round(salary) from table1 where first_name is not null and salary is not null"))
        .isNotEmpty()
        .containsOnly("t|t");
  }

  @Test
  void multiValuedColumnsAreListsAndAttachmentsATable() {
    TestProject project = new TestProject(folder);
    project.ok(
        "init",
        "--source",
        PublicData.folder("access").resolve("complexDataTestV2010.accdb").toString());
    Database staging = project.withSharedStaging().backedUp().staging();

    assertThat(
            staging.rows(
                "select id, multi_value_data from table1 where multi_value_data is not null order by 1"))
        .containsExactly(
            "row2|[\"value1\", \"value4\"]",
            "row3|[\"value1\", \"value2\", \"value3\", \"value4\"]");
    assertThat(
            staging.rows(
                "select table1_id, file_name, left(convert_from(file_data, 'UTF8'), 12) from table1_attach_data order by 1, 2"))
        .containsExactly(
            "row2|test_data.txt|this is some",
            "row2|test_data2.txt|this is some",
            "row4|test_data2.txt|this is some");
    assertThat(project.read("layover.yml")).contains("table1_id: table1");
  }

  @Test
  void anAttachmentColumnIsBackedUpAsAttachments() {
    TestProject project =
        TestProject.reading(
            PublicData.folder("access").resolve("complexDataTestV2010.accdb").toString(),
            "table1: {attachments: {from: {table: complexDataTestV2010.accdb/Table1.attach-data, parent: Table1 id, blob: FileData, name: FileName}}}");

    assertThat(
            project
                .backedUp()
                .staging()
                .rows(
                    "select parent_id, name, size > 0 and problem is null from table1_attachments order by 1, 2"))
        .containsExactly("row2|test_data.txt|t", "row2|test_data2.txt|t", "row4|test_data2.txt|t");
  }

  @Test
  void keysAndRelationshipsCarryAMigrationAndTheFileIsOnlyRead() throws IOException {
    Path file = firm();
    byte[] before = Files.readAllBytes(file);
    Database fresh =
        Database.postgres(
            """
        create table clients (code text primary key, grade int, notes text);
        create table matters (id serial primary key, payer text, fee numeric, opened timestamp); select setval('matters_id_seq', 500)""");
    TestProject project = new TestProject(Scratch.folder());

    assertThat(project.ok("init", "--source", file.toString(), "--destination", fresh.url()).out())
        .contains("Elsewhere (linked to another database)");
    project.withSharedStaging().backedUp().ok("restore");

    assertThat(project.read("layover.yml")).contains("key: [code]", "payer: clients");
    assertThat(
            fresh.one(
                "select code, grade, length(notes), id, fee, opened from clients join matters on payer = code"))
        .isEqualTo("ASH|200|90000|501|922337203685477.5807|2021-03-28 01:30:00");
    assertThat(file).hasBinaryContent(before);
  }

  @Test
  void aDamagedOrProtectedFileStagesNothing() throws IOException {
    Path file = firm();
    byte[] whole = Files.readAllBytes(file);
    TestProject project = TestProject.reading(file.toString(), "clients: {from: firm.mdb/Clients}");

    Files.write(file, Arrays.copyOf(whole, whole.length / 2));
    project.run("backup").refused("firm.mdb is damaged", "Compact and Repair");
    // The header keeps the password from byte 66 on, and the key of an encrypted file before it.
    for (int place : List.of(66, 62)) {
      byte[] changed = whole.clone();
      changed[place] ^= (byte) 'x';
      Files.write(file, changed);
      project.run("backup").refused("firm.mdb has a password");
    }

    assertThat(project.staging().one("select to_regclass('stage.clients')")).isEqualTo("∅");
  }

  private Path firm() throws IOException {
    Path file = folder.resolve("firm.mdb");
    try (com.healthmarketscience.jackcess.Database database =
        new DatabaseBuilder(file)
            .setFileFormat(com.healthmarketscience.jackcess.Database.FileFormat.V2003)
            .setAutoSync(false)
            .create()) {
      Table clients =
          new TableBuilder("Clients")
              .addColumn(new ColumnBuilder("Code", DataType.TEXT))
              .addColumn(new ColumnBuilder("Grade", DataType.BYTE))
              .addColumn(new ColumnBuilder("Notes", DataType.MEMO))
              .setPrimaryKey("Code")
              .toTable(database);
      Table matters =
          new TableBuilder("Matters")
              .addColumn(new ColumnBuilder("ID", DataType.LONG))
              .addColumn(new ColumnBuilder("Payer", DataType.TEXT))
              .addColumn(new ColumnBuilder("Fee", DataType.MONEY))
              .addColumn(new ColumnBuilder("Opened", DataType.SHORT_DATE_TIME))
              .setPrimaryKey("ID")
              .toTable(database);
      new RelationshipBuilder(clients, matters)
          .addColumns("Code", "Payer")
          .toRelationship(database);
      database.createLinkedTable("Elsewhere", "other.mdb", "Other");
      clients.addRow("ASH", (byte) 200, "é".repeat(90_000));
      matters.addRow(
          7, "ash", new BigDecimal("922337203685477.5807"), LocalDateTime.of(2021, 3, 28, 1, 30));
    }
    return file;
  }
}
