package dev.layover.connector.tree;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Optional;

/** Keeps a path that comes from the data inside its folder. */
final class ConfinedPaths {
  private ConfinedPaths() {}

  /**
   * Resolves a path, which need not exist, against a folder. Returns empty if it is invalid, or
   * leads outside the folder through ".." or a symbolic link.
   */
  static Optional<Path> in(Path folder, String given) {
    try {
      Path path = folder.resolve(given).normalize();
      if (!path.startsWith(folder) || path.equals(folder)) {
        return Optional.empty();
      }
      Path existing = path;
      while (!existing.equals(folder) && !Files.exists(existing, LinkOption.NOFOLLOW_LINKS)) {
        existing = requireNonNull(existing.getParent());
      }
      return existing.equals(folder) || existing.toRealPath().startsWith(folder.toRealPath())
          ? Optional.of(path)
          : Optional.empty();
    } catch (InvalidPathException | IOException e) {
      return Optional.empty();
    }
  }
}
