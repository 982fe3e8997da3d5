package dev.layover.connector.http.rest.table;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.layover.connector.http.ApiResponse;
import dev.layover.spi.app.Call;
import dev.layover.spi.app.Template;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.text.Json;
import dev.layover.text.JsonPaths;
import java.math.BigInteger;
import java.security.SecureRandom;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Gives the placeholders of an API's calls their values. A name is a column, an earlier reply, a
 * variable, {@code me} or {@code random}. After a reference and a dot comes a column or a member of
 * the record that it refers to, which is read when it is first needed. Thread-safe.
 */
final class Placeholders {
  private static final int MAX_REMEMBERED = 5_000;
  private static final SecureRandom RANDOM = new SecureRandom();

  private final RestApi api;
  private final Map<List<String>, ObjectNode> records = new ConcurrentHashMap<>();
  private @Nullable JsonNode me;

  Placeholders(RestApi api) {
    this.api = api;
  }

  Template of(RestTable table, ObjectNode values) {
    return new Template(values, name -> resolve(table, values, name));
  }

  /** Forgets a record that has been changed or deleted. */
  void forget(RestTable table, String id) {
    records.remove(List.of(table.route().path(), id));
  }

  private JsonNode resolve(RestTable table, ObjectNode values, String name) {
    if (values.has(name)) {
      return table.spellings().spelt(name, values.get(name));
    }
    String head = Template.headOf(name);
    String rest = name.substring(Math.min(name.length(), head.length() + 1));
    if (values.has(head)) {
      Optional<RestTable> referred =
          head.equals("id") ? Optional.of(table) : table.referredBy(head);
      return referred
          .map(other -> ofRecord(other, values.path(head), rest))
          .orElseGet(() -> JsonPaths.at(values, name));
    }
    String variable =
        api.definition().map(definition -> definition.variables().get(name)).orElse(null);
    if (variable != null) {
      return of(table, Json.object()).json(TextNode.valueOf(variable));
    }
    if (table.isDescribed() && name.equals("random")) {
      // The ending meets the usual rules for passwords.
      return TextNode.valueOf(new BigInteger(128, RANDOM).toString(36) + "-Aa1!");
    }
    return table.isDescribed() && head.equals("me")
        ? JsonPaths.at(me(table), rest)
        : MissingNode.getInstance();
  }

  private JsonNode ofRecord(RestTable table, JsonNode id, String name) {
    String text = Json.text(id);
    if (text == null) {
      return NullNode.getInstance();
    }
    ObjectNode known = table.withId(text, Json.object());
    return resolve(table, known.has(Template.headOf(name)) ? known : record(table, text), name);
  }

  /** Returns a record's members, with its row's columns over them. */
  private ObjectNode record(RestTable table, String id) {
    List<String> key = List.of(table.route().path(), id);
    ObjectNode record = records.get(key);
    if (record == null) {
      RecordReads.Reading reading =
          table.reads().read(id, Json.object()).requireAnswer(api.client());
      if (reading.row() == null) {
        throw new RejectedException(
            new Rejection(
                StatusCodes.PARENT_MISSING,
                "a record of "
                    + table.route().path()
                    + " that it refers to cannot be read: \""
                    + id
                    + "\""));
      }
      record =
          Json.object().<ObjectNode>setAll(requireNonNull(reading.record())).setAll(reading.row());
      if (records.size() >= MAX_REMEMBERED) {
        records.clear();
      }
      records.put(key, record);
    }
    return record;
  }

  private synchronized JsonNode me(RestTable table) {
    if (me == null) {
      Call call = requireNonNull(api.definition().orElseThrow().me());
      ApiResponse response = new Requests(table, api).read(call, Json.object());
      if (!response.isOk()) {
        throw api.client().unreadable(response);
      }
      me = Route.of(call.path(), call.settings(), List.of()).recordIn(response.json());
    }
    return me;
  }
}
