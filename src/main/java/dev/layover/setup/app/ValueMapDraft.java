package dev.layover.setup.app;

import static java.util.Objects.requireNonNullElse;

import dev.layover.project.model.ModelTable;
import dev.layover.project.yaml.YamlText;
import dev.layover.spi.app.Choices;
import dev.layover.text.Messages;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Drafts the maps from a source's statuses, roles and the like to a destination's. A value goes to
 * the one of the same name, or else to the nearest that the model knows.
 */
record ValueMapDraft(ModelTable table, List<String> notes) {
  /** Returns the lines of {@code fields:}, or none if there is nothing to decide. */
  List<String> lines(
      Map<String, List<Choices.Choice>> staged,
      Map<String, ModelledDestination.Accepted> accepted) {
    List<String> lines = new ArrayList<>();
    staged.forEach(
        (column, choices) ->
            Optional.ofNullable(accepted.get(column))
                .ifPresent(taken -> lines.addAll(map(column, choices, taken))));
    if (!lines.isEmpty()) {
      lines.add(0, "fields:");
    }
    return lines;
  }

  private List<String> map(
      String column, List<Choices.Choice> choices, ModelledDestination.Accepted accepted) {
    Map<String, List<String>> standard = table.values().getOrDefault(column, Map.of());
    List<String> entries = new ArrayList<>();
    List<String> unpaired = new ArrayList<>();
    boolean isIdentity = true;
    for (Choices.Choice choice : choices) {
      Optional<Choices.Choice> same =
          first(accepted, other -> other.label().equalsIgnoreCase(choice.label()))
              .or(() -> first(accepted, other -> other.value().equals(choice.value())));
      Optional<Choices.Choice> target = same.or(() -> nearest(choice, standard, accepted));
      String value =
          target
              .map(
                  other ->
                      YamlText.scalar(accepted.sent().getOrDefault(other.value(), other.value())))
              .orElse(accepted.hasDefault() ? "null" : YamlText.scalar(choice.value()));
      String remark =
          target
              .map(other -> choice.label() + " to " + other.label())
              .orElse(
                  accepted.hasDefault()
                      ? "its default stands in"
                      : "create it there, or name another");
      if (same.isEmpty()) {
        unpaired.add(choice.label());
        remark =
            "CHECK: the destination has no \""
                + choice.label()
                + "\", so "
                + target.map(other -> "it becomes \"" + other.label() + "\"").orElse(remark);
      }
      isIdentity &= same.filter(other -> other.value().equals(choice.value())).isPresent();
      boolean isPlain =
          same.filter(
                  other ->
                      other.label().equals(other.value()) && choice.label().equals(choice.value()))
              .isPresent();
      entries.add(
          "      "
              + YamlText.scalar(choice.value())
              + ": "
              + value
              + (isPlain ? "" : "  # " + YamlText.comment(remark)));
    }
    if (!unpaired.isEmpty()) {
      notes.add(
          table.name()
              + "."
              + column
              + ": the destination has no "
              + Messages.list(unpaired)
              + ". See the lines marked CHECK in layover.yml.");
    }
    // Statuses are worth seeing even where the two sides agree.
    if (entries.isEmpty() || (isIdentity && !column.equals("status"))) {
      return List.of();
    }
    accepted.sent().entrySet().stream()
        .filter(
            entry -> choices.stream().noneMatch(choice -> choice.value().equals(entry.getKey())))
        .forEach(
            entry ->
                entries.add(
                    "      "
                        + YamlText.scalar(entry.getKey())
                        + ": "
                        + YamlText.scalar(entry.getValue())));
    return Stream.of(
            Stream.of("  " + accepted.field() + ":"),
            Stream.of("    " + accepted.origin()).filter(line -> !line.isBlank()),
            Stream.of("    map:"),
            entries.stream())
        .flatMap(part -> part)
        .toList();
  }

  /** The model's first value is its most neutral, and is the last resort. */
  private static Optional<Choices.Choice> nearest(
      Choices.Choice choice,
      Map<String, List<String>> standard,
      ModelledDestination.Accepted accepted) {
    String like = requireNonNullElse(choice.like(), choice.value());
    return Stream.of(
            Stream.of(like),
            standard.getOrDefault(like, List.of()).stream(),
            standard.keySet().stream().limit(1))
        .flatMap(part -> part)
        .filter(standard::containsKey)
        .flatMap(
            wanted ->
                first(accepted, other -> other.value().equals(wanted))
                    .or(() -> first(accepted, other -> wanted.equals(other.like())))
                    .stream())
        .findFirst();
  }

  private static Optional<Choices.Choice> first(
      ModelledDestination.Accepted accepted, Predicate<Choices.Choice> test) {
    return accepted.choices().stream().filter(test).findFirst();
  }
}
