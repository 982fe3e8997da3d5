package dev.layover.connector.file.legacy;

import static dev.layover.text.Messages.count;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.layover.connector.file.format.FileFormat;
import dev.layover.connector.file.format.FileFormatException;
import dev.layover.spi.Extract;
import dev.layover.spi.FileOptions;
import dev.layover.spi.TextOrigin;
import dev.layover.spi.schema.Column;
import dev.layover.value.DateTimes;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads dBase, Clipper and FoxPro tables. Dates and numbers that the file keeps as text are passed
 * on as they are, valid or not. JavaDBF is no help here: it cuts currency to 32 bits, and turns 31
 * February into 3 March.
 */
public final class DbfFormat implements FileFormat {
  private static final byte DELETED = '*';
  private static final long JULIAN_DAY_OF_1970 = 2_440_588;

  /** Work on one record, which returns whether to go on. */
  private interface Visitor {
    boolean visit(byte[] record) throws IOException;
  }

  @Override
  public List<String> parts(Path file) {
    return List.of();
  }

  @Override
  public List<Path> companions(Path file) throws IOException {
    return DbfHeader.read(file).fields().stream().anyMatch(DbfHeader.Field::isInMemoFile)
        ? List.of(MemoFile.beside(file))
        : List.of();
  }

  @Override
  public Contents open(Path file, String part, FileOptions options) throws IOException {
    DbfHeader header = DbfHeader.read(file);
    // UTF-8 is the default of every file, so only another encoding overrides the file's own mark.
    Charset encoding =
        options.encoding().equals(UTF_8)
            ? requireNonNullElse(header.encoding(), UTF_8)
            : options.encoding();
    List<DbfHeader.Field> fields =
        header.fields().stream().filter(field -> !field.isFlags()).toList();
    List<Column> columns = new ArrayList<>();
    for (DbfHeader.Field field : fields) {
      String name = encoding.newDecoder().decode(field.name().duplicate()).toString().strip();
      columns.add(FileFormat.column(name, typeOf(field, name, header), null));
    }
    long[] deleted = {0};
    eachRecord(file, header, record -> (deleted[0] += record[0] == DELETED ? 1 : 0) >= 0);
    List<String> notes =
        deleted[0] == 0
            ? List.of()
            : List.of("left out, as marked deleted: " + count(deleted[0], "row") + ".");
    List<Path> memos = companions(file);
    return new Contents(
        columns,
        header.records() - deleted[0],
        new Extract.Findings(Map.of(), notes, TextOrigin.FILE),
        receiver -> {
          try (MemoFile memo = memos.isEmpty() ? null : new MemoFile(memos.get(0), header)) {
            Values values = new Values(header, fields, encoding.newDecoder(), memo);
            return eachRecord(
                file, header, record -> record[0] == DELETED || receiver.test(values.of(record)));
          }
        });
  }

  private static boolean eachRecord(Path file, DbfHeader header, Visitor visitor)
      throws IOException {
    try (DataInputStream in =
        new DataInputStream(new BufferedInputStream(Files.newInputStream(file), 1 << 16))) {
      in.skipNBytes(header.start());
      byte[] record = new byte[header.recordLength()];
      for (long i = 0; i < header.records(); i++) {
        in.readFully(record);
        if (!visitor.visit(record)) {
          return false;
        }
      }
      // A crash can leave records that the header does not count. Other programs mark the end, and
      // may leave rubbish after that.
      if (in.readNBytes(record, 0, record.length) == record.length && record[0] == ' ') {
        throw DbfHeader.damaged("it has more records than its header counts");
      }
      return true;
    }
  }

  private static String typeOf(DbfHeader.Field field, String name, DbfHeader header) {
    String type =
        switch (field.type()) {
          case 'C', 'V', 'M' -> "text";
          case 'N', 'F' -> field.decimals() == 0 && field.length() <= 18 ? "int8" : "numeric";
          case 'D' -> field.length() == 8 ? "date" : "";
          case 'L' -> "bool";
          case 'I', '+' -> field.length() == Integer.BYTES ? "int4" : "";
          case 'Y' -> field.length() == Long.BYTES ? "numeric" : "";
          case 'T' -> field.length() == Long.BYTES && !header.isLevel7() ? "timestamp" : "";
          case 'B' -> field.isInMemoFile() ? "bytea" : "float8";
          case 'G', 'P', 'W', 'Q' -> "bytea";
          default -> "";
        };
    if (type.isEmpty()) {
      throw new FileFormatException(
          "has a kind of column that Layover cannot read: "
              + name
              + ", of type "
              + field.type()
              + ".\nExport the table from its own program as CSV.");
    }
    return type;
  }

