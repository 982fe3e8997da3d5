package dev.layover.connector.file.legacy;

import dev.layover.connector.file.format.FileFormat;
import dev.layover.connector.file.format.FileFormatException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.xml.XMLConstants;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.StringEscapeUtils;
import org.jspecify.annotations.Nullable;

/**
 * An element of an XML file. Its attributes are children whose names start with {@code @}.
 *
 * @param path its name after those of its ancestors below the root, each after a slash
 * @param isMixed whether it has both text and elements
 * @param text null if it is marked as nil, or has children and no text beside them
 */
record XmlElement(String path, @Nullable String text, List<XmlElement> children, boolean isMixed) {
  private static final String TOO_LONG = "a value of more than 33,554,432 characters";
  private static final int DEEPEST = 100;
  private static final int MOST_IN_A_RECORD = 1_000_000;

  /** Receives the elements of a file as they end. */
  interface Visitor {
    /**
     * Returns whether an element is to be kept, with its children, for its end or for that of the
     * kept element that it is in.
     */
    boolean keeps(String path, boolean isInKept);

    /** Returns whether an element's content is one value, with its markup. */
    boolean isMarkup(String path);

    /**
     * Returns whether to go on. {@code siblings} counts the elements of its name that its parent
     * has had so far.
     */
    boolean ended(XmlElement element, int siblings);
  }

  private static final class Open {
    final String path;
    final boolean keeps;
    final StringBuilder text = new StringBuilder();
    final List<XmlElement> children = new ArrayList<>();
    final Map<String, Integer> counts = new HashMap<>(4);
    boolean hasElements;
    boolean isNil;

    Open(String path, boolean keeps) {
      this.path = path;
      this.keeps = keeps;
    }
  }

  /**
   * Reads a file, and returns whether it reached the end. It reads no DTD and no entity, and passes
   * over an inline schema.
   */
  static boolean read(Path file, Visitor visitor) throws IOException {
    XMLInputFactory factory = XMLInputFactory.newFactory();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
    factory.setProperty(org.codehaus.stax2.XMLInputFactory2.P_LAZY_PARSING, false);
    try (InputStream in = Files.newInputStream(file)) {
      return read(factory.createXMLStreamReader(in), visitor);
    } catch (XMLStreamException e) {
      throw new FileFormatException(
          (e.getLocation() == null ? "" : "line " + e.getLocation().getLineNumber() + " ")
              + "is no well-formed XML, has a control character, or uses an entity of its own, which Layover never looks up.\nCorrect it there. A file that is not in UTF-8 must start like this: <?xml version=\"1.0\" encoding=\"windows-1252\"?>",
          e);
    }
  }

  private static boolean read(XMLStreamReader xml, Visitor visitor) throws XMLStreamException {
    Deque<Open> open = new ArrayDeque<>();
    int kept = 0;
    for (int inSchema = 0; xml.hasNext(); ) {
      xml.next();
      if (inSchema > 0
          || (xml.isStartElement()
              && XMLConstants.W3C_XML_SCHEMA_NS_URI.equals(xml.getNamespaceURI()))) {
        inSchema += xml.isStartElement() ? 1 : xml.isEndElement() ? -1 : 0;
      } else if (xml.isStartElement()) {
        Open parent = open.peek();
        String path = parent == null ? "" : parent.path + "/" + xml.getLocalName();
        boolean isInKept = parent != null && parent.keeps;
        boolean keeps = visitor.keeps(path, isInKept);
        kept = isInKept && keeps ? kept + 1 : 0;
        require(
            open.size() < DEEPEST && kept < MOST_IN_A_RECORD,
            "more than " + DEEPEST + " levels, or a record of more than 1,000,000 elements");
        open.push(new Open(path, keeps));
        addAttributes(xml, open.element(), visitor);
        if (visitor.isMarkup(path)) {
          readMarkup(xml, open.element().text);
        }
      } else if (xml.getEventType() == XMLStreamReader.ENTITY_REFERENCE) {
        throw new XMLStreamException("An entity", xml.getLocation());
      } else if (isText(xml)
          && !open.isEmpty()
          && !(open.element().hasElements && xml.isWhiteSpace())) {
        require(
            open.element().text.append(xml.getText()).length() <= FileFormat.LONGEST_VALUE,
            TOO_LONG);
      }
      if (inSchema == 0
          && xml.isEndElement()
          && !XMLConstants.W3C_XML_SCHEMA_NS_URI.equals(xml.getNamespaceURI())) {
        Open own = open.pop();
        boolean hasText = !own.isNil && (own.counts.isEmpty() || !StringUtils.isBlank(own.text));
        XmlElement element =
            new XmlElement(
                own.path,
                hasText ? own.text.toString() : null,
                own.children,
                hasText && own.hasElements);
        if (!add(element, open.peek(), own.keeps, visitor)) {
          return false;
        }
      }
    }
    return true;
  }

  /** Reads up to the end of the current element. */
  private static void readMarkup(XMLStreamReader xml, StringBuilder markup)
      throws XMLStreamException {
    for (int depth = 1; depth > 0; ) {
      xml.next();
      if (xml.isStartElement()) {
        depth++;
        markup.append('<').append(xml.getLocalName());
        IntStream.range(0, xml.getAttributeCount())
            .forEach(
                i ->
                    markup
                        .append(' ')
                        .append(xml.getAttributeLocalName(i))
                        .append("=\"")
                        .append(StringEscapeUtils.escapeXml10(xml.getAttributeValue(i)))
                        .append('"'));
        markup.append('>');
      } else if (xml.isEndElement() && --depth > 0) {
        markup.append("</").append(xml.getLocalName()).append('>');
      } else if (xml.getEventType() == XMLStreamReader.ENTITY_REFERENCE) {
        throw new XMLStreamException("An entity", xml.getLocation());
      } else if (isText(xml)) {
        markup.append(xml.getText().replace("&", "&amp;").replace("<", "&lt;"));
      }
      require(markup.length() <= FileFormat.LONGEST_VALUE, TOO_LONG);
    }
  }

  private static boolean isText(XMLStreamReader xml) {
    return xml.isCharacters() || xml.getEventType() == XMLStreamReader.CDATA;
  }

  private static void addAttributes(XMLStreamReader xml, Open owner, Visitor visitor) {
    for (int i = 0; i < xml.getAttributeCount(); i++) {
      if (xml.getAttributeLocalName(i).matches("nil|.*[sS]chemaLocation")
          && XMLConstants.W3C_XML_SCHEMA_INSTANCE_NS_URI.equals(xml.getAttributeNamespace(i))) {
        owner.isNil |= xml.getAttributeValue(i).matches("true|1");
      } else {
        add(
            new XmlElement(
                owner.path + "/@" + xml.getAttributeLocalName(i),
                xml.getAttributeValue(i),
                List.of(),
                false),
            owner,
            true,
            visitor);
      }
    }
  }

  private static boolean add(
      XmlElement element, @Nullable Open parent, boolean isKept, Visitor visitor) {
    if (parent == null) {
      return visitor.ended(element, 1);
    }
    parent.hasElements |= !element.path().contains("@");
    if (parent.keeps && isKept) {
      parent.children.add(element);
    }
    return visitor.ended(element, parent.counts.merge(element.path(), 1, Integer::sum));
  }

  private static void require(boolean isWithinLimit, String excess) {
    if (!isWithinLimit) {
      throw new FileFormatException("has " + excess + ".\nExport it in smaller parts, or as CSV.");
    }
  }
}
