package dev.layover.connector.http.rest;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.connector.http.rest.table.NoListException;
import dev.layover.connector.http.rest.table.RecordReads;
import dev.layover.connector.http.rest.table.RestTable;
import dev.layover.run.OrderedExecutor;
import dev.layover.spi.Document;
import dev.layover.spi.app.Operation;
import dev.layover.spi.file.FileTable;
import dev.layover.text.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Lists the files of a table's records, by the calls that a definition gives for them. */
record RestDocuments(RestTable files, int threads) {
  void read(List<String> parents, Consumer<Document> receiver) {
    try (OrderedExecutor<List<Document>> reads =
        new OrderedExecutor<>(threads, documents -> documents.forEach(receiver))) {
      parents.forEach(parent -> reads.add(() -> of(parent)));
      reads.finish();
    }
  }

  private List<Document> of(String parent) {
    List<Document> documents = new ArrayList<>();
    JsonNode values = Json.object().set(FileTable.PARENT, files.api().key(parent));
    try {
      files
          .reads()
          .list(
              files.definition().calls(Operation.LIST),
              RecordReads.Listing.of(values),
              row -> documents.add(document(parent, row)));
    } catch (NoListException e) {
      // A wrong path would lose every file in silence, so the parent must really have gone.
      if (!e.response().isAbsent()
          || files
                  .referredBy(FileTable.PARENT)
                  .orElseThrow()
                  .reads()
                  .read(parent, Json.object())
                  .row()
              != null) {
        throw RestSource.refusal(files, e);
      }
    }
    return documents;
  }

  private Document document(String parent, JsonNode row) {
    String id = files.requireId(row);
    return new Document(
        id,
        parent,
        row.path(FileTable.NAME).asText(id),
        Json.text(row.get(FileTable.CONTENT_TYPE)),
        row.path(FileTable.SIZE).asLong(-1),
        Json.text(row.get(FileTable.SHA256)),
        Json.text(row.get("version")),
        () -> files.reads().download(row));
  }
}
