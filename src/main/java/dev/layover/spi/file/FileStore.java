package dev.layover.spi.file;

import dev.layover.text.Digest;
import dev.layover.text.PrivateFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/**
 * A folder of backed-up files, each named by its SHA-256. A file is stored whole or not at all.
 * This class is thread-safe.
 */
public final class FileStore {
  private static final Pattern OWN_FILE = Pattern.compile("(known.)?([0-9a-f]{2}).\\2[0-9a-f]{62}");

  private static final Pattern SHA256 = Pattern.compile("[0-9a-f]{64}");

  private final Path root;

  /** The hash and size of a file in the store. */
  public record StoredBytes(String sha256, long size) {}

  public FileStore(Path root) {
    this.root = root;
  }

  /** Returns the file with this hash, or empty if the store lacks it or the text is no SHA-256. */
  public Optional<Path> find(String sha256) {
    return Optional.of(sha256)
        .filter(SHA256.asMatchPredicate())
        .map(this::pathOf)
        .filter(Files::isRegularFile);
  }

  /** Deletes the partial files that a killed backup left. No other backup may be running. */
  public void deletePartialFiles() {
    FileUtils.deleteQuietly(root.resolve("partial").toFile());
  }

  /**
   * Returns the file that was remembered for this version of a {@code Document}, if it is still
   * stored.
   */
  public Optional<StoredBytes> findByVersion(String version) {
    Path versionFile = versionFileOf(version);
    try {
      return Files.exists(versionFile)
          ? find(Files.readString(versionFile))
              .map(file -> new StoredBytes(file.getFileName().toString(), file.toFile().length()))
          : Optional.empty();
    } catch (IOException e) {
      throw DurableFiles.failure(root, e);
    }
  }

  public void remember(String version, StoredBytes file) {
    try {
      Files.writeString(DurableFiles.inFolder(versionFileOf(version)), file.sha256());
    } catch (IOException e) {
      throw DurableFiles.failure(root, e);
    }
  }

  /**
   * Copies the bytes into the store.
   *
   * @param expected the approximate size, or a negative number if it is unknown
   * @param check is called now and then, and throws to stop the copy
   * @throws IOException only if the bytes cannot be read
   */
  public StoredBytes put(InputStream bytes, long expected, Runnable check) throws IOException {
    Path partial = root.resolve("partial").resolve(UUID.randomUUID().toString());
    try {
      if (!Files.isDirectory(root)) {
        PrivateFiles.folder(root);
      }
    } catch (IOException e) {
      throw DurableFiles.failure(root, e);
    }
    try {
      StoredBytes storedBytes = DurableFiles.write(bytes, expected, partial, check);
      try {
        Files.move(
            partial,
            DurableFiles.inFolder(pathOf(storedBytes.sha256())),
            StandardCopyOption.ATOMIC_MOVE);
      } catch (IOException e) {
        throw DurableFiles.failure(root, e);
      }
      return storedBytes;
    } finally {
      FileUtils.deleteQuietly(partial.toFile());
    }
  }

  /**
   * Returns the stored files and what is known of them, by their paths in the store. The folder may
   * hold other files too.
   */
  public List<Path> files() throws IOException {
    if (!Files.isDirectory(root)) {
      return List.of();
    }
    Path real = root.toRealPath();
    try (Stream<Path> paths = Files.walk(real, 3)) {
      return paths
          .map(real::relativize)
          .filter(path -> OWN_FILE.matcher(path.toString()).matches())
          .sorted()
          .toList();
    }
  }

  /** Deletes the store's own files, and the folders that this leaves empty. */
  public void delete() throws IOException {
    deletePartialFiles();
    NavigableSet<Path> folders = new TreeSet<>();
    for (Path file : files()) {
      Files.delete(root.resolve(file));
      Stream.iterate(file.getParent(), Objects::nonNull, Path::getParent).forEach(folders::add);
    }
    // Deleting fails, as it should, for a folder that holds something else.
    folders.descendingSet().forEach(folder -> root.resolve(folder).toFile().delete());
  }

  private Path pathOf(String sha256) {
    return root.resolve(sha256.substring(0, 2)).resolve(sha256);
  }

  private Path versionFileOf(String version) {
    String name = Digest.of(version);
    return root.resolve("known").resolve(name.substring(0, 2)).resolve(name);
  }
}
