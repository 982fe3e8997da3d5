package dev.layover.connector.http.s3;

import dev.layover.run.OrderedExecutor;
import dev.layover.spi.file.StoredFile;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.io.input.BoundedInputStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.utils.Md5Utils;

/**
 * Streams files into a bucket, a large one in parts. The server checks each call's bytes against
 * their MD5. Thread-safe.
 */
final class S3Uploads {
  /**
   * The metadata that has a file's own date, in seconds since 1970, as rclone and s3fs write it.
   */
  private static final String DATE = "mtime";

  private static final long PART_BYTES = 16L << 20;
  private static final int MAX_PARTS = 10_000;
  private static final int PARTS_AT_ONCE = 4;

  private final Bucket bucket;

  S3Uploads(Bucket bucket) {
    this.bucket = bucket;
  }

  static Optional<Instant> dateIn(Map<String, String> metadata) {
    return metadata.entrySet().stream()
        .filter(
            entry ->
                entry.getKey().equalsIgnoreCase(DATE)
                    && entry.getValue().matches("-?\\d{1,12}(\\.\\d{1,9})?"))
        .map(entry -> new BigDecimal(entry.getValue()))
        .map(
            seconds ->
                Instant.ofEpochSecond(
                    seconds.longValue(),
                    seconds.remainder(BigDecimal.ONE).movePointRight(9).longValue()))
        .findFirst();
  }

  /**
   * Returns the object's ETag. Unless {@code replaces}, the server is asked to refuse a key that is
   * taken.
   */
  String send(
      String key,
      StoredFile file,
      @Nullable Instant modifiedAt,
      boolean replaces,
      BooleanSupplier isTaken) {
    Map<String, String> metadata =
        modifiedAt == null
            ? Map.of()
            : Map.of(
                DATE,
                BigDecimal.valueOf(modifiedAt.getEpochSecond())
                    .add(BigDecimal.valueOf(modifiedAt.getNano(), 9))
                    .stripTrailingZeros()
                    .toPlainString());
    String absent = replaces ? null : "*";
    if (file.size() <= PART_BYTES) {
      file.requireIntact();
      Part whole = new Part(file, 0, file.size());
      return bucket
          .client()
          .putObject(
              request ->
                  request
                      .bucket(bucket.name())
                      .key(key)
                      .ifNoneMatch(absent)
                      .metadata(metadata)
                      .contentType(file.contentType())
                      .contentMD5(whole.md5()),
              whole.body())
          .eTag();
    }
    String id =
        bucket
            .client()
            .createMultipartUpload(
                request ->
                    request
                        .bucket(bucket.name())
                        .key(key)
                        .metadata(metadata)
                        .contentType(file.contentType()))
            .uploadId();
    try {
      List<CompletedPart> parts = sendParts(key, id, file);
      // Some servers ignore the condition, and sending the parts may have taken long.
      if (!replaces && isTaken.getAsBoolean()) {
        throw S3Exception.builder().statusCode(412).build();
      }
      return bucket
          .client()
          .completeMultipartUpload(
              request ->
                  request
                      .bucket(bucket.name())
                      .key(key)
                      .uploadId(id)
                      .ifNoneMatch(absent)
                      .multipartUpload(upload -> upload.parts(parts)))
          .eTag();
    } catch (RuntimeException e) {
      abort(key, () -> Stream.of(id));
      throw e;
    }
  }

  /** Drops the parts of unfinished uploads to a key, which a bucket would keep and charge for. */
  void abortAll(String key) {
    abort(
        key,
        () ->
            bucket
                .client()
                .listMultipartUploads(request -> request.bucket(bucket.name()).prefix(key))
                .uploads()
                .stream()
                .filter(upload -> upload.key().equals(key))
                .map(upload -> upload.uploadId()));
  }

  private void abort(String key, Supplier<Stream<String>> ids) {
    try {
      ids.get()
          .forEach(
              id ->
                  bucket
                      .client()
                      .abortMultipartUpload(
                          request -> request.bucket(bucket.name()).key(key).uploadId(id)));
    } catch (SdkException e) {
      // Some servers answer 404 when there is none.
      LoggerFactory.getLogger(S3Uploads.class)
          .debug("Cannot drop the unfinished uploads to {}", key, e);
    }
  }

  private List<CompletedPart> sendParts(String key, String id, StoredFile file) {
    long partBytes = Math.max(PART_BYTES, file.size() / MAX_PARTS + 1);
    List<CompletedPart> parts = new ArrayList<>();
    try (OrderedExecutor<CompletedPart> sending =
        OrderedExecutor.forFiles(PARTS_AT_ONCE, parts::add)) {
      for (long from = 0; from < file.size(); from += partBytes) {
        int number = Math.toIntExact(from / partBytes + 1);
        Part part = new Part(file, from, Math.min(partBytes, file.size() - from));
        sending.add(
            () -> {
              bucket.endpoint().userChannel().stop().check();
              return CompletedPart.builder()
                  .partNumber(number)
                  .eTag(
                      bucket
                          .client()
                          .uploadPart(
                              request ->
                                  request
                                      .bucket(bucket.name())
                                      .key(key)
                                      .uploadId(id)
                                      .partNumber(number)
                                      .contentMD5(part.md5()),
                              part.body())
                          .eTag())
                  .build();
            });
      }
      file.requireIntact();
      sending.finish();
    }
    return parts;
  }

  /** A range of a file, which is read afresh for each use. */
  private record Part(StoredFile file, long from, long size) {
    InputStream open() {
      return Uncheck.get(
          () ->
              BoundedInputStream.builder()
                  .setInputStream(
                      Channels.newInputStream(FileChannel.open(file.path()).position(from)))
                  .setMaxCount(size)
                  .get());
    }

    String md5() {
      return Uncheck.get(() -> Md5Utils.md5AsBase64(open()));
    }

    RequestBody body() {
      return RequestBody.fromContentProvider(
          ContentStreamProvider.fromInputStreamSupplier(this::open), size, file.contentType());
    }
  }
}
