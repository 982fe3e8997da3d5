package dev.layover.connector.file.legacy;

import dev.layover.connector.file.format.FileFormatException;
import dev.layover.text.Messages;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/**
 * What the start of a .dbf file says of its table.
 *
 * @param start where the first record is
 * @param encoding that of its code page mark; null if it has none that is known
 */
record DbfHeader(
    int version,
    long records,
    int start,
    int recordLength,
    @Nullable Charset encoding,
    List<Field> fields) {
  private static final int NULLABLE = 2;

  /** The code pages, each with the marks that name it. */
  private static final Map<String, String> MARKS =
      Map.ofEntries(
          Map.entry("IBM437", "01 09 0b 0d 0f 11 15 18 19 1b"),
          Map.entry("IBM850", "02 0a 0e 10 12 14 16 1a 1d 25 37"),
          Map.entry("IBM852", "1f 22 23 40 64"),
          Map.entry("IBM857", "6b"),
          Map.entry("IBM860", "24"),
          Map.entry("IBM861", "67"),
          Map.entry("IBM863", "1c 6c"),
          Map.entry("IBM865", "08 17 66"),
          Map.entry("IBM866", "26 65"),
          Map.entry("x-IBM737", "6a"),
          Map.entry("x-windows-874", "50 7c"),
          Map.entry("windows-31j", "13 7b"),
          Map.entry("GBK", "4d 7a"),
          Map.entry("x-windows-949", "4e 79"),
          Map.entry("x-windows-950", "4f 78"),
          Map.entry("windows-1250", "c8"),
          Map.entry("windows-1251", "c9"),
          Map.entry("windows-1252", "03 57 58 59"),
          Map.entry("windows-1253", "cb"),
          Map.entry("windows-1254", "ca"),
          Map.entry("windows-1255", "7d"),
          Map.entry("windows-1256", "7e"),
          Map.entry("windows-1257", "cc"),
          Map.entry("x-MacRoman", "04"));

  /**
   * One column.
   *
   * @param nullBit its place among a record's flags that says it is null, or -1
   * @param shortBit the place that says its last byte holds its length, or -1
   */
  record Field(
      ByteBuffer name, char type, int offset, int length, int decimals, int nullBit, int shortBit) {
    boolean isFlags() {
      return type == '0';
    }

    boolean isInMemoFile() {
      return "MGPW".indexOf(type) >= 0 || (type == 'B' && length != Double.BYTES);
    }
  }

  static DbfHeader read(Path file) throws IOException {
    ByteBuffer bytes;
    try (InputStream in = Files.newInputStream(file)) {
      bytes = ByteBuffer.wrap(in.readNBytes(1 << 16)).order(ByteOrder.LITTLE_ENDIAN);
    }
    if (bytes.limit() <= 32 || Short.toUnsignedInt(bytes.getShort(8)) > bytes.limit()) {
      throw damaged("it has no whole header");
    }
    int version = Byte.toUnsignedInt(bytes.get(0));
    int start = Short.toUnsignedInt(bytes.getShort(8));
    int recordLength = Short.toUnsignedInt(bytes.getShort(10));
    String mark = HexFormat.of().toHexDigits(bytes.get(29));
    // Clipper keeps the length of a long text in two bytes, where others may leave rubbish in the
    // second.
    List<Field> fields =
        Stream.of(false, true)
            .map(hasLongTexts -> fields(bytes, version, start, hasLongTexts))
            .filter(
                found ->
                    !found.isEmpty()
                        && 1 + found.stream().mapToInt(Field::length).sum() == recordLength)
            .findFirst()
            .orElseThrow(() -> damaged("its columns do not add up to a record"));
    if (bytes.get(15) == 1) {
      throw new FileFormatException(
          "is encrypted.\nExport it from its own program, with no password.");
    }
    DbfHeader header =
        new DbfHeader(
            version,
            Integer.toUnsignedLong(bytes.getInt(4)),
            start,
            recordLength,
            MARKS.entrySet().stream()
                .filter(page -> page.getValue().contains(mark))
                .map(page -> Charset.forName(page.getKey()))
                .findFirst()
                .orElse(null),
            fields);
    long held = (Files.size(file) - start) / recordLength;
    if (held < header.records()) {
      throw damaged(
          "it has "
              + Messages.number(held)
              + " of its "
              + Messages.count(header.records(), "record"));
    }
    return header;
  }

  /**
   * Returns whether it is a table of dBase 7, which keeps its binary numbers so that they sort as
   * bytes.
   */
  boolean isLevel7() {
    return isLevel7(version);
  }

  static FileFormatException damaged(String how) {
    return new FileFormatException(
        "is damaged, or is no dBase or FoxPro table: "
            + how
            + ".\nCopy it again while nobody has it open, or repair it in its own program.");
  }

  private static boolean isLevel7(int version) {
    return (version & 7) == 4;
  }

  private static List<Field> fields(
      ByteBuffer bytes, int version, int start, boolean hasLongTexts) {
    boolean isLevel7 = isLevel7(version);
    int nameLength = isLevel7 ? 32 : 11;
    int size = isLevel7 ? 48 : 32;
    List<Field> fields = new ArrayList<>();
    int offset = 1;
    int bit = 0;
    for (int at = isLevel7 ? 68 : 32; at + size <= start && bytes.get(at) != '\r'; at += size) {
      byte[] name = new byte[nameLength];
      bytes.get(at, name);
      char type = (char) Byte.toUnsignedInt(bytes.get(at + nameLength));
      int sizes = at + (isLevel7 ? 33 : 16);
      int decimals = Byte.toUnsignedInt(bytes.get(sizes + 1));
      int length =
          Byte.toUnsignedInt(bytes.get(sizes)) + (type == 'C' && hasLongTexts ? decimals << 8 : 0);
      int shortBit = type == 'V' || type == 'Q' ? bit++ : -1;
      int nullBit =
          (version & 0xf0) == 0x30 && type != '0' && (bytes.get(at + 18) & NULLABLE) != 0
              ? bit++
              : -1;
      int end = ArrayUtils.indexOf(name, (byte) 0);
      fields.add(
          new Field(
              ByteBuffer.wrap(name, 0, end < 0 ? name.length : end),
              type,
              offset,
              length,
              decimals,
              nullBit,
              shortBit));
      offset += length;
    }
    return fields;
  }
}
