package dev.layover.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.layover.run.RefusedException;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Set;

/** Writes the files that a user asks for, such as reports and exports. */
public final class OutputFiles {
  /** Writes a file's contents. */
  public interface Content {
    void write(OutputStream out) throws IOException;
  }

  private OutputFiles() {}

  /**
   * Writes a file atomically, so that it appears or replaces an earlier one only when complete. A
   * device or a pipe is written to directly.
   */
  public static void replace(Path file, Content content) {
    try {
      if (Files.exists(file) && !Files.isRegularFile(file)) {
        write(file, content);
        return;
      }
      Path target = Files.exists(file) ? file.toRealPath() : file;
      Path draft = Files.createTempFile(target.getParent(), ".draft", "");
      try {
        write(draft, content);
        Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(draft);
      }
    } catch (IOException | UncheckedIOException e) {
      throw cannotWrite(file.toString(), e);
    }
  }

  /**
   * Writes a text file of the project as {@link #replace} does. An earlier file's permissions stay.
   */
  public static void replaceKeepingMode(Path file, String text) {
    try {
      PosixFileAttributeView view = Files.getFileAttributeView(file, PosixFileAttributeView.class);
      Set<PosixFilePermission> mode =
          view != null && Files.exists(file) ? view.readAttributes().permissions() : null;
      Files.createDirectories(file.getParent());
      replace(file, out -> out.write(text.getBytes(UTF_8)));
      if (mode != null) {
        Files.setPosixFilePermissions(file, mode);
      }
    } catch (IOException e) {
      throw cannotWrite(file.toString(), e);
    }
  }

  public static RefusedException cannotWrite(String name, Exception cause) {
    return new RefusedException(
        "Cannot write to "
            + name
            + " ("
            + (cause instanceof FileSystemException
                ? cause.getClass().getSimpleName()
                : cause.getMessage())
            + "). Check that its folder exists, is yours and has room.",
        cause);
  }

  private static void write(Path file, Content content) throws IOException {
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
      content.write(out);
    }
  }
}
