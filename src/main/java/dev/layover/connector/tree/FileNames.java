package dev.layover.connector.tree;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.layover.text.Digest;

/** Turns names and keys from the data into names that files and folders may have. */
public final class FileNames {
  private static final int LONGEST_NAME = 200;

  private FileNames() {}

  /** Returns a name with a text put before its ending. */
  public static String suffixed(String name, String suffix) {
    int dot = name.lastIndexOf('.') > 0 ? name.lastIndexOf('.') : name.length();
    return name.substring(0, dot) + suffix + name.substring(dot);
  }

  /**
   * Returns a parent's folder name. A key that had to be altered gets a digest, so that two parents
   * never share a folder.
   */
  public static String folderOf(String parent) {
    return safe(parent).equals(parent)
        ? parent
        : safe(parent) + "-" + Digest.of(parent).substring(0, 8);
  }

  /** Returns a file name that is valid, and short enough, on any operating system. */
  public static String safe(String name) {
    String plain = name.replaceAll("[\\p{Cc}\\p{Cs}/\\\\:*?\"<>|]|^\\.(?=\\.|$)|[. ]$|^$", "_");
    String ending = plain.replaceFirst("(?s)^.*?(\\.\\w{1,10})?$", "$1");
    String start = plain.substring(0, plain.length() - ending.length());
    start =
        start.substring(
            0,
            start.offsetByCodePoints(
                0, Math.min(LONGEST_NAME, start.codePointCount(0, start.length()))));
    while (start.getBytes(UTF_8).length > LONGEST_NAME) {
      start = start.substring(0, start.offsetByCodePoints(start.length(), -1));
    }
    return start + ending;
  }
}
