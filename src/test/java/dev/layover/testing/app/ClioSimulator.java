package dev.layover.testing.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.atlassian.oai.validator.OpenApiInteractionValidator;
import com.atlassian.oai.validator.model.SimpleRequest;
import com.atlassian.oai.validator.model.SimpleResponse;
import com.atlassian.oai.validator.report.LevelResolver;
import com.atlassian.oai.validator.report.ValidationReport;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.project.yaml.TextFiles;
import dev.layover.testing.PublicData;
import dev.layover.testing.api.Simulator;
import dev.layover.text.Json;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Clio's API, as its OpenAPI description has it. A library validates every request and every reply
 * against that description, and {@link #close} fails if any did not conform.
 */
public final class ClioSimulator extends Simulator {
  private static final String API = "/api/v4";
  private static final String TOKEN = "token-of-the-firm";
  private static final int PAGE = 25;

  /** Where the description contradicts itself, and the simulator follows its prose. */
  private static final Pattern CONTRADICTIONS =
      Pattern.compile(
          // A note's contact and matter are each "required only if the type" is theirs, and both
          // are listed as required.
          "(?s)POST /api/v4/notes.json .*missing required properties \\(\\[\"(contact|matter)\"]\\).*"
              // A phone is written as Home or Mobile, and the enum for reading it lacks both.
              + "|.*response.body.schema.enum: \\[Path '[^']*/phone_numbers/\\d+/name'].*"
              // A custom field value's id is "a composite value" such as text_line-1, and its type
              // is integer.
              + "|PATCH .*schema.type: \\[Path '/data/custom_field_values/0/id'].*");

  private static OpenApiInteractionValidator validator;

  public final ClioRecords records = new ClioRecords();
  private final Map<String, byte[]> bytes = new HashMap<>();
  private final List<String> violations = new CopyOnWriteArrayList<>();

  public ClioSimulator() {
    load();
    wantsPassword = false;
    start();
  }

  public void addUser(String name, String email) {
    records.add("users", Json.object().put("name", name).put("email", email));
  }

  @Override
  public String connection(String keys) {
    return super.connection("token: " + TOKEN + (keys.isEmpty() ? "" : ", " + keys));
  }

  @Override
  public String url() {
    return "clio+" + origin().replace("//", "//" + TOKEN + "@");
  }

  @Override
  public void close() {
    super.close();
    assertThat(violations.stream().distinct().toList()).isEmpty();
  }

  @Override
  protected String type() {
    return "clio";
  }

  @Override
  protected Answer handle(Asked asked) {
    // The bucket that put_url and a download's redirect lead to is no part of the description.
    if (asked.is("PUT", "/bucket/.*")) {
      assertThat(asked.header("x-amz-server-side-encryption")).isEqualTo("AES256");
      bytes.put(asked.part(1), asked.body());
      return Answer.of(200, "");
    }
    if (asked.is("GET", "/bucket/.*")) {
      return Answer.of(200, bytes.get(asked.part(1)));
    }
    if (!asked.path().startsWith(API + "/") || asked.path().equals(API + "/")) {
      return failure(404, "NotFound");
    }
    Answer answer =
        asked.header("Authorization").equals("Bearer " + TOKEN)
            ? answer(asked)
            : failure(401, "UnauthorizedError");
    validate(asked, answer);
    return answer;
  }

  private Answer answer(Asked asked) {
    String kind = asked.part(2).replace(".json", "");
    if (asked.path().split("/", -1).length == 4) {
      return asked.method().equals("GET")
          ? list(kind, asked)
          : show(201, records.add(kind, asked.json().get("data")), asked);
    }
    String key = asked.part(3).replace(".json", "");
    long id = key.equals("who_am_i") ? records.of(kind).firstKey() : Long.parseLong(key);
    ObjectNode record = records.of(kind).get(id);
    if (record == null) {
      return failure(404, "NotFound");
    }
    ObjectNode version =
        kind.equals("documents") ? record.withObjectProperty("latest_document_version") : null;
    if (asked.path().endsWith("/download.json")) {
      return Answer.of(303, "", "Location", origin() + "/bucket/" + version.get("uuid").asText());
    }
    if (asked.method().equals("DELETE")) {
      records.remove(kind, id);
      return Answer.of(204, "");
    }
    if (asked.method().equals("PATCH") && version != null) {
      version
          .put("size", bytes.get(asked.json().at("/data/uuid").asText()).length)
          .set("fully_uploaded", asked.json().at("/data/fully_uploaded"));
    } else if (asked.method().equals("PATCH")) {
      records.change(kind, record, asked.json().get("data"));
    }
    return show(200, record, asked);
  }

  private Answer show(int status, ObjectNode record, Asked asked) {
    ObjectNode shown = record.deepCopy();
    if (shown.path("latest_document_version") instanceof ObjectNode version) {
      version.put("put_url", origin() + "/bucket/" + version.get("uuid").asText());
      version
          .putArray("put_headers")
          .addObject()
          .put("name", "x-amz-server-side-encryption")
          .put("value", "AES256");
    }
    return json(status, Map.of("data", only(shown, fieldsOf(asked))));
  }

  private Answer list(String kind, Asked asked) {
    long after = Long.parseLong(asked.query().getOrDefault("page_token", "0"));
    List<Map.Entry<Long, ObjectNode>> rest =
        records.of(kind).tailMap(after, false).entrySet().stream()
            .filter(entry -> isListed(kind, entry.getValue(), asked.query()))
            .toList();
    ObjectNode page = Json.object();
    page.putArray("data")
        .addAll(
            rest.stream()
                .limit(PAGE)
                .map(entry -> only(entry.getValue(), fieldsOf(asked)))
                .toList());
    if (rest.size() > PAGE) {
      Map<String, String> query = new TreeMap<>(asked.query());
      query.put("page_token", rest.get(PAGE - 1).getKey().toString());
      String next =
          query.entrySet().stream()
              .map(pair -> pair.getKey() + "=" + URLEncoder.encode(pair.getValue(), UTF_8))
              .collect(joining("&"));
      page.putObject("meta").putObject("paging").put("next", origin() + asked.path() + "?" + next);
    }
    return json(200, page);
  }

  private boolean isListed(String kind, JsonNode record, Map<String, String> query) {
    if (kind.equals("documents")
        && !record.at("/latest_document_version/fully_uploaded").asBoolean()
        && !query.containsKey("show_uncompleted")) {
      return false;
    }
    if ("descendants".equals(query.get("scope"))) {
      JsonNode parent = record.at("/parent/id");
      return parent.asText().equals(query.get("parent_id"))
          || (parent.isNumber() && isListed(kind, records.of(kind).get(parent.asLong()), query));
    }
    return query.entrySet().stream()
        .filter(filter -> filter.getKey().matches("type|\\w+_id"))
        .allMatch(
            filter ->
                record
                    .at("/" + filter.getKey().replaceFirst("_id$", "/id"))
                    .asText()
                    .equals(filter.getValue()));
  }

  /** Without "fields", Clio gives only the id and the etag. */
  private static String fieldsOf(Asked asked) {
    return asked.query().getOrDefault("fields", "id");
  }

  /** The description allows no null, so a member that has none is left out. */
  private static JsonNode only(JsonNode value, String fields) {
    if (value.isArray()) {
      return Json.object()
          .arrayNode()
          .addAll(value.valueStream().map(item -> only(item, fields)).toList());
    }
    ObjectNode shown = Json.object();
    for (MatchResult field :
        Pattern.compile("(\\w+)(?:\\{([^{}]*)})?").matcher(fields).results().toList()) {
      JsonNode member = value.path(field.group(1));
      if (member.isContainerNode()) {
        shown.set(
            field.group(1),
            only(member, requireNonNullElse(field.group(2), "id,option,name,value")));
      } else if (!member.isNull() && !member.isMissingNode()) {
        shown.set(field.group(1), member);
      }
    }
    return shown;
  }

  private void validate(Asked asked, Answer answer) {
    SimpleRequest.Builder request = new SimpleRequest.Builder(asked.method(), asked.path());
    asked.query().forEach(request::withQueryParam);
    if (asked.body().length > 0) {
      request.withContentType(asked.header("Content-Type")).withBody(asked.body());
    }
    SimpleResponse.Builder response = SimpleResponse.Builder.status(answer.status());
    if (answer.body().length > 0) {
      response.withContentType(answer.headers().get("Content-Type")).withBody(answer.body());
    }
    validator.validate(request.build(), response.build()).getMessages().stream()
        .filter(message -> message.getLevel() == ValidationReport.Level.ERROR)
        .map(
            message ->
                asked.method()
                    + " "
                    + asked.path().replaceAll("/\\d+", "/N")
                    + " "
                    + message.getKey()
                    + ": "
                    + message.getMessage()
                    + message.getNestedMessages())
        .filter(CONTRADICTIONS.asMatchPredicate().negate())
        .forEach(violations::add);
  }

  private static Answer failure(int status, String type) {
    return json(status, Map.of("error", Map.of("type", type, "message", type)));
  }

  private static Answer json(int status, Object body) {
    return Answer.of(status, body, "Content-Type", "application/json; charset=utf-8");
  }

  /**
   * A query parameter that the description lacks is an error. A member that it lacks is one too,
   * except a list's "meta".
   */
  private static synchronized void load() {
    Path description = PublicData.folder("clio").resolve("openapi.json");
    if (validator == null) {
      ObjectNode root = (ObjectNode) Json.read(TextFiles.read(description));
      // The library refuses a description that has a tag twice.
      root.remove("tags");
      root.at("/components/schemas")
          .forEachEntry(
              (name, schema) -> {
                if (name.endsWith("_List")) {
                  ((ObjectNode) schema).withObjectProperty("properties").putObject("meta");
                }
              });
      validator =
          OpenApiInteractionValidator.createForInlineApiSpecification(root.toString())
              .withResolveCombinators(true)
              .withLevelResolver(
                  LevelResolver.create()
                      .withLevel(
                          "validation.request.parameter.query.unexpected",
                          ValidationReport.Level.ERROR)
                      .build())
              .build();
    }
  }
}
