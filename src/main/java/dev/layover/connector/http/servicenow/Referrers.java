package dev.layover.connector.http.servicenow;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.connector.Dependent;
import dev.layover.connector.Held;
import dev.layover.connector.RejectedException;
import dev.layover.connector.Table;
import dev.layover.connector.http.PageSize;
import dev.layover.connector.http.Site;
import dev.layover.text.Json;
import dev.layover.text.Words;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds what refers to a table's records, in any table of the instance: deleting a record would
 * clear those references, or delete their records. Safe for any thread.
 */
final class Referrers {
  /** An instance makes their rows by itself, for a task or a user. */
  private static final Pattern BOOKKEEPING =
      Pattern.compile("task_sla|cmn_notif_(device|message)|sys_user_preference");

  /** A reference field, and the column whose value it holds. */
  private record Link(String table, String field, String key) {}

  private final Instance instance;
  private final Table table;
  private @Nullable List<Link> links;

  Referrers(Instance instance, Table table) {
    this.instance = instance;
    this.table = table;
  }

  /** Throws a {@link RejectedException} if another record refers to this one. */
  void requireNone(Held record) {
    JsonNode values = record.json().isEmpty() ? Json.object() : Json.read(record.json());
    for (Link link : links()) {
      String key =
          link.key().equals(Instance.SYS_ID)
              ? record.resultId()
              : values.path(link.key()).asText("");
      if (!key.isEmpty()
          && any(
              link,
              EncodedQuery.oneOf(link.field(), List.of(key)).get(0),
              other ->
                  other.path(link.field()).asText(key).equalsIgnoreCase(key)
                      && !other.path(Instance.SYS_ID).asText().equals(record.resultId()))) {
        throw new RejectedException(Dependent.referredBy(link.table()));
      }
    }
  }

  /**
   * Most of an instance's reference fields are never used, and are not asked about for each record.
   */
  private synchronized List<Link> links() {
    if (links == null) {
      List<Link> all =
          instance
              .having(
                  Instance.path("sys_dictionary"),
                  "reference",
                  instance.dictionary.describe(table.name()).orElseThrow().lineage())
              .stream()
              .filter(
                  entry ->
                      entry.path("internal_type").asText().equals("reference")
                          && !entry.path("active").asText().equals("false"))
              .map(
                  entry ->
                      new Link(
                          entry.path("name").asText(),
                          entry.path("element").asText(),
                          Dictionary.referenceKey(entry)))
              .filter(
                  link ->
                      link.table().matches("\\w+")
                          && link.field().matches("\\w+")
                          && !BOOKKEEPING.matcher(link.table()).matches())
              .toList();
      List<String> closed =
          all.stream()
              .map(Link::table)
              .distinct()
              .filter(name -> !instance.mayRead(name))
              .sorted()
              .toList();
      if (!closed.isEmpty()) {
        instance
            .http
            .endpoint()
            .audience()
            .notes()
            .accept(
                "Layover cannot see whether these tables refer to the records of "
                    + table.name()
                    + " that it deletes, because the user may not read them: "
                    + Words.brief(String.join(", ", closed), 500)
                    + ".");
      }
      links =
          all.stream()
              .filter(
                  link ->
                      !closed.contains(link.table())
                          && any(link, link.field() + "ISNOTEMPTY", other -> true))
              .toList();
    }
    return links;
  }

  /** A record that is counted and hidden may be one too. */
  private boolean any(Link link, String query, Predicate<JsonNode> test) {
    AtomicBoolean found = new AtomicBoolean();
    long hidden =
        instance.pages(
            Site.with(
                instance.at(Instance.path(link.table())),
                "sysparm_fields",
                Instance.SYS_ID + "," + link.field()),
            query,
            "",
            PageSize.few(),
            records -> {
              found.set(records.stream().anyMatch(test));
              return !found.get();
            });
    return found.get() || hidden > 0;
  }
}
