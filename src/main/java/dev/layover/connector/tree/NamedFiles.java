package dev.layover.connector.tree;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.call.RecordIndex;
import dev.layover.spi.file.FileStore;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.tree.FileTree;
import dev.layover.text.Messages;
import java.util.List;
import java.util.stream.Stream;

/**
 * The table of files of a destination that is a tree. Each file goes exactly where its row says, or
 * fails.
 */
final class NamedFiles extends TreeFiles {
  NamedFiles(FileTree tree, FileStore store) {
    super(TreeTables.ofDestination(TreeTables.FILES, tree), tree, store);
  }

  @Override
  protected String pathOf(JsonNode row, String name, List<String> taken) {
    if (!taken.isEmpty()) {
      throw new RejectedException(
          new Rejection(
              StatusCodes.MATCH_FOUND,
              "the destination has something at its path already: \""
                  + Messages.brief(taken.get(0), 200)
                  + "\"",
              "Give the row another name or parent, or exclude it. To take the file that is there as the row's, set its result_id to that path."));
    }
    return TreeTables.pathOf(row, name);
  }

  @Override
  protected ObjectNode placeOf(String path, JsonNode row) {
    return TreeTables.placeOf(path);
  }

  @Override
  public List<StoredRecord> find(ObjectNode values, boolean ignoreCase) {
    return TreeTables.pathSought(values)
        .map(
            path ->
                Stream.ofNullable(read(new StoredRecord(path, ""), true))
                    .filter(file -> RecordIndex.has(file, values, ignoreCase))
                    .toList())
        .orElseGet(() -> super.find(values, ignoreCase));
  }
}
