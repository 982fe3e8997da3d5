package dev.layover.connector.file;

import static java.util.Objects.requireNonNullElse;

import dev.layover.spi.UnavailableException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import javax.xml.stream.XMLStreamException;
import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;

/** An open workbook: its sheets, and the formats and strings that their cells share. */
final class WorkbookParts implements Closeable {
  /** Each sheet's file in the archive, by the sheet's name. */
  final Map<String, String> sheets = new LinkedHashMap<>();

  private final ZipFile zip;
  private final Map<String, ZipEntry> entries = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final List<CellFormat> formats = new ArrayList<>();
  private final List<String> texts = new ArrayList<>();
  private @Nullable XmlPart unreadTexts;
  private boolean from1904;
  private boolean uncalculated;

  /** A link from one file of the archive to another. The type is the last word of its URI. */
  private record Relationship(String id, String type, String target) {}

  WorkbookParts(Path file) throws IOException, XMLStreamException {
    zip = new ZipFile(file.toFile());
    try {
      zip.stream().forEach(entry -> entries.put(entry.getName().replace('\\', '/'), entry));
      String workbook = target(linksOf(""), "officeDocument", "xl/workbook.xml");
      List<Relationship> links = linksOf(workbook);
      readWorkbook(open(workbook), links);
      String styles = target(links, "styles", "xl/styles.xml");
      if (entries.containsKey(styles)) {
        readFormats(open(styles));
      }
      String shared = target(links, "sharedStrings", "xl/sharedStrings.xml");
      unreadTexts = entries.containsKey(shared) ? open(shared) : null;
    } catch (IOException | XMLStreamException | RuntimeException e) {
      zip.close();
      throw e;
    }
  }

  boolean isFrom1904() {
    return from1904;
  }

  /** Returns whether the program that wrote the workbook left its formulas uncalculated. */
  boolean isUncalculated() {
    return uncalculated;
  }

  /** Returns the archive entry of a sheet that was listed earlier. */
  String entryOf(String sheet) {
    return Optional.ofNullable(sheets.get(sheet))
        .orElseThrow(
            () -> new UnavailableException("The workbook was changed while it was being read."));
  }

  CellFormat format(int style) {
    return style < formats.size() ? formats.get(style) : CellFormat.GENERAL;
  }

  /** Returns a shared string. They are read only as far as needed, and then cached. */
  String text(int index) throws XMLStreamException {
    while (index < 0 || index >= texts.size()) {
      if (unreadTexts == null || !unreadTexts.next("si", "sst")) {
        throw new XMLStreamException("No shared text " + index);
      }
      texts.add(unreadTexts.richText());
    }
    return texts.get(index);
  }

  /** Opens an entry of the archive, which is closed with the workbook. */
  XmlPart open(String name) throws IOException, XMLStreamException {
    ZipEntry entry = entries.get(name);
    if (entry == null) {
      throw new XMLStreamException("No " + name);
    }
    return new XmlPart(zip.getInputStream(entry));
  }

  @Override
  public void close() throws IOException {
    zip.close();
  }

  private void readWorkbook(XmlPart xml, List<Relationship> links) throws XMLStreamException {
    while (xml.nextWithin("workbook")) {
      if (xml.is("workbookPr")) {
        from1904 |= xml.isTrue("date1904");
      } else if (xml.is("calcPr")) {
        uncalculated = xml.isTrue("fullCalcOnLoad");
      } else if (xml.is("sheet")) {
        String id = xml.attribute("id");
        sheets.put(
            xml.attribute("name"),
            links.stream()
                .filter(relationship -> relationship.id().equals(id))
                .findFirst()
                .orElseThrow(() -> new XMLStreamException("No sheet " + id))
                .target());
      }
    }
  }

  private void readFormats(XmlPart xml) throws XMLStreamException {
    Map<String, String> codes = new HashMap<>();
    while (xml.nextWithin("styleSheet")) {
      if (xml.is("numFmt")) {
        codes.put(xml.attribute("numFmtId"), xml.attribute("formatCode"));
      } else if (xml.is("cellXfs")) {
        while (xml.next("xf", "cellXfs")) {
          String id = xml.attribute("numFmtId");
          formats.add(
              id.isEmpty()
                  ? CellFormat.GENERAL
                  : CellFormat.of(Integer.parseInt(id), codes.getOrDefault(id, "")));
        }
      }
    }
  }

  private List<Relationship> linksOf(String part) throws IOException, XMLStreamException {
    String folder = part.substring(0, part.lastIndexOf('/') + 1);
    String name = folder + "_rels/" + part.substring(folder.length()) + ".rels";
    List<Relationship> links = new ArrayList<>();
    XmlPart xml = entries.containsKey(name) ? open(name) : null;
    while (xml != null && xml.next("Relationship", "Relationships")) {
      String target = xml.attribute("Target");
      links.add(
          new Relationship(
              xml.attribute("Id"),
              xml.attribute("Type").replaceFirst(".*/", ""),
              requireNonNullElse(
                  FilenameUtils.normalize(
                      target.startsWith("/") ? target.substring(1) : folder + target, true),
                  target)));
    }
    return links;
  }

  private static String target(List<Relationship> links, String type, String usual) {
    return links.stream()
        .filter(relationship -> relationship.type().equals(type))
        .map(Relationship::target)
        .findFirst()
        .orElse(usual);
  }
}
