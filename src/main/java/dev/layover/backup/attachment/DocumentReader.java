package dev.layover.backup.attachment;

import dev.layover.run.StopSignal;
import dev.layover.spi.Document;
import dev.layover.spi.file.FileStore;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.text.Digest;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Optional;

/**
 * Reads a source's files, and tries again if one is cut short or has the wrong size or checksum.
 * Thread-safe.
 *
 * @param storesFiles true to copy the files into the store; false to only hash them afresh, as a
 *     comparison does
 */
public record DocumentReader(FileStore store, boolean storesFiles, StopSignal stop) {
  private static final int MAX_ATTEMPTS = 4;

  /** Deletes what a killed backup left in the store. Call this before any file is read. */
  public void prepare() {
    if (storesFiles) {
      store.deletePartialFiles();
    }
  }

  /**
   * Returns a file's hash and size, or throws a {@link RejectedException}. A version that the store
   * has is not read again.
   */
  public FileStore.StoredBytes read(Document document) {
    String version = storesFiles ? document.version() : null;
    Optional<FileStore.StoredBytes> cached =
        Optional.ofNullable(version).flatMap(store::findByVersion);
    if (cached.isPresent()) {
      return cached.get();
    }
    String problem = "";
    for (int tries = 0; tries < MAX_ATTEMPTS; tries++) {
      stop.check();
      try (InputStream bytes = document.content().open()) {
        FileStore.StoredBytes storedBytes =
            storesFiles ? store.put(bytes, document.size(), stop::check) : hash(bytes);
        if ((document.size() < 0 || document.size() == storedBytes.size())
            && (document.sha256() == null
                || document.sha256().equalsIgnoreCase(storedBytes.sha256()))) {
          Optional.ofNullable(version).ifPresent(key -> store.remember(key, storedBytes));
          return storedBytes;
        }
        problem = "its bytes are not those that the source describes";
      } catch (IOException e) {
        problem = "it could not be read to its end (" + e.getClass().getSimpleName() + ")";
      }
    }
    throw new RejectedException(new Rejection(StatusCodes.FILE_MISSING, problem));
  }

  private static FileStore.StoredBytes hash(InputStream bytes) throws IOException {
    MessageDigest digest = Digest.start();
    long size = bytes.transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
    return new FileStore.StoredBytes(HexFormat.of().formatHex(digest.digest()), size);
  }
}
