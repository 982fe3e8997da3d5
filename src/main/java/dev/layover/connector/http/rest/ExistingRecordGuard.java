package dev.layover.connector.http.rest;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.http.ApiClient;
import dev.layover.connector.http.ApiResponse;
import dev.layover.connector.http.rest.table.Route;
import dev.layover.run.UserChannel;
import dev.layover.spi.file.DurableFiles;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.spi.record.StoredRecord;
import dev.layover.text.Digest;
import dev.layover.text.Json;
import dev.layover.text.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;
import org.apache.commons.lang3.EnumUtils;

/**
 * Recognises a record that an API already had when it answered a create with it, as find-or-create
 * APIs do, and keeps Layover from deleting or updating that record. There is one guard for each
 * path. Thread-safe.
 *
 * <p>Such a record is marked in its JSON, which staging keeps. A 200 may become evidence only
 * later, when another create is answered with 201. Its row has been journalled by then, so its key
 * is saved in a file under {@code .layover/apis} instead. The file also tells later commands that
 * the path answers 201.
 *
 * <p>Ids are compared only within one command, because a rehearsal destination that has been
 * emptied gives out the same ids again.
 */
final class ExistingRecordGuard {
  /**
   * The member that marks a record's JSON. It holds the name of an {@link Evidence}, or true for
   * {@link Evidence#STATUS}. False means that the project asked for the record, by a match or a
   * link, and so may update it.
   */
  static final String MARK = "layover:earlier";

  /** Bounds the memory of a long run. */
  private static final int MAX_REMEMBERED = 100_000;

  /** A sign that a record is older than the create that returned it. The names are stored. */
  private enum Evidence {
    STATUS("the API answered 200, and says 201 of new ones"),
    CREATION_TIME("its creation time is from before the call"),
    REPEATED_ID("the API gave its id for another row too"),
    LOW_ID("its id is below those that the API gives new ones");

    private final String description;

    Evidence(String description) {
      this.description = description;
    }
  }

  /** The contents of the file, which exists once the path has answered a create with 201. */
  record Saved(Set<String> answeredWith200) {}

  /**
   * What was known as a create went out.
   *
   * @param idFloor see {@link IdCounter#floor}
   */
  record Before(Instant time, long idFloor) {
    /** Returns what is known of a create that was repeated under the claim's idempotency key. */
    static Before of(JsonNode claim) {
      return new Before(CreateRequest.timeOf(claim), 0);
    }
  }

  private final Route route;
  private final UserChannel user;
  private final Path file;
  private final IdCounter counter = new IdCounter();
  private final Set<String> returnedKeys = new HashSet<>();

  /** The records that were answered with 200 before the first 201. */
  private final Set<String> answeredWith200 = new HashSet<>();

  private boolean createsWith201;
  private boolean userWasTold;

  ExistingRecordGuard(ApiClient client, Route route) {
    this.route = route;
    user = client.endpoint().userChannel();
    String name = Digest.of(client.site().canonical() + " " + route.path()).substring(0, 32);
    file = client.endpoint().folder().resolve(".layover/apis").resolve(name);
    createsWith201 = Files.exists(file);
    if (createsWith201) {
      try {
        answeredWith200.addAll(Json.read(Files.readString(file), Saved.class).answeredWith200());
      } catch (IOException e) {
        throw DurableFiles.failure(file, e);
      }
    }
  }

  synchronized Before beforeCreate() {
    return new Before(Instant.now(), counter.floor());
  }

  /**
   * Returns the record that a create was answered with, marked if it seems to have existed already.
   *
   * @param sent the row's values, with those of the path
   */
  synchronized StoredRecord examine(
      StoredRecord record, JsonNode sent, CreateRequest.Reply reply, Before before) {
    String key = keyOf(record.resultId(), sent);
    // A repeat may be answered with 200 for the record that the first call created, and a GET after
    // a 303 always is.
    boolean isPlain200 =
        reply.response().status() == 200
            && !reply.isRepeat()
            && !reply.response().request().method().equals("GET");
    boolean is201 = reply.response().status() == 201;
    long number =
        route.placeholders().isEmpty() && route.idOf(sent) == null
            ? IdCounter.numberOf(record.resultId())
            : -1;

    Evidence evidence = null;
    if (isPlain200 && createsWith201) {
      evidence = Evidence.STATUS;
    } else if (returnedKeys.contains(key)) {
      evidence = Evidence.REPEATED_ID;
    } else if (isOlderThanCall(reply.record(), record, sent, reply.response(), before)) {
      evidence = Evidence.CREATION_TIME;
    } else if (!is201 && number >= 0 && number < before.idFloor()) {
      evidence = Evidence.LOW_ID;
    }

    if (evidence != null) {
      tellUser(evidence);
      ObjectNode json = (ObjectNode) Json.read(record.json());
      return new StoredRecord(record.resultId(), Json.write(json.put(MARK, evidence.name())));
    }
    if (number >= 0) {
      counter.add(number);
    }
    remember(returnedKeys, key);
    if (isPlain200) {
      remember(answeredWith200, key);
    } else if (is201) {
      noteCreated(key);
    }
    return record;
  }

