package dev.layover.connector.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.LegacyFiles;
import dev.layover.testing.Programs;
import dev.layover.testing.Rows;
import dev.layover.testing.Scratch;
import dev.layover.testing.TestProject;
import dev.layover.testing.Workbooks;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.poi.hssf.record.crypto.Biff8EncryptionKey;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Old and strict workbooks, archives, and files that hold no table. */
class OtherFilesTest {
  private static final String XLWT =
      """
      import datetime, sys, xlwt
      book = xlwt.Workbook()
      book.dates_1904 = sys.argv[2] == 'true'
      book.add_sheet('Empty')
      sheet = book.add_sheet('Clients')
      sheet.write(0, 0, 'Client list')
      for column, name in enumerate(['Office', 'Name', 'Born', 'Zip', 'Fee', 'Paid']):
          sheet.write(2, column, name)
      sheet.write_merge(3, 4, 0, 0, 'Leeds')
      for row, values in enumerate([('Zo\\u00eb _x000D_', 42, 1.1, True), ('Bo', 90210, 3, False)], 3):
          sheet.write(row, 1, values[0])
          sheet.write(row, 2, datetime.date(1966, 2, 25 + row - 3), xlwt.easyxf(num_format_str='dd/mm/yyyy'))
          sheet.write(row, 3, values[1], xlwt.easyxf(num_format_str='00000'))
          sheet.write(row, 4, values[2])
          sheet.write(row, 5, values[3])
      book.save(sys.argv[1])""";

  private final Path folder = Scratch.folder();

  @ParameterizedTest
  @CsvSource({"book.xls, false", "book.xlsx, true"})
  void anXlsFileFromAnotherProgramIsReadLikeAnyWorkbook(String name, boolean from1904) {
    Programs.python(XLWT, folder.resolve(name), from1904);

    assertThat(
            TestProject.reading(folder.toString(), "clients: {}")
                .backedUp()
                .staging()
                .rows("select office, name, born, zip, fee, paid from clients order by row_id"))
        .containsExactly(
            "Leeds|Zoë _x000D_|1966-02-25|00042|1.1|t", "Leeds|Bo|1966-02-26|90210|3|f");
  }

  @Test
  void anXlsFormulaThatWasNeverCalculatedIsRefused() {
    Programs.python(
        """
        import sys, xlwt
        book = xlwt.Workbook()
        sheet = book.add_sheet('t')
        for row, values in enumerate([('n', 'twice'), (2, xlwt.Formula('A2*2'))]):
            for column, value in enumerate(values):
                sheet.write(row, column, value)
        book.save(sys.argv[1])""",
        folder.resolve("t.xls"));

    TestProject.reading(folder.toString(), "t: {}").run("backup").refused("B2", "never calculated");
  }

