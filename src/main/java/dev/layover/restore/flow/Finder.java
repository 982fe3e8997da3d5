package dev.layover.restore.flow;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.connector.Codes;
import dev.layover.connector.Held;
import dev.layover.connector.Kind;
import dev.layover.connector.NewRecord;
import dev.layover.connector.Outcome;
import dev.layover.connector.RejectedException;
import dev.layover.connector.Rejection;
import dev.layover.connector.Session;
import dev.layover.connector.Table;
import dev.layover.connector.Target;
import dev.layover.mapping.Fit;
import dev.layover.mapping.Term;
import dev.layover.project.Value;
import dev.layover.project.ValueSpec;
import dev.layover.staging.LookupRecords;
import dev.layover.text.Json;
import dev.layover.text.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Looks values up in a table of the destination. It looks before it creates, one chunk at a time,
 * so that a value gets one record however often a run is stopped.
 */
final class Finder {
  private static final int MOST_REMEMBERED = 50_000;

  private final Surroundings around;
  private final String destination;
  private final Term term;
  private final Term.Search search;
  private final Table table;
  private final Map<String, Value> known = new HashMap<>();

  Finder(Surroundings around, String destination, Term term, Term.Search search) {
    this.around = around;
    this.destination = destination;
    this.term = term;
    this.search = search;
    table = search.target().table();
  }

  synchronized void find(List<Passage> chunk) {
    if (known.size() > MOST_REMEMBERED) {
      known.clear();
    }
    Map<String, List<Passage>> sought = new LinkedHashMap<>();
    for (Passage passage : chunk) {
      Value value = passage.get(term.uses().get(0));
      passage.put(term, Value.NULL);
      try {
        if (value.text() != null && !value.text().isEmpty()) {
          sought
              .computeIfAbsent(
                  Fit.any(value, search.target().fields().get(0).column()),
                  key -> new ArrayList<>())
              .add(passage);
        }
      } catch (RejectedException e) {
        passage.stop(e.rejection());
      }
    }
    List<String> unknown = sought.keySet().stream().filter(key -> !known.containsKey(key)).toList();
    Iterator<List<Held>> found;
    try {
      found =
          (unknown.isEmpty()
                  ? List.<List<Held>>of()
                  : around.destinations().ask(destination, session -> find(session, unknown)))
              .iterator();
    } catch (RejectedException e) {
      sought.values().forEach(passages -> passages.forEach(passage -> passage.stop(e.rejection())));
      return;
    }
    for (String key : unknown) {
      try {
        settle(key, found.next()).ifPresent(value -> known.put(key, value));
      } catch (RejectedException e) {
        requireNonNull(sought.get(key)).forEach(passage -> passage.stop(e.rejection()));
      }
    }
    sought.forEach(
        (key, passages) ->
            passages.forEach(passage -> passage.put(term, known.getOrDefault(key, Value.NULL))));
  }

  private Optional<Value> settle(String key, List<Held> records) {
    if (records.size() > 1 || (records.isEmpty() && search.onMiss() == ValueSpec.OnMiss.REJECT)) {
      throw failure(
          "finds "
              + (records.isEmpty() ? "no record" : "several records")
              + " of "
              + table.shortName()
              + " for",
          key,
          "");
    }
    if (records.isEmpty() && search.onMiss() == ValueSpec.OnMiss.CREATE && around.isPreview()) {
      around
          .scope()
          .log(
              term.label()
                  + " would create a record of "
                  + table.shortName()
                  + " for \""
                  + Words.brief(key, 100)
                  + "\".");
      return Optional.of(Value.NULL);
    }
    Optional<Held> record =
        records.stream()
            .findFirst()
            .or(
                () ->
                    Optional.of(key)
                        .filter(missing -> search.onMiss() == ValueSpec.OnMiss.CREATE)
                        .map(this::create));
    return record.map(held -> taken(Json.read(held.json()).path(search.take().name())));
  }

  private Value taken(JsonNode value) {
    if (value.isBoolean()) {
      return new Value("bool", value.asBoolean() ? "t" : "f");
    }
    return new Value(
        value.isIntegralNumber()
            ? "int8"
            : value.isNumber()
                ? "numeric"
                : search.take().type().kind() == Kind.BYTES ? "bytea" : "text",
        Json.text(value));
  }

  private Held create(String key) {
    List<Target.Field> fields = search.target().fields();
    String[] values =
        IntStream.range(0, fields.size())
            .mapToObj(
                i ->
                    i == 0
                        ? key
                        : Fit.any(
                            new Value("text", search.with().get(i - 1)), fields.get(i).column()))
            .toArray(String[]::new);
    return around
        .destinations()
        .ask(
            destination,
            session -> {
              // Another spelling, or a try whose answer was lost, may have made it by now.
              List<Held> made = find(session, List.of(key)).get(0);
              Outcome outcome =
                  made.isEmpty()
                      ? session.create(List.of(new NewRecord(search.target(), values, 0))).get(0)
                      : made.get(0);
              if (outcome instanceof Rejection why) {
                throw failure(
                    "cannot create a record of " + table.shortName() + " for", key, why.subject());
              }
              if (made.isEmpty()) {
                String receipt = session.receipt();
                long note =
                    around
                        .staging()
                        .borrow(
                            sql ->
                                LookupRecords.add(
                                    sql,
                                    around.scope().run().orElseThrow(),
                                    destination,
                                    table.fullName(),
                                    (Held) outcome,
                                    receipt));
                try {
                  session.commit();
                } catch (RejectedException e) {
                  around.staging().borrow(sql -> LookupRecords.forget(sql, note));
                  throw e;
                }
                around.staging().borrow(sql -> LookupRecords.confirm(sql, note));
                around
                    .scope()
                    .log(
                        term.label()
                            + " created "
                            + ((Held) outcome).resultId()
                            + " in "
                            + table.shortName()
                            + " for \""
                            + Words.brief(key, 100)
                            + "\".");
              }
              return (Held) outcome;
            });
  }

  private List<List<Held>> find(Session session, List<String> keys) {
    return session.find(
        table,
        search.target().fields().subList(0, 1),
        search.ignoreCase(),
        keys.stream().map(List::of).toList());
  }

  private RejectedException failure(String problem, String key, String detail) {
    return new RejectedException(
        new Rejection(
            Codes.LOOKUP_FAILED,
            term.label() + " " + problem + ": \"" + Words.brief(key, 100) + "\"",
            detail));
  }
}
