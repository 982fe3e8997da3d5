package dev.layover.connector.http.rest;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.call.RecordIndex;
import dev.layover.connector.call.Resource;
import dev.layover.connector.http.rest.table.NoListException;
import dev.layover.connector.http.rest.table.RecordReads;
import dev.layover.connector.http.rest.table.RestTable;
import dev.layover.run.RefusedException;
import dev.layover.spi.app.Call;
import dev.layover.spi.app.Operation;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.schema.JsonValues;
import dev.layover.text.Json;
import dev.layover.text.Messages;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Finds the records of one table by their values: with query parameters where the API honours them,
 * and otherwise in an index of the whole list. Thread-safe.
 */
final class RestRecordSearch {
  private final RestTable table;
  private final RestRecordReader reader;
  private final RecordIndex recordIndex;
  private volatile boolean ignoresQueries;

  RestRecordSearch(RestTable table, RestRecordReader reader, Resource resource) {
    this.table = table;
    this.reader = reader;
    recordIndex = new RecordIndex(resource, this::listAll, reader::isReadable);
  }

  /** Adds a record that has been written to the index, and returns it. */
  StoredRecord remember(StoredRecord record) {
    return recordIndex.remember(record);
  }

  void forget(String id) {
    recordIndex.forget(id);
  }

  /** Returns up to two records that have these values. */
  List<StoredRecord> find(ObjectNode values, boolean ignoreCase) {
    List<String> inPath = table.columnsIn(listFor(values));
    boolean hasNoQuery =
        ignoreCase || ignoresQueries || table.spellings().query(values, inPath).isEmpty();
    return hasNoQuery && inPath.isEmpty()
        ? recordIndex.find(values, ignoreCase)
        : search(values, values, ignoreCase);
  }

  /**
   * Returns up to two records with these values. It sends a query parameter for each value and
   * checks the results, because a server may ignore parameters.
   */
  List<StoredRecord> search(JsonNode inPath, ObjectNode values, boolean ignoreCase) {
    List<StoredRecord> matches = new ArrayList<>();
    list(
        inPath,
        ignoreCase ? Json.object() : values,
        values.properties().stream().map(Map.Entry::getKey).toList(),
        record -> {
          if (RecordIndex.has(record, values, ignoreCase)) {
            matches.add(record);
          } else {
            ignoresQueries = true;
          }
          return matches.size() < 2;
        });
    return matches;
  }

  /**
   * Passes each record of a list to the receiver, until that returns false.
   *
   * @param wanted the fields that each record must show. A list may abbreviate its records, so one
   *     that lacks any of them is read separately
   */
  void list(
      JsonNode inPath, ObjectNode query, List<String> wanted, Predicate<StoredRecord> receiver) {
    List<Call> calls = listFor(inPath);
    ObjectNode pathValues = table.valuesIn(calls, inPath);
    // Only the rows that may be sought are worth a list's further calls.
    BiPredicate<ObjectNode, ObjectNode> mayBeSought =
        (row, record) ->
            table.definition().id().stream()
                .allMatch(
                    part -> !query.has(part) || JsonValues.same(query.get(part), row.get(part)));
    try {
      table
          .reads()
          .list(
              calls,
              new RecordReads.Listing(
                  pathValues, table.spellings().query(query, table.columnsIn(calls)), mayBeSought),
              row -> receiver.test(withFields(row, pathValues, wanted)));
    } catch (NoListException | RefusedException e) {
      throw new RejectedException(
          new Rejection(
              StatusCodes.CANNOT_SEARCH,
              "the destination cannot be searched: "
                  + (e instanceof NoListException ? table.route().path() + " answers " : "")
                  + String.valueOf(e.getMessage()).replace('\n', ' ')));
    }
  }

  private List<Call> listFor(JsonNode values) {
    return table
        .reads()
        .listFor(values)
        .orElseThrow(
            () -> {
              List<String> needed = table.columnsIn(table.definition().calls(Operation.LIST));
              return new RejectedException(
                  new Rejection(
                      StatusCodes.CANNOT_SEARCH,
                      table.route().path()
                          + (needed.isEmpty()
                              ? " has no list to search"
                              : " can only be searched by " + Messages.list(needed) + " as well")));
            });
  }

  private void listAll(List<String> wanted, Consumer<StoredRecord> receiver) {
    list(
        Json.object(),
        Json.object(),
        wanted,
        record -> {
          receiver.accept(record);
          return true;
        });
  }

  private StoredRecord withFields(JsonNode record, JsonNode inPath, List<String> wanted) {
    String id = table.requireId(record);
    ObjectNode shown = reader.listed(id, record, inPath);
    StoredRecord listed = new StoredRecord(id, Json.write(shown));
    return wanted.stream().allMatch(shown::has)
        ? listed
        : requireNonNullElse(reader.read(listed, false), listed);
  }
}
