package dev.layover.restore;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.Held;
import dev.layover.connector.JsonValues;
import dev.layover.connector.Kind;
import dev.layover.connector.Numbers;
import dev.layover.connector.Table;
import dev.layover.connector.Target;
import dev.layover.staging.Result;
import dev.layover.staging.Verb;
import dev.layover.text.Json;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Compares records as a destination gives them. */
final class Records {
  private Records() {}

  /**
   * Whether any of the records found is the one that was written under its key. It must still have
   * a value that tells it from the others: a flag that they all share proves nothing.
   */
  static boolean anyRecognised(Table table, List<Held> written, List<@Nullable Held> found) {
    List<JsonNode> records = written.stream().map(held -> Json.read(held.json())).toList();
    for (int i = 0; i < records.size(); i++) {
      Held now = found.get(i);
      if (now != null) {
        List<String> changed = Held.differences(written.get(i).json(), now.json());
        boolean tells =
            records.get(i).properties().stream()
                .filter(
                    field ->
                        !field.getValue().isNull()
                            && !field.getValue().isBoolean()
                            && !table.key().contains(field.getKey())
                            && !changed.contains(field.getKey()))
                .anyMatch(
                    field ->
                        records.stream()
                                .filter(other -> field.getValue().equals(other.get(field.getKey())))
                                .count()
                            == 1);
        if (changed.isEmpty() || tells) {
          return true;
        }
      }
    }
    return false;
  }

  /**
   * A record's baseline after a write: what the write changed, triggers' doing included, and not
   * what others had.
   */
  static String afterWrite(String held, String before, String after, Collection<String> written) {
    List<String> theirs = new ArrayList<>(Held.differences(held, before));
    theirs.removeAll(written);
    return with(after, held, theirs);
  }

  /** A record in which the named fields have another's values. */
  static String with(String record, String other, List<String> fields) {
    if (fields.isEmpty()) {
      return record;
    }
    ObjectNode result = (ObjectNode) Json.read(record);
    JsonNode values = Json.read(other);
    fields.forEach(field -> result.set(field, values.get(field)));
    return Json.write(result);
  }

  /** Whether a record's field plainly holds this value already. In doubt, it does not. */
  static boolean holds(JsonNode record, Target.Field field, @Nullable String value) {
    JsonNode node = record.get(field.column().name());
    String held = Json.text(node);
    if (node == null || held == null || value == null) {
      return held == null && value == null;
    }
    if (field.column().type().kind() == Kind.MEMBER && field.kind() != Kind.KEY) {
      JsonNode wanted = field.json(value);
      return node.getNodeType() == wanted.getNodeType() && JsonValues.same(node, wanted);
    }
    Kind kind =
        field.column().type().kind() == Kind.OTHER ? field.kind() : field.column().type().kind();
    if (kind == Kind.BOOLEAN) {
      return held.matches("true|1")
          ? value.matches("t|true|1")
          : held.matches("false|0") && value.matches("f|false|0");
    }
    if (node.isNumber()) {
      BigDecimal number = Numbers.parse(value);
      return number != null && number.compareTo(node.decimalValue()) == 0;
    }
    UnaryOperator<String> plain =
        text -> kind.hasDate() ? text.replace('T', ' ').replaceFirst("\\+00(:00)?$", "") : text;
    return plain.apply(held).equals(plain.apply(value));
  }

  /** A result that was foreseen, with the record that the write really left. */
  static Result borneOut(Result meant, Held real) {
    String after = meant.after();
    if (meant.verb() == Verb.DELETED) {
      return meant;
    }
    if (after == null) {
      return meant.holding(real, meant.sent());
    }
    String held = requireNonNull(meant.held()).json();
    return meant
        .holding(
            new Held(real.resultId(), with(real.json(), held, Held.differences(held, after))),
            meant.sent())
        .between(meant.before(), real.json());
  }

  /** The fields that were sent a value, and that a record has another in. */
  static List<String> otherThanSent(JsonNode sent, JsonNode record) {
    return sent.properties().stream()
        .filter(
            field ->
                record.has(field.getKey())
                    && !requireNonNullElse(Json.text(field.getValue()), "").isEmpty()
                    && !JsonValues.same(field.getValue(), record.get(field.getKey())))
        .map(Map.Entry::getKey)
        .toList();
  }
}
