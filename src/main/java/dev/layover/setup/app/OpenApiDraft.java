package dev.layover.setup.app;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.project.model.Model;
import dev.layover.project.model.ModelTable;
import dev.layover.project.yaml.YamlText;
import dev.layover.run.RefusedException;
import dev.layover.spi.app.Template;
import dev.layover.text.Json;
import dev.layover.text.Names;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Drafts a definition from an OpenAPI description, by pairing its names with a model's. */
public final class OpenApiDraft {
  /** Matches a list's path: what is before it, its last word, and any ending such as ".json". */
  private static final Pattern LIST = Pattern.compile("(.*/)([\\w-]+)(\\.json|/)?");

  private static final Pattern PARAMETER = Pattern.compile("([\\w-]+)/\\{[^{}]+}|\\{([^{}]+)}");

  private final OpenApi api;
  private final Model model;
  private final Map<String, String> lists = new LinkedHashMap<>();
  private final Set<String> variables = new TreeSet<>();

  private OpenApiDraft(OpenApi api, Model model) {
    this.api = api;
    this.model = model;
    model
        .tables()
        .keySet()
        .forEach(table -> listOf(table).ifPresent(path -> lists.put(table, path)));
  }

  /** With a null {@code modelName}, it takes the model of which the API has most tables. */
  public static DefinitionDraft of(Path file, @Nullable String modelName) {
    OpenApi api = OpenApi.read(file);
    OpenApiDraft best =
        (modelName == null ? Model.NAMES : List.of(modelName))
            .stream()
                .map(name -> new OpenApiDraft(api, Model.named(name)))
                .max(Comparator.comparing(draft -> draft.lists.size()))
                .orElseThrow();
    if (best.lists.isEmpty()) {
      throw new RefusedException(
          "No list in "
              + file
              + " is named like a table of a model.\nWrite the definition by hand: see docs/guides/writing-a-definition.md");
    }
    return best.draft();
  }

  private DefinitionDraft draft() {
    StringBuilder tables = new StringBuilder("\ntables:\n");
    lists.forEach(
        (table, path) -> {
          tables.append("  ").append(table).append(":\n");
          linesOf(requireNonNull(model.tables().get(table)), path)
              .forEach(line -> tables.append("    ").append(line).append('\n'));
          tables.append('\n');
        });
    List<String> head =
        new ArrayList<>(
            List.of(
                "# A draft from an OpenAPI description. Try it with: layover app probe",
                "title: " + YamlText.scalar(api.root().at("/info/title").asText("My application")),
                "model: " + model.name()));
    Optional.of(api.basePath())
        .filter(path -> !path.isEmpty())
        .ifPresent(path -> head.add("path: " + YamlText.scalar(path)));
    if (!variables.isEmpty()) {
      head.add("variables:");
      variables.forEach(name -> head.add("  " + name + ": {about: A part of the API's paths}"));
    }
    signIn().ifPresent(keys -> head.add("connection:\n  " + keys));
    List<String> notes =
        new ArrayList<>(
            List.of("Names were paired by likeness. Check each field, and each list's paging."));
    List<String> missing =
        model.tables().keySet().stream().filter(table -> !lists.containsKey(table)).toList();
    notes.addAll(
        missing.isEmpty()
            ? List.of()
            : List.of(
                "No list is named like these tables of "
                    + model.name()
                    + ": "
                    + String.join(", ", missing)
                    + "."));
    return new DefinitionDraft(
        String.join("\n", head) + "\n" + tables.toString().stripTrailing() + "\n",
        List.copyOf(lists.keySet()),
        notes);
  }

  private Optional<String> signIn() {
    for (JsonNode scheme : api.securitySchemes()) {
      JsonNode flow = scheme.has("flows") ? scheme.at("/flows/authorizationCode") : scheme;
      if (flow.has("authorizationUrl") && flow.has("tokenUrl")) {
        return Optional.of(
            "oauth: {authorize_url: "
                + flow.get("authorizationUrl")
                + ", token_url: "
                + flow.get("tokenUrl")
                + "}");
      }
    }
    return api.securitySchemes().stream()
        .filter(
            scheme ->
                scheme.path("in").asText().equals("header")
                    && !scheme.path("name").asText().equalsIgnoreCase("Authorization"))
        .filter(scheme -> scheme.path("name").asText().matches("(?i).*(key|token).*"))
        .map(scheme -> "token_header: " + Json.write(scheme.path("name").asText() + ": {token}"))
        .findFirst();
  }

  /** Prefers a list that records can be added to, and then the one with the shortest path. */
  private Optional<String> listOf(String table) {
    // An API that has both labels and tags means something else by its tags.
    return (table.equals("tags") ? List.of("labels", table) : UsualNames.of(table))
        .stream()
            .flatMap(
                name ->
                    api.paths().stream()
                        .filter(
                            path ->
                                LIST.matcher(path).matches()
                                    && Names.loose(LIST.matcher(path).replaceFirst("$2"))
                                        .equals(Names.loose(name)))
                        .filter(
                            path ->
                                !lists.containsValue(path)
                                    && recordsIn(api.reply(api.operation(path, "get"))).isPresent())
                        .sorted(
                            Comparator.<String, Boolean>comparing(
                                    path -> api.operation(path, "post").isMissingNode())
                                .thenComparing(path -> Template.namesIn(path).count())
                                .thenComparing(String::length)))
            .findFirst();
  }

