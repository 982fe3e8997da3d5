package dev.layover.connector.tree;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.layover.run.StopSignal;
import dev.layover.run.StoppedException;
import dev.layover.spi.file.DurableFiles;
import dev.layover.spi.file.FileStore;
import dev.layover.spi.file.StoredFile;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.spi.tree.FileTree;
import dev.layover.spi.tree.TreeEntry;
import dev.layover.spi.tree.TreePaths;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.CopyOption;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.function.IORunnable;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.SystemUtils;
import org.jspecify.annotations.Nullable;

/**
 * A folder on a disk or a mounted share. Nothing outside it is ever opened, and a link to a folder
 * is not walked.
 */
public final class LocalTree implements FileTree {
  /** What Layover keeps in a project's folder. Some of it holds secrets. */
  private static final Set<String> OWN_FILES =
      Set.of(
          ".layover",
          ".env",
          ".gitignore",
          "layover.yml",
          "layover.schema.json",
          "playbook",
          "answers",
          "report.html");

  private static final int LONGEST_PATH = 3_500;
  private static final String OUTSIDE = "its path leads outside the folder";

  private final Path root;
  private final Path project;
  private final StopSignal stop;

  /**
   * The files whose names are not valid UTF-8, by their paths, in which such a name is
   * percent-encoded.
   */
  private final Map<String, Path> encoded = new ConcurrentHashMap<>();

  /**
   * Opens a folder. If it holds the project's folder, Layover's own files there are no part of it.
   */
  public LocalTree(Path root, Path project, StopSignal stop) {
    this.root = root.toAbsolutePath().normalize();
    this.project = Uncheck.get(() -> project.toAbsolutePath().toRealPath());
    this.stop = stop;
  }

  /** Returns the {@link TreeEntry#address} of a file or folder. */
  public static String addressOf(Path path) {
    return path.toString().contains("\uFFFD") ? path.toUri().toString() : path.toString();
  }

  @Override
  public String place() {
    return root.toString();
  }

  @Override
  public boolean exists() {
    return Files.isDirectory(root);
  }

  @Override
  public Optional<TreeEntry> find(String path) {
    try {
      Optional<Path> file = resolve(path);
      return Optional.of(
          file.isEmpty()
              ? TreeEntry.ofFile(path, path, -1, null, "", InputStream::nullInputStream)
                  .unreadable(OUTSIDE)
              : entry(
                  path,
                  requireNonNull(file.get().getParent())
                      .toRealPath()
                      .resolve(file.get().getFileName()),
                  true));
    } catch (AccessDeniedException e) {
      return Optional.of(unreadable(path, root.resolve(path)));
    } catch (IOException e) {
      if (e instanceof NoSuchFileException || isTooLong(path) || fileAbove(path).isPresent()) {
        return Optional.empty();
      }
      throw new StoppedException(
          "Cannot look for "
              + path
              + " in "
              + root
              + ": "
              + e.getMessage()
              + "\nCheck its disk or share.",
          e);
    }
  }

  @Override
  public List<TreeEntry> list(String folder) {
    stop.check();
    Optional<Path> start = folder.isEmpty() ? Optional.of(root) : resolve(folder);
    List<TreeEntry> entries = new ArrayList<>();
    try (Stream<Path> listed =
        Files.list(start.orElseThrow(() -> TreePaths.rejection(OUTSIDE, folder)).toRealPath())) {
      for (Path file : listed.filter(each -> !isOwn(each)).sorted().toList()) {
        String path = pathOf(folder, file);
        try {
          entries.add(entry(path, file, false));
        } catch (IOException e) {
          entries.add(unreadable(path, file));
        }
      }
    } catch (IOException | UncheckedIOException e) {
      throw new RejectedException(
          new Rejection(
              StatusCodes.FILE_MISSING, "the folder " + start.orElseThrow() + " cannot be listed"));
    }
    return entries;
  }

  @Override
  public int secondDigits() {
    return 6;
  }

  @Override
  public void requireWritable(String path) {
    if (isTooLong(path)) {
      throw TreePaths.rejection("its path is too long", path);
    }
    if (find(path).filter(found -> found.problem() != null && found.size() >= 0).isPresent()) {
      throw TreePaths.rejection("you may not write in its folder", path);
    }
    Optional<String> file =
        fileAbove(root.relativize(inside(path)).toString().replace(File.separatorChar, '/'));
    if (file.isPresent()) {
      throw TreePaths.rejection("a file has the name of its folder", file.get());
    }
  }

  @Override
  public Optional<TreeEntry> write(
      String path, StoredFile file, @Nullable Instant modifiedAt, boolean replaces) {
    Path unfinished = inside(TreePaths.unfinished(path));
    try (InputStream bytes = Files.newInputStream(file.path())) {
      Files.deleteIfExists(unfinished);
      FileStore.StoredBytes copy = DurableFiles.write(bytes, file.size(), unfinished, stop::check);
      file.requireArrived(copy.size(), copy.sha256());
      if (modifiedAt != null) {
        Files.setLastModifiedTime(unfinished, FileTime.from(modifiedAt));
      }
      Files.move(
          unfinished,
          inside(path),
          replaces ? new CopyOption[] {StandardCopyOption.ATOMIC_MOVE} : new CopyOption[0]);
      DurableFiles.flushFolder(requireNonNull(unfinished.getParent()));
      return find(path);
    } catch (FileAlreadyExistsException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw DurableFiles.failure(root, e);
    } finally {
      FileUtils.deleteQuietly(unfinished.toFile());
    }
  }

