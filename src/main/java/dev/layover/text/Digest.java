package dev.layover.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** Computes SHA-256 digests of text and files. */
public final class Digest {
  private Digest() {}

  /** Returns the digest of the text's UTF-8 bytes, in hexadecimal. */
  public static String of(String text) {
    return of(text.getBytes(UTF_8));
  }

  public static String of(byte[] bytes) {
    return HexFormat.of().formatHex(start().digest(bytes));
  }

  public static String of(InputStream bytes) throws IOException {
    MessageDigest digest = start();
    bytes.transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
    return HexFormat.of().formatHex(digest.digest());
  }

  /**
   * Returns a hash of 64 bits, for telling texts apart in memory where a rare collision does no
   * harm.
   */
  public static long quick(String text) {
    return text.chars()
        .asLongStream()
        .reduce(0, (hash, letter) -> (hash ^ letter) * 0x100000001b3L + 1);
  }

  public static MessageDigest start() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("Every Java runtime has SHA-256", e);
    }
  }
}
