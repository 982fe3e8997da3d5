package dev.layover.connector.call;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.spi.record.LostReply;
import dev.layover.spi.record.StoredRecord;
import dev.layover.text.Digest;
import dev.layover.text.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.math.NumberUtils;

/**
 * Identifies a parent's new child, such as a comment, when the child has no field that could mark
 * it. The claim lists the similar children that existed before, so after a lost reply any other
 * similar child is the new one. This is sound as long as no two similar children of one parent are
 * in flight at once. Thread-safe.
 */
public final class SiblingClaims {
  private static final int MAX_PARENTS = 2_000;
  private static final Pattern NO_LETTER_OR_DIGIT = Pattern.compile("[^\\p{L}\\p{N}]+");

  /** A claim has only the count and the highest id of more similar children than this. */
  private static final int MAX_LISTED = 100;

  /** What is known of one parent's children. Guarded by its own monitor. */
  private static final class Children {
    final Map<String, Set<String>> idsByFingerprint = new HashMap<>();

    /** The children that rows of this run have as their own. */
    final Set<String> taken = new HashSet<>();

    /** The highest id that was a number when the children were listed. */
    long newest = -1;

    /** The ids that are not numbers above {@link #newest}, and so could be old or new. */
    final Set<String> unordered = new HashSet<>();

    boolean isListed;

    void add(String fingerprint, String id) {
      if (!isListed) {
        newest = Math.max(newest, numberOf(id));
      }
      if (numberOf(id) <= newest) {
        unordered.add(id);
      }
      idsByFingerprint.computeIfAbsent(fingerprint, same -> new HashSet<>(2)).add(id);
    }
  }

  private final BiConsumer<String, Consumer<StoredRecord>> list;
  private final Function<JsonNode, String> fingerprint;
  private final Map<String, Children> byParent = new ConcurrentHashMap<>();

  /**
   * Creates an instance.
   *
   * @param list passes on the children of a parent
   * @param fingerprint gives a record's fingerprint, which must not depend on anything that the
   *     system may rewrite
   */
  public SiblingClaims(
      BiConsumer<String, Consumer<StoredRecord>> list, Function<JsonNode, String> fingerprint) {
    this.list = list;
    this.fingerprint = fingerprint;
  }

  /** Returns an instance for a system that gives a parent's children all at once. */
  public static SiblingClaims of(
      Function<String, List<StoredRecord>> list, Function<JsonNode, String> fingerprint) {
    return new SiblingClaims(
        (parent, receiver) -> list.apply(parent).forEach(receiver), fingerprint);
  }

  /** Returns the claim for a new child with these values. */
  public ObjectNode claim(String parent, ObjectNode values) {
    ObjectNode claim = Json.object().put("parent", parent).set("values", values);
    Children children = childrenOf(parent);
    synchronized (children) {
      if (!children.isListed) {
        list.accept(parent, child -> children.add(fingerprintOf(child), child.resultId()));
        children.isListed = true;
      }
      Set<String> similar =
          children.idsByFingerprint.getOrDefault(fingerprint.apply(values), Set.of());
      ArrayNode before = claim.putArray("before");
      if (similar.size() > MAX_LISTED && similar.stream().allMatch(id -> numberOf(id) >= 0)) {
        claim
            .put("count", similar.size())
            .put(
                "highest", similar.stream().mapToLong(SiblingClaims::numberOf).max().orElseThrow());
      } else {
        similar.forEach(before::add);
      }
      claim.put("newest", children.newest).put("unordered", children.unordered.size());
      if (!children.unordered.isEmpty() && children.unordered.size() <= MAX_LISTED) {
        children.unordered.forEach(claim.putArray("known")::add);
      }
    }
    return claim;
  }

  /** Notes that a parent is new, so that its children need not be listed. */
  public void noteChildless(String parent) {
    Children children = childrenOf(parent);
    synchronized (children) {
      children.isListed = true;
    }
  }

  public StoredRecord created(JsonNode claim, StoredRecord child) {
    taken(claim.path("parent").asText(), claim.path("values"), child.resultId());
    return child;
  }

  /** Notes that a row has written these values to a child. */
  public void taken(String parent, JsonNode values, String id) {
    Children children = childrenOf(parent);
    synchronized (children) {
      children.add(fingerprint.apply(values), id);
      children.taken.add(id);
    }
  }

