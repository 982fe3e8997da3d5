package dev.layover.connector.document;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.tree.FileNames;
import dev.layover.connector.tree.TreeFiles;
import dev.layover.spi.file.FileStore;
import dev.layover.spi.file.FileTable;
import dev.layover.spi.record.ResultIds;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.schema.Table;
import dev.layover.spi.tree.FileTree;
import dev.layover.spi.tree.TreePaths;
import dev.layover.text.Json;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * Writes attachments into a tree, each at PARENT/SUBFOLDER/NAME. A name that is taken gets a
 * number.
 */
public final class AttachedFiles extends TreeFiles {
  /** The member of a record that has the deepest of its folders that Layover did not create. */
  private static final String THEIRS = "folder_before";

  private final Map<String, Boolean> wasThere = new ConcurrentHashMap<>();

  public AttachedFiles(Table table, FileTree tree, FileStore store) {
    super(table, tree, store);
  }

  @Override
  public ObjectNode claim(ObjectNode values) {
    String theirs =
        !tree.hasFolders()
            ? ""
            : TreePaths.foldersAbove(pathOf(values, "", List.of())).stream()
                .takeWhile(
                    folder ->
                        wasThere.computeIfAbsent(folder, first -> tree.find(folder).isPresent()))
                .reduce("", (outer, inner) -> inner);
    return super.claim(values).put(THEIRS, theirs);
  }

  /** A ".." in the subfolder becomes an ordinary name. */
  @Override
  protected String pathOf(JsonNode row, String name, List<String> taken) {
    return Stream.of(
            Stream.of(folderOf(row.path(FileTable.PARENT).asText())),
            Stream.of(StringUtils.split(row.path(FileTable.SUBFOLDER).asText(""), "/\\"))
                .filter(part -> !part.equals("."))
                .map(FileNames::safe),
            Stream.of(
                FileNames.suffixed(
                    FileNames.safe(name), taken.isEmpty() ? "" : " (" + (taken.size() + 1) + ")")))
        .flatMap(parts -> parts)
        .collect(joining("/"));
  }

  @Override
  protected ObjectNode placeOf(String path, JsonNode row) {
    String parent = row.path(FileTable.PARENT).asText(StringUtils.substringBefore(path, "/"));
    ObjectNode place =
        Json.object()
            .put(FileTable.ID, path)
            .put(FileTable.PARENT, parent)
            .put(FileTable.NAME, TreePaths.nameOf(path));
    if (!row.path(THEIRS).asText().isEmpty()) {
      place.set(THEIRS, row.get(THEIRS));
    }
    String subfolder = TreePaths.below(folderOf(parent), TreePaths.folderOf(path));
    return subfolder.isEmpty() ? place : place.put(FileTable.SUBFOLDER, subfolder);
  }

  /** Also deletes the folders that were made for the file, if this leaves them empty. */
  @Override
  public void delete(StoredRecord record) {
    super.delete(record);
    String folder = TreePaths.folderOf(record.resultId());
    int kept = Json.read(record.json()).path(THEIRS).asText().length();
    while (folder.length() > kept && tree.deleteFolder(folder)) {
      folder = TreePaths.folderOf(folder);
    }
  }

  /** A composite key has a level of folders for each of its values. */
  private static String folderOf(String parent) {
    List<String> parts = parent.startsWith("[") ? ResultIds.partsOf(parent) : List.of();
    return (parts.size() > 1 ? parts : List.of(parent))
        .stream().map(FileNames::folderOf).collect(joining("/"));
  }
}
