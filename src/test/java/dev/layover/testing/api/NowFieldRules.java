package dev.layover.testing.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.text.Json;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Collection;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How an instance stores and shows the fields that are not plain text. The documents named are in
 * github.com/ServiceNow/ServiceNowDocs.
 */
public final class NowFieldRules {
  private static final String CIPHER = "cipher:";

  /** What one unit of each currency is in the user's, which is USD. */
  private static final Map<String, BigDecimal> RATES =
      Map.of(
          "USD", BigDecimal.ONE, "EUR", new BigDecimal("1.1"), "JPY", new BigDecimal("0.073257"));

  /** c_RESTAPI.md: without the encryption context, encrypted fields are hidden and not saved. */
  public volatile boolean hasEncryptionContext = true;

  private final Function<String, Map<String, ObjectNode>> tables;

  NowFieldRules(Function<String, Map<String, ObjectNode>> tables) {
    this.tables = tables;
  }

  void store(ObjectNode record, JsonNode field, String text, boolean asDisplayed) {
    String name = field.get("element").asText();
    String type = field.get("internal_type").asText();
    int length = field.get("max_length").asInt();
    if (type.matches("currency|price")) {
      storeAmount(record, name, type.equals("price") ? "fx_price" : "fx_currency_instance", text);
    } else if (type.equals("glide_encrypted")) {
      // c_RESTAPI.md: not saved without sysparm_input_display_value.
      if (asDisplayed && hasEncryptionContext) {
        record.put(name, text.isEmpty() ? "" : CIPHER + text);
      }
    } else if (type.equals("decimal") && !text.isEmpty()) {
      // r_DatabaseFieldTypes.md: two digits, unless the attribute scale says otherwise.
      Matcher scale = Pattern.compile("scale=(\\d+)").matcher(field.path("attributes").asText());
      BigDecimal number = new BigDecimal(text);
      int digits = scale.find() ? Integer.parseInt(scale.group(1)) : 2;
      record.put(
          name,
          number.setScale(Math.min(number.scale(), digits), RoundingMode.HALF_UP).toPlainString());
    } else if (!text.isEmpty() || field.path("choice").asInt() == 0) {
      // c_RESTAPI.md: an empty value clears any field but a choice.
      // r_DatabaseFieldTypes.md: from 256 characters up, the column is MEDIUMTEXT.
      record.put(name, length < 256 ? text.substring(0, Math.min(text.length(), length)) : text);
    }
  }

  /**
   * c_RESTAPI.md: a write is not converted, and a read is, to the user's currency. ServiceNow's
   * article KB0751553 gives the tables that keep what was entered.
   */
  private void storeAmount(ObjectNode record, String field, String table, String text) {
    String id = record.get("sys_id").asText();
    if (text.isEmpty()) {
      tables.apply(table).remove(id + field);
      record.put(field, "");
      return;
    }
    String currency = text.contains(";") ? text.substring(0, 3) : "USD";
    BigDecimal amount = new BigDecimal(text.replaceFirst(".*;", ""));
    tables
        .apply(table)
        .put(
            id + field,
            Json.object()
                .put("sys_id", id + field)
                .put("id", id)
                .put("field", field)
                .put("currency", currency)
                .put("amount", amount.stripTrailingZeros().toPlainString()));
    record.put(
        field,
        amount.multiply(RATES.get(currency)).setScale(2, RoundingMode.HALF_UP).toPlainString());
  }

  /**
   * c_TableAPI.md: the stored value of an encrypted field is its cipher, and its display value the
   * text.
   */
  ObjectNode shown(ObjectNode record, Collection<JsonNode> fields, Map<String, String> query) {
    ObjectNode shown = record.deepCopy();
    for (JsonNode field : fields) {
      String name = field.get("element").asText();
      if (!field.get("internal_type").asText().equals("glide_encrypted")) {
        continue;
      }
      if (!hasEncryptionContext) {
        shown.remove(name);
      } else if ("true".equals(query.get("sysparm_display_value"))) {
        shown.put(name, record.path(name).asText().replace(CIPHER, ""));
      }
    }
    return query.containsKey("sysparm_fields")
        ? shown.retain(query.get("sysparm_fields").split(",", -1))
        : shown;
  }
}