  /**
   * Returns the child that a claim has created, if it exists by now.
   *
   * @param isOurs a further test, applied only to new children with the claim's fingerprint
   */
  public Optional<StoredRecord> added(
      JsonNode claim, LostReply loss, Predicate<StoredRecord> isOurs) {
    if (loss.way() == LostReply.Way.LONG_AGO) {
      throw loss.doubt("");
    }
    String parent = claim.path("parent").asText();
    Set<String> before =
        claim.path("before").valueStream().map(JsonNode::asText).collect(Collectors.toSet());
    String wanted = fingerprint.apply(claim.path("values"));
    List<StoredRecord> added = new ArrayList<>();
    list.accept(
        parent,
        child -> {
          if (!before.contains(child.resultId()) && fingerprintOf(child).equals(wanted)) {
            added.add(child);
          }
        });
    if (claim.has("highest")) {
      int similar = added.size();
      added.removeIf(child -> numberOf(child.resultId()) <= claim.path("highest").asLong());
      if (similar - added.size() != claim.path("count").asInt()) {
        throw loss.doubt("The ids of those like it do not show which is new.");
      }
    }
    Children children = childrenOf(parent);
    synchronized (children) {
      added.forEach(child -> children.add(wanted, child.resultId()));
      added.removeIf(child -> children.taken.contains(child.resultId()));
    }
    added.removeIf(isOurs.negate());
    if (added.size() > 1) {
      throw loss.doubt("Its parent has several new ones like it.");
    }
    return added.stream().findFirst().map(child -> created(claim, child));
  }

  /**
   * Returns a fingerprint of a text's letters and digits, since a server may trim or rewrite the
   * rest.
   */
  public static String ofText(JsonNode text) {
    return Digest.of(lettersAndDigitsOf(text.asText("")));
  }

  /**
   * Returns the id of a child that may be newer than the claim, and that is no row's as far as
   * Layover knows. If the system rewrote the claim's values, it may be the claim's own.
   *
   * @param isExpected tells the fingerprints of the rows that are on their way
   */
  public Optional<String> unexplained(
      JsonNode claim, LostReply loss, Predicate<String> isExpected) {
    String parent = claim.path("parent").asText();
    Set<String> known =
        claim.path("known").valueStream().map(JsonNode::asText).collect(Collectors.toSet());
    long newest = claim.path("newest").asLong(Long.MAX_VALUE);
    List<StoredRecord> newer = new ArrayList<>();
    List<StoredRecord> unordered = new ArrayList<>();
    list.accept(
        parent, child -> (numberOf(child.resultId()) > newest ? newer : unordered).add(child));
    // Ids need not rise. Where there were too many to list, their number shows whether any has
    // come.
    if (claim.has("known") || unordered.size() > claim.path("unordered").asInt(Integer.MAX_VALUE)) {
      unordered.stream().filter(child -> !known.contains(child.resultId())).forEach(newer::add);
    }
    // A row stops being expected only after it has taken its record.
    newer.removeIf(child -> isExpected.test(fingerprintOf(child)));
    Children children = childrenOf(parent);
    synchronized (children) {
      newer.removeIf(child -> children.taken.contains(child.resultId()));
    }
    return newer.stream()
        .map(StoredRecord::resultId)
        .filter(loss.isJournalled().negate())
        .findFirst();
  }

  public static String lettersAndDigitsOf(String text) {
    return NO_LETTER_OR_DIGIT.matcher(text).replaceAll("");
  }

  /** Forgets a child that has been deleted, whose id may be given again. */
  public void removed(String parent, JsonNode values, String id) {
    Children children = childrenOf(parent);
    synchronized (children) {
      children.idsByFingerprint.getOrDefault(fingerprint.apply(values), new HashSet<>()).remove(id);
      children.taken.remove(id);
      children.unordered.remove(id);
    }
  }

  /** Clears the cache. Call this after changing a child. */
  public void forget() {
    byParent.clear();
  }

  private Children childrenOf(String parent) {
    if (byParent.size() > MAX_PARENTS) {
      byParent.clear();
    }
    return byParent.computeIfAbsent(parent, same -> new Children());
  }

  private static long numberOf(String id) {
    return NumberUtils.toLong(id, -1);
  }

  private String fingerprintOf(StoredRecord child) {
    return fingerprint.apply(Json.read(child.json()));
  }
}
