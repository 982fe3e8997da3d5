package dev.layover.spi.file;

import static java.util.Objects.requireNonNull;

import dev.layover.run.OrderedExecutor;
import dev.layover.run.StoppedException;
import dev.layover.text.Digest;
import dev.layover.text.Messages;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;

/** Writes files so that they survive a crash, and stops before the disk is full. */
public final class DurableFiles {
  /** The bytes to leave free. Staging may be on the same disk, and must still be able to commit. */
  private static final long RESERVE = 256L << 20;

  private static final long BETWEEN_CHECKS = 32L << 20;

  private static final int BLOCK = 1 << 19;
  private static final Executor HELPERS =
      Executors.newCachedThreadPool(
          BasicThreadFactory.builder().daemon(true).namingPattern("file-%d").build());

  private DurableFiles() {}

  /**
   * Writes a file that must not exist yet, and returns its hash and size.
   *
   * @param expected the approximate size, or a negative number if it is unknown
   * @param check is called now and then, and throws to stop the copy
   * @throws IOException only if the bytes cannot be read
   */
  public static FileStore.StoredBytes write(
      InputStream bytes, long expected, Path file, Runnable check) throws IOException {
    MessageDigest digest = Digest.start();
    int blockBytes = expected >= 0 && expected < BLOCK ? (int) expected + 1 : BLOCK;
    long size = 0;
    try (FileChannel out =
        onDisk(
            file,
            () ->
                FileChannel.open(
                    inFolder(file), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE))) {
      // A large file is hashed, and flushed to the disk, while its next blocks are copied.
      CompletableFuture<Void> hashed = CompletableFuture.completedFuture(null);
      CompletableFuture<Void> flushed = hashed;
      long checkAt = 0;
      for (int read = blockBytes; read == blockBytes; size += read) {
        blockBytes = size == 0 ? blockBytes : BLOCK;
        byte[] buffer = new byte[blockBytes];
        int length = bytes.readNBytes(buffer, 0, blockBytes);
        read = length;
        if (size >= checkAt) {
          check.run();
          requireRoom(file, Math.max(expected - size, length));
          checkAt += BETWEEN_CHECKS;
          flushed =
              size > 0 && flushed.isDone()
                  ? flushed.thenRunAsync(() -> flush(file, out), HELPERS)
                  : flushed;
        }
        hashed.join();
        hashed =
            hashed.thenRunAsync(
                () -> digest.update(buffer, 0, length), length == BLOCK ? HELPERS : Runnable::run);
        ByteBuffer block = ByteBuffer.wrap(buffer, 0, length);
        while (block.hasRemaining()) {
          onDisk(file, () -> out.write(block));
        }
      }
      hashed.join();
      OrderedExecutor.resultOf(flushed);
      flush(file, out);
    }
    return new FileStore.StoredBytes(HexFormat.of().formatHex(digest.digest()), size);
  }

  /**
   * Makes a file's new name in a folder outlast a power cut, where the system lets a folder be
   * flushed.
   */
  public static void flushFolder(Path folder) {
    try (FileChannel entries = FileChannel.open(folder)) {
      entries.force(true);
    } catch (IOException unsupported) {
      // Windows and some shares refuse this, and record a rename at once.
    }
  }

  /** Creates the file's folder if need be, and returns the path that was given. */
  public static Path inFolder(Path file) throws IOException {
    Path folder = requireNonNull(file.getParent());
    if (!Files.isDirectory(folder)) {
      Files.createDirectories(folder);
    }
    return file;
  }

  public static StoppedException failure(Path place, IOException e) {
    return new StoppedException(
        "Cannot write to "
            + place
            + ": "
            + e.getClass().getSimpleName()
            + ", "
            + e.getMessage()
            + "\nCheck that you may write there, and that its disk has room.",
        e);
  }

  private static void flush(Path file, FileChannel out) {
    onDisk(
        file,
        () -> {
          out.force(false);
          return true;
        });
  }

  private static void requireRoom(Path file, long bytes) {
    long free = file.toFile().getUsableSpace();
    if (free - bytes < RESERVE) {
      throw new StoppedException(
          "The disk of "
              + file.getParent()
              + " has "
              + Messages.number(free >> 20)
              + " MB free. A file needs "
              + Messages.number((bytes >> 20) + 1)
              + " MB, and "
              + (RESERVE >> 20)
              + " MB are kept spare.\nMake room. To have the file store on another disk, name a folder with \"files:\".");
    }
  }

  private static <T> T onDisk(Path file, IOSupplier<T> work) {
    try {
      return work.get();
    } catch (IOException e) {
      throw failure(requireNonNull(file.getParent()), e);
    }
  }
}
