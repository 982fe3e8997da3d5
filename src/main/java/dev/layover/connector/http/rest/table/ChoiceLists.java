package dev.layover.connector.http.rest.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.layover.spi.app.Call;
import dev.layover.spi.app.Choices;
import dev.layover.spi.app.FieldDefinition;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.text.Json;
import dev.layover.text.Messages;
import dev.layover.value.Numbers;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Translates the columns whose values come from a list, such as a status. Staging has the model's
 * standard value where the definition gives one, and otherwise the application's own name.
 * Thread-safe.
 */
final class ChoiceLists {
  /** Ends the staged form of a name that would be taken for a standard value which it is not. */
  private static final String OWN = " (own)";

  private record Option(String name, JsonNode id, @Nullable String like) {}

  private final RestTable table;
  private final Map<String, List<Option>> byColumn = new HashMap<>();

  ChoiceLists(RestTable table) {
    this.table = table;
  }

  /** Returns the values of each column that takes no others. */
  Map<String, List<Choices.Choice>> all() {
    Map<String, List<Choices.Choice>> all = new LinkedHashMap<>();
    for (FieldDefinition field : table.definition().fields()) {
      if (isList(field)
          && field.references() == null
          && !field.is(FieldDefinition.Trait.OTHER_VALUES)) {
        all.put(
            field.name(), options(field).stream().map(option -> choiceOf(field, option)).toList());
      }
    }
    return all;
  }

  /** Returns the staged value for what a record shows. */
  JsonNode staged(FieldDefinition field, String shown) {
    Optional<String> name =
        field.is(FieldDefinition.Trait.READS_ID)
            ? options(field).stream()
                .filter(option -> shown.equals(option.id().asText()))
                .map(Option::name)
                .findFirst()
            : Optional.of(shown);
    return name.<JsonNode>map(known -> TextNode.valueOf(stagedName(field, known)))
        .orElse(NullNode.getInstance());
  }

  /** Returns what is sent for a staged value, and rejects its row if the list lacks it. */
  JsonNode spelt(FieldDefinition field, JsonNode value) {
    if (!isList(field)) {
      return value;
    }
    String staged = value.asText();
    List<Option> options = options(field);
    return options.stream()
        .filter(option -> stagedName(field, option.name()).equals(staged))
        .map(Option::id)
        .findFirst()
        .or(() -> Optional.of(value).filter(any -> field.is(FieldDefinition.Trait.OTHER_VALUES)))
        .orElseThrow(
            () ->
                new RejectedException(
                    new Rejection(
                        StatusCodes.NOT_MAPPED,
                        field.name()
                            + ": the destination has no such value: \""
                            + Messages.brief(staged, 60)
                            + "\"",
                        "It has: "
                            + Messages.list(
                                options.stream()
                                    .map(option -> stagedName(field, option.name()))
                                    .toList())
                            + ".")));
  }

  /** A number means nothing to another application, so its standard value is its label. */
  private static Choices.Choice choiceOf(FieldDefinition field, Option option) {
    String staged = stagedName(field, option.name());
    return new Choices.Choice(
        staged, Numbers.parse(option.name()) == null ? option.name() : staged, option.like());
  }

  private static boolean isList(FieldDefinition field) {
    return field.choices() != null || !field.values().isEmpty();
  }

  private static String stagedName(FieldDefinition field, String name) {
    return field.values().entrySet().stream()
        .filter(standard -> standard.getValue().asText().equals(name))
        .map(Map.Entry::getKey)
        .findFirst()
        .orElse(field.values().containsKey(name) ? name + OWN : name);
  }

  private synchronized List<Option> options(FieldDefinition field) {
    List<Option> known = byColumn.get(field.name());
    if (known == null) {
      Call call = field.choices();
      known =
          call == null
              ? field.values().values().stream()
                  .map(word -> new Option(word.asText(), word, null))
                  .toList()
              : listed(call);
      byColumn.put(field.name(), known);
    }
    return known;
  }

  private List<Option> listed(Call call) {
    try {
      return table.reads().records(call, Json.object()).stream()
          .map(
              record ->
                  new Option(
                      record.path("name").asText(),
                      record.path("id"),
                      Json.text(record.get("like"))))
          .toList();
    } catch (NoListException e) {
      throw table.api().client().unreadable(e.response());
    }
  }
}
