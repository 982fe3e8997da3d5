package dev.layover.contract;

import dev.layover.testing.Rows;
import dev.layover.value.DateTimes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;
import org.apache.commons.text.StringEscapeUtils;

class XmlTest implements FileSourceContract {
  @Override
  public void save(Rows rows, Path folder) throws IOException {
    StringBuilder xml = new StringBuilder("<export>");
    for (List<Object> row : rows.rows()) {
      xml.append("\n  <t>");
      for (int i = 0; i < row.size(); i++) {
        String text =
            row.get(i) instanceof LocalDateTime moment
                ? DateTimes.print(moment)
                : String.valueOf(row.get(i));
        xml.append(
            row.get(i) == null
                ? ""
                : "<%1$s>%2$s</%1$s>"
                    .formatted(
                        rows.names().get(i),
                        StringEscapeUtils.escapeXml10(text).replace("\r", "&#13;")));
      }
      xml.append("</t>");
    }
    Files.writeString(folder.resolve("export.xml"), xml + "</export>");
  }
}
