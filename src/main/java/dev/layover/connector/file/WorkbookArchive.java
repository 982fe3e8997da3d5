package dev.layover.connector.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/**
 * A workbook's archive, found to be of a size that can be read.
 *
 * @param uncalculated whether the program that wrote it left its formulas for a spreadsheet to work
 *     out
 */
record WorkbookArchive(boolean uncalculated) {
  private static final long MOST_UNPACKED = 4L << 30;

  /** All but the sheets themselves is held in memory. */
  private static final long MOST_HELD = 1L << 30;

  private static final Pattern CALCULATE_ON_LOAD = Pattern.compile("fullCalcOnLoad=.(1|true)");

  /** An archive may claim any size for its entries, so each is also held to its claim. */
  static WorkbookArchive check(Path file) throws IOException {
    try (ZipFile zip = new ZipFile(file.toFile())) {
      List<? extends ZipEntry> entries =
          zip.stream()
              .filter(entry -> !entry.getName().matches("xl/(media|embeddings|pivotCache)/.*"))
              .toList();
      ToLongFunction<ZipEntry> size = entry -> Math.min(entry.getSize(), MOST_UNPACKED + 1);
      if (entries.stream().mapToLong(size).sum() > MOST_UNPACKED
          || entries.stream()
                  .filter(entry -> !entry.getName().contains("worksheets/"))
                  .mapToLong(size)
                  .sum()
              > MOST_HELD) {
        throw new FileFault(
            "unpacks to more than "
                + (MOST_UNPACKED >> 30)
                + " GiB, or its texts and styles to more than "
                + (MOST_HELD >> 30)
                + " GiB.\nSave its sheets as CSV.");
      }
      boolean uncalculated = false;
      for (ZipEntry entry : entries) {
        try (InputStream in = zip.getInputStream(entry)) {
          if (entry.getName().endsWith("workbook.xml")) {
            uncalculated =
                CALCULATE_ON_LOAD
                    .matcher(new String(in.readNBytes((int) entry.getSize()), UTF_8))
                    .find();
          } else {
            in.skipNBytes(entry.getSize());
          }
          if (in.read() >= 0) {
            throw new ZipException("An entry is larger than it says");
          }
        }
      }
      return new WorkbookArchive(uncalculated);
    }
  }
}
