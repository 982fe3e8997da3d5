package dev.layover.connector.http.rest.table;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.layover.run.StoppedException;
import dev.layover.spi.app.Choices;
import dev.layover.spi.app.FieldDefinition;
import dev.layover.spi.app.TableDefinition;
import dev.layover.spi.app.Template;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.spi.schema.JsonValues;
import dev.layover.text.Jq;
import dev.layover.text.Json;
import dev.layover.text.JsonPaths;
import dev.layover.value.ValueKind;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Translates between a table's columns and the members of the application's records. Thread-safe.
 */
public final class FieldSpellings {
  /**
   * The member of a row that has the values which stand in for its nulls. While a record keeps such
   * a value, its row shows the null that was sent.
   */
  public static final String DEFAULTS = "layover:defaults";

  private final RestTable table;
  private final RestApi api;
  private final TableDefinition definition;
  private final ChoiceLists choices;

  FieldSpellings(RestTable table, RestApi api, TableDefinition definition) {
    this.table = table;
    this.api = api;
    this.definition = definition;
    choices = new ChoiceLists(table);
  }

  public Map<String, List<Choices.Choice>> choices() {
    return choices.all();
  }

  /** Returns a record's columns. See {@link RestTable#row}. */
  ObjectNode read(ObjectNode record, JsonNode context) {
    ObjectNode row = Json.object();
    JsonNode defaults = context.path(DEFAULTS);
    for (FieldDefinition field : definition.fields()) {
      String name = field.name();
      JsonNode earlier = context.path(name);
      Jq read = field.read();
      if (read == null) {
        if (context.has(name) && (field.references() != null || definition.id().contains(name))) {
          row.set(name, earlier);
        }
        continue;
      }
      JsonNode value =
          staged(
              field, evaluating(definition.name() + "." + name, () -> read.first(record, context)));
      if (defaults.has(name)
          && Json.text(earlier) == null
          && isSame(field, value, defaults.get(name))) {
        row.putNull(name);
      } else {
        row.set(
            name,
            field.compare() != null && Json.text(earlier) != null && isSame(field, value, earlier)
                ? earlier
                : value);
      }
    }
    definition
        .watched()
        .forEach(
            path ->
                row.set(
                    path,
                    JsonPaths.field(record, path).isMissingNode()
                        ? row.nullNode()
                        : JsonPaths.field(record, path)));
    return defaults.isMissingNode() ? row : row.set(DEFAULTS, defaults);
  }

  /**
   * Returns a row's values, with a fallback in place of each of these columns' nulls that has one.
   */
  public ObjectNode withFallbacks(JsonNode values, Collection<String> columns) {
    ObjectNode filled = values.deepCopy();
    for (FieldDefinition field : definition.fields()) {
      if (!field.fallback().isMissingNode()
          && !values.hasNonNull(field.name())
          && columns.contains(field.name())) {
        filled.set(
            field.name(),
            evaluating(
                field.name(), () -> api.placeholders().of(table, filled).json(field.fallback())));
      }
    }
    return filled;
  }

  /**
   * Returns an update's values. A column that cannot be null gets its fallback, or else the default
   * that its record once had.
   */
  public ObjectNode forUpdate(ObjectNode values, JsonNode row) {
    ObjectNode filled =
        withFallbacks(values, values.properties().stream().map(Map.Entry::getKey).toList());
    for (FieldDefinition field : definition.fields()) {
      if (field.is(FieldDefinition.Trait.DEFAULTED) && filled.path(field.name()).isNull()) {
        JsonNode earlier = row.path(DEFAULTS).get(field.name());
        if (earlier == null) {
          throw new RejectedException(
              new Rejection(
                  StatusCodes.CANNOT_CHANGE,
                  field.name() + " cannot be emptied in the destination",
                  "Give it a value."));
        }
        filled.set(field.name(), earlier);
      }
    }
    return filled;
  }

  /**
   * Returns the values that a new record was sent and does not show, and that an update can set.
   */
  public ObjectNode lacking(JsonNode row, JsonNode sent) {
    ObjectNode lacking = Json.object();
    for (FieldDefinition field : definition.fields()) {
      JsonNode value = sent.path(field.name());
      boolean isMeant =
          value.isNull() ? !field.is(FieldDefinition.Trait.DEFAULTED) : !value.isMissingNode();
      boolean differs =
          field.read() == null
              ? field.is(FieldDefinition.Trait.NOT_IN_CREATE) && !value.isNull()
              : !JsonValues.same(value, row.get(field.name()));
      if (isMeant && differs && isUpdatable(field.name())) {
        lacking.set(field.name(), value);
      }
    }
    return lacking;
  }

