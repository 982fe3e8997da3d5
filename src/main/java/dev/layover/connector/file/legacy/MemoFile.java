package dev.layover.connector.file.legacy;

import static java.util.Objects.requireNonNull;

import dev.layover.connector.file.format.FileFormat;
import dev.layover.connector.file.format.FileFormatException;
import dev.layover.text.Messages;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.lang3.ArrayUtils;

/** The .dbt or .fpt file that holds a dBase or FoxPro table's long values, in numbered blocks. */
final class MemoFile implements Closeable {
  private static final int DBASE_3_BLOCK = 512;
  private static final byte DBASE_3_END = 0x1a;
  private static final int DBASE_4_START = 0xffff0800;

  private final RandomAccessFile file;
  private final String name;
  private final boolean isFoxPro;
  private final int blockSize;

  MemoFile(Path path, DbfHeader table) throws IOException {
    name = String.valueOf(path.getFileName());
    isFoxPro = !name.matches("(?i).*\\.dbt");
    file = new RandomAccessFile(path.toFile(), "r");
    int stated = 0;
    if (file.length() >= 22 && table.version() != 0x83) {
      file.seek(isFoxPro ? 6 : 20);
      stated =
          Short.toUnsignedInt(isFoxPro ? file.readShort() : Short.reverseBytes(file.readShort()));
    }
    blockSize = stated == 0 ? DBASE_3_BLOCK : stated;
  }

  /** Returns a table's memo file, in any letter case. */
  static Path beside(Path table) throws IOException {
    String stem = FilenameUtils.removeExtension(String.valueOf(table.getFileName()));
    try (Stream<Path> files = Files.list(requireNonNull(table.toAbsolutePath().getParent()))) {
      List<Path> found =
          files
              .filter(
                  each ->
                      String.valueOf(each.getFileName())
                          .matches("(?iu)" + Pattern.quote(stem) + "\\.(dbt|fpt)"))
              .toList();
      if (found.size() != 1) {
        throw new FileFormatException(
            "has memo columns, and needs one memo file, "
                + stem
                + ".fpt or "
                + stem
                + ".dbt.\nPut it in the same folder. To compress the two, use one .zip file.");
      }
      return found.get(0);
    }
  }

  byte[] read(long block) throws IOException {
    try {
      file.seek(block * blockSize);
      if (isFoxPro) {
        file.skipBytes(Integer.BYTES);
        return take(file.readInt());
      }
      if (file.length() - file.getFilePointer() >= 8 && file.readInt() == DBASE_4_START) {
        return take(Integer.reverseBytes(file.readInt()) - 8);
      }
      file.seek(block * blockSize);
      return untilEndMark();
    } catch (EOFException e) {
      throw DbfHeader.damaged(name + " lacks its block " + block);
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private byte[] take(int length) throws IOException {
    if (length < 0 || length > file.length() - file.getFilePointer()) {
      throw new EOFException();
    }
    requireWithinLimit(length);
    byte[] value = new byte[length];
    file.readFully(value);
    return value;
  }

  private byte[] untilEndMark() throws IOException {
    ByteArrayOutputStream value = new ByteArrayOutputStream();
    byte[] block = new byte[DBASE_3_BLOCK];
    for (int read = file.read(block); read > 0; read = file.read(block)) {
      int end = ArrayUtils.indexOf(block, DBASE_3_END);
      value.write(block, 0, end < 0 ? read : Math.min(end, read));
      if (end >= 0 && end < read) {
        return value.toByteArray();
      }
      requireWithinLimit(value.size());
    }
    throw new EOFException();
  }

  private static void requireWithinLimit(int length) {
    if (length > FileFormat.LONGEST_VALUE) {
      throw new FileFormatException(
          "has a memo of more than "
              + Messages.number(FileFormat.LONGEST_VALUE)
              + " bytes.\nShorten it in its own program.");
    }
  }
}
