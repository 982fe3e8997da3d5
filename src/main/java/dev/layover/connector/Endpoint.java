package dev.layover.connector;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Where a system is and how to sign in.
 *
 * @param name the connection's name, for messages
 * @param folder what a relative path in the URL starts from
 */
public record Endpoint(
    String name, String url, @Nullable String user, @Nullable String password, Path folder) {
  @Override
  public String toString() {
    return name;
  }
}
