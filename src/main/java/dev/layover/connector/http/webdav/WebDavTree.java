package dev.layover.connector.http.webdav;

import static java.util.Objects.requireNonNullElse;

import com.github.sardine.DavResource;
import com.github.sardine.impl.SardineImpl;
import dev.layover.run.RefusedException;
import dev.layover.run.StoppedException;
import dev.layover.spi.file.StoredFile;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.tree.FileTree;
import dev.layover.spi.tree.TreeEntry;
import dev.layover.spi.tree.TreePaths;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Date;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.apache.commons.io.function.IOFunction;
import org.apache.commons.lang3.StringUtils;
import org.apache.http.Header;
import org.apache.http.entity.FileEntity;
import org.apache.http.message.BasicHeader;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A folder on a WebDAV server. A file is sent under another name, checked by its size, and then
 * moved to its own.
 */
final class WebDavTree implements FileTree {

  private final DavClient client;
  private final String root;
  private final boolean exists;

  /** The folders that are known to be there, by their paths on the server. */
  private final Set<String> folders = ConcurrentHashMap.newKeySet();

  /** Opens a path on the server, or throws a {@link RefusedException}. */
  WebDavTree(DavClient client, String root) {
    this.client = client;
    this.root = root;
    try {
      exists = find("").filter(TreeEntry::isFolder).isPresent();
    } catch (StoppedException | RejectedException e) {
      client.close();
      throw new RefusedException(
          e instanceof RejectedException refusal
              ? "Cannot open \""
                  + client.endpoint.name()
                  + "\" at "
                  + place()
                  + ": "
                  + refusal.rejection().subject()
                  + ".\nCheck that the URL is that of a WebDAV folder, and that you may read it."
              : String.valueOf(e.getMessage()),
          e);
    }
  }

  @Override
  public String place() {
    return TreePaths.join(client.server.toString(), root);
  }

  @Override
  public boolean exists() {
    return exists;
  }

  @Override
  public Optional<TreeEntry> find(String path) {
    return client
        .call(dav -> dav.list(urlOf(path), 0, false), 404)
        .flatMap(found -> found.stream().findFirst())
        .map(resource -> entry(path, resource));
  }

  /**
   * The folder itself is in the server's answer, with the shortest path. A proxy may have changed
   * how the paths start.
   */
  @Override
  public List<TreeEntry> list(String folder) {
    client.endpoint.userChannel().stop().check();
    List<DavResource> all =
        client
            .call(dav -> dav.list(StringUtils.stripEnd(urlOf(folder), "/") + "/", 1, false))
            .orElseThrow();
    Function<DavResource, String> pathOf =
        resource -> StringUtils.stripEnd(resource.getPath(), "/");
    return all.stream()
        .sorted(Comparator.comparingInt(resource -> pathOf.apply(resource).length()))
        .skip(1)
        .map(
            resource ->
                entry(TreePaths.join(folder, TreePaths.nameOf(pathOf.apply(resource))), resource))
        .filter(entry -> !entry.name().matches("\\.{0,2}"))
        .sorted(Comparator.comparing(TreeEntry::path))
        .toList();
  }

  @Override
  public int secondDigits() {
    return 0;
  }

  @Override
  public void requireWritable(String path) {
    if (TreePaths.hasLongName(path)) {
      throw TreePaths.rejection("its path is too long", path);
    }
  }

  @Override
  public Optional<TreeEntry> write(
      String path, StoredFile file, @Nullable Instant modifiedAt, boolean replaces) {
    file.requireIntact();
    createFolder(TreePaths.folderOf(path));
    String unfinished = TreePaths.unfinished(path);
    List<Header> headers =
        new ArrayList<>(List.of(new BasicHeader("Content-Type", file.contentType())));
    // WebDAV has no way to set a date. Nextcloud, ownCloud and rclone take this header.
    Optional.ofNullable(modifiedAt)
        .ifPresent(
            date ->
                headers.add(new BasicHeader("X-OC-Mtime", Long.toString(date.getEpochSecond()))));
    boolean isMoved = false;
    try {
      client.call(
          dav -> {
            dav.put(urlOf(unfinished), new FileEntity(file.path().toFile()), headers);
            return true;
          });
      Optional<TreeEntry> sent = find(unfinished);
      file.requireArrived(sent.map(TreeEntry::size).orElse(file.size() + 1), null);
      isMoved = move(unfinished, path, replaces);
      if (isMoved) {
        return sent.map(entry -> file(path, entry.size(), entry.modifiedAt(), entry.tag()));
      }
      return Optional.empty();
    } finally {
      try {
        if (!isMoved) {
          discardUnfinished(path);
        }
      } catch (RejectedException | StoppedException e) {
        // The write's own failure says what may have happened.
        LoggerFactory.getLogger(WebDavTree.class).debug("Cannot delete {}", unfinished, e);
      }
    }
  }

