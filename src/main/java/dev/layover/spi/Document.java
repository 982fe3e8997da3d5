package dev.layover.spi;

import static java.util.Objects.requireNonNullElse;

import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.spi.tree.TreeEntry;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A file that belongs to a source's record.
 *
 * @param id distinguishes the file from the source's other files, and is the same on every backup
 * @param parent the key of its record
 * @param size in bytes, or negative if unknown
 * @param sha256 the hash that the source reports, or null
 * @param version a text that changes whenever the bytes do, or null if only reading them can tell
 * @param subfolder the path from the record's folder to the file, or null
 */
public record Document(
    String id,
    @Nullable String parent,
    String name,
    @Nullable String contentType,
    long size,
    @Nullable String sha256,
    @Nullable String version,
    Content content,
    @Nullable String subfolder,
    @Nullable Instant modifiedAt) {

  /** Creates a document that does not come from a folder. */
  public Document(
      String id,
      @Nullable String parent,
      String name,
      @Nullable String contentType,
      long size,
      @Nullable String sha256,
      @Nullable String version,
      Content content) {
    this(id, parent, name, contentType, size, sha256, version, content, null, null);
  }

  /** Returns a tree's file as a document. A null name stands for the file's own. */
  public static Document of(
      TreeEntry file,
      String id,
      @Nullable String parent,
      @Nullable String otherName,
      @Nullable String contentType) {
    String name = requireNonNullElse(otherName, file.name());
    return file.problem() != null
        ? missing(id, parent, name, file.problem())
        : new Document(
            id,
            parent,
            name,
            contentType,
            file.size(),
            null,
            file.address() + " " + file.tag(),
            file.content()::get,
            null,
            file.modifiedAt());
  }

  public Document in(@Nullable String folder) {
    return new Document(
        id, parent, name, contentType, size, sha256, version, content, folder, modifiedAt);
  }

  /** Opens a document's bytes. */
  public interface Content {
    /**
     * Opens the stream. An {@code IOException}, now or while reading, makes Layover retry.
     *
     * @throws RejectedException if this one file cannot be read
     */
    InputStream open() throws IOException;
  }

  /** Returns a document whose bytes cannot be read, for the given reason. */
  public static Document missing(String id, @Nullable String parent, String name, String reason) {
    return new Document(
        id,
        parent,
        name,
        null,
        -1,
        null,
        null,
        () -> {
          throw new RejectedException(new Rejection(StatusCodes.FILE_MISSING, reason));
        });
  }
}
