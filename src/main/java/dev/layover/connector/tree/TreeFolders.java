package dev.layover.connector.tree;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.call.Resource;
import dev.layover.spi.file.FileTable;
import dev.layover.spi.record.LostReply;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.schema.Table;
import dev.layover.spi.tree.FileTree;
import dev.layover.spi.tree.TreeEntry;
import dev.layover.spi.tree.TreePaths;
import dev.layover.text.Json;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Creates the folders of a tree. A folder that is there already is used as it is, and is never
 * deleted.
 */
final class TreeFolders implements Resource {
  private static final String WAS_THERE = "was_there";

  private final FileTree tree;
  private final Table table;

  TreeFolders(FileTree tree) {
    this.tree = tree;
    table = TreeTables.ofDestination(TreeTables.FOLDERS, tree);
  }

  @Override
  public Table table() {
    return table;
  }

  @Override
  public ObjectNode claim(ObjectNode values) {
    String path = TreeTables.pathOf(values, values.path(FileTable.NAME).asText(""));
    tree.requireWritable(path);
    Optional<TreeEntry> there = tree.find(path);
    if (there.isPresent() && !there.get().isFolder()) {
      throw TreePaths.rejection("a file has the folder's name", path);
    }
    return TreeTables.placeOf(path).put(WAS_THERE, there.isPresent());
  }

  @Override
  public StoredRecord create(JsonNode claim, Consumer<Boolean> inFlight) {
    inFlight.accept(true);
    String path = claim.path(TreeTables.PATH).asText();
    tree.createFolder(path);
    return new StoredRecord(path, Json.write(claim));
  }

  @Override
  public Optional<StoredRecord> settle(JsonNode claim, LostReply loss) {
    return Optional.of(create(claim, inFlight -> {}));
  }

  @Override
  public @Nullable StoredRecord read(StoredRecord stored, boolean exact) {
    return tree.find(stored.resultId())
        .filter(TreeEntry::isFolder)
        .map(
            folder ->
                new StoredRecord(
                    folder.path(),
                    Json.write(TreeTables.placeOf(folder.path()).put(WAS_THERE, wasThere(stored)))))
        .orElse(null);
  }

  @Override
  public List<StoredRecord> find(ObjectNode values, boolean ignoreCase) {
    return TreeTables.pathSought(values)
        .map(path -> Stream.ofNullable(read(new StoredRecord(path, ""), false)).toList())
        .orElseGet(() -> Resource.super.find(values, ignoreCase));
  }

  @Override
  public StoredRecord update(StoredRecord record, ObjectNode values) {
    throw FileTable.cannotChange("moved or renamed");
  }

  @Override
  public void delete(StoredRecord record) {
    if (!wasThere(record) && !tree.deleteFolder(record.resultId())) {
      throw new RejectedException(
          new Rejection(StatusCodes.HAS_CHILDREN, "the folder is not empty"));
    }
  }

  private static boolean wasThere(StoredRecord record) {
    return Json.read(record.json()).path(WAS_THERE).asBoolean(true);
  }
}