  /**
   * Returns the member that has a reply's list, or "" for a bare list, with the records' schema.
   */
  private Optional<Map.Entry<String, JsonNode>> recordsIn(JsonNode reply) {
    return Stream.concat(Stream.of(Map.entry("", reply)), api.members(reply).entrySet().stream())
        .filter(member -> !api.members(member.getValue().path("items")).isEmpty())
        .map(member -> Map.entry(member.getKey(), member.getValue().path("items")))
        .findFirst();
  }

  private List<String> linesOf(ModelTable table, String path) {
    JsonNode get = api.operation(path, "get");
    Map.Entry<String, JsonNode> records = recordsIn(api.reply(get)).orElseThrow();
    Set<String> inPath = new LinkedHashSet<>();
    List<String> lines =
        new ArrayList<>(List.of("list: " + Json.write("GET " + respelt(path, table, inPath))));
    lines.addAll(
        records.getKey().isEmpty()
            ? List.of()
            : List.of("records: " + YamlText.scalar(records.getKey())));
    lines.addAll(paging(api.queryParameters(get)));
    String stem = LIST.matcher(path).replaceFirst("$1$2");
    api.paths().stream()
        .filter(other -> other.matches(Pattern.quote(stem) + "/\\{[^{}]+}(\\.json|/)?"))
        .findFirst()
        .ifPresent(
            item ->
                lines.addAll(
                    itemLines(
                        item,
                        respelt(stem, table, inPath)
                            + item.substring(stem.length()).replaceFirst("\\{[^{}]+}", "{id}"))));
    JsonNode body = api.body(api.operation(path, "post"));
    Map<String, JsonNode> outer = api.members(body);
    if (outer.size() == 1 && !api.members(outer.values().iterator().next()).isEmpty()) {
      lines.add("wrap: " + YamlText.scalar(outer.keySet().iterator().next()));
      body = outer.values().iterator().next();
    }
    boolean creates = !api.operation(path, "post").isMissingNode();
    lines.addAll(
        creates
            ? List.of("create: " + Json.write("POST " + respelt(path, table, inPath)))
            : List.of());
    lines.addAll(
        new FieldPairing(api, table, lists.keySet(), records.getValue(), body)
            .lines(inPath, creates));
    return lines;
  }

  private List<String> itemLines(String item, String respelt) {
    String parameter = Template.namesIn(item).reduce((earlier, last) -> last).orElseThrow();
    String doubt =
        parameter.matches("(?i).*id")
            ? ""
            : "  # CHECK: the API calls it {"
                + YamlText.comment(parameter)
                + "}. If that is not the member id, name that member with \"id:\"";
    List<String> lines = new ArrayList<>(List.of("item: " + Json.write(respelt) + doubt));
    Map.of("get", "read", "delete", "delete").entrySet().stream()
        .sorted(Map.Entry.comparingByKey())
        .filter(method -> api.operation(item, method.getKey()).isMissingNode())
        .forEach(method -> lines.add(method.getValue() + ": none"));
    if (api.operation(item, "patch").isMissingNode()) {
      lines.add(api.operation(item, "put").isMissingNode() ? "update: none" : "update_method: put");
    }
    return lines;
  }

  private static List<String> paging(List<String> parameters) {
    List<String> lines = new ArrayList<>();
    Stream.of("page", "offset", "cursor")
        .filter(parameters::contains)
        .findFirst()
        .ifPresent(style -> lines.add("paging: " + style));
    Stream.of("per_page", "limit", "page_size", "pageSize")
        .filter(parameters::contains)
        .findFirst()
        .ifPresent(size -> lines.add("size_parameter: " + size));
    return lines;
  }

  /** Makes each parameter of a path the reference to the list before it, or else a variable. */
  private String respelt(String path, ModelTable table, Set<String> inPath) {
    return PARAMETER
        .matcher(path)
        .replaceAll(
            parameter -> {
              String before = requireNonNullElse(parameter.group(1), "");
              Optional<String> column =
                  table.types().keySet().stream()
                      .filter(
                          name ->
                              table
                                  .referredBy(name)
                                  .filter(other -> !other.equals(table.name()))
                                  .map(lists::get)
                                  .filter(
                                      list -> LIST.matcher(list).replaceFirst("$2").equals(before))
                                  .isPresent())
                      .filter(
                          any ->
                              path.startsWith("/", parameter.end())
                                  && !path.startsWith("/{", parameter.end()))
                      .findFirst();
              String name =
                  column.orElseGet(
                      () ->
                          Names.snake(Template.namesIn(parameter.group()).findFirst().orElseThrow())
                              .replaceFirst("^id$", "owner_key"));
              (column.isPresent() ? inPath : variables).add(name);
              return Matcher.quoteReplacement(
                  (before.isEmpty() ? "" : before + "/") + "{" + name + "}");
            });
  }
}
