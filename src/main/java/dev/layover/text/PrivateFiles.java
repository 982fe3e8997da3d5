package dev.layover.text;

import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/**
 * Files and folders that only their owner can read. On Windows they have the rights of the folder
 * that they are in.
 */
public final class PrivateFiles {
  private static final boolean POSIX =
      FileSystems.getDefault().supportedFileAttributeViews().contains("posix");
  private static final Set<PosixFilePermission> OWNER =
      PosixFilePermissions.fromString("rwx------");

  private PrivateFiles() {}

  /** Makes a folder, and any that are missing above it. */
  public static Path folder(Path folder) throws IOException {
    return POSIX
        ? Files.createDirectories(folder, PosixFilePermissions.asFileAttribute(OWNER))
        : Files.createDirectories(folder);
  }

  public static void restrict(Path folder) throws IOException {
    if (POSIX) {
      Files.setPosixFilePermissions(folder, OWNER);
    }
  }

  /** Replaces a file in one step. */
  public static void write(Path file, String text) throws IOException {
    Path draft = Files.createTempFile(file.toAbsolutePath().getParent(), ".draft", "");
    Files.writeString(draft, text, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }
}
