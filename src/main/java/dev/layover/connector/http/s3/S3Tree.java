package dev.layover.connector.http.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.layover.spi.file.StoredFile;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.spi.tree.FileTree;
import dev.layover.spi.tree.TreeEntry;
import dev.layover.spi.tree.TreePaths;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.ObjectVersion;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Object;

/**
 * A prefix in a bucket as a tree. Its folders are those that its keys imply, and those that a key
 * with a closing slash stands for.
 */
final class S3Tree implements FileTree {
  private static final int LONGEST_KEY = 1_024;

  private final Bucket bucket;
  private final S3Uploads uploads;

  S3Tree(Bucket bucket) {
    this.bucket = bucket;
    uploads = new S3Uploads(bucket);
  }

  @Override
  public String place() {
    return bucket.place();
  }

  @Override
  public boolean exists() {
    return true;
  }

  @Override
  public boolean hasFolders() {
    return false;
  }

  @Override
  public Optional<TreeEntry> find(String path) {
    return bucket.call(
        () -> {
          try {
            HeadObjectResponse object =
                bucket
                    .client()
                    .headObject(request -> request.bucket(bucket.name()).key(bucket.keyOf(path)));
            return Optional.of(
                file(
                    path,
                    object.contentLength(),
                    S3Uploads.dateIn(object.metadata()).orElse(object.lastModified()),
                    object.eTag(),
                    null));
          } catch (S3Exception e) {
            if (e.statusCode() == 404 || bucket.keyOf(path).getBytes(UTF_8).length > LONGEST_KEY) {
              return Optional.empty();
            }
            throw e;
          }
        });
  }

  @Override
  public List<TreeEntry> list(String folder) {
    List<TreeEntry> entries = new ArrayList<>();
    eachPage(
        folder,
        "/",
        page -> {
          page.commonPrefixes()
              .forEach(
                  prefix -> entries.add(folder(StringUtils.chop(bucket.pathOf(prefix.prefix())))));
          page.contents().stream()
              .filter(object -> !isFolder(object.key(), object.size()))
              .forEach(object -> entries.add(file(object)));
        });
    entries.sort(Comparator.comparing(TreeEntry::path));
    return entries;
  }

  /** One listing of all keys takes far fewer calls than one for each folder. */
  @Override
  public void walk(String folder, Predicate<TreeEntry> visitor) {
    Map<String, Boolean> isEntered = new HashMap<>();
    eachPage(
        folder,
        null,
        page ->
            page.contents()
                .forEach(
                    object -> {
                      boolean isWanted =
                          TreePaths.foldersAbove(bucket.pathOf(object.key())).stream()
                              .filter(above -> above.length() > folder.length())
                              .allMatch(
                                  above ->
                                      isEntered.computeIfAbsent(
                                          above, first -> visitor.test(folder(above))));
                      if (isWanted && !isFolder(object.key(), object.size())) {
                        var unused = visitor.test(file(object));
                      }
                    }));
  }

  @Override
  public boolean hasVersions() {
    return bucket.call(
        () -> {
          try {
            return bucket
                    .client()
                    .getBucketVersioning(request -> request.bucket(bucket.name()))
                    .status()
                != null;
          } catch (S3Exception e) {
            if (e.statusCode() != 501) {
              throw Bucket.isOfObject(e) ? rejection(e) : e;
            }
            return false;
          }
        });
  }

  @Override
  public void earlierVersions(BiConsumer<TreeEntry, String> receiver) {
    bucket.call(
        () -> {
          for (ObjectVersion version :
              bucket
                  .client()
                  .listObjectVersionsPaginator(
                      request ->
                          request
                              .bucket(bucket.name())
                              .prefix(bucket.keyOfFolder(""))
                              .encodingType(EncodingType.URL))
                  .versions()) {
            if (!version.isLatest() && !isFolder(version.key(), version.size())) {
              receiver.accept(
                  file(
                      bucket.pathOf(version.key()),
                      version.size(),
                      version.lastModified(),
                      version.eTag(),
                      version.versionId()),
                  version.versionId());
            }
          }
          return true;
        });
  }

