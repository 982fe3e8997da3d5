package dev.layover.project.yaml;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.layover.run.Problems;
import dev.layover.text.Json;
import dev.layover.text.Messages;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A YAML scalar, list or map, with its key and line. Each accessor that expects a certain form
 * refuses any other with a message that names the line.
 */
public final class YamlNode {
  /** The word that switches off a default, as in {@code parent: none}. */
  public static final String NONE = "none";

  private final String name;
  private final YamlLocation location;
  private final @Nullable String scalar;
  private final @Nullable List<YamlNode> items;
  private final @Nullable Map<String, YamlNode> entries;

  /** Whether the scalar was written as a number or a truth value, with no quotes. */
  private final boolean isTyped;

  public YamlNode(
      String name,
      YamlLocation location,
      @Nullable String scalar,
      @Nullable List<YamlNode> items,
      @Nullable Map<String, YamlNode> entries) {
    this(name, location, scalar, items, entries, false);
  }

  private YamlNode(
      String name,
      YamlLocation location,
      @Nullable String scalar,
      @Nullable List<YamlNode> items,
      @Nullable Map<String, YamlNode> entries,
      boolean isTyped) {
    this.name = name;
    this.location = location;
    this.scalar = scalar;
    this.items = items;
    this.entries = entries;
    this.isTyped = isTyped;
  }

  static YamlNode ofScalar(String name, YamlLocation location, String text, boolean isTyped) {
    return new YamlNode(name, location, text, null, null, isTyped);
  }

  public static YamlNode ofText(String name, YamlLocation location, String text) {
    return ofScalar(name, location, text, false);
  }

  public static YamlNode ofEntries(
      String name, YamlLocation location, Collection<YamlNode> entries) {
    Map<String, YamlNode> byName = new LinkedHashMap<>();
    entries.forEach(entry -> byName.put(entry.name, entry));
    return new YamlNode(name, location, null, null, byName);
  }

  /** Returns the node as JSON, in which a number or a truth value with no quotes has its type. */
  public JsonNode json() {
    if (entries != null) {
      ObjectNode object = Json.object();
      entries.forEach((key, entry) -> object.set(key, entry.json()));
      return object;
    }
    if (items != null) {
      return Json.object().arrayNode().addAll(items.stream().map(YamlNode::json).toList());
    }
    if (scalar == null) {
      return NullNode.getInstance();
    }
    return isTyped && scalar.matches("true|false|-?(0|[1-9]\\d*)(\\.\\d+)?")
        ? Json.read(scalar)
        : TextNode.valueOf(scalar);
  }

  /** Returns the items of a list, or else this node alone. */
  public List<YamlNode> asItems() {
    return items != null ? items : List.of(this);
  }

  /**
   * Returns this node with another laid over it. Two maps are merged key by key, down to the given
   * depth. In every other case the other node wins.
   */
  public YamlNode overlaid(YamlNode over, int depth) {
    if (depth == 0 || entries == null || over.entries == null) {
      return entries != null && over.isEmpty() ? this : over;
    }
    Map<String, YamlNode> both = new LinkedHashMap<>(entries);
    over.entries.forEach(
        (key, entry) -> both.merge(key, entry, (under, top) -> under.overlaid(top, depth - 1)));
    return new YamlNode(over.name, over.location, null, null, both);
  }

  /** Returns a copy of this map without some keys. */
  public YamlNode without(Collection<String> keys) {
    return ofEntries(
        name, location, entries().stream().filter(entry -> !keys.contains(entry.name)).toList());
  }

  public String name() {
    return name;
  }

  public YamlLocation place() {
    return location;
  }

  /** Returns every key and scalar in this node, at any depth. */
  public Stream<String> words() {
    return Stream.concat(
        Stream.of(name, requireNonNullElse(scalar, name)),
        (entries != null ? entries.values() : requireNonNullElse(items, List.<YamlNode>of()))
            .stream().flatMap(YamlNode::words));
  }

