package dev.layover.connector.file;

import java.io.InputStream;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/** One XML file of a workbook, read forwards. Names are compared without their namespaces. */
final class XmlPart {
  private final XMLStreamReader xml;

  XmlPart(InputStream in) throws XMLStreamException {
    XMLInputFactory factory = XMLInputFactory.newFactory();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
    xml = factory.createXMLStreamReader(in);
  }

  /**
   * Moves to the start of the next element. Returns false at the end of the parent element, or of
   * the file.
   */
  boolean nextWithin(String parent) throws XMLStreamException {
    while (xml.hasNext()) {
      xml.next();
      if (xml.isStartElement()) {
        return true;
      }
      if (xml.isEndElement() && is(parent)) {
        return false;
      }
    }
    return false;
  }

  /**
   * Moves to the start of the next element with this name. Returns false if the parent has no more.
   */
  boolean next(String name, String parent) throws XMLStreamException {
    while (nextWithin(parent)) {
      if (is(name)) {
        return true;
      }
    }
    return false;
  }

  boolean is(String name) {
    return xml.getLocalName().equals(name);
  }

  /** Returns an attribute of the current element, or an empty string if it has none. */
  String attribute(String name) {
    for (int i = 0; i < xml.getAttributeCount(); i++) {
      if (xml.getAttributeLocalName(i).equals(name)) {
        return xml.getAttributeValue(i);
      }
    }
    return "";
  }

  boolean isTrue(String attribute) {
    return attribute(attribute).matches("1|true");
  }

  String text() throws XMLStreamException {
    return xml.getElementText();
  }

  /**
   * Returns the joined runs of a rich text, without the phonetic guides that Japanese texts carry.
   */
  String richText() throws XMLStreamException {
    String element = xml.getLocalName();
    StringBuilder text = new StringBuilder();
    while (nextWithin(element)) {
      if (is("t")) {
        text.append(text());
      } else if (is("rPh") && next("t", "rPh")) {
        text();
      }
    }
    return text.toString();
  }
}
