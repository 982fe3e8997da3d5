package dev.layover.connector.document;

import static dev.layover.text.Messages.count;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.layover.spi.file.StoredFile;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.text.Messages;
import java.io.InputStream;
import java.util.HexFormat;

/**
 * Turns files into the values of a database column, and back. A value passes through memory several
 * times over.
 */
final class Blobs {
  /** The most bytes to write at once. */
  static final long LARGEST = Math.min(Runtime.getRuntime().maxMemory() / 32, 200_000_000);

  private Blobs() {}

  /** Returns the file if it is small enough, and otherwise rejects it. */
  static StoredFile requireFits(StoredFile file) {
    if (file.size() > LARGEST) {
      throw new RejectedException(
          new Rejection(
              StatusCodes.TOO_LARGE,
              "the file has "
                  + count(file.size(), "byte")
                  + ", and at most "
                  + Messages.number(LARGEST)
                  + " can go into a column",
              "That is a 32nd of Java's heap, up to 200 MB. To raise it: LAYOVER_JAVA_OPTS=-Xmx8g"));
    }
    return file;
  }

  static String valueOf(StoredFile file) {
    return "\\x" + HexFormat.of().formatHex(file.read(InputStream::readAllBytes));
  }

  static byte[] bytesOf(String value) {
    return value.startsWith("\\x")
        ? HexFormat.of().parseHex(value, 2, value.length())
        : value.getBytes(UTF_8);
  }
}