  public boolean isMap() {
    return entries != null;
  }

  public boolean isEmpty() {
    return scalar == null && items == null && entries == null;
  }

  public String text() {
    if (scalar == null || scalar.isBlank()) {
      throw location.refuse("\"" + name + "\" needs one value here.");
    }
    return scalar;
  }

  /** Returns the scalar like {@link #text}, but allows empty text. */
  public String textOrEmpty() {
    return scalar == null && !isEmpty() ? text() : requireNonNullElse(scalar, "");
  }

  /** Returns the scalar like {@link #textOrEmpty}, but null if the value is missing. */
  public @Nullable String textOrNull() {
    return isEmpty() ? null : textOrEmpty();
  }

  /**
   * Returns the scalar like {@link #text}. An unquoted expression that starts with a bracket is a
   * list to YAML, so the message for a list says to quote it.
   */
  public String expression() {
    if (items != null) {
      throw location.refuse(
          "YAML reads this as a list. Put double quotes round the value of \"" + name + "\".");
    }
    return text();
  }

  /** Reads a duration such as 90s, 10m, 2h or 1d. A bare number is seconds. */
  public Duration duration(Duration least, Duration most) {
    Matcher parts =
        Pattern.compile("(?i)(\\d{1,9}) ?(s|sec|seconds?|m|min|minutes?|h|hours?|d|days?|)")
            .matcher(text().strip());
    Duration time =
        !parts.matches()
            ? Duration.ofSeconds(-1)
            : Duration.ofSeconds(
                Long.parseLong(parts.group(1))
                    * switch ((parts.group(2) + "s").toLowerCase(Locale.ROOT).charAt(0)) {
                      case 'm' -> 60;
                      case 'h' -> 3_600;
                      case 'd' -> 86_400;
                      default -> 1;
                    });
    if (time.compareTo(least) < 0 || time.compareTo(most) > 0) {
      throw location.refuse(
          "\""
              + name
              + "\" needs a time from "
              + least.toSeconds()
              + "s to "
              + (most.toDays() > 0 ? most.toDays() + "d" : most.toHours() + "h")
              + ", written as 90s, 10m or 1h.");
    }
    return time;
  }

  /** Returns a map on the same line that has just this key, with no value. */
  public YamlNode asKey(String key) {
    return new YamlNode(
        name, location, null, null, Map.of(key, new YamlNode(key, location, null, null, null)));
  }

  /** Returns a copy with another name to show in messages. */
  public YamlNode named(String other) {
    return new YamlNode(other, location, scalar, items, entries, isTyped);
  }

  /** Returns the entry for whichever of these keys is present, and refuses more than one. */
  public Optional<YamlNode> oneOf(List<String> keys) {
    List<YamlNode> present = keys.stream().flatMap(key -> find(key).stream()).toList();
    if (present.size() > 1) {
      throw present
          .get(1)
          .location
          .refuse(
              "\""
                  + present.get(0).name
                  + "\" and \""
                  + present.get(1).name
                  + "\" cannot stand together. Keep one.");
    }
    return present.stream().findFirst();
  }

  public List<YamlNode> itemsOf(String key) {
    Optional<YamlNode> list = find(key).filter(node -> !node.isEmpty());
    return list.map(
            node ->
                Optional.ofNullable(node.items)
                    .orElseThrow(
                        () ->
                            node.location.refuse(
                                "\""
                                    + key
                                    + "\" needs a list: start each of its entries with a dash.")))
        .orElse(List.of());
  }

  /** Reads a list of names, or one scalar with commas between them. */
  public List<String> names() {
    if (items != null) {
      return items.stream().map(YamlNode::text).toList();
    }
    return isEmpty() ? List.of() : split(text());
  }

  /** Reads a list of scalars, or a single one. Empty text is allowed. */
  public List<String> texts() {
    return items == null
        ? List.of(textOrEmpty())
        : items.stream().map(YamlNode::textOrEmpty).toList();
  }