  @Override
  public boolean setDate(String path, Instant modifiedAt) {
    change(() -> Files.setLastModifiedTime(inside(path), FileTime.from(modifiedAt)));
    return true;
  }

  @Override
  public void discardUnfinished(String path) {
    resolve(TreePaths.unfinished(path)).ifPresent(file -> FileUtils.deleteQuietly(file.toFile()));
  }

  @Override
  public void delete(String path) {
    change(() -> Files.deleteIfExists(inside(path)));
  }

  @Override
  public void createFolder(String path) {
    change(() -> DurableFiles.inFolder(inside(path).resolve("any")));
  }

  @Override
  public boolean deleteFolder(String path) {
    Path folder = inside(path);
    return !Files.exists(folder, LinkOption.NOFOLLOW_LINKS)
        || (Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS) && folder.toFile().delete());
  }

  @Override
  public void close() {}

  private static boolean isTooLong(String path) {
    return path.getBytes(UTF_8).length > LONGEST_PATH || TreePaths.hasLongName(path);
  }

  private Optional<String> fileAbove(String path) {
    return TreePaths.foldersAbove(path).stream()
        .filter(
            above -> Files.exists(root.resolve(above)) && !Files.isDirectory(root.resolve(above)))
        .findFirst();
  }

  /** Tells Layover's own files by their real paths. */
  private boolean isOwn(Path file) {
    return file.startsWith(project)
        && file.getNameCount() > project.getNameCount()
        && OWN_FILES.contains(file.getName(project.getNameCount()).toString());
  }

  private String pathOf(String folder, Path file) {
    String name = String.valueOf(file.getFileName());
    boolean isInvalid = name.contains("\uFFFD");
    String path =
        TreePaths.join(
            folder,
            isInvalid
                ? TreePaths.nameOf(StringUtils.stripEnd(file.toUri().getRawPath(), "/"))
                : name);
    if (isInvalid || encoded.containsKey(folder)) {
      encoded.put(path, file);
    }
    return path;
  }

  /** Describes a file whose folder is given by its real path. */
  private TreeEntry entry(String path, Path file, boolean followsFolderLink) throws IOException {
    BasicFileAttributes own =
        Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
    Path target = own.isSymbolicLink() && Files.exists(file) ? file.toRealPath() : file;
    if (isOwn(target) || (!target.equals(file) && !target.startsWith(root.toRealPath()))) {
      return TreeEntry.ofFile(path, addressOf(file), -1, null, "", InputStream::nullInputStream)
          .unreadable(OUTSIDE);
    }
    BasicFileAttributes facts =
        target.equals(file) ? own : Files.readAttributes(target, BasicFileAttributes.class);
    boolean isFolder = own.isDirectory() || (followsFolderLink && facts.isDirectory());
    // Where Java cannot read the time of creation, it gives that of the last change.
    boolean knowsCreation =
        !SystemUtils.IS_OS_LINUX || !facts.creationTime().equals(facts.lastModifiedTime());
    TreeEntry entry =
        new TreeEntry(
            path,
            isFolder,
            facts.isRegularFile() ? facts.size() : -1,
            facts.lastModifiedTime().toInstant(),
            knowsCreation ? facts.creationTime().toInstant() : null,
            addressOf(file),
            addressOf(target),
            facts.size()
                + " "
                + facts.lastModifiedTime().to(TimeUnit.NANOSECONDS)
                + " "
                + facts.fileKey(),
            null,
            () -> open(path, target));
    if (isFolder || facts.isRegularFile()) {
      return entry;
    }
    return entry.unreadable(
        facts.isSymbolicLink()
            ? "its file is missing"
            : facts.isDirectory() ? "it is a link to a folder" : "its path is that of no file");
  }

  /** A link that has taken the file's place since it was listed is not followed. */
  private static InputStream open(String path, Path file) throws IOException {
    try {
      return Files.newInputStream(file, LinkOption.NOFOLLOW_LINKS);
    } catch (AccessDeniedException e) {
      throw new RejectedException(
          new Rejection(
              StatusCodes.FILE_MISSING, requireNonNull(unreadable(path, file).problem())));
    }
  }

  private static TreeEntry unreadable(String path, Path file) {
    return TreeEntry.ofFile(path, addressOf(file), 0, null, "", () -> open(path, file))
        .unreadable("you may not read its file");
  }

  private Optional<Path> resolve(String path) {
    return Optional.ofNullable(encoded.get(path)).or(() -> ConfinedPaths.in(root, path));
  }

  private Path inside(String path) {
    return ConfinedPaths.in(root, path).orElseThrow(() -> TreePaths.rejection(OUTSIDE, path));
  }

  private void change(IORunnable work) {
    try {
      work.run();
    } catch (IOException e) {
      throw DurableFiles.failure(root, e);
    }
  }
}
