package dev.layover.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The folder of public data beside the checkout. A test that needs it is skipped where it is
 * absent.
 */
public final class PublicData {
  private PublicData() {}

  public static Path folder(String name) {
    return present(Path.of("../shared/data", name));
  }

  /** Returns the folder of the scripts that start real applications. */
  public static Path applications() {
    return present(Path.of("../shared/apps"));
  }

  private static Path present(Path given) {
    Path folder = given.toAbsolutePath().normalize();
    assumeTrue(Files.isDirectory(folder), "There is no " + folder);
    return folder;
  }
}
