package dev.layover.connector.http.servicenow;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.Codes;
import dev.layover.connector.Dependent;
import dev.layover.connector.Held;
import dev.layover.connector.Loss;
import dev.layover.connector.Outcome;
import dev.layover.connector.RejectedException;
import dev.layover.connector.Rejection;
import dev.layover.connector.Table;
import dev.layover.connector.call.Index;
import dev.layover.connector.call.Resource;
import dev.layover.connector.call.UnansweredException;
import dev.layover.connector.http.Call;
import dev.layover.connector.http.PageSize;
import dev.layover.connector.http.Reply;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The records of one table. Layover chooses each sys_id, so a creation can be repeated and never
 * makes two.
 */
final class NowRecords implements Resource {
  private static final int BATCH_ROWS = 50;
  private static final int MOST_REPEATS = 5;

  private final Instance instance;
  private final Table table;
  private final NowBatch batch;

  NowRecords(Instance instance, Table table, NowBatch batch) {
    this.instance = instance;
    this.table = table;
    this.batch = batch;
  }

  @Override
  public Table table() {
    return table;
  }

  @Override
  public int mostRows() {
    return BATCH_ROWS;
  }

  /**
   * The claim is the body. A record under an id that the row gives can only count as ours if it was
   * not there before.
   */
  @Override
  public ObjectNode claim(ObjectNode values) {
    ObjectNode body = NowValues.body(table, values);
    String kind = body.path("sys_class_name").asText("");
    if (!kind.isEmpty() && !kind.equals(table.name())) {
      throw new RejectedException(
          new Rejection(
              Codes.VALUE_WOULD_CHANGE,
              "it would become a plain " + table.name() + ", and is of the class: \"" + kind + "\"",
              "Move that class as a table of its own, or omit sys_class_name."));
    }
    body.remove("sys_class_name");
    String kept = body.path(Instance.SYS_ID).asText("");
    if (!kept.isEmpty() && read(new Held(kept, ""), false) != null) {
      throw new RejectedException(
          new Rejection(
              Codes.MATCH_FOUND,
              "a record has its sys_id already: \"" + kept + "\"",
              "To take it for this row's, say match: {by: sys_id}."));
    }
    return kept.isEmpty()
        ? body.put(Instance.SYS_ID, UUID.randomUUID().toString().replace("-", ""))
        : body;
  }

  @Override
  public Held create(JsonNode claim, Consumer<Boolean> leaving) {
    return answered(claim, instance.http.plainly(post(claim), leaving));
  }

  @Override
  public List<@Nullable Outcome> createAll(List<JsonNode> claims, Consumer<Boolean> leaving) {
    List<@Nullable Outcome> outcomes = new ArrayList<>();
    Iterator<JsonNode> claim = claims.iterator();
    Set<String> ids = new HashSet<>();
    // Of two rows that keep one id, the second must not take the first's record for its own.
    List<JsonNode> first =
        claims.stream().filter(each -> ids.add(each.path(Instance.SYS_ID).asText())).toList();
    Iterator<NowBatch.Item> items =
        batch.send(first.stream().map(this::post).toList(), first, leaving).iterator();
    leaving.accept(true);
    for (ids.clear(); claim.hasNext(); ) {
      JsonNode each = claim.next();
      if (!ids.add(each.path(Instance.SYS_ID).asText())) {
        outcomes.add(
            new Rejection(
                Codes.MATCH_FOUND,
                "another row has its sys_id: \"" + each.path(Instance.SYS_ID).asText() + "\""));
        continue;
      }
      outcomes.add(outcome(each, items.next()));
    }
    return outcomes;
  }

  private @Nullable Outcome outcome(JsonNode claim, NowBatch.Item item) {
    Reply reply = item.reply();
    try {
      if (reply != null && reply.isOk()) {
        return answered(claim, reply);
      }
      if (item.isUncertain() || (reply != null && reply.status() >= 500)) {
        return null;
      }
      return reply == null || reply.status() == 429
          ? create(claim, out -> {})
          : answered(claim, reply);
    } catch (RejectedException e) {
      return e.rejection();
    } catch (UnansweredException e) {
      return null;
    }
  }

