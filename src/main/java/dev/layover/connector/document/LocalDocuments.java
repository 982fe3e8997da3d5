package dev.layover.connector.document;

import static java.util.Objects.requireNonNullElse;

import dev.layover.connector.Document;
import dev.layover.run.RefusedException;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The files of a source that lie in a folder. None outside it is ever opened. */
public record LocalDocuments(Path root) {
  /** The file that a row names. Windows' backslashes count as slashes. */
  public Document at(
      String id,
      @Nullable String parent,
      String given,
      @Nullable String name,
      @Nullable String contentType) {
    String relative = given.strip().replace('\\', '/');
    return Confined.in(root, relative)
        .map(path -> document(id, parent, path, name, contentType))
        .orElseGet(
            () ->
                Document.missing(
                    id,
                    parent,
                    requireNonNullElse(name, relative.replaceFirst("(?s).*/", "")),
                    "its path leads outside the folder: \"" + given + "\""));
  }

  /** Every file in a record's own folder, and in the folders within that. */
  public void under(String folder, String parent, Consumer<Document> receiver) {
    Optional<Path> start =
        folder.matches("(?s)(.*/)?\\.{0,2}(/.*)?") ? Optional.empty() : Confined.in(root, folder);
    if (start.isEmpty()) {
      receiver.accept(
          Document.missing(
              parent + "/", parent, folder, "its folder is outside the tree: \"" + folder + "\""));
    } else if (Files.isDirectory(start.get())) {
      try {
        Path real = start.get().toRealPath();
        List<Path> files;
        try (Stream<Path> all = Files.walk(real)) {
          files =
              all.filter(path -> !Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS))
                  .map(real::relativize)
                  .sorted()
                  .toList();
        }
        for (Path file : files) {
          Path path = start.get().resolve(file);
          // A name that is no UTF-8 keeps its bytes, so that two such stay apart.
          String id =
              parent
                  + "/"
                  + (file.toString().contains("\uFFFD")
                      ? start.get().toUri().relativize(path.toUri()).getRawPath()
                      : file.toString().replace(File.separatorChar, '/'));
          receiver.accept(
              !Files.exists(path) || path.toRealPath().startsWith(root.toRealPath())
                  ? document(id, parent, path, null, null)
                  : Document.missing(
                      id,
                      parent,
                      file.getFileName().toString(),
                      "its path leads outside the folder: \"" + folder + "/" + file + "\""));
        }
      } catch (IOException | UncheckedIOException e) {
        throw new RefusedException(
            "the folder "
                + start.get()
                + " cannot be listed.\nCheck that you may read all that is in it.",
            e);
      }
    }
  }

  private Document document(
      String id,
      @Nullable String parent,
      Path path,
      @Nullable String given,
      @Nullable String contentType) {
    String name = requireNonNullElse(given, path.getFileName().toString());
    String shown = ": \"" + root.relativize(path) + "\"";
    try {
      BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
      if (!file.isRegularFile() || !Files.isReadable(path)) {
        return Document.missing(
            id,
            parent,
            name,
            (file.isRegularFile() ? "you may not read its file" : "its path is that of no file")
                + shown);
      }
      return new Document(
          id,
          parent,
          name,
          contentType,
          file.size(),
          null,
          List.of(
                  path.toUri(),
                  file.size(),
                  file.lastModifiedTime(),
                  String.valueOf(file.fileKey()))
              .toString(),
          () -> Files.newInputStream(path));
    } catch (IOException e) {
      return Document.missing(id, parent, name, "its file is missing" + shown);
    }
  }

  /** The names at the top of the folder. */
  public Set<String> names() {
    return new TreeSet<>(Arrays.asList(requireNonNullElse(root.toFile().list(), new String[0])));
  }
}