  /** Turns records into values. */
  private record Values(
      DbfHeader header,
      List<DbfHeader.Field> fields,
      CharsetDecoder decoder,
      @Nullable MemoFile memo) {
    @Nullable String[] of(byte[] record) throws IOException {
      @Nullable String[] values = new String[fields.size()];
      for (int i = 0; i < values.length; i++) {
        values[i] =
            isFlagged(record, fields.get(i).nullBit()) ? null : valueOf(fields.get(i), record);
      }
      return values;
    }

    private @Nullable String valueOf(DbfHeader.Field field, byte[] record) throws IOException {
      int at = field.offset();
      if (field.isInMemoFile()) {
        return memoOf(field, record);
      }
      return switch (field.type()) {
        case 'C' -> text(field, record);
        case 'N', 'F' -> number(ascii(field, record), field);
        case 'D' -> date(ascii(field, record));
        case 'L' -> flag(ascii(field, record));
        case 'I', '+' ->
            Integer.toString(
                header.isLevel7()
                    ? Integer.reverseBytes(binary(record).getInt(at)) ^ Integer.MIN_VALUE
                    : binary(record).getInt(at));
        case 'Y' -> BigDecimal.valueOf(binary(record).getLong(at), 4).toPlainString();
        case 'B' -> Double.toString(binary(record).getDouble(at));
        case 'T' ->
            binary(record).getInt(at) == 0 || ascii(field, record).isEmpty()
                ? null
                : DateTimes.print(
                    LocalDate.ofEpochDay(binary(record).getInt(at) - JULIAN_DAY_OF_1970)
                        .atStartOfDay()
                        .plus(Duration.ofMillis(binary(record).getInt(at + Integer.BYTES))));
        default -> {
          int length =
              isFlagged(record, field.shortBit())
                  ? Math.min(
                      field.length() - 1, Byte.toUnsignedInt(record[at + field.length() - 1]))
                  : field.length();
          yield field.type() == 'V'
              ? decode(record, at, length)
              : FileFormat.bytes(Arrays.copyOfRange(record, at, at + length));
        }
      };
    }

    private @Nullable String memoOf(DbfHeader.Field field, byte[] record) throws IOException {
      String digits = ascii(field, record);
      long block =
          digits.isEmpty() && field.length() != Integer.BYTES
              ? 0
              : field.length() == Integer.BYTES
                  ? Integer.toUnsignedLong(binary(record).getInt(field.offset()))
                  : NumberUtils.toLong(digits, -1);
      if (block < 0) {
        throw DbfHeader.damaged("a memo has no valid place");
      }
      if (block == 0 || block == 0x20202020) {
        return null;
      }
      byte[] value = requireNonNull(memo).read(block);
      return field.type() == 'M' ? decode(value, 0, value.length) : FileFormat.bytes(value);
    }

    /** A text is padded to its column's width, and one of only padding has no value. */
    private @Nullable String text(DbfHeader.Field field, byte[] record) throws IOException {
      int end = field.offset() + field.length();
      while (end > field.offset() && (record[end - 1] == ' ' || record[end - 1] == 0)) {
        end--;
      }
      return end == field.offset() ? null : decode(record, field.offset(), end - field.offset());
    }

    private String decode(byte[] bytes, int at, int length) throws IOException {
      return decoder.decode(ByteBuffer.wrap(bytes, at, length)).toString();
    }

    private boolean isFlagged(byte[] record, int bit) {
      DbfHeader.Field flags = header.fields().get(header.fields().size() - 1);
      return bit >= 0
          && flags.isFlags()
          && bit < Byte.SIZE * flags.length()
          && (record[flags.offset() + bit / Byte.SIZE] >> (bit % Byte.SIZE) & 1) == 1;
    }

    private static ByteBuffer binary(byte[] record) {
      return ByteBuffer.wrap(record).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static String ascii(DbfHeader.Field field, byte[] record) {
      return new String(record, field.offset(), field.length(), StandardCharsets.ISO_8859_1).trim();
    }

    /** Some programs write a decimal comma, and a lone point for no value. */
    private static @Nullable String number(String text, DbfHeader.Field field) {
      return text.isEmpty() || text.equals(".")
          ? null
          : field.decimals() > 0 ? text.replace(',', '.') : text;
    }

    private static @Nullable String date(String text) {
      return text.isEmpty() || text.equals("00000000")
          ? null
          : text.length() == 8
              ? text.substring(0, 4) + "-" + text.substring(4, 6) + "-" + text.substring(6)
              : text;
    }

    private static @Nullable String flag(String text) {
      return text.isEmpty() || text.equals("?") ? null : text;
    }
  }
}
