package dev.layover.connector.file;

import dev.layover.connector.file.format.FileFormatException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.ToLongFunction;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/**
 * A workbook's ZIP archive that has passed the size limits.
 *
 * @param merging the entries that may have merged cells, which take a separate scan to find
 */
record WorkbookArchive(Set<String> merging) {
  private static final long MAX_UNPACKED = 4L << 30;

  /** The limit for everything but the sheets, since all that is held in memory. */
  private static final long MAX_HELD = 1L << 30;

  private static final String MERGE = "mergeCell";
  private static final int BLOCK = 1 << 16;

  /**
   * Checks the archive's size. An archive can state any size for an entry, so each entry's real
   * size is checked too.
   */
  static WorkbookArchive check(Path file) throws IOException {
    if (Files.size(file) == 0) {
      throw new FileFormatException(
          "is empty.\nExport it again, or take its table out of layover.yml.");
    }
    try (ZipFile zip = new ZipFile(file.toFile())) {
      List<? extends ZipEntry> entries =
          zip.stream()
              .filter(entry -> !entry.getName().matches("xl/(media|embeddings|pivotCache)/.*"))
              .toList();
      ToLongFunction<ZipEntry> size = entry -> Math.min(entry.getSize(), MAX_UNPACKED + 1);
      if (entries.stream().mapToLong(size).sum() > MAX_UNPACKED
          || entries.stream()
                  .filter(entry -> !entry.getName().contains("worksheets/"))
                  .mapToLong(size)
                  .sum()
              > MAX_HELD) {
        throw new FileFormatException(
            "unpacks to more than "
                + (MAX_UNPACKED >> 30)
                + " GiB, or its texts and styles to more than "
                + (MAX_HELD >> 30)
                + " GiB.\nSave its sheets as CSV.");
      }
      Set<String> merging = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
      for (ZipEntry entry : entries) {
        try (InputStream in = zip.getInputStream(entry)) {
          if (mayMerge(in, entry.getSize())) {
            merging.add(entry.getName().replace('\\', '/'));
          }
          if (in.read() >= 0) {
            throw new ZipException("An entry is larger than it says");
          }
        }
      }
      return new WorkbookArchive(merging);
    }
  }

  /**
   * Reads {@code size} bytes, and returns whether they may mention a merged cell. A zero byte
   * suggests UTF-16, in which the search would miss the word.
   */
  private static boolean mayMerge(InputStream in, long size) throws IOException {
    boolean mentionsMerge = false;
    String text = "";
    for (long left = size; left > 0; left -= BLOCK) {
      text =
          text.substring(Math.max(0, text.length() - MERGE.length()))
              + new String(in.readNBytes((int) Math.min(left, BLOCK)), StandardCharsets.ISO_8859_1);
      mentionsMerge = mentionsMerge || text.contains(MERGE) || text.indexOf('\0') >= 0;
    }
    return mentionsMerge;
  }
}
