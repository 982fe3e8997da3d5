package dev.layover.spi.tree;

import dev.layover.spi.file.StoredFile;
import dev.layover.spi.record.RejectedException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A folder of files at any depth: on a disk, in a bucket or on a server. Paths are as {@link
 * TreePaths} describes them.
 *
 * <p>A fault of one file throws a {@link RejectedException}, and means that nothing was written. A
 * fault of the system throws a {@link StoppedException}. Implementations must be thread-safe.
 */
public interface FileTree extends AutoCloseable {
  /** Returns where the root is, with no secret, and the same however the connection spells it. */
  String place();

  /** Returns false if the root is not there. Writing a file creates it. */
  boolean exists();

  /**
   * Returns the file or folder with exactly this path, which is not the root's. Without {@link
   * #hasFolders}, only files are found.
   */
  Optional<TreeEntry> find(String path);

  /**
   * Returns what is directly in a folder, in the order of the names. A folder that is not there is
   * rejected.
   */
  List<TreeEntry> list(String folder);

  /**
   * Visits everything under a folder, each folder before what is in it. A folder that cannot be
   * listed is visited with its problem.
   *
   * @param visitor returns false to pass over what is in a folder
   */
  default void walk(String folder, Predicate<TreeEntry> visitor) {
    visit(list(folder), visitor);
  }

  private void visit(List<TreeEntry> entries, Predicate<TreeEntry> visitor) {
    for (TreeEntry entry : entries) {
      TreeEntry visited = entry;
      List<TreeEntry> inside = List.of();
      try {
        inside = entry.isFolder() ? list(entry.path()) : inside;
      } catch (RejectedException e) {
        visited = entry.unreadable("the folder cannot be listed");
      }
      if (visitor.test(visited)) {
        visit(inside, visitor);
      }
    }
  }

  /**
   * Returns whether the system keeps the earlier versions of files. It rejects the question if the
   * login may not ask it.
   */
  default boolean hasVersions() {
    return false;
  }

  /**
   * Passes on each version of a file that is not the current one, with the system's name for that
   * version.
   */
  default void earlierVersions(BiConsumer<TreeEntry, String> receiver) {}

  /** Returns false if a folder is no more than the start of its files' paths. */
  default boolean hasFolders() {
    return true;
  }

  /** Returns a listed file with its own date, where a listing does not show that. */
  default TreeEntry dated(TreeEntry file) {
    return file;
  }

  /** Returns how many digits of a second a file's date keeps. */
  int secondDigits();

  /** Rejects a path that this system can give no file. */
  void requireWritable(String path);

  /**
   * Writes a file whole or not at all, with any folders above it, and checks what arrived.
   *
   * @return the file, or empty if {@code replaces} is false and the path is taken, perhaps by this
   *     very write
   */
  Optional<TreeEntry> write(
      String path, StoredFile file, @Nullable Instant modifiedAt, boolean replaces);

  /** Gives a file another date. Returns false if only writing it again can do that. */
  default boolean setDate(String path, Instant modifiedAt) {
    return false;
  }

  /** Deletes what an interrupted {@link #write} has left. */
  void discardUnfinished(String path);

  /** Deletes a file if it is there. */
  void delete(String path);

  /** Creates a folder, and those above it, unless they are there. */
  void createFolder(String path);

  /** Deletes a folder if it is empty. Returns false if it stays. */
  boolean deleteFolder(String path);

  @Override
  void close();
}
