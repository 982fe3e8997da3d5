package dev.layover.project;

import dev.layover.connector.Api;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** An entry of {@code connections:}, its secrets not yet filled in. */
public record ConnectionSpec(
    String name,
    Place place,
    String url,
    @Nullable String user,
    @Nullable String password,
    @Nullable String driver,
    Charset encoding,
    Api api,
    ZoneSetting times) {
  @Override
  public String toString() {
    return name;
  }
}