  @Test
  void aDamagedOrProtectedXlsFileStagesNothing() throws IOException {
    Path file = folder.resolve("t.xls");
    Rows rows =
        new Rows(List.of("n"), IntStream.range(0, 2_000).mapToObj(List::<Object>of).toList());
    TestProject project = TestProject.reading(folder.toString(), "t: {}");

    LegacyFiles.xls(file, rows);
    Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 20_000));
    project.run("backup").refused("t.xls is damaged");
    Biff8EncryptionKey.setCurrentUserPassword("secret");
    try {
      LegacyFiles.xls(file, rows);
    } finally {
      Biff8EncryptionKey.setCurrentUserPassword(null);
    }
    project.run("backup").refused("t.xls has a password");

    assertThat(project.staging().one("select to_regclass('stage.t')")).isEqualTo("∅");
  }

  @Test
  void aStrictWorkbookIsRead() {
    Map<String, String> parts =
        Workbooks.parts(
            false,
            "<row><c t='inlineStr'><is><t>born</t></is></c></row><row><c t='d' s='1'><v>1966-02-25</v></c></row>");
    parts.replaceAll(
        (name, xml) ->
            xml.replace(
                    "schemas.openxmlformats.org/spreadsheetml/2006",
                    "purl.oclc.org/ooxml/spreadsheetml")
                .replace(
                    "schemas.openxmlformats.org/officeDocument/2006",
                    "purl.oclc.org/ooxml/officeDocument"));

    assertThat(
            TestProject.reading(Workbooks.zip(folder.resolve("t.xlsx"), parts).toString(), "t: {}")
                .backedUp()
                .staging()
                .one("select born, pg_typeof(born) from t"))
        .isEqualTo("1966-02-25|date");
  }

  @Test
  void aZipFileIsReadLikeAFolderAndLeavesNothingUnpacked() {
    Path zip =
        Workbooks.zip(
            folder.resolve("export.zip"),
            Map.of(
                "./export/clients.csv",
                "id,name\n1,Ann\n",
                "export/more/matters.json",
                "[{\"id\": 2}]",
                "export/scan.pdf",
                "%PDF-1.4",
                "__MACOSX/._clients.csv",
                "x"));
    TestProject project = new TestProject(Scratch.folder());

    assertThat(project.ok("init", "--source", zip.toString()).out())
        .contains("2 tables", "export/scan.pdf")
        .doesNotContain("MACOSX");

    assertThat(
            project
                .withSharedStaging()
                .backedUp()
                .backedUp()
                .staging()
                .one("select name, m.id from clients, matters m"))
        .isEqualTo("Ann|2");
    assertThat(project.folder.resolve(".layover")).isDirectoryNotContaining("glob:**/*unpacked*");
  }

  @Test
  void aBareNameThatFitsTwoFilesNamesBoth() {
    new TestProject(folder).write("t.csv", "id\n1\n").write("old.xml", "<a><t><id>1</id></t></a>");

    TestProject.reading(folder.toString(), "t: {}")
        .run("backup")
        .refused("old.xml/t, t.csv", "from:");
  }

  @Test
  void aBadArchiveStagesNothing() throws IOException {
    Path zip = folder.resolve("export.zip");
    TestProject project = TestProject.reading(zip.toString(), "t: {}");

    Workbooks.zip(zip, Map.of("/t.csv", "id\n1\n"));
    project.run("backup").refused("export.zip", "leads outside");
    Workbooks.zip(zip, Map.of("t.csv", "id\n1\n"));
    byte[] whole = Files.readAllBytes(zip);
    int listing = new String(whole, ISO_8859_1).indexOf("PK\1\2");
    // The list of entries has each one's flags at byte 8, its checksum at 16 and its size at 24.
    for (int place : List.of(8, 16)) {
      Files.write(
          zip,
          ByteBuffer.wrap(whole.clone())
              .put(listing + place, (byte) (whole[listing + place] ^ 1))
              .array());
      project.run("backup").refused("export.zip is damaged, or has a password");
    }
    Workbooks.zip(
        zip,
        IntStream.range(0, 9)
            .boxed()
            .collect(Collectors.toMap(i -> "t" + i + ".csv", i -> "id\n")));
    ByteBuffer huge = ByteBuffer.wrap(Files.readAllBytes(zip)).order(ByteOrder.LITTLE_ENDIAN);
    Pattern.compile("PK\1\2")
        .matcher(new String(huge.array(), ISO_8859_1))
        .results()
        .forEach(entry -> huge.putInt(entry.start() + 24, -2));
    Files.write(zip, huge.array());
    project.run("backup").refused("more than 32 GiB");
    Files.writeString(folder.resolve("t.csv.gz"), "id\n1\n");
    TestProject.reading(folder.resolve("t.csv.gz").toString(), "t: {}")
        .run("backup")
        .refused("t.csv.gz is damaged");

    assertThat(project.staging().one("select to_regclass('stage.t')")).isEqualTo("∅");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "t.sql | create table t (id int); | is a SQL dump | empty database",
        "t.txt | -- MySQL dump 10.13 | is a SQL dump | empty database",
        "t.bak | TAPE~~~~ | SQL Server backup | RESTORE DATABASE",
        "t.bak | anything | is a backup | Restore it",
        "t.dump | PGDMP~~ | PostgreSQL dump | pg_restore",
        "t.xls | <html><table><tr><td>1 | is a web page | .xlsx",
        "t.xls | <table border=1> | is a web page | .xlsx",
        "t.xls | id;name | no Excel workbook | .csv",
        "t.xml | <?xml version='1.0'?><Workbook xmlns='urn:schemas-microsoft-com:office:spreadsheet'/> | Excel 2003 | .xlsx"
      })
  void aFileWithNoTableIsRefusedByWhatItIs(
      String name, String content, String kind, String remedy) {
    TestProject project = new TestProject(folder).write(name, content.replace('~', '\0'));

    project.run("init", "project", "--source", name).refused(name, kind, remedy);

    assertThat(folder.resolve("project/layover.yml")).doesNotExist();
  }
}