  /**
   * Marks a record that the project has asked for by a match or a link, so that it may be updated.
   */
  synchronized void allowUpdates(String id, ObjectNode record) {
    if (isListed(id, record)) {
      record.put(MARK, false);
    }
  }

  /** Throws a {@link RejectedException} if Layover has only taken the record for its own. */
  synchronized void requireUpdatable(StoredRecord record) {
    JsonNode json = Json.read(record.json());
    if (!json.path(MARK).equals(BooleanNode.FALSE)) {
      requireOurs(
          record.resultId(),
          json,
          "To update it, set result_id to null and give the table \"match:\" with \"then: update\".");
    }
  }

  /**
   * Throws a {@link RejectedException} if the record seems to have existed already. Otherwise
   * forgets its id, which the API may give out again.
   *
   * @param json the record, with the values of its path
   */
  synchronized void beforeDelete(String id, JsonNode json) {
    requireOurs(id, json, "");
    returnedKeys.remove(keyOf(id, json));
  }

  private void requireOurs(String id, JsonNode json, String remedy) {
    JsonNode mark = json.path(MARK);
    if (mark.isTextual() || mark.asBoolean() || isListed(id, json)) {
      Evidence evidence = EnumUtils.getEnum(Evidence.class, mark.asText(), Evidence.STATUS);
      throw new RejectedException(
          new Rejection(
              StatusCodes.SHARED,
              "its record may have been there before: " + evidence.description,
              remedy));
    }
  }

  private boolean isListed(String id, JsonNode json) {
    return createsWith201
        && !answeredWith200.isEmpty()
        && answeredWith200.contains(keyOf(id, json));
  }

  /** Looks at the reply and at the stored record, which may have been read back whole. */
  private static boolean isOlderThanCall(
      JsonNode replied, StoredRecord record, JsonNode sent, ApiResponse response, Before before) {
    Instant end = response.serverTime().orElseGet(Instant::now);
    Instant start = end.minus(Duration.between(before.time(), Instant.now()));
    return CreationTime.precedesCall(replied, sent, start, end)
        || CreationTime.precedesCall(Json.read(record.json()), sent, start, end);
  }

  private void noteCreated(String key) {
    boolean wasListed = answeredWith200.remove(key);
    if (createsWith201 && !wasListed) {
      return;
    }
    if (!createsWith201 && !answeredWith200.isEmpty()) {
      tellUser(Evidence.STATUS);
    }
    createsWith201 = true;
    try {
      PrivateFiles.folder(requireNonNull(file.getParent()));
      PrivateFiles.write(file, Json.write(new Saved(answeredWith200)));
    } catch (IOException e) {
      throw DurableFiles.failure(file, e);
    }
  }

  /** Returns the id with the values of the path, because ids may start again under each parent. */
  private String keyOf(String id, JsonNode values) {
    StringBuilder key = new StringBuilder(id);
    route.placeholders().stream()
        .filter(name -> !name.equals(route.id()))
        .forEach(name -> key.append('\t').append(Json.text(values.get(name))));
    return key.toString();
  }

  private static void remember(Set<String> keys, String key) {
    if (keys.size() < MAX_REMEMBERED) {
      keys.add(key);
    }
  }

  private void tellUser(Evidence evidence) {
    if (!userWasTold) {
      userWasTold = true;
      user.notes()
          .accept(
              route.path()
                  + " answered a create with a record that may have been there before: "
                  + evidence.description
                  + ". Layover will not update or delete such records.");
    }
  }
}
