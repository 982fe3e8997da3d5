package dev.layover.connector.http.rest.table;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.http.ApiRequest;
import dev.layover.spi.app.Call;
import dev.layover.spi.app.Operation;
import dev.layover.spi.app.TableDefinition;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.text.Json;
import dev.layover.text.JsonPaths;
import dev.layover.text.Messages;
import org.jspecify.annotations.Nullable;

/**
 * Changes a list that is embedded in another record, where the API takes only the whole list. Only
 * one thread writes a parent's children, so no change of Layover's is lost between the read and the
 * write.
 */
record EmbeddedList(RestTable table, TableDefinition.Embedding embedding) {
  /**
   * Reads the parent, and returns the request that updates it with one item added, changed or
   * removed. An item is not added if the list has one with its id.
   */
  ApiRequest rewrite(Operation operation, ObjectNode values, @Nullable ObjectNode fields) {
    RestTable parent = table.referredBy(embedding.column()).orElseThrow();
    String parentId = values.path(embedding.column()).asText();
    RecordReads.Reading reading =
        parent.reads().read(parentId, Json.object()).requireAnswer(table.api().client());
    ObjectNode record = reading.record();
    if (record == null) {
      throw new RejectedException(
          new Rejection(
              StatusCodes.PARENT_MISSING,
              "the record that has its list cannot be read: \"" + parentId + "\""));
    }
    Call listing = table.definition().call(Operation.FIND).orElseThrow();
    String id = operation == Operation.CREATE ? table.givenId(values) : table.route().idOf(values);
    ArrayNode items = record.arrayNode();
    boolean isListed = false;
    JsonNode present = JsonPaths.at(record, embedding.list());
    if (!present.isArray() && Json.text(present) != null) {
      throw new RejectedException(
          new Rejection(
              StatusCodes.CANNOT_CHANGE,
              "its parent has something other than a list as " + embedding.list()));
    }
    for (JsonNode item : present) {
      boolean isSought =
          id != null
              && id.equals(
                  table.route().idOf(table.row(listing, RecordReads.asRecord(item), values)));
      isListed |= isSought;
      if (!isSought || operation == Operation.CREATE) {
        items.add(item);
      } else if (fields != null) {
        items.add(JsonPaths.merged(item, itemOf(fields)));
      }
    }
    if (operation == Operation.CREATE && isListed) {
      throw new RejectedException(
          new Rejection(
              StatusCodes.MATCH_FOUND,
              "its list has an item with the same "
                  + Messages.list(table.definition().id())
                  + " already",
              "If they are one, give the table a \"match:\". If not, the definition's \"id:\" needs more columns."));
    }
    if (operation == Operation.CREATE) {
      items.add(itemOf(requireNonNull(fields)));
    }
    Call update =
        parent
            .definition()
            .call(Operation.UPDATE)
            .orElseThrow(() -> parent.writes().cannot(Operation.UPDATE));
    ObjectNode members = update.is(Call.WHOLE) ? record.deepCopy() : Json.object();
    JsonPaths.put(members, embedding.list(), items);
    return parent
        .writes()
        .prepare(
            Operation.UPDATE,
            parent.withId(parentId, requireNonNull(reading.row())),
            () -> members,
            null)
        .request()
        .orElseThrow(() -> parent.writes().cannot(Operation.UPDATE));
  }

  private JsonNode itemOf(ObjectNode fields) {
    return embedding.ofValues() ? fields.path("value") : fields;
  }
}
