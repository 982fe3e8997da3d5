package dev.layover.connector.http.rest;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.connector.http.rest.table.NoListException;
import dev.layover.connector.http.rest.table.RecordReads;
import dev.layover.connector.http.rest.table.RestTable;
import dev.layover.run.RefusedException;
import dev.layover.spi.app.Operation;
import dev.layover.spi.record.RejectedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The path of one record. A wrong path answers 404 for every record, so a 404 is believed only once
 * the path has shown a record. Thread-safe.
 */
final class ItemPath {

  private final RestTable table;
  private final PathFact hasShownRecord;
  private volatile boolean missesListedRecord;

  ItemPath(RestTable table) {
    this.table = table;
    hasShownRecord = new PathFact(table, table.route().get("item", ""), "item");
  }

  /** Returns whether a reading says that a record is gone, and is not to be believed. */
  boolean isDoubtful(RecordReads.Reading reading, JsonNode inPath) {
    return reading.outcome() == RecordReads.Outcome.NOT_FOUND && !showsListedRecord(inPath);
  }

  /** Returns whether the API has both a path for one record and a list, and the list is empty. */
  boolean listsNothing(JsonNode inPath) {
    return table.definition().can(Operation.READ)
        && firstListed(inPath).filter(List::isEmpty).isPresent();
  }

  /** Returns whether the path works, and tries it on this existing record if that is not known. */
  synchronized boolean shows(String id, JsonNode inPath) {
    if (!hasShownRecord.holds() && !missesListedRecord) {
      get(id, inPath);
      missesListedRecord = !hasShownRecord.holds();
    }
    return hasShownRecord.holds();
  }

  RecordReads.Reading get(String id, JsonNode context) {
    RecordReads.Reading reading = table.reads().read(id, context);
    if (reading.outcome() == RecordReads.Outcome.FOUND) {
      hasShownRecord.establish();
    }
    return reading;
  }

  private boolean showsListedRecord(JsonNode inPath) {
    if (!hasShownRecord.holds() && !missesListedRecord) {
      firstListed(inPath)
          .flatMap(rows -> rows.stream().findFirst())
          .map(table.route()::idOf)
          .ifPresent(id -> shows(id, inPath));
    }
    return hasShownRecord.holds();
  }

  /** Returns the list's first row, if it has any, or empty if there is no list. */
  private Optional<List<JsonNode>> firstListed(JsonNode inPath) {
    try {
      return table
          .reads()
          .listFor(inPath)
          .map(
              calls -> {
                List<JsonNode> listed = new ArrayList<>();
                table
                    .reads()
                    .list(
                        calls,
                        RecordReads.Listing.of(table.valuesIn(calls, inPath)),
                        row -> !listed.add(row));
                return listed;
              });
    } catch (NoListException | RefusedException | RejectedException noList) {
      return Optional.empty();
    }
  }
}
