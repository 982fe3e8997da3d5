package dev.layover.connector.file;

import static dev.layover.sql.Quoting.literal;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.testing.Database;
import dev.layover.testing.LegacyFiles;
import dev.layover.testing.Programs;
import dev.layover.testing.PublicData;
import dev.layover.testing.Scratch;
import dev.layover.testing.TestProject;
import dev.layover.text.Json;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DbfFilesTest {
  /** Prints each row's values in order, since a table may have two columns of one name. */
  private static final String DBFREAD =
      """
      import dbfread, json, sys
      table = dbfread.DBF(sys.argv[1], encoding=sys.argv[2] or None, recfactory=list)
      print(json.dumps([[None if value in (None, '') else str(value) for name, value in row if name != '_NullFlags'] for row in table]))""";

  private final Path folder = Scratch.folder();

  @ParameterizedTest
  @ValueSource(strings = {"cp1251", "dbase_03", "dbase_31", "dbase_83", "dbase_8b"})
  void aPublicFileReadsAsDbfreadReadsIt(String name) {
    Path file = PublicData.folder("dbf").resolve(name + ".dbf");
    String encoding = name.equals("dbase_83") ? "cp1252" : "";
    JsonNode theirs = Json.read(Programs.python(DBFREAD, file, encoding));

    Database staging =
        TestProject.reading(
                file.toString(),
                name + ": {" + (encoding.isEmpty() ? "" : "encoding: " + encoding) + "}")
            .backedUp()
            .staging();

    List<String> columns =
        staging.rows(
            "select attname, format_type(atttypid, null) from pg_attribute where attrelid = 'stage."
                + name
                + "'::regclass and attnum > 0 and attname !~ '^(row|batch|result|status)_' order by attnum");
    assertThat(columns).hasSize(theirs.get(0).size());
    assertThat(staging.number("select count(*) from " + name)).isEqualTo(theirs.size());
    for (int i = 0; i < columns.size(); i++) {
      String[] column = columns.get(i).split("\\|", -1);
      // dbfread reads eight bytes too many of a dBase IV memo.
      String value =
          name.equals("dbase_8b") && column[0].equals("memo")
              ? "(case when starts_with(v ->> 5, memo) and length(v ->> 5) <= length(memo) + 8 and memo ~ ' memo\\s*$' then memo else v ->> 5 end)"
              : "(v ->> " + i + ")";
      assertThat(
              staging.rows(
                  "select "
                      + column[0]
                      + ", v ->> "
                      + i
                      + " from "
                      + name
                      + " join jsonb_array_elements("
                      + literal(theirs.toString())
                      + ") with ordinality t(v, row_id) using (row_id) where "
                      + column[0]
                      + " is distinct from "
                      + value
                      + "::"
                      + column[1]))
          .as("the values of %s that differ", column[0])
          .isEmpty();
    }
  }

  @Test
  void deletedRowsAreLeftOutAndCountedAndBadValuesStayAsTheyAre() throws IOException {
    TestProject project =
        project(
            0x01,
            List.of("NAME C 4 0", "BORN D 8 0", "FEE N 5 2"),
            " Zo\u0089 19660231*****",
            "*Gone19700101 1.00",
            " Bo           2,50");

    assertThat(project.ok("backup").err()).contains("marked deleted: 1 row");

    assertThat(project.staging().rows("select name, born, fee from t order by row_id"))
        .containsExactly("Zoë|1966-02-31|*****", "Bo|∅|2.50");
  }

  @Test
  void foxProsCurrencyNullsAndMemosAreWhole() throws IOException {
    byte[] first =
        ByteBuffer.allocate(23)
            .order(ByteOrder.LITTLE_ENDIAN)
            .put((byte) ' ')
            .putLong(-9_000_000_000_000_001L)
            .putInt(0)
            .put("ab \0\3".getBytes(UTF_8))
            .putInt(8)
            .put((byte) 0b010)
            .array();
    byte[] second =
        ByteBuffer.allocate(23)
            .order(ByteOrder.LITTLE_ENDIAN)
            .put((byte) ' ')
            .putLong(1)
            .putInt(0)
            .put("fully".getBytes(UTF_8))
            .putInt(0)
            .put((byte) 0b001)
            .array();
    LegacyFiles.foxPro(
        folder.resolve("t.dbf"),
        3,
        List.of("FEE Y 8 4", "AGE I 4 0 2", "CODE V 5 0", "NOTE M 4 0", "_NullFlags 0 1 0 5"),
        List.of(first, second));
    Files.write(
        folder.resolve("T.FPT"),
        ByteBuffer.allocate(512 + 8 + 700)
            .putShort(6, (short) 64)
            .putInt(512, 1)
            .putInt(516, 700)
            .put(520, "é".repeat(700).getBytes(ISO_8859_1))
            .array());

    Database staging = TestProject.reading(folder.toString(), "t: {}").backedUp().staging();

    assertThat(
            staging.rows("select fee, age, code, note = repeat('é', 700) from t order by row_id"))
        .containsExactly("-900000000000.0001|0|ab |t", "0.0001|∅|fully|∅");
  }

  @Test
  void aFileWithNoCodePageNeedsItsEncodingStated() throws IOException {
    TestProject project = project(0, List.of("NAME C 3 0"), " Zo\u0089");

    project.run("backup").refused("t.dbf", "encoding");

    assertThat(
            project
                .edit("t: {}", "t: {encoding: cp850}")
                .backedUp()
                .staging()
                .one("select name from t"))
        .isEqualTo("Zoë");
  }

  @Test
  void aDamagedOrEncryptedFileStagesNothing() throws IOException {
    TestProject project = project(3, List.of("NOTE M 10 0"), "          9", "           ");
    Path file = folder.resolve("t.dbf");
    byte[] whole = Files.readAllBytes(file);

    project.run("backup").refused("needs one memo file, t.fpt");
    Files.write(folder.resolve("t.fpt"), new byte[512]);
    project.run("backup").refused("t.fpt lacks its block 9");
    Files.write(file, Arrays.copyOf(whole, whole.length - 5));
    project.run("backup").refused("it has 1 of its 2 records");
    Files.write(file, ByteBuffer.wrap(whole.clone()).put(4, (byte) 1).array());
    project.run("backup").refused("more records than its header counts");
    Files.write(file, ByteBuffer.wrap(whole.clone()).put(15, (byte) 1).array());
    project.run("backup").refused("is encrypted");
    Files.writeString(file, "id,name\n".repeat(5_000));
    project.run("backup").refused("no dBase or FoxPro table");

    assertThat(project.staging().one("select to_regclass('stage.t')")).isEqualTo("∅");
  }

  private TestProject project(int codePage, List<String> fields, String... records)
      throws IOException {
    LegacyFiles.foxPro(
        folder.resolve("t.dbf"),
        codePage,
        fields,
        Stream.of(records).map(record -> record.getBytes(ISO_8859_1)).toList());
    return TestProject.reading(folder.toString(), "t: {}");
  }
}
