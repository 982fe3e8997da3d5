package dev.layover.connector.file.legacy;

import static java.util.Objects.requireNonNull;

import dev.layover.connector.file.format.FileFormat;
import dev.layover.connector.file.format.FileFormatException;
import dev.layover.spi.schema.Table;
import dev.layover.text.Digest;
import dev.layover.text.Messages;
import dev.layover.text.Names;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * The tables of an XML file. An element that repeats within its parent is a row, and so is one
 * outside all rows that has values of its own. Everything else under a row is one of its columns.
 */
final class XmlTables {
  /** The column of a row's own text. */
  static final String TEXT = "value";

  /** The column that identifies a row which has rows under it, and no id. */
  static final String DIGEST = Table.DIGEST;

  private static final int MOST_UNDER_A_LONE_ROW = 1_000;
  private static final Pattern ID = Pattern.compile("(?i).*(id|key|code|no|number|ref)");

  /** What the survey has seen of one path. */
  private static final class Seen {
    long count;
    boolean repeats;
    boolean hasText;
    boolean hasValues;

    /** The hashes of its values, if its name is like an id's. */
    final LongStream.Builder ids = LongStream.builder();
  }

  /**
   * One table.
   *
   * @param columns the paths of its values
   * @param key the path of its id, or {@link #DIGEST}; null if it has neither
   */
  record Rows(
      String name,
      String path,
      long count,
      List<String> columns,
      @Nullable String key,
      @Nullable Rows parent) {
    String nameOf(String column) {
      return column.equals(DIGEST)
          ? DIGEST
          : column.equals(path)
              ? TEXT
              : column.substring(path.length() + 1).replace("@", "").replace('/', '.');
    }

    /** Returns the column that holds the parent's key. */
    Optional<String> link() {
      return Optional.ofNullable(parent)
          .map(above -> above.name() + " " + above.nameOf(requireNonNull(above.key())));
    }
  }

  final Map<String, Rows> byName = new LinkedHashMap<>();

  /** The paths of the values that are in no row. */
  final List<String> outside = new ArrayList<>();

  /** The paths whose content is one value, with its markup. */
  final Set<String> markup = new HashSet<>();

  private final Map<String, Seen> seen = new LinkedHashMap<>();

  XmlTables(Path file) throws IOException {
    // What lies within a text, such as <b>, is part of that text. So a file that has any is
    // surveyed again.
    Set<String> mixed = survey(file);
    if (!mixed.isEmpty()) {
      markup.addAll(mixed);
      seen.clear();
      survey(file);
    }
    Map<String, List<String>> columns = new LinkedHashMap<>();
    seen.forEach(
        (path, found) -> {
          if (!path.isEmpty()
              && (found.repeats || (found.hasValues && ownerOf(path, columns.keySet()) == null))) {
            columns.put(path, new ArrayList<>());
          }
          if (found.hasText) {
            String owner = ownerOf(path, columns.keySet());
            (owner == null ? outside : requireNonNull(columns.get(owner))).add(path);
          }
        });
    Map<String, Rows> byPath = new HashMap<>();
    columns.forEach(
        (path, own) -> {
          long rowsUnder =
              columns.keySet().stream()
                  .filter(other -> other.startsWith(path + "/"))
                  .mapToLong(other -> seenAt(other).count)
                  .sum();
          String last = StringUtils.substringAfterLast(path, "/");
          String name =
              columns.keySet().stream().filter(other -> other.endsWith("/" + last)).count() == 1
                  ? last
                  : path.substring(1).replace('/', '.');
          long count = seenAt(path).count;
          Optional<String> id =
              own.stream()
                  .filter(
                      column ->
                          rowsUnder > 0
                              && parentOf(column).equals(path)
                              && isOwnId(column, last)
                              && isUnique(column, count))
                  .findFirst();
          // What occurs once is usually an envelope, whose values change with every export.
          boolean isParent =
              rowsUnder > 0 && (count > 1 || (id.isPresent() && rowsUnder < MOST_UNDER_A_LONE_ROW));
          Rows above = byPath.get(ownerOf(parentOf(path), columns.keySet()));
          byPath.put(
              path,
              new Rows(
                  name,
                  path,
                  count,
                  own,
                  isParent ? id.orElse(DIGEST) : null,
                  above == null || above.key() == null ? null : above));
          byName.put(name, requireNonNull(byPath.get(path)));
        });
  }

  /** Returns the tables whose rows are directly within a table's. */
  List<Rows> under(Rows rows) {
    Set<String> paths = byName.values().stream().map(Rows::path).collect(Collectors.toSet());
    return byName.values().stream()
        .filter(other -> rows.path().equals(ownerOf(parentOf(other.path()), paths)))
        .toList();
  }

  /** Returns the paths that have both text and elements. */
  private Set<String> survey(Path file) throws IOException {
    Set<String> mixed = new HashSet<>();
    XmlElement.read(
        file,
        new XmlElement.Visitor() {
          @Override
          public boolean keeps(String path, boolean isInKept) {
            seenAt(path);
            return false;
          }

          @Override
          public boolean isMarkup(String path) {
            return markup.contains(path);
          }

          @Override
          public boolean ended(XmlElement element, int siblings) {
            note(element, siblings);
            if (element.isMixed() && !element.path().isEmpty()) {
              mixed.add(element.path());
            }
            return true;
          }
        });
    return mixed;
  }

  private void note(XmlElement element, int siblings) {
    Seen own = seenAt(element.path());
    own.count++;
    own.repeats |= siblings > 1;
    String text = element.text();
    own.hasText |= text != null;
    if (StringUtils.isNotBlank(text) && !element.path().isEmpty()) {
      seenAt(parentOf(element.path())).hasValues |=
          !element.path().contains("@") || parentOf(element.path()).lastIndexOf('/') == 0;
      if (ID.matcher(StringUtils.substringAfterLast(element.path(), "/")).matches()) {
        own.ids.add(Digest.quick(text.strip()));
      }
    }
  }

  /** Another record's id, such as an order's customer, may be unique by chance. */
  private static boolean isOwnId(String column, String row) {
    return Names.loose(StringUtils.substringAfterLast(column, "/"))
        .matches(
            "("
                + Pattern.quote(Names.loose(row).replaceFirst("s$", ""))
                + "s?|record)?(id|guid|uuid|key|code|no|number|ref)");
  }

  private boolean isUnique(String column, long rows) {
    long[] ids = seenAt(column).ids.build().sorted().toArray();
    return ids.length == rows
        && IntStream.range(1, ids.length).noneMatch(i -> ids[i] == ids[i - 1]);
  }

  private Seen seenAt(String path) {
    if (seen.size() > FileFormat.MAX_CELLS) {
      throw new FileFormatException(
          "has more than "
              + Messages.number(FileFormat.MAX_CELLS)
              + " different elements.\nIts elements must be named for what they hold, and not for a record.");
    }
    return seen.computeIfAbsent(path, first -> new Seen());
  }

  /** Returns the nearest of some tables at or above a path. */
  private static @Nullable String ownerOf(String path, Set<String> tables) {
    return Stream.iterate(path, each -> !each.isEmpty(), XmlTables::parentOf)
        .filter(tables::contains)
        .findFirst()
        .orElse(null);
  }

  private static String parentOf(String path) {
    return StringUtils.substringBeforeLast(path, "/");
  }
}
