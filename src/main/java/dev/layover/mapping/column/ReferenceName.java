package dev.layover.mapping.column;

import static java.util.Objects.requireNonNullElse;

import dev.layover.text.Names;
import java.util.Collection;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Analyses a column's name for signs that the column is a reference, and matches the name against
 * table names.
 */
public final class ReferenceName {
  private static final String ANY_ROLE = "role";
  private static final Pattern ID =
      Pattern.compile("^(?:fk|id)_|_(?:id|fk|uuid|guid)$|(?<=_id)_?\\d$");
  private static final Pattern NUMBER =
      Pattern.compile("^ref_|_(?:no|nr|num|number|key|ref|pk|code)$");
  private static final Pattern UNSEPARATED =
      Pattern.compile("(?:fk|id)(\\w{3,})|(\\w{3,})(?:id|fk|no|nr|key)");
  private static final Pattern TABLE_AFFIX =
      Pattern.compile("^(?:tbl_?|(?:tb|t|tab|dim|mst)_)|_(?:tbl|table|master|mst)$");
  private static final Pattern QUANTITY =
      Pattern.compile("(?:is|has|can|num|total|max|min|count)_.*");
  private static final Pattern ROLE =
      Pattern.compile(
          "(?:.*_)?(?:by|(?:assigned|reports)_?to|owner|author|assignee|creator|editor|reporter|requester|approver|reviewer|manager|supervisor|boss|responsible|sender|recipient|user|staff)|(?:created|updated|modified|changed|entered)by");
  private static final Pattern PEOPLE =
      Pattern.compile(
          "(?:.*_)?(?:users?|staff|employees?|people|persons?|members?|accounts?|agents?|authors?|logins?|contacts?)");

  private static final Pattern STAFF =
      Pattern.compile("(?:.*_)?(?:users?|staff|employees?|agents?|authors?|logins?)");

  /** Matches the names of identifiers that come from outside the database. */
  private static final Pattern EXTERNAL =
      Pattern.compile(
          "(?:.*_)?(?:legacy|old|ext|external|source|remote|import|tax|vat|national|passport)(?:_.*)?");

  /**
   * Matches other names of keys, such as {@code handler_ref} and {@code handlerid}, but not {@code
   * unpaid}.
   */
  private static final Pattern OTHER_ID =
      Pattern.compile(
          "(?!sort_).*_(?:ref|key|pk)|(?!.*(?:paid|valid|fluid|liquid|solid|rapid|hybrid|android)$)(?:.*_)?[a-z0-9]{3,}id");

  /** How well a column's name matches a table, best first. */
  public enum Match {
    /** The table's name, as in {@code author_id} for {@code tblAuthors}, or the name of its key. */
    EXACT,
    /**
     * One name ends in the other, as in {@code billing_address_id} for {@code addresses} and {@code
     * user_id} for {@code wp_users}.
     */
    PART,
    /**
     * A role, as in {@code parent_id} for the column's own table and {@code created_by} for {@code
     * users}.
     */
    ROLE,
    /** An abbreviation, as in {@code cust_id} for {@code customers}. */
    SHORTENED,
    NONE
  }

  private final boolean saysId;

  private final boolean saysKey;

  private final boolean isRole;

  private final boolean isQuantity;
  private final boolean isOtherId;
  private final String stem;
  private final List<String> stems;

  public ReferenceName(String column) {
    String name = Names.snake(column).replaceAll("^_+|_+$", "");
    saysId = ID.matcher(name).find();
    String bare = ID.matcher(ID.matcher(name).replaceAll("")).replaceAll("");
    Matcher unseparated = UNSEPARATED.matcher(name);
    saysKey = saysId || NUMBER.matcher(name).find() || unseparated.matches();
    stem = NUMBER.matcher(bare).replaceAll("");
    stems =
        unseparated.matches() && !saysId
            ? List.of(stem, requireNonNullElse(unseparated.group(1), unseparated.group(2)))
            : List.of(stem);
    isRole = stems.stream().anyMatch(ROLE.asMatchPredicate());
    isQuantity = QUANTITY.matcher(name).matches();
    isOtherId = OTHER_ID.matcher(name).matches();
  }

