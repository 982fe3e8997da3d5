package dev.layover.spi.file;

import static dev.layover.text.Messages.count;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.run.StoppedException;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.text.Digest;
import dev.layover.text.Json;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.apache.commons.io.function.IOFunction;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** A file in the {@link FileStore} that is about to be sent to a destination. */
public record StoredFile(
    String parent,
    String name,
    String contentType,
    long size,
    String sha256,
    Path path,
    @Nullable String subfolder) {
  private static final Pattern TYPE =
      Pattern.compile("[\\w.+-]+/[\\w.+-]+( *; *[\\w-]+=[\\w.\"-]+)*");

  /**
   * Returns the file that a row of a {@link FileTable} describes.
   *
   * @throws RejectedException if the file is missing or the row lacks a name or a parent
   */
  public static StoredFile of(JsonNode row, FileStore store) {
    String sha256 = Json.text(row.get(FileTable.SHA256));
    if (sha256 == null) {
      throw missing(
          requireNonNullElse(
              Json.text(row.get(FileTable.PROBLEM)), "it has no sha256, as in an inventory"));
    }
    Path path =
        store
            .find(sha256)
            .orElseThrow(
                () -> missing("the file store does not have its file: \"" + sha256 + "\""));
    String parent = Json.text(row.get(FileTable.PARENT));
    String name = Json.text(row.get(FileTable.NAME));
    if (parent == null || name == null || name.isBlank()) {
      throw new RejectedException(
          new Rejection(
              parent == null ? StatusCodes.PARENT_MISSING : StatusCodes.VALUE_WOULD_CHANGE,
              "the file has no " + (parent == null ? "parent_id" : "name")));
    }
    long size = path.toFile().length();
    if (row.path(FileTable.SIZE).asLong(size) != size) {
      throw missing(
          "its file in the store has "
              + count(size, "byte")
              + ", which is not its size: \""
              + sha256
              + "\"");
    }
    String type = Json.text(row.get(FileTable.CONTENT_TYPE));
    if (type == null || !TYPE.matcher(type).matches()) {
      type = requireNonNullElse(typeOf(name), "application/octet-stream");
    }
    return new StoredFile(
        parent, name, type, size, sha256, path, Json.text(row.get(FileTable.SUBFOLDER)));
  }

  /** Returns the content type that a name's ending stands for, or null if it is unknown. */
  public static @Nullable String typeOf(String name) {
    return URLConnection.guessContentTypeFromName(
        "file." + StringUtils.substringAfterLast(name, "."));
  }

  /**
   * Rejects the file if the size or hash that the destination reports shows damage in transit. See
   * {@link FileTable#damage}.
   */
  public void requireArrived(long arrivedSize, @Nullable String arrivedSha256) {
    FileTable.damage(
            Json.object()
                .put(FileTable.NAME, name)
                .put(FileTable.SIZE, size)
                .put(FileTable.SHA256, sha256),
            arrivedSize,
            arrivedSha256)
        .ifPresent(
            rejection -> {
              throw new RejectedException(rejection);
            });
  }

  /** Rejects the file if its copy in the store has been damaged. It reads the whole file. */
  public void requireIntact() {
    if (!read(Digest::of).equals(sha256)) {
      throw new RejectedException(
          new Rejection(
              StatusCodes.FILE_DAMAGED,
              "its copy in the file store is damaged: \"" + sha256 + "\"",
              "Delete that file from the store, and run: layover delta"));
    }
  }

  /** Reads the file's bytes from the store. */
  public <T> T read(IOFunction<InputStream, T> reader) {
    try (InputStream bytes = Files.newInputStream(path)) {
      return reader.apply(bytes);
    } catch (IOException e) {
      throw new StoppedException(
          "Cannot read " + path + ".\nCheck that you may read the file store.", e);
    }
  }

  private static RejectedException missing(String reason) {
    return new RejectedException(
        new Rejection(
            StatusCodes.FILE_MISSING,
            reason,
            "Put the file in place, and then run: layover delta"));
  }
}
