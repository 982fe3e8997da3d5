package dev.layover.testing.api;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.text.Digest;
import dev.layover.text.Json;
import dev.layover.value.DateTimes;
import java.math.BigDecimal;
import java.net.URI;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A ServiceNow instance: its Table, Batch and Attachment APIs, with users, groups and incidents.
 * The .md files named are those of ServiceNow's documentation, in its repository ServiceNowDocs.
 */
public final class NowSimulator extends Simulator {
  /** Records that access rules take out of a page after it has been cut. */
  public volatile Predicate<JsonNode> hidden = record -> false;

  /** A page of more rows runs out of time. */
  public volatile int longestPage = Integer.MAX_VALUE;

  /** The rest of a batch is left unserviced. */
  public volatile int longestBatch = Integer.MAX_VALUE;

  public volatile boolean givesHashes = true;
  public volatile boolean cutsUploads;
  public volatile boolean hibernates;

  /** Sorting and {@code >} are ignored, as query-acl-rule.md says of a query_range rule. */
  public volatile boolean ignoresRanges;

  /** Records of other domains. c_TableAPI.md: only sysparm_query_no_domain shows them. */
  public volatile Predicate<JsonNode> inOtherDomain = record -> false;

  /** c_TableAPI.md: that parameter is only for users with the role query_no_domain_table_api. */
  public volatile boolean mayCrossDomains;

  /** Tables that the user may not read. */
  public final Set<String> closed = ConcurrentHashMap.newKeySet();

  /** Fields that are not plain text. */
  public final NowFieldRules rules = new NowFieldRules(this::table);

  private final Map<String, NavigableMap<String, ObjectNode>> tables = new HashMap<>();
  private final Map<String, byte[]> bytes = new HashMap<>();
  private final Map<String, Map<String, JsonNode>> fields = new HashMap<>();
  private final Random random = new Random(7);
  private long clock;

  public NowSimulator() {
    define(
        "sys_user",
        "",
        "user_name string 40",
        "name string 100",
        "email string 100",
        "active boolean",
        "manager reference sys_user");
    define("sys_user_group", "", "name string 80");
    define(
        "task",
        "",
        "number string 40",
        "short_description string 160",
        "description string 4000",
        "priority integer",
        "opened_at glide_date_time",
        "time_worked glide_duration",
        "company reference core_company",
        "comments journal_input",
        "work_notes journal_input");
    define("incident", "task", "caller_id reference sys_user");
    start();
  }

  /**
   * Each field is its name, its type, its length or the table that it refers to, and perhaps one
   * more column of its dictionary entry, as in {@code attributes:scale=4}.
   */
  public synchronized void define(String table, String parent, String... described) {
    table("sys_db_object")
        .put(
            "o_" + table,
            Json.object()
                .put("sys_id", "o_" + table)
                .put("name", table)
                .put("super_class", parent.isEmpty() ? "" : "o_" + parent));
    Map<String, JsonNode> own = new LinkedHashMap<>(fields.getOrDefault(parent, Map.of()));
    Stream<String> system =
        parent.isEmpty()
            ? Stream.of("sys_id GUID 32", "sys_updated_on glide_date_time", "sys_mod_count integer")
            : Stream.empty();
    Stream.of(Stream.of(" collection"), system, Stream.of(described))
        .flatMap(each -> each)
        .map(each -> (each + "   ").split(" ", -1))
        .forEach(
            words -> {
              ObjectNode entry =
                  Json.object()
                      .put("sys_id", newId())
                      .put("name", table)
                      .put("element", words[0])
                      .put("internal_type", words[1])
                      .put("active", "true")
                      .put("max_length", words[2].matches("\\d+") ? words[2] : "40")
                      .put("reference", words[1].equals("reference") ? words[2] : "");
              if (words[3].contains(":")) {
                entry.put(words[3].split(":", -1)[0], words[3].split(":", -1)[1]);
              }
              table("sys_dictionary").put(entry.get("sys_id").asText(), entry);
              own.put(words[0], entry);
            });
    own.remove("");
    fields.put(table, own);
  }

  /** A table's records themselves. */
  public synchronized List<ObjectNode> all(String table) {
    return List.copyOf(table(table).values());
  }

  public synchronized byte[] bytesOf(JsonNode attachment) {
    return bytes.get(attachment.get("sys_id").asText());
  }

  public synchronized ObjectNode add(String table, JsonNode values) {
    return add(table, values, true);
  }

  private ObjectNode add(String table, JsonNode values, boolean asDisplayed) {
    ObjectNode record = Json.object();
    fields.get(table).keySet().forEach(name -> record.put(name, ""));
    record.put("sys_id", values.path("sys_id").asText(newId())).put("sys_mod_count", "0");
    if (record.has("number")) {
      record.put("number", "INC" + (1_000 + table(table).size()));
    }
    table(table).put(record.get("sys_id").asText(), record);
    return change(table, record, values, asDisplayed);
  }

  /** Unknown and sys_ fields are ignored, and a journal field gains an entry. */
  public synchronized ObjectNode change(String table, ObjectNode record, JsonNode values) {
    return change(table, record, values, true);
  }