  @Override
  public void discardUnfinished(String path) {
    if (find(TreePaths.unfinished(path)).isPresent()) {
      delete(TreePaths.unfinished(path));
    }
  }

  @Override
  public void delete(String path) {
    remove(urlOf(path));
  }

  @Override
  public void createFolder(String path) {
    createOnServer(TreePaths.join(root, path));
  }

  /** A server deletes a folder with all that is in it, so the folder is listed first. */
  @Override
  public synchronized boolean deleteFolder(String path) {
    Optional<TreeEntry> folder = find(path);
    if (folder.isEmpty() || !folder.get().isFolder() || !list(path).isEmpty()) {
      return folder.isEmpty();
    }
    folders.remove(TreePaths.join(root, path));
    remove(urlOf(path) + "/");
    return true;
  }

  @Override
  public void close() {
    client.close();
  }

  /** The status 405 says that the folder is there, and 409 that the one above it is not. */
  private void createOnServer(String path) {
    if (path.isEmpty() || (exists && path.length() <= root.length()) || folders.contains(path)) {
      return;
    }
    IOFunction<SardineImpl, Boolean> create =
        dav -> {
          dav.createDirectory(client.urlOf(path) + "/");
          return true;
        };
    if (client.call(create, 405, 409, 404).isEmpty()
        && client.call(dav -> dav.list(client.urlOf(path) + "/", 0, false), 404).isEmpty()) {
      createOnServer(TreePaths.folderOf(path));
      client.call(create, 405);
    }
    folders.add(path);
  }

  /**
   * Returns false if the path is taken. A move whose reply was lost is repeated only while there is
   * something to move, since a server deletes the target first.
   */
  private boolean move(String from, String to, boolean replaces) {
    AtomicBoolean isRepeat = new AtomicBoolean();
    return client
        .call(
            dav -> {
              if (!isRepeat.getAndSet(true) || find(from).isPresent()) {
                dav.move(urlOf(from), urlOf(to), replaces);
              }
              return true;
            },
            412)
        .isPresent();
  }

  private void remove(String url) {
    client.call(
        dav -> {
          dav.delete(url);
          return true;
        },
        404);
  }

  private String urlOf(String path) {
    return client.urlOf(TreePaths.join(root, path));
  }

  @SuppressWarnings("JavaUtilDate") // Sardine gives dates so.
  private TreeEntry entry(String path, DavResource resource) {
    Function<@Nullable Date, @Nullable Instant> instant =
        date -> date == null ? null : date.toInstant();
    Instant modifiedAt = instant.apply(resource.getModified());
    // A date to the second cannot show that a file is unchanged.
    String tag =
        resource.getContentLength()
            + " "
            + modifiedAt
            + " "
            + requireNonNullElse(resource.getEtag(), UUID.randomUUID());
    return (resource.isDirectory()
            ? TreeEntry.ofFolder(path, TreePaths.join(place(), path), modifiedAt)
            : file(path, resource.getContentLength(), modifiedAt, tag))
        .created(instant.apply(resource.getCreation()));
  }

  private TreeEntry file(String path, long size, @Nullable Instant modifiedAt, String tag) {
    return TreeEntry.ofFile(
        path,
        TreePaths.join(place(), path),
        size,
        modifiedAt,
        tag,
        () -> client.call(dav -> dav.get(urlOf(path))).orElseThrow());
  }
}
