package dev.layover.project.app;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.layover.project.yaml.YamlLocation;
import dev.layover.project.yaml.YamlNode;
import dev.layover.spi.app.Call;
import dev.layover.spi.app.Template;
import dev.layover.text.Jq;
import dev.layover.text.Json;
import dev.layover.text.Messages;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the calls of one table of a definition, and checks their placeholders. */
final class CallReader {
  static final String ITEM = "item";

  /**
   * The keys that say how replies and bodies are laid out. A table gives them for all its calls.
   */
  static final List<String> LAYOUT_KEYS =
      List.of(
          "records",
          "record",
          "wrap",
          "paging",
          "page_parameter",
          "size_parameter",
          "page_size",
          "first_page",
          "next",
          "total");

  private static final List<String> OWN_SETTINGS =
      List.of(Call.FILE, Call.SINGLE, Call.WHOLE, "part");
  private static final List<String> KEYS =
      Stream.of(
              List.of(
                  "call",
                  "script",
                  "function",
                  "query",
                  "headers",
                  "body",
                  "each",
                  "as",
                  "before",
                  "then",
                  "unless",
                  Call.EMPTY_ON),
              OWN_SETTINGS,
              LAYOUT_KEYS)
          .flatMap(List::stream)
          .toList();
  private static final Pattern CALL =
      Pattern.compile("(?i)\\s*(GET|POST|PUT|PATCH|DELETE)\\s+([/{]\\S*)\\s*");
  private static final String ITEMS =
      "getpath(%s) | values | if type == \"array\" then .[] else error(\"a record has no list there\") end";
  private static final Set<String> BUILT_IN_NAMES = Set.of("id", "me", "random", "created");

  private final Application application;
  private final YamlNode table;
  private final Function<String, Optional<String>> referredBy;
  private final Set<String> knownNames = new HashSet<>(BUILT_IN_NAMES);

  /**
   * Prepares to read.
   *
   * @param columns the names that placeholders may use besides variables and replies
   * @param referredBy gives the table that a column refers to
   */
  CallReader(
      Application application,
      YamlNode table,
      Collection<String> columns,
      Function<String, Optional<String>> referredBy) {
    this.application = application;
    this.table = table;
    this.referredBy = referredBy;
    knownNames.addAll(columns);
  }

  /** Reads a call, a list of calls, or the word "none". */
  List<Call> readAll(YamlNode node) {
    return node.isNone() ? List.of() : node.asItems().stream().map(this::read).toList();
  }

  Call read(YamlNode given) {
    YamlNode node =
        given.isMap()
            ? given.only(KEYS)
            : YamlNode.ofEntries(given.name(), given.place(), List.of(given.named("call")));
    Optional.ofNullable(node.textOf("as")).ifPresent(knownNames::add);
    List<Call> before = steps(node, "before");
    Map<String, String> settings = RestKeys.read(node, LAYOUT_KEYS);
    settings.putAll(RestKeys.read(node, OWN_SETTINGS));
    node.find(Call.EMPTY_ON)
        .ifPresent(status -> settings.put(Call.EMPTY_ON, Long.toString(status.positive(599))));
    YamlNode target = node.oneOf(List.of("call", "script")).orElseGet(() -> node.get("call"));
    boolean isHook = target.name().equals("script");
    Matcher parts = CALL.matcher(isHook ? "GET /" : target.text());
    if (!parts.matches()) {
      throw target.place().refuse("a call is a method and a path, as in \"GET /issues/{id}\".");
    }
    String method = parts.group(1).toUpperCase(Locale.ROOT);
    String path = expanded(parts.group(2), target);
    if (path.matches("[^?]*/:\\w.*")) {
      throw target.place().refuse("a placeholder in a path stands in braces, as in /issues/{id}.");
    }
    // Unless the definition says otherwise, a PUT is taken to erase whatever it does not send.
    if (method.equals("PUT")
        && !application.root().find("partial_put").map(YamlNode::flag).orElse(false)) {
      settings.putIfAbsent(Call.WHOLE, "true");
    }
    boolean takesTablesQuery = !method.equals("DELETE") && Template.onlyNameIn(path).isEmpty();
    YamlNode query =
        node.find("query")
            .or(() -> table.find("query").filter(any -> takesTablesQuery))
            .filter(key -> !key.isNone())
            .orElse(null);
    return new Call(
        method,
        checked(path, target),
        query == null ? MissingNode.getInstance() : template(query),
        templateOf(node, "headers"),
        templateOf(node, "body"),
        settings,
        requireNonNullElse(node.textOf("as"), ""),
        node.find("each").map(CallReader::program).orElse(null),
        isHook ? hook(target, node.get("function").text()) : null,
        new Call.Steps(before, steps(node, "then"), steps(node, "unless")));
  }

  /** Returns the call of an operation that only the table's {@code item:} describes. */
  Call ofItem(String method) {
    return read(YamlNode.ofText(ITEM, table.get(ITEM).place(), method + " {item}"));
  }