  public static List<String> split(String names) {
    return Arrays.stream(names.split(",", -1)).map(String::strip).toList();
  }

  public boolean isNone() {
    return NONE.equalsIgnoreCase(scalar);
  }

  public char character() {
    String text = textOrEmpty().replaceFirst("(?i)^(tab|\\\\t)$", "\t");
    if (text.length() != 1 || text.matches("[\r\n]")) {
      throw location.refuse(
          "\"" + name + "\" needs one character in quotes, such as \";\", or the word tab.");
    }
    return text.charAt(0);
  }

  public Charset charset() {
    return TextFiles.charset(text(), location::refuse);
  }

  public boolean flag() {
    return List.of("true", "yes", "on")
        .contains(choice(List.of("true", "false", "yes", "no", "on", "off")));
  }

  public long positive(long most) {
    String digits = text().replaceAll("(?<=\\d)[_,](?=\\d{3})", "");
    if (!digits.matches("0*[1-9]\\d{0,17}") || Long.parseLong(digits) > most) {
      throw location.refuse(
          "\"" + name + "\" needs a whole number from 1 to " + Messages.number(most) + ".");
    }
    return Long.parseLong(digits);
  }

  public String choice(List<String> valid) {
    String value = text().strip().toLowerCase(Locale.ROOT);
    if (!valid.contains(value)) {
      throw location.refuse(
          "\"" + name + "\" cannot be \"" + text() + "\". " + Messages.suggest(value, valid));
    }
    return value;
  }

  public <E extends Enum<E>> E choice(Class<E> type) {
    List<String> valid =
        Arrays.stream(type.getEnumConstants()).map(e -> e.name().toLowerCase(Locale.ROOT)).toList();
    return type.getEnumConstants()[valid.indexOf(choice(valid))];
  }

  /** Returns the entries of a map, or none if the value is missing. */
  public Collection<YamlNode> entries() {
    if (entries == null && !isEmpty()) {
      throw location.refuse(
          "\"" + name + "\" needs keys under it, each written as \"key: value\".");
    }
    return entries == null ? List.of() : entries.values();
  }

  /** Returns this map, and refuses it if it has any key but these. */
  public YamlNode only(List<String> valid) {
    Problems problems = new Problems();
    for (YamlNode entry : entries()) {
      if (!valid.contains(entry.name)) {
        // Within braces "password:x" is a key, so the text after a colon may be a secret.
        String key = entry.name.replaceAll("(?s)[:=].*", "");
        problems.add(
            entry.location.refuse(
                key.equals(entry.name)
                    ? "unknown key \""
                        + key
                        + "\" in \""
                        + name
                        + "\". "
                        + Messages.suggest(key, valid)
                    : "put a colon and a space after \"" + key + "\"."));
      }
    }
    problems.throwIfAny();
    return this;
  }

  public Optional<YamlNode> find(String key) {
    return Optional.ofNullable(entries == null ? null : entries.get(key));
  }

  public YamlNode get(String key) {
    return find(key)
        .orElseThrow(() -> location.refuse("\"" + name + "\" needs the key \"" + key + "\"."));
  }

  public Collection<YamlNode> entriesOf(String key) {
    return find(key).map(YamlNode::entries).orElse(List.of());
  }

  public @Nullable String textOf(String key) {
    return find(key).map(YamlNode::text).orElse(null);
  }

  public List<String> namesOf(String key) {
    return find(key).map(YamlNode::names).orElse(List.of());
  }

  /** Returns a copy in which this node and its nested entries are all on the given line. */
  public YamlNode at(YamlLocation line) {
    Map<String, YamlNode> moved = entries == null ? null : new LinkedHashMap<>(entries);
    if (moved != null) {
      moved.replaceAll((key, node) -> node.at(line));
    }
    return new YamlNode(
        name,
        line,
        scalar,
        items == null ? null : items.stream().map(item -> item.at(line)).toList(),
        moved,
        isTyped);
  }
}
