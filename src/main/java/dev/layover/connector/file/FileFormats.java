package dev.layover.connector.file;

import dev.layover.connector.file.format.Archives;
import dev.layover.connector.file.format.FileFormat;
import dev.layover.connector.file.format.FileFormatException;
import dev.layover.connector.file.format.ForeignFiles;
import dev.layover.connector.file.legacy.AccessFormat;
import dev.layover.connector.file.legacy.DbfFormat;
import dev.layover.connector.file.legacy.XmlFormat;
import dev.layover.run.RefusedException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * Opens one source's files, each in the format that its ending names, and words what goes wrong.
 */
final class FileFormats {
  /**
   * The endings of the files that a folder's tables are in. Each may be followed by {@code .gz}.
   */
  static final String TABLES = "csv|tsv|tab|xls[xm]?|jsonl?|ndjson|xml|mdb|accdb|dbf";

  private static final Pattern GZIP = Pattern.compile("(?i)\\.gz$");

  final WorkbookFormat workbooks = new WorkbookFormat();
  private final XmlFormat xml = new XmlFormat();
  private final Archives archives;

  FileFormats(Archives archives) {
    this.archives = archives;
  }

  private FileFormat formatOf(Path file) {
    return switch (extension(file)) {
      case "xlsx", "xlsm", "xls" -> workbooks;
      case "mdb", "accdb" -> new AccessFormat();
      case "dbf" -> new DbfFormat();
      case "xml" -> xml;
      case "json" -> new JsonFormat(false);
      case "jsonl", "ndjson" -> new JsonFormat(true);
      case "tsv", "tab" -> new CsvFormat("\t,;|");
      default -> new CsvFormat(",;\t|");
    };
  }

  /** Work on a file's content, in its format. */
  interface Reading<T> {
    T on(FileFormat format, Path content) throws IOException;
  }

  /** {@code place} names the file in a refusal. */
  <T> T read(Path file, String place, Reading<T> work) {
    return explainingFailures(
        place,
        () -> {
          Path content = isGzip(file) ? archives.gunzip(file) : file;
          ForeignFiles.refuse(content, extension(file));
          return work.on(formatOf(file), content);
        });
  }

  static <T> T explainingFailures(String place, FileFormat.Work<T> work) {
    try {
      try {
        return work.get();
      } catch (UncheckedIOException e) {
        throw e.getCause();
      }
    } catch (FileFormatException e) {
      throw new RefusedException(place + " " + e.getMessage(), e);
    } catch (CharacterCodingException e) {
      throw new RefusedException(place + " " + FileFormatException.WRONG_ENCODING, e);
    } catch (IOException e) {
      throw new RefusedException(
          place
              + " cannot be read ("
              + e.getClass().getSimpleName()
              + ").\nCheck that it is whole and that you may read it.",
          e);
    }
  }

  static String nameOf(Path file) {
    return String.valueOf(file.getFileName());
  }

  static boolean isGzip(Path file) {
    return GZIP.matcher(nameOf(file)).find();
  }

  static String stemOf(Path file) {
    return GZIP.matcher(nameOf(file)).replaceFirst("").replaceFirst("(?<=.)\\.\\w+$", "");
  }

  static String extension(Path file) {
    return GZIP.matcher(nameOf(file))
        .replaceFirst("")
        .replaceFirst("(?s).*\\.", "")
        .toLowerCase(Locale.ROOT);
  }
}
