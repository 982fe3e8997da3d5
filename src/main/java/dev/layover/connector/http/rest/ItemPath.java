package dev.layover.connector.http.rest;

import dev.layover.spi.app.Operation;
import dev.layover.connector.http.rest.table.RestTable;
import dev.layover.connector.http.rest.table.RecordReads;
import dev.layover.connector.http.rest.table.Route;
import dev.layover.connector.http.rest.table.NoListException;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.connector.http.ApiClient;
import dev.layover.connector.http.ApiRequest;
import dev.layover.connector.http.ApiResponse;
import dev.layover.run.RefusedException;
import dev.layover.spi.record.RejectedException;
import dev.layover.text.Digest;
import dev.layover.text.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The path of one record. A wrong path answers 404 for every record, so a 404 is believed only once
 * the path has shown a record. A file under {@code .layover/apis} tells later commands that it has.
 * Thread-safe.
 */
final class ItemPath {

  private final RestTable table;
  private final Path proof;
  private volatile boolean hasShownRecord;
  private boolean missesListedRecord;

  ItemPath(RestTable table) { this.table = table;
 ApiClient client = table.api().client();
 Route route = table.route();
    String place = client.site().canonical() + " " + route.path() + " " + route.get("item", "");
    proof =
        client
            .endpoint()
            .folder()
            .resolve(".layover/apis")
            .resolve(Digest.of(place).substring(0, 32) + ".item");
    hasShownRecord = Files.exists(proof);
  }

  /** Returns whether a reading says that a record is gone, and is not to be believed. */
  boolean isDoubtful(RecordReads.Reading reading, JsonNode inPath) {
    return reading.outcome() == RecordReads.Outcome.NOT_FOUND && !showsListedRecord(inPath);
  }

  /** Returns whether the API has both a path for one record and a list, and the list is empty. */
  boolean listsNothing(JsonNode inPath) {
    return table.definition().can(Operation.READ) && firstListed(inPath).filter(List::isEmpty).isPresent();
  }

  /** Returns whether the path works, and tries it on this existing record if that is not known. */
  synchronized boolean shows(String id, JsonNode inPath) {
    if (!hasShownRecord && !missesListedRecord) {
      get(id, inPath);
      missesListedRecord = !hasShownRecord;
    }
    return hasShownRecord;
  }

  RecordReads.Reading get(String id, JsonNode context) {
    RecordReads.Reading reading = table.reads().read(id, context);
    if (reading.outcome() == RecordReads.Outcome.FOUND && !hasShownRecord) {
      hasShownRecord = true;
      saveProof();
    }
    return reading;
  }

  private synchronized boolean showsListedRecord(JsonNode inPath) {
    if (!hasShownRecord && !missesListedRecord) {
      firstListed(inPath).flatMap(rows -> rows.stream().findFirst()).map(table.route()::idOf).ifPresent(id -> shows(id, inPath));
    }
    return hasShownRecord;
  }

  /** Returns the list's first row, if it has any, or empty if there is no list. */
  private Optional<List<JsonNode>> firstListed(JsonNode inPath) {
    try {
      return table.reads().listFor(inPath).map(
          calls -> {
            List<JsonNode> listed = new ArrayList<>();
            table.reads().list(calls, RecordReads.Listing.of(table.valuesIn(calls, inPath)), row -> !listed.add(row));
            return listed;
          });
    } catch (NoListException | RefusedException | RejectedException noList) {
      return Optional.empty();
    }
  }

  private synchronized void saveProof() {
    try {
      PrivateFiles.folder(requireNonNull(proof.getParent()));
      PrivateFiles.write(proof, "");
    } catch (IOException e) {
      // Commands that only read also work in a folder that cannot be written.
      LoggerFactory.getLogger(ItemPath.class).info("Cannot write {}", proof, e);
    }
  }
}