  /** Makes a row show null where null was sent and the record got a default. */
  public ObjectNode hidingDefaults(ObjectNode row, JsonNode sent) {
    for (FieldDefinition field : definition.fields()) {
      String name = field.name();
      if (field.is(FieldDefinition.Trait.DEFAULTED)
          && sent.path(name).isNull()
          && row.hasNonNull(name)) {
        row.set(DEFAULTS, row.withObjectProperty(DEFAULTS).deepCopy().set(name, row.get(name)));
        row.putNull(name);
      }
    }
    return row;
  }

  /**
   * Adds the members for some columns to a request's body. Names with dots become nested objects.
   *
   * @param values all the values that placeholders may use
   */
  public ObjectNode written(
      ObjectNode body, JsonNode columns, ObjectNode values, boolean isCreate) {
    if (!table.isDescribed()) {
      columns.properties().stream()
          .filter(column -> !table.route().placeholders().contains(column.getKey()))
          .forEach(column -> JsonPaths.put(body, column.getKey(), column.getValue()));
      return body;
    }
    List<FieldDefinition> fields =
        definition.fields().stream()
            .filter(
                field ->
                    field.write() != null
                        && (isCreate
                            ? !field.is(FieldDefinition.Trait.NOT_IN_CREATE)
                            : columns.has(field.name())))
            .toList();
    Template template = api.placeholders().of(table, values);
    // Nulls go first, because two columns may share a member.
    for (FieldDefinition field : fields) {
      if (!columns.hasNonNull(field.name()) && !field.cleared().isMissingNode()) {
        evaluating(field.name(), () -> template.json(field.cleared())).forEachEntry(body::set);
      } else if (!columns.hasNonNull(field.name()) && !isCreate) {
        JsonPaths.put(body, requireNonNull(field.write()), body.nullNode());
      }
    }
    for (FieldDefinition field : fields) {
      if (columns.hasNonNull(field.name())) {
        JsonNode value =
            field.value().isMissingNode()
                ? spelt(field.name(), columns.get(field.name()))
                : evaluating(field.name(), () -> template.json(field.value()));
        JsonPaths.put(body, requireNonNull(field.write()), value);
      }
    }
    return body;
  }

  /** Returns the query parameters that narrow a list to these values, where the API has any. */
  public ObjectNode query(ObjectNode values, List<String> inPath) {
    ObjectNode query = Json.object();
    values.forEachEntry(
        (name, value) -> {
          String parameter =
              table.isDescribed()
                  ? definition.field(name).map(FieldDefinition::search).orElse(null)
                  : name;
          if (parameter != null && !inPath.contains(name)) {
            query.set(parameter, spelt(name, value));
          }
        });
    return query;
  }

  /** Returns whether an update can change a column. */
  public boolean isUpdatable(String column) {
    return !table.isDescribed()
        || (!definition.id().contains(column)
            && definition
                .field(column)
                .filter(
                    field ->
                        field.write() != null && !field.is(FieldDefinition.Trait.NOT_IN_UPDATE))
                .isPresent());
  }

  /** Returns a column's value as the application spells it. */
  JsonNode spelt(String column, JsonNode value) {
    FieldDefinition field = value.isNull() ? null : definition.field(column).orElse(null);
    if (field == null) {
      return value;
    }
    if (field.type().equals("timestamptz")) {
      return JsonValues.of(ValueKind.TIMESTAMPTZ, value.asText()).map(Json::read).orElse(value);
    }
    return choices.spelt(field, value);
  }

  /** Runs jq. Its failure is the definition's fault, and not one row's. */
  static <T> T evaluating(String what, Supplier<T> work) {
    try {
      return work.get();
    } catch (Jq.Failure e) {
      throw new StoppedException(
          "For "
              + what
              + ", "
              + e.getMessage()
              + "\nCorrect the application's definition. \"trace: true\" shows the replies.",
          e);
    }
  }

  /** Applications do not tell an empty text from null, so neither does staging. */
  private JsonNode staged(FieldDefinition field, JsonNode value) {
    String text = Json.text(value);
    if (text == null
        || text.isEmpty()
        || (field.is(FieldDefinition.Trait.IF_LISTED) && !isListed(field, text))) {
      return NullNode.getInstance();
    }
    if (field.choices() != null || !field.values().isEmpty()) {
      return choices.staged(field, text);
    }
    return field.type().equals("text")
            && field.references() == null
            && !definition.id().contains(field.name())
        ? TextNode.valueOf(text)
        : value;
  }

  private boolean isListed(FieldDefinition field, String id) {
    return table.referredBy(field.name()).map(other -> other.listedIds().contains(id)).orElse(true);
  }

  private boolean isSame(FieldDefinition field, JsonNode one, JsonNode other) {
    Jq compare = field.compare();
    return JsonValues.same(one, other)
        || (compare != null
            && !one.isNull()
            && evaluating(
                field.name(),
                () -> JsonValues.same(compare.first(one, one), compare.first(other, other))));
  }
}