  private ObjectNode change(String table, ObjectNode record, JsonNode values, boolean asDisplayed) {
    String now = DateTimes.print(LocalDateTime.of(2025, 1, 1, 0, 0).plusSeconds(clock++));
    values.properties().stream()
        .filter(
            value ->
                fields.get(table).containsKey(value.getKey()) && !value.getKey().startsWith("sys_"))
        .forEach(
            value -> {
              JsonNode field = fields.get(table).get(value.getKey());
              String text = value.getValue().asText("");
              if (field.get("internal_type").asText().startsWith("journal")) {
                String id = newId();
                table("sys_journal_field")
                    .put(
                        id,
                        Json.object()
                            .put("sys_id", id)
                            .put("element_id", record.get("sys_id").asText())
                            .put("element", value.getKey())
                            .put("value", text.strip())
                            .put("sys_created_on", now)
                            .put("sys_created_by", USER));
              } else {
                rules.store(record, field, text, asDisplayed);
              }
            });
    if (record.has("last_name")) {
      record.put(
          "name",
          (record.get("first_name").asText() + " " + record.get("last_name").asText()).strip());
    }
    return record
        .put("sys_updated_on", now)
        .put("sys_mod_count", Integer.toString(record.get("sys_mod_count").asInt() + 1));
  }

  @Override
  protected String type() {
    return "servicenow";
  }

  @Override
  protected Answer handle(Asked asked) {
    if (hibernates) {
      return Answer.of(200, "<html><title>Instance Hibernating page</title></html>");
    }
    if (asked.is("POST", "/api/now/v1/batch")) {
      return batch(asked);
    }
    if (asked.is("POST", "/api/now/attachment/file")) {
      return upload(asked);
    }
    boolean files = asked.part(2).equals("attachment");
    assertThat(files || asked.query().get("sysparm_exclude_reference_link").equals("true"))
        .isTrue();
    String name = files ? "sys_attachment" : asked.part(3);
    boolean asDisplayed = "true".equals(asked.query().get("sysparm_input_display_value"));
    if (closed.contains(name)) {
      return failure(403, "User Not Authorized");
    }
    if (name.equals("sys_user_has_role")) {
      return result(
          200,
          mayCrossDomains ? List.of(Map.of("role.name", "query_no_domain_table_api")) : List.of());
    }
    if (asked.path().split("/", -1).length == (files ? 4 : 5)) {
      if (asked.method().equals("GET")) {
        return page(name, asked.query());
      }
      if (table(name).containsKey(asked.json().path("sys_id").asText())) {
        return failure(403, "Operation Failed");
      }
      return asked.json().toString().contains("forbidden")
          ? failure(403, "A business rule finds a forbidden word")
          : result(201, shown(name, add(name, asked.json(), asDisplayed), asked.query()));
    }
    String id = asked.part(files ? 3 : 4);
    ObjectNode record = table(name).get(id);
    if (record == null || hidden.test(record)) {
      return failure(404, "No Record found");
    }
    if (asked.method().equals("DELETE")) {
      table(name).remove(id);
      // t_CascadeDeleteRules.md: by default a reference to a deleted record is cleared.
      fields.forEach(
          (other, own) ->
              own.values().stream()
                  .filter(field -> field.get("internal_type").asText().equals("reference"))
                  .map(field -> field.get("element").asText())
                  .forEach(
                      field ->
                          table(other).values().stream()
                              .filter(each -> each.path(field).asText().equals(id))
                              .forEach(each -> each.put(field, ""))));
      return Answer.of(204, "");
    }
    if (asked.method().equals("PATCH")) {
      return result(
          200,
          name.equals("sys_journal_field")
              ? record.setAll((ObjectNode) asked.json())
              : shown(name, change(name, record, asked.json(), asDisplayed), asked.query()));
    }
    return asked.path().endsWith("/file")
        ? Answer.of(200, bytes.get(id))
        : result(200, shown(name, record, asked.query()));
  }

  private ObjectNode shown(String table, ObjectNode record, Map<String, String> query) {
    return rules.shown(record, fields.getOrDefault(table, Map.of()).values(), query);
  }

