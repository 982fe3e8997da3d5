package dev.layover.spi.tree;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.text.Digest;
import dev.layover.text.Messages;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * Works on the paths of a {@link FileTree}, which have slashes, and none at either end. The root's
 * is "".
 */
public final class TreePaths {
  private TreePaths() {}

  public static String join(String folder, String name) {
    return folder.isEmpty() || name.isEmpty() ? folder + name : folder + "/" + name;
  }

  public static String nameOf(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  public static String folderOf(String path) {
    return path.substring(0, Math.max(0, path.lastIndexOf('/')));
  }

  /** Returns the part of a path below a folder that holds it, or "" for that folder itself. */
  public static String below(String folder, String path) {
    return folder.isEmpty() ? path : path.substring(Math.min(path.length(), folder.length() + 1));
  }

  /** Returns the folders above a path, from the outermost and without the root. */
  public static List<String> foldersAbove(String path) {
    return IntStream.range(1, path.length())
        .filter(i -> path.charAt(i) == '/')
        .mapToObj(i -> path.substring(0, i))
        .toList();
  }

  /**
   * Returns a path without "." and ".." and with slashes for backslashes, or empty if it leads
   * above the root.
   */
  public static Optional<String> normalize(String given) {
    Deque<String> names = new ArrayDeque<>();
    for (String name : StringUtils.split(given, "/\\")) {
      if (name.equals("..") && names.pollLast() == null) {
        return Optional.empty();
      } else if (!name.equals("..") && !name.equals(".")) {
        names.add(name);
      }
    }
    return Optional.of(String.join("/", names));
  }

  /** Returns whether a name in a path is longer than the 255 bytes that disks take. */
  public static boolean hasLongName(String path) {
    return Stream.of(path.split("/", -1)).anyMatch(name -> name.getBytes(UTF_8).length > 255);
  }

  /** Returns the path under which a file is written until it is whole. */
  public static String unfinished(String path) {
    return join(folderOf(path), ".layover-" + Digest.of(path).substring(0, 16));
  }

  /** Returns the rejection of a row whose file cannot have this path. */
  public static RejectedException rejection(String problem, String path) {
    return new RejectedException(
        new Rejection(
            StatusCodes.VALUE_WOULD_CHANGE, problem + ": \"" + Messages.brief(path, 200) + "\""));
  }
}
