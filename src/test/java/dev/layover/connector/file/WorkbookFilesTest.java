package dev.layover.connector.file;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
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
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WorkbookFilesTest {
  private static final String HEADER =
      "<row r='1'>" + text("A1", "a") + text("B1", "b") + text("C1", "c") + "</row>";

  private static String text(String place, String value) {
    return "<c r='" + place + "' t='inlineStr'><is><t>" + value + "</t></is></c>";
  }

  private static Path book(boolean from1904, String cells) {
    return Workbooks.byHand(
        Scratch.folder().resolve("t.xlsx"), from1904, HEADER + "<row r='3'>" + cells + "</row>");
  }

  /** Faults 39 and 40 come first. */
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
          true;  <c r='A3' s='1'><v>43844</v></c>; 2024-01-15|∅|∅
          false; <c r='A3'><v>1</v></c><c r='C3'><v>4.00123456789E+11</v></c>; 1|∅|400123456789
          false; <c r='A3' s='1'><v>45306.5</v></c><c r='B3' s='2'><v>0.75</v></c><c r='C3' s='3'><v>2.0520833333333335</v></c>; 2024-01-15 12:00:00|18:00:00|49:15:00
          false; <c r='A3'><v>1.1000000000000001</v></c><c r='B3'><f>0.1+0.2</f><v>0.30000000000000004</v></c><c r='C3' s='4'><v>42</v></c>; 1.1|0.3|00042
          false; <c r='A3' t='e'><f>x</f><v>#N/A</v></c><c r='B3' t='b'><v>1</v></c><c r='C3' s='1'><v>60</v></c>; #N/A|t|1900-02-29
          false; <c r='A3' t='str'><f>x</f><v></v></c><c r='B3' t='str'><f>x</f><v>made</v></c>; ∅|made|∅
          """)
  void cellsAreStagedAsASpreadsheetShowsThem(boolean from1904, String cells, String staged) {
    TestProject project =
        TestProject.reading(book(from1904, cells).toString(), "t: {error_cells: text}").backedUp();

    assertThat(project.staging().one("select a, b, c from t")).isEqualTo(staged);
  }

  @Test
  void aSheetMayHaveATitleAMarginAndTypedNumbers() {
    List<List<Object>> rows =
        List.of(
            Arrays.asList(null, "Prices"),
            List.of(),
            Arrays.asList(null, " ID ", "Price"),
            Arrays.asList(null, 1, 1.234),
            Arrays.asList(null, 2, "1.234,5"));
    Path file =
        Workbooks.write(
            Scratch.folder().resolve("t.xlsx"), Map.of("Prices", rows, "Empty", List.of()));
    Database destination =
        Database.postgres("create table prices (id int primary key, price numeric(9,3))");

    TestProject.init(Database.at(file.toString()), destination).backedUp().ok("restore");

    assertThat(destination.rows("select * from prices order by id"))
        .containsExactly("1|1.234", "2|1234.500");
  }

  @ParameterizedTest
  @ValueSource(strings = {"<f>1+1</f>", "<f>lazy</f><v/>", "<f>lazy</f><v>0</v>"})
  void aFormulaWithNoResultIsNotTakenForEmpty(String cell) {
    TestProject.reading(book(false, "<c r='B3'>" + cell + "</c>").toString(), "t: {}")
        .run("backup")
        .refused("Sheet1!B3", "never calculated");
  }

  @Test
  void anArchiveThatClaimsTooMuchOrTooLittleIsRefused() throws IOException {
    for (Map.Entry<Integer, String> claim :
        Map.of(Integer.MAX_VALUE, "unpacks to more than", 10, "is damaged").entrySet()) {
      Path file = book(false, "");
      ByteBuffer zip = ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.LITTLE_ENDIAN);
      // Each entry of the directory has its unpacked size 24 bytes after its signature.
      IntStream.range(0, zip.limit() - 28)
          .filter(at -> zip.getInt(at) == 0x02014b50)
          .forEach(at -> zip.putInt(at + 24, claim.getKey()));
      Files.write(file, zip.array());

      TestProject.reading(file.toString(), "t: {}")
          .run("backup")
          .refused("t.xlsx", claim.getValue());
    }
  }
}