  @Override
  public Optional<Held> settle(JsonNode claim, Loss loss) {
    UnansweredException last = null;
    for (int tries = 0; tries < MOST_REPEATS; tries++) {
      Held found = read(new Held(claim.path(Instance.SYS_ID).asText(), ""), false);
      if (found != null) {
        return Optional.of(found);
      }
      if (loss.way() == Loss.Way.LONG_AGO) {
        return Optional.empty();
      }
      try {
        return Optional.of(create(claim, out -> {}));
      } catch (RejectedException e) {
        // It may be refused because it is there, and hidden from this user.
        throw e.rejection().code().equals("403")
            ? loss.doubt(
                "Its repeat was refused, and "
                    + claim.path(Instance.SYS_ID).asText()
                    + " does not show: "
                    + e.rejection().subject())
            : e;
      } catch (UnansweredException e) {
        last = e;
        instance.http.endpoint().audience().stop().pause(Duration.ofMillis(50L << tries));
      }
    }
    UnansweredException lost = requireNonNull(last);
    return Optional.of(
        instance
            .http
            .await(
                lost.loss(),
                () ->
                    Optional.ofNullable(
                        read(new Held(claim.path(Instance.SYS_ID).asText(), ""), false)))
            .orElseThrow(lost::asRejection));
  }

  @Override
  public @Nullable Held read(Held known, boolean exact) {
    JsonNode record =
        known.resultId().matches("\\.*")
            ? null
            : instance.get(instance.record(table.name(), known.resultId()));
    return record == null ? null : NowValues.held(table, record);
  }

  @Override
  public Held update(Held record, ObjectNode values) {
    if (values.has(Instance.SYS_ID)) {
      throw new RejectedException(
          new Rejection(
              Codes.CANNOT_CHANGE,
              "a sys_id cannot be changed",
              "To create the record anew, set result_id to null."));
    }
    Reply reply =
        instance
            .http
            .write(
                Call.json(
                    "PATCH",
                    instance.record(table.name(), record.resultId()),
                    NowValues.body(table, values)))
            .orReject();
    return reply.json().path("result").has(Instance.SYS_ID)
        ? NowValues.held(table, reply.json().path("result"))
        : requireNonNullElse(read(record, true), record);
  }

  /** An instance would delete its attachments and journal entries with it. */
  @Override
  public void delete(Held record) {
    List<String> id = List.of(record.resultId());
    if (!instance.having(Instance.ATTACHMENTS, "table_sys_id", id).isEmpty()) {
      throw new RejectedException(Dependent.referredBy("sys_attachment"));
    }
    if (!instance.dictionary.describe(table.name()).orElseThrow().journals().isEmpty()
        && !instance.having(Instance.path(Instance.JOURNAL), "element_id", id).isEmpty()) {
      throw new RejectedException(Dependent.referredBy(Instance.JOURNAL));
    }
    instance.http.delete(instance.record(table.name(), record.resultId()));
  }

  @Override
  public List<Held> find(ObjectNode values, boolean ignoreCase) {
    String query =
        NowValues.body(table, values).properties().stream()
            .map(
                field ->
                    EncodedQuery.oneOf(field.getKey(), List.of(field.getValue().asText())).get(0))
            .collect(joining("^"));
    List<Held> found = new ArrayList<>();
    instance.each(
        Instance.path(table.name()),
        query,
        "",
        PageSize.few(),
        record -> {
          Optional.of(NowValues.held(table, record))
              .filter(held -> Index.has(held, values, ignoreCase))
              .ifPresent(found::add);
          return found.size() < 2;
        });
    return found;
  }

  private Call post(JsonNode claim) {
    return Call.json("POST", instance.at(Instance.path(table.name())), claim);
  }

  /** A refusal may be of a repeat, so the record is looked for. */
  private Held answered(JsonNode claim, Reply reply) {
    JsonNode record = reply.json().path("result");
    if (reply.isOk() && record.has(Instance.SYS_ID)) {
      return NowValues.held(table, record);
    }
    Held found =
        reply.status() == 413
            ? null
            : read(new Held(claim.path(Instance.SYS_ID).asText(), ""), false);
    if (found != null) {
      return found;
    }
    reply.orReject();
    throw new RejectedException(
        new Rejection(
            Codes.IN_DOUBT,
            "the instance accepted it, and does not show it: \""
                + claim.path(Instance.SYS_ID).asText()
                + "\"",
            "Check that the user may read what it creates."));
  }
}