  /** Returns the name without the prefix or suffix that marks it as a key. */
  public String stem() {
    return stem;
  }

  /** Returns whether the name has an id affix, as in {@code author_id} and {@code fk_author}. */
  public boolean saysId() {
    return saysId;
  }

  /**
   * Returns whether the name has an id affix or a weaker one, as in {@code client_no} and {@code
   * authorid}.
   */
  public boolean saysKey() {
    return saysKey;
  }

  /**
   * Returns whether the name is a person's role, as in {@code created_by} and {@code manager_id}.
   */
  public boolean isRole() {
    return isRole;
  }

  /**
   * Returns whether the name suggests an identifier from another system, as in {@code legacy_id}.
   */
  public boolean isExternal() {
    return EXTERNAL.matcher(stem).matches();
  }

  /** Returns whether the column may refer to a table that its name does not mention. */
  public boolean mayMeanAny() {
    return saysId || ((isRole || isOtherId) && !isQuantity);
  }

  /**
   * Normalizes a table's name for {@link #match}: snake case, without affixes such as {@code tbl_}.
   */
  public static String plainTable(String name) {
    return TABLE_AFFIX.matcher(Names.snake(name).replaceAll("^_+|_+$", "")).replaceAll("");
  }

  /**
   * Returns the keys to index a table under, so that a column need only be compared with the tables
   * that share one of its {@link #indexKeys()}.
   */
  public static Stream<String> indexKeys(String table) {
    return Stream.concat(
        wordStarts(table), Stream.of(ANY_ROLE).filter(key -> PEOPLE.matcher(table).matches()));
  }

  public Stream<String> indexKeys() {
    return Stream.concat(
        stems.stream().flatMap(ReferenceName::wordStarts),
        Stream.of(ANY_ROLE).filter(key -> isRole));
  }

  private static Stream<String> wordStarts(String words) {
    return Stream.concat(Stream.of(words), endings(words))
        .map(word -> word.replace("_", ""))
        .map(word -> word.substring(0, Math.min(2, word.length())));
  }

  /** Returns the best match with any of one table's {@linkplain #plainTable normalized} names. */
  public Match match(Collection<String> tableNames, boolean isOwnTable) {
    Match best =
        isOwnTable && stem.matches("(?:.*_)?parent|parent(?:id|_.*)") ? Match.ROLE : Match.NONE;

    for (String table : tableNames) {
      for (String candidate : stems) {
        Match fit = match(candidate, table);
        best = fit.compareTo(best) < 0 ? fit : best;
      }
    }
    return isQuantity ? Match.NONE : best;
  }

  private Match match(String word, String table) {
    // A plural with no key affix, such as "comments", is a count.
    if (isSameNoun(word, table) && (saysKey || !word.matches(".*[^su]s"))) {
      return Match.EXACT;
    }
    if (saysKey
        && (endings(word).anyMatch(end -> isSameNoun(end, table))
            || endings(table).anyMatch(end -> isSameNoun(word, end)))) {
      return Match.PART;
    }
    if (isRole && PEOPLE.matcher(table).matches()) {
      return Match.ROLE;
    }
    return saysKey && word.length() >= 3 && table.startsWith(word) && !table.startsWith(word + "_")
        ? Match.SHORTENED
        : Match.NONE;
  }

  /** Returns the suffixes that start at a word: {@code b_c} and {@code c} for {@code a_b_c}. */
  private static Stream<String> endings(String words) {
    return IntStream.range(1, words.length())
        .filter(i -> words.charAt(i - 1) == '_')
        .mapToObj(words::substring);
  }

  private static boolean isSameNoun(String word, String table) {
    String one = word.replace("_", "");
    String other = table.replace("_", "");
    return other.startsWith(one)
        ? List.of("", "s", "es", "ren").contains(other.substring(one.length()))
        : (one.endsWith("y") && other.equals(one.substring(0, one.length() - 1) + "ies"))
            || one.equals(other + "s")
            || one.replace("person", "people").equals(other);
  }

  /** Returns whether a table is of those who work with the system, and not of people in general. */
  public static boolean isOfStaff(String table) {
    return STAFF.matcher(table).matches();
  }

  public static boolean isOfPeople(String table) {
    return PEOPLE.matcher(table).matches();
  }
}
