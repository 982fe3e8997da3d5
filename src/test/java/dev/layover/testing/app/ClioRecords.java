package dev.layover.testing.app;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.text.Json;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * The records of a Clio account. What is sent is stored under the same names, and the members that
 * Clio's description calls computed are worked out as its field descriptions say.
 */
public final class ClioRecords {
  /** The lists whose items are added, changed by their ids, and removed with a flag. */
  private static final Set<String> LISTS =
      Set.of(
          "phone_numbers",
          "email_addresses",
          "addresses",
          "picklist_options",
          "custom_field_values");

  private final Map<String, NavigableMap<Long, ObjectNode>> kinds = new HashMap<>();
  private long lastId = 100;

  public synchronized NavigableMap<Long, ObjectNode> of(String kind) {
    return kinds.computeIfAbsent(kind, name -> new TreeMap<>());
  }

  public synchronized ObjectNode add(String kind, JsonNode data) {
    long id = ++lastId;
    ObjectNode record = Json.object().put("created_at", now());
    record.set(
        "id",
        kind.equals("calendar_entries")
            ? record.textNode(Long.toString(id))
            : record.numberNode(id));
    of(kind).put(id, record);
    switch (kind) {
      case "users" -> record.put("enabled", true).put("default_calendar_id", ++lastId);
      case "matters" -> {
        record
            .put("display_number", "0" + id)
            .put("status", "Open")
            .put("billable", true)
            .put("open_date", now().substring(0, 10));
        record
            .putObject("folder")
            .set("id", add("folders", Json.object().put("name", "Matter " + id)).get("id"));
      }
      case "tasks" -> record.put("status", "pending").put("priority", "Normal");
      case "activities" ->
          record
              .put("non_billable", false)
              .put("price", 0)
              .putObject("user")
              .put("id", of("users").firstKey());
      case "documents" ->
          record
              .putObject("latest_document_version")
              .put("id", ++lastId)
              .put("uuid", "version-" + id)
              .put("fully_uploaded", false);
      default -> {}
    }
    return change(kind, record, data);
  }

  public synchronized ObjectNode change(String kind, ObjectNode record, JsonNode data) {
    data.forEachEntry(
        (name, value) -> {
          if (LISTS.contains(name)) {
            value.forEach(
                item ->
                    changeItem(name, record.withArrayProperty(name), (ObjectNode) item.deepCopy()));
          } else {
            record.set(name, value.deepCopy());
          }
        });
    compute(kind, record);
    return record.put("updated_at", now());
  }

  public synchronized void remove(String kind, long id) {
    ObjectNode gone = of(kind).remove(id);
    if (kind.equals("matters")) {
      of("folders").remove(gone.at("/folder/id").asLong());
    }
  }

  private void changeItem(String list, ArrayNode items, ObjectNode given) {
    ObjectNode item =
        (ObjectNode)
            items
                .valueStream()
                .filter(other -> other.get("id").asText().equals(given.path("id").asText()))
                .findFirst()
                .orElse(null);
    if (item == null) {
      assertThat(given.has("id")).as("an item of " + list + " with that id").isFalse();
      item = items.addObject().put("id", ++lastId);
    }
    if (given.path("_destroy").asBoolean() || given.path("_deleted").asBoolean()) {
      items.removeIf(item::equals);
      return;
    }
    given.remove("id");
    item.setAll(given);
    if (list.matches("phone_numbers|email_addresses")) {
      item.put(
          "primary",
          item.path("default_number").asBoolean() || item.path("default_email").asBoolean());
    }
    if (list.equals("custom_field_values")) {
      ObjectNode field = of("custom_fields").get(item.at("/custom_field/id").asLong());
      String value = item.get("value").asText();
      item.put("id", "value-" + field.get("id")).set("field_name", field.get("name"));
      item.set(
          "picklist_option",
          field
              .path("picklist_options")
              .valueStream()
              .filter(option -> option.get("id").asText().equals(value))
              .findFirst()
              .orElse(null));
    }
  }

  private void compute(String kind, ObjectNode record) {
    switch (kind) {
      case "contacts" -> {
        record
            .put("primary_email_address", primaryOf(record, "email_addresses", "address"))
            .put("primary_phone_number", primaryOf(record, "phone_numbers", "number"));
      }
      case "matters" -> record.put("status", StringUtils.capitalize(record.get("status").asText()));
      case "tasks" -> record.put("due_at", StringUtils.left(record.path("due_at").textValue(), 10));
      case "activities" -> {
        BigDecimal quantity = record.path("quantity").decimalValue();
        BigDecimal total = record.path("price").decimalValue().multiply(quantity);
        boolean isTime = record.get("type").asText().equals("TimeEntry");
        record.remove(List.of("total", "non_billable_total"));
        record.put(
            record.get("non_billable").asBoolean() ? "non_billable_total" : "total",
            isTime ? total.divide(BigDecimal.valueOf(3600), 2, RoundingMode.HALF_UP) : total);
      }
      case "communications" ->
          Stream.of("senders", "receivers")
              .flatMap(list -> record.path(list).valueStream())
              .filter(party -> party.get("type").asText().equals("Contact"))
              .forEach(
                  party ->
                      ((ObjectNode) party)
                          .set("type", of("contacts").get(party.get("id").asLong()).get("type")));
      case "folders", "documents" -> {
        if (record.at("/parent/type").asText().equals("Matter")) {
          record.set(
              "parent",
              of("matters").get(record.at("/parent/id").asLong()).get("folder").deepCopy());
        }
      }
      case "calendar_entries" ->
          record.withObjectProperty("calendar_owner").put("type", "UserCalendar");
      default -> {}
    }
  }

  private static String primaryOf(JsonNode contact, String list, String member) {
    return contact
        .path(list)
        .valueStream()
        .filter(item -> item.get("primary").asBoolean())
        .map(item -> item.get(member).asText())
        .findFirst()
        .orElse(null);
  }

  private static String now() {
    return Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
  }
}
