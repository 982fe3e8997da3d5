package dev.layover.connector.http.rest;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.connector.http.rest.table.Route;
import dev.layover.text.JsonPaths;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds a file's size and hash in what an API says of it. */
record FileFacts(Route route) {
  boolean areIn(JsonNode record) {
    return sizeOf(record).isPresent() || hashOf(record).isPresent();
  }

  Optional<Long> sizeOf(JsonNode record) {
    return first(record, "size", "\\d{1,18}", "size", "size_bytes", "byte_size", "bytes", "length")
        .map(Long::valueOf);
  }

  Optional<String> hashOf(JsonNode record) {
    return first(record, "sha256", "\\p{XDigit}{64}", "sha256", "hash", "checksum");
  }

  private Optional<String> first(JsonNode record, String key, String form, String... usual) {
    return (route.settings().containsKey(key) ? route.get(key).stream() : Stream.of(usual))
        .map(path -> JsonPaths.field(record, path).asText())
        .filter(text -> text.matches(form))
        .findFirst();
  }
}
