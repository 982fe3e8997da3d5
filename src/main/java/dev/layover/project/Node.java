package dev.layover.project;

import static java.util.Objects.requireNonNullElse;

import dev.layover.text.Words;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A piece of YAML that knows its key and line, and refuses to be read as what it is not. */
final class Node {
  private final String name;
  private final Place place;
  private final @Nullable String scalar;
  private final @Nullable List<Node> items;
  private final @Nullable Map<String, Node> entries;

  Node(
      String name,
      Place place,
      @Nullable String scalar,
      @Nullable List<Node> items,
      @Nullable Map<String, Node> entries) {
    this.name = name;
    this.place = place;
    this.scalar = scalar;
    this.items = items;
    this.entries = entries;
  }

  String name() {
    return name;
  }

  Place place() {
    return place;
  }

  boolean isMap() {
    return entries != null;
  }

  boolean isEmpty() {
    return scalar == null && items == null && entries == null;
  }

  String text() {
    if (scalar == null || scalar.isBlank()) {
      throw place.refuse("\"" + name + "\" needs one value here.");
    }
    return scalar;
  }

  /** Like {@link #text}, where an empty text means something. */
  String textOrEmpty() {
    return scalar == null && !isEmpty() ? text() : requireNonNullElse(scalar, "");
  }

  /** A list, or one text with commas. */
  List<String> names() {
    if (items != null) {
      return items.stream().map(Node::text).toList();
    }
    return isEmpty() ? List.of() : split(text());
  }

  static List<String> split(String names) {
    return Arrays.stream(names.split(",", -1)).map(String::strip).toList();
  }

  boolean isNone() {
    return TableSpec.NONE.equalsIgnoreCase(scalar);
  }

  char character() {
    String text = textOrEmpty().replaceFirst("(?i)^(tab|\\\\t)$", "\t");
    if (text.length() != 1 || text.matches("[\r\n]")) {
      throw place.refuse(
          "\"" + name + "\" needs one character in quotes, such as \";\", or the word tab.");
    }
    return text.charAt(0);
  }

  Charset charset() {
    return TextFiles.charset(text(), place::refuse);
  }

  boolean flag() {
    return List.of("true", "yes", "on")
        .contains(choice(List.of("true", "false", "yes", "no", "on", "off")));
  }

  long positive(long most) {
    String digits = text().replaceAll("(?<=\\d)[_,](?=\\d{3})", "");
    if (!digits.matches("0*[1-9]\\d{0,17}") || Long.parseLong(digits) > most) {
      throw place.refuse(
          "\"" + name + "\" needs a whole number from 1 to " + Words.number(most) + ".");
    }
    return Long.parseLong(digits);
  }

  String choice(List<String> valid) {
    String value = text().strip().toLowerCase(Locale.ROOT);
    if (!valid.contains(value)) {
      throw place.refuse(
          "\"" + name + "\" cannot be \"" + text() + "\". " + Words.suggest(value, valid));
    }
    return value;
  }

  <E extends Enum<E>> E choice(Class<E> type) {
    List<String> valid =
        Arrays.stream(type.getEnumConstants()).map(e -> e.name().toLowerCase(Locale.ROOT)).toList();
    return type.getEnumConstants()[valid.indexOf(choice(valid))];
  }

  /** The entries of a map whose keys are the user's to choose. */
  Collection<Node> entries() {
    if (entries == null && !isEmpty()) {
      throw place.refuse("\"" + name + "\" needs keys under it, each written as \"key: value\".");
    }
    return entries == null ? List.of() : entries.values();
  }

  /** This map, if it has no key but these. */
  Node only(List<String> valid) {
    for (Node entry : entries()) {
      if (!valid.contains(entry.name)) {
        // Within braces "password:x" is a key, so nothing after a colon may be shown.
        String key = entry.name.replaceAll("(?s)[:=].*", "");
        throw entry.place.refuse(
            key.equals(entry.name)
                ? "unknown key \"" + key + "\" in \"" + name + "\". " + Words.suggest(key, valid)
                : "put a colon and a space after \"" + key + "\".");
      }
    }
    return this;
  }

  Optional<Node> find(String key) {
    return Optional.ofNullable(entries == null ? null : entries.get(key));
  }

  Node get(String key) {
    return find(key)
        .orElseThrow(() -> place.refuse("\"" + name + "\" needs the key \"" + key + "\"."));
  }

  Collection<Node> entriesOf(String key) {
    return find(key).map(Node::entries).orElse(List.of());
  }

  @Nullable String textOf(String key) {
    return find(key).map(Node::text).orElse(null);
  }

  List<String> namesOf(String key) {
    return find(key).map(Node::names).orElse(List.of());
  }
}
