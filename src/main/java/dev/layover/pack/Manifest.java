package dev.layover.pack;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;

/**
 * What a pack says of itself. It is stored as JSON.
 *
 * @param format the layout of the pack
 * @param stagingFormat the number of the last migration that its staging database has had
 * @param executables the project's files that may be run
 * @param secrets the names that {@code layover.yml} needs in {@code .env}
 */
public record Manifest(
    int format,
    @JsonProperty("staging_format") int stagingFormat,
    String project,
    @JsonProperty("packed_by") String packedBy,
    @JsonProperty("packed_at") String packedAt,
    @JsonProperty("handed_over") boolean handedOver,
    List<String> secrets,
    List<String> executables) {
  static final int FORMAT = 1;

  static final String ENTRY = "manifest.json";
  static final String DEFINITIONS = "staging/definitions.json";
  static final String PROJECT = "project/";

  /** The last entry, which has the SHA-256 of every other, as {@code sha256sum} prints them. */
  static final String CHECKSUMS = "SHA256SUMS";

  /** Returns the entry with the rows of the table at a position of the definitions. */
  static String rowsEntry(int position) {
    return "staging/" + position + ".tsv";
  }
}