  /** A listing has only the time of the upload. */
  @Override
  public TreeEntry dated(TreeEntry file) {
    return find(file.path()).orElse(file);
  }

  @Override
  public int secondDigits() {
    return 6;
  }

  @Override
  public void requireWritable(String path) {
    if (bucket.keyOf(path).getBytes(UTF_8).length > LONGEST_KEY) {
      throw TreePaths.rejection("its path is too long for S3", path);
    }
  }

  @Override
  public Optional<TreeEntry> write(
      String path, StoredFile file, @Nullable Instant modifiedAt, boolean replaces) {

    return bucket.call(
        () -> {
          try {
            return Optional.of(
                file(
                    path,
                    file.size(),
                    modifiedAt,
                    uploads.send(
                        bucket.keyOf(path),
                        file,
                        modifiedAt,
                        replaces,
                        () -> find(path).isPresent()),
                    null));
          } catch (S3Exception e) {
            if (e.statusCode() == 412) {
              return Optional.empty();
            }
            // The status 409 says that another write to the key is under way, which may be an
            // earlier try.
            if ((Bucket.isOfObject(e) && e.statusCode() != 409)
                || (e.statusCode() == 500 && !replaces)) {
              throw rejection(e);
            }
            throw e;
          }
        });
  }

  @Override
  public void discardUnfinished(String path) {
    uploads.abortAll(bucket.keyOf(path));
  }

  @Override
  public void delete(String path) {
    bucket.call(
        () -> {
          try {
            return bucket
                .client()
                .deleteObject(request -> request.bucket(bucket.name()).key(bucket.keyOf(path)));
          } catch (S3Exception e) {
            throw Bucket.isOfObject(e) ? rejection(e) : e;
          }
        });
  }

  @Override
  public void createFolder(String path) {}

  @Override
  public boolean deleteFolder(String path) {
    return false;
  }

  @Override
  public void close() {
    bucket.client().close();
  }

  private void eachPage(
      String folder, @Nullable String delimiter, Consumer<ListObjectsV2Response> receiver) {
    bucket.call(
        () -> {
          for (ListObjectsV2Response page :
              bucket
                  .client()
                  .listObjectsV2Paginator(
                      request ->
                          request
                              .bucket(bucket.name())
                              .prefix(bucket.keyOfFolder(folder))
                              .delimiter(delimiter)
                              .encodingType(EncodingType.URL))) {
            bucket.endpoint().userChannel().stop().check();
            receiver.accept(page);
          }
          return true;
        });
  }

  private static RejectedException rejection(S3Exception e) {
    return new RejectedException(
        new Rejection(Integer.toString(e.statusCode()), Bucket.reasonOf(e)));
  }

  private static boolean isFolder(String key, long size) {
    return key.endsWith("/") && size == 0;
  }

  private TreeEntry folder(String path) {
    return TreeEntry.ofFolder(path, place() + "/" + path, null);
  }

  private TreeEntry file(S3Object object) {
    return file(
        bucket.pathOf(object.key()), object.size(), object.lastModified(), object.eTag(), null);
  }

  /** Where a server gives no ETag, the date stands in for it. */
  private TreeEntry file(
      String path,
      long size,
      @Nullable Instant modifiedAt,
      @Nullable String eTag,
      @Nullable String version) {
    String tag =
        StringUtils.defaultIfEmpty(StringUtils.strip(eTag, "\""), String.valueOf(modifiedAt));
    return TreeEntry.ofFile(
        path,
        place() + "/" + path,
        size,
        modifiedAt,
        size + " " + tag,
        () ->
            bucket.call(
                () -> {
                  try {
                    return bucket
                        .client()
                        .getObject(
                            request ->
                                request
                                    .bucket(bucket.name())
                                    .key(bucket.keyOf(path))
                                    .versionId(version));
                  } catch (S3Exception e) {
                    throw Bucket.isOfObject(e)
                        ? new RejectedException(
                            new Rejection(
                                StatusCodes.FILE_MISSING,
                                "the server answers " + Bucket.reasonOf(e)))
                        : e;
                  }
                }));
  }
}