  /**
   * Returns the call that lists what is embedded in another table's record.
   *
   * @param parentRead the call that reads that record
   */
  Call ofEmbedded(YamlNode embedded, Call parentRead, Map<String, String> parentSettings) {
    String column = embedded.get("in").text();
    YamlNode list = embedded.get("list");
    Map<String, String> settings = new HashMap<>(parentSettings);
    settings.putAll(parentRead.settings());
    settings.put(Call.SINGLE, "true");
    return new Call(
        "GET",
        under(column, parentRead.path()),
        embedded
            .find("query")
            .or(() -> table.find("query"))
            .map(this::template)
            .orElse(parentRead.query()),
        parentRead.headers(),
        MissingNode.getInstance(),
        settings,
        "",
        Jq.isPath(list.text())
            ? Jq.of(ITEMS.formatted(Json.write(list.text().split("\\.", -1))))
            : program(list),
        null,
        Call.Steps.NONE);
  }

  JsonNode templateOf(YamlNode owner, String key) {
    return owner.find(key).map(this::template).orElse(MissingNode.getInstance());
  }

  /** Compiles jq, and refuses it with its line if it is not valid. */
  static Jq program(YamlNode node) {
    return compiled(node, () -> Jq.of(node.expression()));
  }

  static <T> T compiled(YamlNode node, Supplier<T> compilation) {
    try {
      return compilation.get();
    } catch (Jq.Failure e) {
      throw node.place()
          .refuse(
              e.getMessage()
                  + "\nCorrect it. In YAML, jq that has quotes or brackets goes in single quotes.");
    }
  }

  private JsonNode template(YamlNode node) {
    JsonNode json = node.json();
    compiled(node, () -> Template.namesIn(json).toList()).forEach(name -> requireKnown(name, node));
    return json;
  }

  private List<Call> steps(YamlNode call, String key) {
    return call.itemsOf(key).stream()
        .map(
            step ->
                key.equals("then") && !step.isMap() && step.text().equals("update")
                    ? Call.UPDATE
                    : read(step))
        .toList();
  }

  private Call.Hook hook(YamlNode script, String function) {
    Path folder = application.folder();
    Path file =
        folder == null || script.place().file().equals(YamlLocation.FILE)
            ? Path.of(script.text())
            : folder.resolve(script.text());
    return new Call.Hook(file, function);
  }

  /** Replaces {@code {item}} and {@code {COLUMN.item}} with the paths that they stand for. */
  private String expanded(String path, YamlNode user) {
    return expanded(path, table, referredBy, user, 0);
  }

  private String expanded(
      String path,
      YamlNode owner,
      Function<String, Optional<String>> references,
      YamlNode user,
      int depth) {
    if (depth > 10) {
      throw user.place().refuse("{item} leads back to itself.");
    }
    return Template.rewrite(
        path,
        name -> {
          if (name.equals(ITEM)) {
            return expanded(itemOf(owner, user), owner, references, user, depth + 1);
          }
          if (!name.endsWith("." + ITEM)) {
            return "{" + name + "}";
          }
          String column = Template.headOf(name);
          String other =
              references
                  .apply(column)
                  .orElseThrow(
                      () ->
                          user.place()
                              .refuse(
                                  "{"
                                      + name
                                      + "} needs \""
                                      + column
                                      + "\" to refer to another table."));
          YamlNode entry =
              application
                  .table(other)
                  .orElseThrow(
                      () ->
                          user.place()
                              .refuse(
                                  "{"
                                      + name
                                      + "} needs the table \""
                                      + other
                                      + "\", which the definition lacks."));
          String rest = "{" + name.substring(column.length() + 1) + "}";
          return under(
              column,
              expanded(
                  rest,
                  entry,
                  requireNonNull(application.model().tables().get(other))::referredBy,
                  user,
                  depth + 1));
        });
  }

  private static String itemOf(YamlNode owner, YamlNode user) {
    return owner
        .find(ITEM)
        .orElseThrow(
            () ->
                user.place()
                    .refuse("{item} needs \"" + owner.name() + "\" to have the key \"item\"."))
        .text();
  }

  /** Respells a path of another table's record, for a row whose column refers to that record. */
  private String under(String column, String path) {
    return Template.rewrite(
        path,
        name -> {
          String head = Template.headOf(name);
          if (isVariable(head) || head.equals("me")) {
            return "{" + name + "}";
          }
          return "{"
              + column
              + (head.equals("id") ? name.substring(head.length()) : "." + name)
              + "}";
        });
  }

  private String checked(String path, YamlNode user) {
    Template.namesIn(path).forEach(name -> requireKnown(name, user));
    return path;
  }

  private void requireKnown(String name, YamlNode user) {
    String head = Template.headOf(name);
    if (isVariable(head) && !application.variables().containsKey(head)) {
      application.refuseVariable(head, user);
    }
    if (head.equals("me") && application.root().find("me").isEmpty()) {
      throw user.place()
          .refuse(
              "{"
                  + name
                  + "} needs the definition to have \"me:\", the call that reads the connection's own user.");
    }
    if (!knownNames.contains(head) && !isVariable(head)) {
      throw user.place()
          .refuse(
              "{"
                  + name
                  + "} is no field, variable or earlier reply of \""
                  + table.name()
                  + "\". "
                  + Messages.suggest(head, new TreeSet<>(knownNames))
                  + "\nFor a brace that is no placeholder, write two.");
    }
  }

  private boolean isVariable(String name) {
    return application.root().find("variables").flatMap(all -> all.find(name)).isPresent();
  }
}
