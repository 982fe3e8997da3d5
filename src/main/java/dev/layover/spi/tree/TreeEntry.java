package dev.layover.spi.tree;

import java.io.InputStream;
import java.time.Instant;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A file or folder of a {@link FileTree}.
 *
 * @param path from the tree's root, with slashes
 * @param address where it is, in a form that is the same in every tree that holds it
 * @param target the address of what a link leads to, and otherwise the entry's own
 * @param tag a text that changes whenever the bytes do
 * @param problem why it cannot be read or listed, or null
 */
public record TreeEntry(
    String path,
    boolean isFolder,
    long size,
    @Nullable Instant modifiedAt,
    @Nullable Instant createdAt,
    String address,
    String target,
    String tag,
    @Nullable String problem,
    IOSupplier<InputStream> content) {

  public static TreeEntry ofFile(
      String path,
      String address,
      long size,
      @Nullable Instant modifiedAt,
      String tag,
      IOSupplier<InputStream> content) {
    return new TreeEntry(path, false, size, modifiedAt, null, address, address, tag, null, content);
  }

  public static TreeEntry ofFolder(String path, String address, @Nullable Instant modifiedAt) {
    return new TreeEntry(
        path, true, 0, modifiedAt, null, address, address, "", null, InputStream::nullInputStream);
  }

  public TreeEntry created(@Nullable Instant time) {
    return new TreeEntry(
        path, isFolder, size, modifiedAt, time, address, target, tag, problem, content);
  }

  /**
   * Returns a copy that cannot be read. The reason is the start of a sentence, which the path ends.
   */
  public TreeEntry unreadable(String reason) {
    return new TreeEntry(
        path,
        isFolder,
        size,
        modifiedAt,
        createdAt,
        address,
        target,
        tag,
        reason + ": \"" + path + "\"",
        content);
  }

  public String name() {
    return TreePaths.nameOf(path);
  }

  /** Returns the path of the folder that holds it, which is "" for the root. */
  public String folder() {
    return TreePaths.folderOf(path);
  }
}
