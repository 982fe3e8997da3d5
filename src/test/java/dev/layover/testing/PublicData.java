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
    Path folder = Path.of("../shared/data", name).toAbsolutePath().normalize();
    assumeTrue(Files.isDirectory(folder), "The sample " + name + " is not in " + folder);
    return folder;
  }
}
