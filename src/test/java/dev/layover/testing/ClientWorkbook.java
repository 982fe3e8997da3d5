package dev.layover.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Document;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;

/**
 * A workbook as a client opens, fills in and saves it. It is read as plain XML, with none of the
 * product's code.
 */
public final class ClientWorkbook {
  /** The cells of each worksheet. A blank is "". */
  public final Map<String, List<List<Object>>> sheets = new LinkedHashMap<>();

  /** The XML elements of all worksheets that are formulas. */
  public int formulas;

  /** How many drop-down lists the worksheets have. */
  public int dropDowns;

  private final Path file;

  public ClientWorkbook(Path file) {
    this.file = file;
    try (ZipFile zip = new ZipFile(file.toFile())) {
      List<Element> strings = elements(xml(zip, "xl/sharedStrings.xml"), "si");
      List<Element> names = elements(xml(zip, "xl/workbook.xml"), "sheet");
      for (int i = 0; i < names.size(); i++) {
        Element sheet = xml(zip, "xl/worksheets/sheet" + (i + 1) + ".xml");
        formulas += elements(sheet, "f").size();
        dropDowns += elements(sheet, "dataValidation").size();
        sheets.put(
            names.get(i).getAttribute("name"),
            new ArrayList<>(
                elements(sheet, "row").stream().map(row -> cells(row, strings)).toList()));
      }
    } catch (IOException | SAXException | ParserConfigurationException e) {
      throw new AssertionError(file + " is no workbook", e);
    }
  }

  /** Writes a sheet with the command line, and opens it. */
  public static ClientWorkbook ask(TestProject project, String... arguments) {
    Path file = Scratch.folder().resolve(arguments[0] + ".xlsx");
    project.ok(
        Stream.of(new String[] {"sheet", "-o", file.toString()}, arguments)
            .flatMap(Stream::of)
            .toArray(String[]::new));
    return new ClientWorkbook(file);
  }

  /** Returns the rows under a worksheet's headings. */
  public List<List<Object>> questions(String sheet) {
    List<List<Object>> rows = sheets.get(sheet);
    return rows.subList(rows.indexOf(headings(sheet)) + 1, rows.size());
  }

  public List<Object> headings(String sheet) {
    assertThat(sheets).containsKey(sheet);
    return sheets.get(sheet).stream().filter(row -> row.contains("Ref")).findFirst().orElseThrow();
  }

  public List<Object> column(String sheet, String heading) {
    int at = headings(sheet).indexOf(heading);
    return questions(sheet).stream().map(row -> row.get(at)).toList();
  }

  /** Types into the one row whose "About" is this text, or starts with it as its first part. */
  public ClientWorkbook type(String sheet, String about, String heading, Object value) {
    int at = headings(sheet).indexOf("About");
    List<List<Object>> rows =
        questions(sheet).stream()
            .filter(row -> (row.get(at) + " · ").startsWith(about + " · "))
            .toList();
    assertThat(rows).as("the rows about %s in %s", about, questions(sheet)).hasSize(1);
    rows.get(0).set(headings(sheet).indexOf(heading), value);
    return this;
  }

  /** The arguments alternate between what a row is about and its answer. */
  public ClientWorkbook answer(String sheet, String... answers) {
    for (int i = 0; i < answers.length; i += 2) {
      type(sheet, answers[i], "Answer", answers[i + 1]);
    }
    return this;
  }

  /**
   * Shuffles the rows and the columns, and adds a title, a column of notes, empty rows and a
   * worksheet.
   */
  public ClientWorkbook untidy(long seed) {
    sheets.remove("Lists");
    for (String sheet : sheets.keySet()) {
      List<Object> headings = headings(sheet);
      List<List<Object>> questions = questions(sheet);
      Collections.shuffle(questions, new Random(seed));
      headings.add("Our notes");
      questions.forEach(row -> row.add("asked Harriet"));
      Stream.concat(Stream.of(headings), questions.stream())
          .forEach(row -> Collections.shuffle(row, new Random(seed)));
      questions.add(1, List.of());
      sheets.get(sheet).add(0, List.of("Checked on Friday"));
    }
    sheets.put("Our own", List.of(List.of("Still to ask")));
    return this;
  }

  /** Saves the workbook, and loads it with the command line. */
  public Ran load(TestProject project, String... options) {
    Workbooks.write(file, sheets);
    return project.run(
        Stream.concat(Stream.of("sheet", "--load", file.toString()), Stream.of(options))
            .toArray(String[]::new));
  }

  private static List<Object> cells(Element row, List<Element> strings) {
    List<Object> cells = new ArrayList<>();
    for (Element cell : elements(row, "c")) {
      int column =
          cell.getAttribute("r")
              .replaceAll("\\d", "")
              .chars()
              .reduce(0, (sum, letter) -> sum * 26 + letter - 'A' + 1);
      cells.addAll(Collections.nCopies(column - 1 - cells.size(), ""));
      cells.add(
          cell.getAttribute("t").equals("s")
              ? strings.get(Integer.parseInt(cell.getTextContent())).getTextContent()
              : cell.getTextContent());
    }
    return cells;
  }

  private static Element xml(ZipFile zip, String name)
      throws IOException, SAXException, ParserConfigurationException {
    Document document =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(zip.getInputStream(zip.getEntry(name)));
    return document.getDocumentElement();
  }

  private static List<Element> elements(Element parent, String name) {
    NodeList nodes = parent.getElementsByTagName(name);
    return IntStream.range(0, nodes.getLength()).mapToObj(i -> (Element) nodes.item(i)).toList();
  }
}
