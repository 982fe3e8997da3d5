package dev.layover.connector.call;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.run.StoppedException;
import dev.layover.spi.file.FileTable;
import dev.layover.spi.record.LostReply;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.spi.record.StoredRecord;
import dev.layover.text.Digest;
import dev.layover.text.Json;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Helpers that the resources for uploaded files share. */
public final class Uploads {
  private Uploads() {}

  /** Returns claims that compare files by size, because a server may rewrite a file's name. */
  public static SiblingClaims siblings(Function<String, List<StoredRecord>> list) {
    return SiblingClaims.of(list, file -> file.path(FileTable.SIZE).asText());
  }

  /**
   * Returns the file that a claim has added. Its hash is checked, because somebody else may have
   * added a file of the same size.
   */
  public static Optional<StoredRecord> added(
      Resource files, SiblingClaims siblingClaims, JsonNode claim, LostReply loss) {
    JsonNode sha256 = claim.path("values").path(FileTable.SHA256);
    return siblingClaims
        .added(
            claim,
            loss,
            candidate ->
                Optional.ofNullable(files.read(candidate, true))
                    .filter(read -> Json.read(read.json()).path(FileTable.SHA256).equals(sha256))
                    .isPresent())
        .map(candidate -> checked(files, candidate, claim));
  }

  /**
   * Returns the upload if the size and hash that the destination reports match the claim. Otherwise
   * deletes the upload and fails its row.
   *
   * @param upload has a negative size, or a null hash, if the destination does not report that
   */
  public static StoredRecord checked(Resource files, StoredRecord upload, JsonNode claim) {
    ObjectNode reported = (ObjectNode) Json.read(upload.json());
    JsonNode sent = claim.path("values");
    Optional<Rejection> damage =
        FileTable.damage(
            sent,
            reported.path(FileTable.SIZE).asLong(),
            Json.text(reported.get(FileTable.SHA256)));
    if (damage.isEmpty()) {
      return new StoredRecord(
          upload.resultId(),
          Json.write(
              reported.setAll(
                  ((ObjectNode) sent).deepCopy().retain(FileTable.SIZE, FileTable.SHA256))));
    }
    try {
      files.delete(upload);
    } catch (RejectedException e) {
      throw new RejectedException(
          new Rejection(
              StatusCodes.IN_DOUBT,
              "a damaged upload could not be deleted again: \"" + upload.resultId() + "\"",
              e.rejection().subject()));
    }
    throw new RejectedException(damage.get());
  }

  /**
   * Returns a file's hash, for a system that reports none and never changes a file. If the hash is
   * not known, the file is downloaded when {@code exact} is set, and the result is otherwise null.
   */
  public static @Nullable String hashOf(
      StoredRecord stored, boolean exact, Supplier<InputStream> download) {
    String sha256 = Json.text(Json.read(stored.json()).get(FileTable.SHA256));
    if (sha256 != null || !exact) {
      return sha256;
    }
    try (InputStream bytes = download.get()) {
      return Digest.of(bytes);
    } catch (IOException | RejectedException e) {
      throw new StoppedException(
          "The file " + stored.resultId() + " could not be read back from the destination.", e);
    }
  }
}
