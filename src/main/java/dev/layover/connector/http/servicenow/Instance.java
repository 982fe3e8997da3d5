package dev.layover.connector.http.servicenow;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.connector.Endpoint;
import dev.layover.connector.call.UnansweredException;
import dev.layover.connector.http.Call;
import dev.layover.connector.http.Http;
import dev.layover.connector.http.PageSize;
import dev.layover.connector.http.Reply;
import dev.layover.connector.http.Site;
import dev.layover.run.RefusedException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads an instance's records. Safe for any thread. */
final class Instance {
  static final String SYS_ID = "sys_id";
  static final String ATTACHMENTS = "/api/now/attachment";
  static final String JOURNAL = "sys_journal_field";

  final Http http;
  final Dictionary dictionary = new Dictionary(this);

  Instance(Endpoint endpoint) {
    http = new Http(endpoint, "/oauth_token.do", "Instance Hibernating page");
  }

  static String path(String table) {
    return "/api/now/table/" + Site.segment(table);
  }

  /** Stored values, in UTC, with references as bare ids. */
  URI at(String path) {
    return http.site()
        .at(path, "sysparm_display_value", "false", "sysparm_exclude_reference_link", "true");
  }

  URI record(String table, String sysId) {
    return at(path(table) + "/" + Site.segment(sysId));
  }

  /** Null if it is absent, or hidden. */
  @Nullable JsonNode get(URI record) {
    JsonNode result = http.fetch(record).path("result");
    return result.isObject() ? result : null;
  }

  /**
   * The records that have one of some values in a field. An instance drops a condition that it does
   * not understand, so each is checked.
   */
  List<JsonNode> having(String path, String field, List<String> values) {
    return having(path, field, values, new AtomicLong());
  }

  /** The same, and adds to a count those that access rules hide. */
  List<JsonNode> having(String path, String field, List<String> values, AtomicLong hidden) {
    List<JsonNode> found = new ArrayList<>();
    long unseen =
        each(
            path,
            String.join("^OR", EncodedQuery.oneOf(field, values)),
            "",
            PageSize.few(),
            record -> !values.contains(record.path(field).asText()) || found.add(record));
    hidden.addAndGet(unseen);
    return found;
  }

  /**
   * Passes on records in the order of their ids, while the receiver returns true. Access rules
   * apply after the limit, so a page may be short or empty with more to come: only the count tells.
   * Returns how many records they hid.
   */
  long each(String path, String query, String after, PageSize size, Predicate<JsonNode> receiver) {
    String last = after;
    long offset = 0;
    long unseen = 0;
    for (boolean counts = true, first = true; ; first = false) {
      String from =
          (query.isEmpty() ? "" : query + "^")
              + (last.isEmpty() ? "" : SYS_ID + ">" + last.replace("^", "^^") + "^")
              + "ORDERBY"
              + SYS_ID;
      Reply reply =
          page(
              Site.with(
                  Site.with(
                      Site.with(at(path), "sysparm_query", from),
                      "sysparm_offset",
                      Long.toString(offset)),
                  "sysparm_no_count",
                  Boolean.toString(!counts)),
              size);
      int asked = size.rows();
      List<JsonNode> records = reply.json().path("result").valueStream().toList();
      unseen += (first ? reply.total().orElse(0L) : 0) - records.size();
      for (JsonNode record : records) {
        if (record.path(SYS_ID).asText().isEmpty() || record.path(SYS_ID).asText().equals(last)) {
          throw new RefusedException(
              "\""
                  + http.endpoint().name()
                  + "\" does not page "
                  + path
                  + " by sys_id.\nCheck that it is a table, and that the user may read its sys_id.");
        }
        if (!receiver.test(record)) {
          return 0;
        }
      }
      boolean isLast =
          records.isEmpty()
              ? reply.next().isEmpty() && offset + asked >= reply.total().orElse(0L)
              : reply.total().filter(total -> total == records.size()).isPresent()
                  && offset == 0
                  && records.size() < asked;
      if (counts && isLast) {
        return Math.max(0, unseen);
      }
      offset = !records.isEmpty() ? 0 : counts ? offset + asked : offset;
      last = records.isEmpty() ? last : records.get(records.size() - 1).path(SYS_ID).asText();
      counts = records.size() < asked;
      size.fit(records.size(), reply.size());
    }
  }

  /**
   * A transaction that runs out of time still says 200, with broken JSON or an error beside part of
   * the result.
   */
  private Reply page(URI uri, PageSize size) {
    return http.patiently(
        () -> {
          while (true) {
            Reply reply;
            try {
              reply =
                  http.plainly(
                      Call.get(Site.with(uri, "sysparm_limit", Integer.toString(size.rows()))));
            } catch (UnansweredException e) {
              size.shrink();
              throw e;
            }
            JsonNode result = reply.json().path("result");
            if (!reply.isOk()) {
              throw new RefusedException(
                  "\""
                      + http.endpoint().name()
                      + "\" answers a read of "
                      + uri.getPath()
                      + " with "
                      + reply.summary()
                      + "\nCheck that its user may read that table.");
            }
            if (result.isArray()
                && !reply.json().has("error")
                && result.valueStream().allMatch(JsonNode::isObject)) {
              return reply;
            }
            if (!size.shrink()) {
              if (reply.size() < 0) {
                throw http.unreadable(reply);
              }
              throw new UnansweredException(
                  0,
                  "its reply to "
                      + uri.getPath()
                      + " is cut off, or is no JSON"
                      + (reply.complaint().isEmpty() ? "" : ": " + reply.complaint()));
            }
          }
        });
  }
}
