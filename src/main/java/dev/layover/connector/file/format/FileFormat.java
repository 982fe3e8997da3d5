package dev.layover.connector.file.format;

import dev.layover.spi.Extract;
import dev.layover.spi.FileOptions;
import dev.layover.spi.schema.CollationFolding;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Table;
import dev.layover.value.ColumnType;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.Charsets;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/** Reads one kind of file. Any method may throw a {@link FileFormatException}. */
public interface FileFormat {
  /** The most characters that one value may have. */
  int LONGEST_VALUE = 32 << 20;

  /** The most columns to keep track of. Staging allows fewer, but empty columns are not staged. */
  int MAX_CELLS = 20_000;

  /** Work that reads a file. */
  interface Work<T> {
    T get() throws IOException;
  }

  /** Reads a table's rows. */
  interface RowReader {
    /** Passes on each row until the receiver returns false. Returns whether it reached the end. */
    boolean read(Predicate<@Nullable String[]> receiver) throws IOException;
  }

  /** The columns and rows of one table in a file. */
  record Contents(
      List<Column> columns, long estimatedRows, Extract.Findings findings, RowReader reader) {}

  /**
   * Returns the names of the tables in a file, or an empty list if the file itself is the table.
   */
  List<String> parts(Path file) throws IOException;

  /** A table's key, and its foreign keys, each of which names a part of the same file. */
  record Keys(List<String> key, List<Table.ForeignKey> foreignKeys) {
    public static final Keys NONE = new Keys(List.of(), List.of());
  }

  /** Returns the keys of those parts for which the file declares any. */
  default Map<String, Keys> keys(Path file) throws IOException {
    return Map.of();
  }

  /** Returns what else the file has that could hold rows, and that is not read. */
  default List<String> unread(Path file) throws IOException {
    return List.of();
  }

  /** Returns the other files that a table is read from, such as its memo file. */
  default List<Path> companions(Path file) throws IOException {
    return List.of();
  }

  /** Returns bytes as staging reads them. */
  static String bytes(byte[] value) {
    return "\\x" + HexFormat.of().formatHex(value);
  }

  /** Opens one table. The part is empty if the file itself is the table. */
  Contents open(Path file, String part, FileOptions options) throws IOException;

  /**
   * Opens a file as text. A byte-order mark overrides the given encoding. Reading fails on bytes
   * that are invalid in the encoding.
   *
   * @throws FileFormatException if the file is in UTF-8, which the given encoding would garble
   */
  static Reader text(Path file, Charset encoding) throws IOException {
    BOMInputStream bytes =
        BOMInputStream.builder()
            .setPath(file)
            .setByteOrderMarks(
                ByteOrderMark.UTF_8,
                ByteOrderMark.UTF_16LE,
                ByteOrderMark.UTF_16BE,
                ByteOrderMark.UTF_32LE,
                ByteOrderMark.UTF_32BE)
            .get();
    if (!bytes.hasBOM() && !encoding.name().startsWith("UTF") && isUtf8BeyondAscii(file)) {
      bytes.close();
      throw new FileFormatException(
          "is in UTF-8, so reading it as "
              + encoding.name()
              + " would garble its letters.\nSay \"encoding: utf-8\" for it: on its table, or under \"per_source:\" if the table has several sources.");
    }
    return new InputStreamReader(
        bytes, Charsets.toCharset(bytes.getBOMCharsetName(), encoding).newDecoder());
  }

  /** Text in another encoding is hardly ever valid UTF-8 from start to end, unless it is ASCII. */
  private static boolean isUtf8BeyondAscii(Path file) throws IOException {
    try (Reader text = Files.newBufferedReader(file)) {
      // Only an ASCII character takes a single byte.
      return IOUtils.consume(text) < Files.size(file);
    } catch (CharacterCodingException notUtf8) {
      return false;
    }
  }

  /**
   * Describes a column. If its first value is a GUID, its values are compared without regard to
   * case.
   */
  static Column column(String name, String type, @Nullable String firstValue) {
    boolean guid =
        firstValue != null
            && firstValue.matches("\\{?\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}}?");
    return new Column(
        name,
        ColumnType.of(type, type),
        true,
        Column.Filled.NEVER,
        guid
            ? Set.of(CollationFolding.CASE, CollationFolding.PADDING)
            : Set.of(CollationFolding.PADDING));
  }
}
