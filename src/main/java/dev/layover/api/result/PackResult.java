package dev.layover.api.result;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.layover.pack.Manifest;
import java.util.List;

/** What packing, unpacking and purging return. */
public final class PackResult {
  private PackResult() {}

  /**
   * A pack that was written.
   *
   * @param rows how many rows the staged tables have
   * @param leftOut the files that may hold secrets, and links
   */
  public record Packed(
      String file,
      long bytes,
      long rows,
      long files,
      @JsonProperty("handed_over") boolean handedOver,
      @JsonProperty("left_out") List<String> leftOut) {}

  /** A project that was unpacked. */
  public record Unpacked(String project, long rows, Manifest pack) {}

  /** Whether the project had been handed over. */
  public record TakenBack(@JsonProperty("taken_back") boolean takenBack) {}

  /**
   * What a purge removed.
   *
   * @param remaining what stays in the project's folder, and may hold data or secrets
   */
  public record Purged(long rows, List<String> remaining) {}
}
