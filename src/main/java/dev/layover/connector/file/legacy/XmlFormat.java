package dev.layover.connector.file.legacy;

import static java.util.Objects.requireNonNull;

import dev.layover.connector.file.format.FileFormat;
import dev.layover.connector.file.format.FileFormatException;
import dev.layover.spi.Extract;
import dev.layover.spi.FileOptions;
import dev.layover.spi.TextOrigin;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Table;
import dev.layover.text.Digest;
import dev.layover.text.Json;
import dev.layover.text.Messages;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads XML exports. A file is surveyed once, and then read once for each table. One outermost row
 * is in memory at a time.
 */
public final class XmlFormat implements FileFormat {
  private final Map<Path, XmlTables> surveys = new HashMap<>();

  @Override
  public List<String> parts(Path file) throws IOException {
    return List.copyOf(tablesOf(file).byName.keySet());
  }

  @Override
  public Map<String, Keys> keys(Path file) throws IOException {
    Map<String, Keys> keys = new HashMap<>();
    tablesOf(file)
        .byName
        .forEach(
            (name, rows) ->
                keys.put(
                    name,
                    new Keys(
                        keyOf(rows),
                        Stream.ofNullable(rows.parent())
                            .map(
                                parent ->
                                    new Table.ForeignKey(
                                        List.of(rows.link().orElseThrow()),
                                        parent.name(),
                                        keyOf(parent)))
                            .toList())));
    return keys;
  }

  @Override
  public Contents open(Path file, String part, FileOptions options) throws IOException {
    XmlTables tables = tablesOf(file);
    XmlTables.Rows rows =
        Optional.ofNullable(tables.byName.get(part))
            .orElseThrow(
                () ->
                    new FileFormatException(
                        "has no elements that could be rows.\nEach record must be an element of its own below the root."));
    // If an element starts to repeat, its column goes. The count is then a new column, which stops
    // a restore until someone decides.
    List<Column> columns =
        Stream.concat(
                Stream.concat(rows.link().stream(), valuesOf(rows).stream().map(rows::nameOf))
                    .map(name -> FileFormat.column(name, "text", null)),
                tables.under(rows).stream()
                    .map(other -> FileFormat.column(other.name() + " count", "int8", null)))
            .toList();
    List<String> notes = new ArrayList<>();
    if (!tables.outside.isEmpty() && part.equals(parts(file).get(0))) {
      notes.add(
          "these stand outside all rows and are not read: " + Messages.list(tables.outside) + ".");
    }
    List<String> under = tables.under(rows).stream().map(XmlTables.Rows::name).toList();
    if (!under.isEmpty()) {
      notes.add(
          "these repeat within it, and so are tables of their own: " + Messages.list(under) + ".");
    }
    return new Contents(
        columns,
        rows.count(),
        new Extract.Findings(Map.of(), notes, TextOrigin.POINT_FILE),
        receiver -> XmlElement.read(file, new Reader(tables, rows, receiver)));
  }

  private synchronized XmlTables tablesOf(Path file) throws IOException {
    if (!surveys.containsKey(file)) {
      surveys.put(file, new XmlTables(file));
    }
    return requireNonNull(surveys.get(file));
  }

  private static List<String> keyOf(XmlTables.Rows rows) {
    return Stream.ofNullable(rows.key()).map(rows::nameOf).toList();
  }

  private static List<String> valuesOf(XmlTables.Rows rows) {
    return Stream.concat(
            rows.columns().stream(), Stream.ofNullable(rows.key()).filter(XmlTables.DIGEST::equals))
        .toList();
  }

  /** Passes on one table's rows. */
  private static final class Reader implements XmlElement.Visitor {
    /** The tables from the outermost down to the one that is read. */
    private final List<XmlTables.Rows> levels = new ArrayList<>();

    private final List<XmlTables.Rows> counted;
    private final Set<String> markup;
    private final Set<String> outermost;
    private final Predicate<@Nullable String[]> receiver;
    private final Map<String, Integer> digestUses = new HashMap<>();

    Reader(XmlTables tables, XmlTables.Rows rows, Predicate<@Nullable String[]> receiver) {
      markup = tables.markup;
      counted = tables.under(rows);
      outermost =
          tables.byName.values().stream()
              .filter(each -> each.parent() == null)
              .map(XmlTables.Rows::path)
              .collect(Collectors.toSet());
      this.receiver = receiver;
      Stream.iterate(rows, Objects::nonNull, XmlTables.Rows::parent)
          .forEach(level -> levels.add(0, level));
    }

    @Override
    public boolean keeps(String path, boolean isInKept) {
      return path.equals(levels.get(0).path()) || (isInKept && !outermost.contains(path));
    }

    @Override
    public boolean isMarkup(String path) {
      return markup.contains(path);
    }

    @Override
    public boolean ended(XmlElement element, int siblings) {
      return !keeps(element.path(), false) || read(element, 0, null);
    }

    private boolean read(XmlElement row, int level, @Nullable String parentKey) {
      XmlTables.Rows rows = levels.get(level);
      Map<String, @Nullable String> values = new HashMap<>();
      List<XmlElement> all = all(row);
      all.forEach(element -> values.put(element.path(), element.text()));
      if (XmlTables.DIGEST.equals(rows.key())) {
        // Rows with the same values of their own are told apart by the rows under them.
        List<String> content =
            all.stream()
                .filter(element -> element.text() != null)
                .map(element -> element.path() + "=" + element.text())
                .toList();
        String digest = Digest.of(Json.write(Arrays.asList(parentKey, content))).substring(0, 16);
        values.put(XmlTables.DIGEST, digest + "-" + digestUses.merge(digest, 1, Integer::sum));
      }
      if (level == levels.size() - 1) {
        Stream<String> counts =
            counted.stream()
                .map(
                    other ->
                        Long.toString(
                            other.parent() == null
                                ? other.count()
                                : all.stream()
                                    .filter(element -> element.path().equals(other.path()))
                                    .count()));
        return receiver.test(
            Stream.concat(
                    Stream.concat(
                        Stream.ofNullable(parentKey), valuesOf(rows).stream().map(values::get)),
                    counts)
                .toArray(String[]::new));
      }
      return all.stream()
          .filter(element -> element.path().equals(levels.get(level + 1).path()))
          .allMatch(child -> read(child, level + 1, values.get(rows.key())));
    }

    private static List<XmlElement> all(XmlElement top) {
      List<XmlElement> all = new ArrayList<>(List.of(top));
      for (int i = 0; i < all.size(); i++) {
        all.addAll(all.get(i).children());
      }
      return all;
    }
  }
}
