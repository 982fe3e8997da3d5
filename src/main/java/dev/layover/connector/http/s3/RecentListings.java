package dev.layover.connector.http.s3;

import dev.layover.spi.tree.TreePaths;
import java.time.Duration;
import java.util.BitSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;

/**
 * Tells from a listing of a moment ago that a key is free, so that a folder's files need one call
 * between them, and not one each. Thread-safe.
 */
final class RecentListings {
  private static final Duration FRESH = Duration.ofSeconds(2);
  private static final int MAX_KEYS = 200;
  private static final int WRITTEN_BITS = 1 << 25;

  /**
   * {@code keys} are in lower case, and null for a folder that is too large to be worth listing.
   */
  private record Listing(long madeAt, @Nullable Set<String> keys) {}

  private final Bucket bucket;
  private final Map<String, Listing> byFolder = new ConcurrentHashMap<>();

  /**
   * Has a bit for the hash of each key that this process has begun to write, which a listing may
   * lack.
   */
  private final BitSet written = new BitSet(0);

  RecentListings(Bucket bucket) {
    this.bucket = bucket;
  }

  void noteWrite(String path) {
    synchronized (written) {
      written.set(bitOf(path));
    }
  }

  /** Returns false if only asking for the key can tell. */
  boolean showsFree(String path) {
    synchronized (written) {
      if (written.get(bitOf(path))) {
        return false;
      }
    }
    long now = System.nanoTime();
    byFolder
        .values()
        .removeIf(listing -> listing.keys() != null && now - listing.madeAt() > FRESH.toNanos());
    Set<String> keys = byFolder.computeIfAbsent(TreePaths.folderOf(path), this::list).keys();
    return keys != null && !keys.contains(bucket.keyOf(path).toLowerCase(Locale.ROOT));
  }

  private Listing list(String folder) {
    long now = System.nanoTime();
    ListObjectsV2Response page =
        bucket.call(
            () ->
                bucket
                    .client()
                    .listObjectsV2(
                        request ->
                            request
                                .bucket(bucket.name())
                                .prefix(bucket.keyOfFolder(folder))
                                .delimiter("/")
                                .maxKeys(MAX_KEYS)
                                .encodingType(EncodingType.URL)));
    return new Listing(
        now,
        Boolean.TRUE.equals(page.isTruncated())
            ? null
            : page.contents().stream()
                .map(object -> object.key().toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet()));
  }

  private static int bitOf(String path) {
    return Math.floorMod(path.toLowerCase(Locale.ROOT).hashCode(), WRITTEN_BITS);
  }
}
