package dev.layover.connector.file.format;

import static java.util.Objects.requireNonNull;

import dev.layover.text.Messages;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;

/**
 * Unpacks .zip and .gz files into a private folder, which it deletes when it is closed.
 * Thread-safe.
 */
public final class Archives implements AutoCloseable {
  private static final long MOST_BYTES = 32L << 30;
  private static final int MOST_FILES = 10_000;
  private static final String PREFIX = "layover-unpacked-";

  private final Path parent;
  private final Map<Path, Path> unpacked = new HashMap<>();
  private @Nullable Path folder;
  private long room = MOST_BYTES;

  /** The private folder is made in {@code parent}, when it is first needed. */
  public Archives(Path parent) {
    this.parent = parent;
  }

  /** Returns the file inside a .gz file. */
  public synchronized Path gunzip(Path archive) throws IOException {
    if (!unpacked.containsKey(archive)) {
      Path file =
          newFolder().resolve(FilenameUtils.removeExtension(String.valueOf(archive.getFileName())));
      try (InputStream bytes = Files.newInputStream(archive);
          InputStream in = new GZIPInputStream(bytes, 1 << 16)) {
        write(in, file, archive);
      } catch (ZipException | EOFException e) {
        throw damaged(e);
      }
      unpacked.put(archive, file);
    }
    return requireNonNull(unpacked.get(archive));
  }

  /**
   * Returns a folder with the entries of a .zip file that are wanted, and passes on the names of
   * the others.
   */
  public synchronized Path unzip(Path archive, Predicate<String> isWanted, Consumer<String> others)
      throws IOException {
    Path target = newFolder();
    try (ZipFile zip = open(archive)) {
      Map<Boolean, List<ZipArchiveEntry>> entries =
          Collections.list(zip.getEntries()).stream()
              .filter(entry -> !entry.isDirectory())
              .collect(Collectors.partitioningBy(entry -> isWanted.test(entry.getName())));
      List<ZipArchiveEntry> wanted = requireNonNull(entries.get(true));
      requireNonNull(entries.get(false)).forEach(entry -> others.accept(entry.getName()));
      if (wanted.size() > MOST_FILES
          || wanted.stream().mapToDouble(ZipArchiveEntry::getSize).sum() > room) {
        throw tooLarge();
      }
      for (ZipArchiveEntry entry : wanted) {
        String name = FilenameUtils.normalize(entry.getName(), true);
        if (name == null || FilenameUtils.getPrefixLength(name) != 0) {
          throw new FileFormatException(
              "has an entry whose path leads outside the archive.\nUnpack it yourself, and name the folder.");
        }
        Path file = target.resolve(name);
        Files.createDirectories(file.getParent());
        try (CheckedInputStream in =
            new CheckedInputStream(zip.getInputStream(entry), new CRC32())) {
          write(in, file, archive);
          if (in.getChecksum().getValue() != entry.getCrc()) {
            throw new ZipException("Wrong checksum");
          }
        }
      }
      return target;
    } catch (ZipException | EOFException | FileAlreadyExistsException e) {
      throw damaged(e);
    }
  }

  @Override
  public synchronized void close() {
    Optional.ofNullable(folder).ifPresent(own -> FileUtils.deleteQuietly(own.toFile()));
  }

  private static ZipFile open(Path archive) throws IOException {
    try {
      return ZipFile.builder().setPath(archive).get();
    } catch (FileSystemException e) {
      throw e;
    } catch (IOException e) {
      throw damaged(e);
    }
  }

  /** The file gets the archive's time, so that it counts as saved again when the archive is. */
  private void write(InputStream in, Path file, Path archive) throws IOException {
    long most =
        Math.min(room, Files.getFileStore(requireNonNull(file.getParent())).getUsableSpace());
    try (OutputStream out = Files.newOutputStream(file, StandardOpenOption.CREATE_NEW)) {
      room -= IOUtils.copyLarge(in, out, 0, most);
    }
    if (in.read() >= 0) {
      throw tooLarge();
    }
    Files.setLastModifiedTime(file, Files.getLastModifiedTime(archive));
  }

  private Path newFolder() throws IOException {
    if (folder == null) {
      deleteAbandoned();
      folder = Files.createTempDirectory(parent, PREFIX + ProcessHandle.current().pid() + "-");
    }
    return Files.createTempDirectory(folder, "");
  }

  /** Deletes what killed commands have left. */
  private void deleteAbandoned() throws IOException {
    try (DirectoryStream<Path> folders = Files.newDirectoryStream(parent, PREFIX + "*-*")) {
      for (Path each : folders) {
        long pid =
            NumberUtils.toLong(
                StringUtils.substringBetween(String.valueOf(each.getFileName()), PREFIX, "-"));
        if (pid > 0 && ProcessHandle.of(pid).isEmpty()) {
          FileUtils.deleteQuietly(each.toFile());
        }
      }
    }
  }

  private static FileFormatException tooLarge() {
    return new FileFormatException(
        "unpacks to more than "
            + (MOST_BYTES >> 30)
            + " GiB, to more than "
            + Messages.number(MOST_FILES)
            + " files, or to more than the disk has room for.\nUnpack it yourself, and name the folder.");
  }

  private static FileFormatException damaged(IOException cause) {
    return new FileFormatException(
        "is damaged, or has a password.\nCopy it again, or unpack it yourself and name the folder.",
        cause);
  }
}