  private Answer page(String name, Map<String, String> query) {
    int limit = Integer.parseInt(query.getOrDefault("sysparm_limit", "10000"));
    String encoded = query.getOrDefault("sysparm_query", "");
    assertThat(encoded).doesNotContain("javascript:", "^NQ");
    List<String[]> conditions =
        Stream.of(encoded.replaceFirst("\\^?ORDERBYsys_id$", "").split("\\^(?!OR)", -1))
            .filter(each -> !each.isEmpty() && !(ignoresRanges && each.contains(">")))
            .map(each -> each.split("\\^OR", -1))
            .toList();
    boolean allDomains = mayCrossDomains && "true".equals(query.get("sysparm_query_no_domain"));
    List<ObjectNode> found =
        (ignoresRanges ? table(name).descendingMap() : table(name))
            .values().stream()
                .filter(record -> allDomains || !inOtherDomain.test(record))
                .filter(
                    record ->
                        conditions.stream()
                            .allMatch(any -> Stream.of(any).anyMatch(one -> holds(record, one))))
                .toList();
    List<Object> page =
        new ArrayList<>(
            found.stream()
                .skip(Long.parseLong(query.getOrDefault("sysparm_offset", "0")))
                .limit(limit)
                .filter(hidden.negate())
                .map(record -> shown(name, record, query))
                .toList());
    // c_TableAPI.md has the parameter, and PySNC's client.py always sends it for large queries.
    // The length at which a real instance gives up is not published.
    if (encoded.length() > 1_000
        && found.size() >= limit
        && !"true".equals(query.get("sysparm_suppress_pagination_header"))) {
      return failure(400, "Pagination not supported");
    }
    // PySNC's record.py keeps parameters of over 10,000 characters out of the URL, as "the approx
    // limit". ServiceNow's KB0826932 gives the answer to a URL that is too long.
    if (query.entrySet().stream().map(Object::toString).collect(joining("&")).length() > 10_000) {
      return Answer.of(400, "<html>Request header is too large</html>");
    }
    if (page.size() > longestPage) {
      return Answer.of(
          200,
          Map.of(
              "result",
              List.of(page.get(0), ""),
              "error",
              Map.of("message", "Transaction cancelled: maximum execution time exceeded")));
    }
    return "true".equals(query.get("sysparm_no_count"))
        ? result(200, page)
        : Answer.of(200, Map.of("result", page), "X-Total-Count", Integer.toString(found.size()));
  }

  /** A condition on a field that is not there is dropped. */
  private static boolean holds(JsonNode record, String condition) {
    Matcher parts =
        Pattern.compile("(?s)([a-z_0-9]+)(ISEMPTY|ISNOTEMPTY|STARTSWITH|IN|[<>]=?|=)(.*)")
            .matcher(condition);
    assertThat(parts.matches()).as(condition).isTrue();
    String value = record.path(parts.group(1)).asText().toLowerCase(Locale.ROOT);
    String given = parts.group(3).toLowerCase(Locale.ROOT);
    boolean numbers =
        !parts.group(1).equals("sys_id")
            && Stream.of(value, given).allMatch(text -> text.matches("-?[\\d.]+"));
    int order =
        numbers ? new BigDecimal(value).compareTo(new BigDecimal(given)) : value.compareTo(given);
    return !record.has(parts.group(1))
        || switch (parts.group(2)) {
          case "ISEMPTY" -> value.isEmpty();
          case "ISNOTEMPTY" -> !value.isEmpty();
          case "STARTSWITH" -> value.startsWith(given);
          case "IN" -> List.of(given.split(",", -1)).contains(value);
          default ->
              !value.isEmpty() && parts.group(2).contains(order < 0 ? "<" : order > 0 ? ">" : "=");
        };
  }

  private Answer upload(Asked asked) {
    Map<String, String> query = asked.query();
    if (!table(query.get("table_name")).containsKey(query.get("table_sys_id"))
        || asked.header("Content-Type").isEmpty()) {
      return failure(404, "No Record found");
    }
    byte[] content =
        cutsUploads ? Arrays.copyOf(asked.body(), asked.body().length / 2) : asked.body();
    return result(201, attach(query, content, asked.header("Content-Type")));
  }

  public synchronized ObjectNode attach(Map<String, String> query, byte[] content, String type) {
    String id = newId();
    ObjectNode file =
        Json.object()
            .put("sys_id", id)
            .put("content_type", type)
            .put("size_bytes", Integer.toString(content.length))
            .put("hash", givesHashes ? Digest.of(content) : "");
    query.forEach(file::put);
    bytes.put(id, content);
    table("sys_attachment").put(id, file);
    return file;
  }

  private Answer batch(Asked asked) {
    ObjectNode reply = Json.object();
    ArrayNode serviced = reply.putArray("serviced_requests");
    ArrayNode unserviced = reply.putArray("unserviced_requests");
    for (JsonNode item : asked.json().get("rest_requests")) {
      URI uri = URI.create(item.get("url").asText());
      if (serviced.size() >= longestBatch) {
        unserviced.add(item.get("id"));
        continue;
      }
      Answer answer =
          handle(
              new Asked(
                  item.get("method").asText(),
                  uri.getRawPath(),
                  form(uri.getRawQuery()),
                  asked.headers(),
                  Base64.getDecoder().decode(item.get("body").asText())));
      serviced
          .insertObject(0)
          .put("id", item.get("id").asText())
          .put("status_code", answer.status())
          .put("body", Base64.getEncoder().encodeToString(answer.body()));
    }
    return Answer.of(200, reply);
  }

  private NavigableMap<String, ObjectNode> table(String name) {
    return tables.computeIfAbsent(name, same -> new TreeMap<>());
  }

  private String newId() {
    return Digest.of(origin() + random.nextLong()).substring(0, 32);
  }

  private static Answer result(int status, Object result) {
    return Answer.of(status, Map.of("result", result));
  }

  private static Answer failure(int status, String message) {
    return Answer.of(status, Map.of("error", Map.of("message", message), "status", "failure"));
  }
}
