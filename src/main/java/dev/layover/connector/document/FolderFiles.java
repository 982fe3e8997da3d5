package dev.layover.connector.document;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.Codes;
import dev.layover.connector.Disk;
import dev.layover.connector.FileStore;
import dev.layover.connector.FileTable;
import dev.layover.connector.FileVersion;
import dev.layover.connector.Held;
import dev.layover.connector.Loss;
import dev.layover.connector.RejectedException;
import dev.layover.connector.Rejection;
import dev.layover.connector.StoredFile;
import dev.layover.connector.Table;
import dev.layover.connector.call.Resource;
import dev.layover.run.StopSignal;
import dev.layover.run.StoppedException;
import dev.layover.text.Digest;
import dev.layover.text.Json;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.CopyOption;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;

/** Files in a folder, each at PARENT/NAME. That path is its result. */
public final class FolderFiles implements Resource {
  private static final int LONGEST_NAME = 200;
  private static final String MODIFIED = "modified";

  private final Table table;
  private final Path root;
  private final FileStore store;
  private final StopSignal stop;

  public FolderFiles(Table table, Path root, FileStore store, StopSignal stop) {
    this.table = table;
    this.root = root;
    this.store = store;
    this.stop = stop;
  }

  @Override
  public Table table() {
    return table;
  }

  /** A name that is taken gets a number: nothing is ever written over. */
  @Override
  public ObjectNode claim(ObjectNode values) {
    StoredFile file = StoredFile.of(values, store);
    String name = safe(file.name());
    int dot = name.lastIndexOf('.') > 0 ? name.lastIndexOf('.') : name.length();
    String id = folderOf(file.parent()) + "/" + name;
    for (int n = 2; Files.exists(inside(id), LinkOption.NOFOLLOW_LINKS); n++) {
      id =
          folderOf(file.parent())
              + "/"
              + name.substring(0, dot)
              + " ("
              + n
              + ")"
              + name.substring(dot);
    }
    return values.deepCopy().put(FileTable.ID, id);
  }

  @Override
  public Held create(JsonNode claim, Consumer<Boolean> leaving) {
    leaving.accept(true);
    return write(claim.path(FileTable.ID).asText(), StoredFile.of(claim, store));
  }

  @Override
  public Optional<Held> settle(JsonNode claim, Loss loss) {
    String id = claim.path(FileTable.ID).asText();
    FileUtils.deleteQuietly(partial(id).toFile());
    return Optional.ofNullable(read(new Held(id, Json.write(claim)), true))
        .filter(
            held ->
                Json.read(held.json()).path(FileTable.SHA256).equals(claim.get(FileTable.SHA256)));
  }

  @Override
  public @Nullable Held read(Held known, boolean exact) {
    try {
      Path path = inside(known.resultId());
      if (!Files.isRegularFile(path)) {
        return null;
      }
      JsonNode was = Json.read(known.json());
      if (!exact && was.path(MODIFIED).asText().equals(FileVersion.of(path))) {
        return known;
      }
      try (InputStream bytes = Files.newInputStream(path)) {
        return held(
            known.resultId(),
            was.path(FileTable.PARENT).asText(known.resultId().replaceFirst("/.*", "")),
            Digest.of(bytes));
      }
    } catch (RejectedException outside) {
      return null;
    } catch (IOException e) {
      throw new StoppedException(
          "Cannot read "
              + root.resolve(known.resultId())
              + ": "
              + e.getClass().getSimpleName()
              + "\nCheck that you may read there.",
          e);
    }
  }

  @Override
  public Held update(Held record, ObjectNode values) {
    if (values.has(FileTable.PARENT) || values.has(FileTable.NAME)) {
      throw FileTable.cannotChange("moved or renamed");
    }
    ObjectNode wanted = ((ObjectNode) Json.read(record.json())).setAll(values);
    StoredFile file =
        StoredFile.of(
            wanted.without(values.has(FileTable.SIZE) ? List.of() : List.of(FileTable.SIZE)),
            store);
    return values.has(FileTable.SHA256)
        ? write(record.resultId(), file, StandardCopyOption.ATOMIC_MOVE)
        : record;
  }

  @Override
  public void delete(Held record) {
    Path path = inside(record.resultId());
    try {
      Files.deleteIfExists(path);
      Path folder = requireNonNull(path.getParent());
      if (!folder.equals(root) && PathUtils.isEmptyDirectory(folder)) {
        Files.delete(folder);
      }
    } catch (IOException e) {
      throw Disk.failure(root, e);
    }
  }

  @Override
  public List<String> edits(String earlier, String later) {
    return Held.differences(earlier, later).stream()
        .filter(field -> !field.equals(MODIFIED))
        .toList();
  }

  private Held write(String id, StoredFile file, CopyOption... moving) {
    Path partial = partial(id);
    try (InputStream bytes = Files.newInputStream(file.path())) {
      Files.deleteIfExists(partial);
      FileStore.Kept copy = Disk.write(bytes, file.size(), partial, stop::check);
      file.damage(copy.size(), copy.sha256())
          .ifPresent(
              why -> {
                throw new RejectedException(why);
              });
      Files.move(partial, inside(id), moving);
      return held(id, file.parent(), copy.sha256());
    } catch (IOException e) {
      throw Disk.failure(root, e);
    } finally {
      FileUtils.deleteQuietly(partial.toFile());
    }
  }

  private Held held(String id, String parent, String sha256) {
    Path path = inside(id);
    Held held =
        FileTable.held(id, parent, path.getFileName().toString(), path.toFile().length(), sha256);
    return new Held(
        id, Json.write(((ObjectNode) Json.read(held.json())).put(MODIFIED, FileVersion.of(path))));
  }

  private Path partial(String id) {
    return inside(id).resolveSibling(".layover-" + Digest.of(id).substring(0, 16));
  }

  private Path inside(String id) {
    return Confined.in(root, id)
        .orElseThrow(
            () ->
                new RejectedException(
                    new Rejection(
                        Codes.VALUE_WOULD_CHANGE,
                        "its path leads outside the folder: \"" + id + "\"")));
  }

  /** Two parents never share one. */
  private static String folderOf(String parent) {
    return safe(parent).equals(parent)
        ? parent
        : safe(parent) + "-" + Digest.of(parent).substring(0, 8);
  }

  /** As any system takes it for one name. */
  private static String safe(String name) {
    String plain = name.replaceAll("[\\p{Cc}\\p{Cs}/\\\\:*?\"<>|]|^\\.(?=\\.|$)|[. ]$|^$", "_");
    String ending = plain.replaceFirst("(?s)^.*?(\\.\\w{1,10})?$", "$1");
    String start = plain.substring(0, plain.length() - ending.length());
    start =
        start.substring(
            0,
            start.offsetByCodePoints(
                0, Math.min(LONGEST_NAME, start.codePointCount(0, start.length()))));
    while (start.getBytes(UTF_8).length > LONGEST_NAME) {
      start = start.substring(0, start.offsetByCodePoints(start.length(), -1));
    }
    return start + ending;
  }
}
