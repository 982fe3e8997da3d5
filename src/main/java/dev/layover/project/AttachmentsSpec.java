package dev.layover.project;

import static java.util.Objects.requireNonNullElse;

import dev.layover.project.yaml.YamlLocation;
import dev.layover.project.yaml.YamlNode;
import dev.layover.run.RefusedException;
import dev.layover.spi.ExtractRequest;
import dev.layover.spi.file.FileTable;
import dev.layover.spi.filter.Filter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table's {@code attachments:} setting.
 *
 * @param table the staged table that lists the files
 * @param owner the staged table of the rows that the files belong to
 * @param from the keys and values under {@code from:}; empty for the source's own attachments
 * @param to the keys and values under {@code to:}; empty for the destination's own attachments
 * @param with constants for further columns of the table that the files go to
 * @param prefixes the starts of stored paths, each with the subfolder that stands for it
 * @param connection the owner's destination, or null if it has none
 */
public record AttachmentsSpec(
    YamlLocation location,
    String table,
    String owner,
    Map<String, String> from,
    Map<String, String> to,
    Map<String, String> with,
    Map<String, String> prefixes,
    @Nullable String connection) {
  static final List<String> KEYS = List.of("table", "from", "to", "restore", "rules");
  static final List<String> FROM_KEYS =
      List.of(
          "blob",
          "base64",
          "path",
          "folder",
          "connection",
          "by",
          "pattern",
          "prefix",
          "table",
          "query",
          "parent",
          "key",
          "filter",
          "name",
          "content_type",
          "modified_at",
          "version");
  static final List<String> TO_KEYS =
      List.of(
          "blob",
          "folder",
          "connection",
          "upload",
          "table",
          "parent",
          "name",
          "content_type",
          "size",
          "sha256",
          "subfolder",
          "modified_at",
          "version",
          "with");

  /** Reads a table's attachments, or returns null if it has none. */
  static @Nullable AttachmentsSpec read(
      YamlNode table, @Nullable String connection, Set<String> connections) {
    YamlNode node = table.find("attachments").orElse(null);
    if (node == null || (!node.isMap() && !node.isEmpty() && !node.flag())) {
      return null;
    }
    Optional<YamlNode> from =
        node.isMap()
            ? node.only(KEYS).find("from").map(keys -> keys.only(FROM_KEYS))
            : Optional.empty();
    Optional<YamlNode> to = node.find("to").map(keys -> keys.only(TO_KEYS));
    from.ifPresent(AttachmentsSpec::checkFrom);
    to.ifPresent(AttachmentsSpec::checkTo);
    String name =
        requireNonNullElse(node.textOf("table"), StagedNames.table(table.name() + "_attachments"));
    if (!StagedNames.table(name).equals(name)) {
      throw node.get("table")
          .place()
          .refuse(
              "a staged table's name is lower snake case and no SQL keyword. Call this one \""
                  + StagedNames.table(name)
                  + "\".");
    }
    return new AttachmentsSpec(
        node.place(),
        name,
        table.name(),
        place(from, connections),
        place(to, connections),
        constants(to),
        from.flatMap(keys -> keys.find("prefix")).map(AttachmentsSpec::prefixes).orElse(Map.of()),
        connection);
  }

  /** Returns whether the files are in, or named by, columns of the owner's own rows. */
  public boolean isInOwnRows() {
    return isInRows() && !from.containsKey("table") && !from.containsKey("query");
  }

  public boolean isInRows() {
    return Stream.of("blob", "base64", "path").anyMatch(from::containsKey);
  }

  /** Returns the owner's columns that are named under these keys of {@code from:}. */
  public List<String> ownColumns(String... keys) {
    return isInOwnRows()
        ? Stream.of(keys).flatMap(key -> Stream.ofNullable(from.get(key))).toList()
        : List.of();
  }

  /** Returns whether a column of {@link FileTable#OPTIONAL_COLUMNS} is staged. */
  public boolean stages(String column) {
    return from.containsKey(column)
        || (from.containsKey("folder") && !column.equals(FileTable.VERSION));
  }

  /**
   * Returns whether the destination has a place for a column of {@link FileTable#OPTIONAL_COLUMNS}.
   */
  public boolean sends(String column) {
    return to.containsKey("folder") || to.containsKey(column);
  }

  /** Returns the columns that a key of {@code from:} or {@code to:} lists. */
  public static List<String> columns(Map<String, String> keys, String key) {
    return keys.containsKey(key) ? List.of(keys.get(key).split(",", -1)) : List.of();
  }

  public RefusedException refuse(String message) {
    return location.refuse("the attachments of \"" + owner + "\" " + message);
  }

  /**
   * Returns the table of the files, which has a destination of its own: see {@link
   * Project#filesAt}.
   */
  TableSpec spec(YamlNode node, TableSpec records) {
    ExtractSpec ownerExtract = records.extract();
    Filter filter =
        node.find("from")
            .flatMap(keys -> keys.find("filter"))
            .map(text -> FilterParser.parse(text.expression(), text.place()::refuse))
            .orElse(null);
    boolean restored =
        node.find("restore").map(YamlNode::flag).orElse(true)
            && (connection != null || to.containsKey("folder"));
    return new TableSpec(
        table,
        location,
        false,
        isInOwnRows()
            ? ownerExtract
            : new ExtractSpec(ownerExtract.sources(), filter, ExtractRequest.ALL),
        from.containsKey(FileTable.MODIFIED_AT) || to.containsKey(FileTable.MODIFIED_AT)
            ? records.textFormats().ofEveryColumn()
            : TextFormats.UNSTATED,
        from.getOrDefault("table", records.from()),
        isInOwnRows() ? records.query() : from.get("query"),
        restored ? (to.containsKey("folder") ? "folder" : connection) + "/" + table : null,
        table,
        List.of(FileTable.ID),
        null,
        List.of(
            new TableSpec.Reference(
                location,
                List.of(FileTable.PARENT),
                connection == null ? TableSpec.NONE : owner,
                List.of(),
                null)),
        connection == null ? List.of(FileTable.PARENT) : null,
        from.containsKey(FileTable.VERSION) ? List.of(FileTable.VERSION) : List.of(),
        List.of(),
        List.of(),
        null,
        null,
        true,
        node.isMap() ? RowLogicSpec.read(node) : RowLogicSpec.NONE,
        this,
        null,
        new VerificationSpec(
            List.of(),
            records.verification().sample(),
            List.of(),
            records.verification().sensitive().isEmpty()
                ? List.of()
                : List.of(FileTable.ID, FileTable.NAME)),
        Map.of());
  }

  private static void checkFrom(YamlNode from) {
    Optional<YamlNode> column = from.oneOf(List.of("blob", "base64", "path"));
    boolean hasOwnTable = from.oneOf(List.of("table", "query")).isPresent();
    if (column.isEmpty()) {
      from.named("from, with no blob, base64 or path")
          .only(List.of("folder", "connection", "by", "pattern"));
    }
    if (column.isPresent() && !column.get().name().equals("path")) {
      Stream.of("folder", "connection", "pattern", "prefix")
          .forEach(key -> from.oneOf(List.of(column.get().name(), key)));
    } else if (from.find("connection").isEmpty()) {
      from.named(column.isEmpty() ? "from, with no blob, base64 or path" : "from, with a path")
          .get("folder");
    }
    column.ifPresent(node -> from.oneOf(List.of(node.name(), "by")));
    if (hasOwnTable) {
      from.named("from, with a table or query").get("parent");
    } else {
      Stream.of("parent", "key", "filter")
          .flatMap(key -> from.find(key).stream())
          .forEach(
              key -> {
                throw key.place()
                    .refuse(
                        "\""
                            + key.name()
                            + "\" is for files that have a table of their own. Name it with \"table:\".");
              });
    }
  }

  private static void checkTo(YamlNode to) {
    if (to.find("connection").isPresent()) {
      to.named("to, with a connection").only(List.of("connection", "folder"));
      return;
    }
    YamlNode kind =
        to.oneOf(List.of("blob", "folder", "upload"))
            .orElseThrow(
                () ->
                    to.place()
                        .refuse(
                            "\"to\" needs one of the keys blob, folder, connection and upload."));
    if (kind.name().equals("blob") && to.find("table").isPresent()) {
      to.named("to, with a table").get("parent");
    } else {
      to.named("to, with no blob in a table").only(List.of(kind.name()));
    }
  }

  /** Reads {@code from:} or {@code to:}. A connection with no folder stands for its own folder. */
  private static Map<String, String> place(Optional<YamlNode> node, Set<String> connections) {
    Map<String, String> keys = texts(node);
    node.flatMap(given -> given.find("connection"))
        .ifPresent(
            name -> {
              keys.put("connection", ProjectFile.connectionName(name, connections));
              keys.putIfAbsent("folder", "");
            });
    return keys;
  }

  private static Map<String, String> constants(Optional<YamlNode> to) {
    Map<String, String> constants = new LinkedHashMap<>();
    to.ifPresent(
        keys ->
            keys.entriesOf("with")
                .forEach(entry -> constants.put(entry.name(), entry.expression())));
    return constants;
  }

  /** Reads one prefix, a list of them, or a map from each to its subfolder. */
  private static Map<String, String> prefixes(YamlNode node) {
    Map<String, String> prefixes = new LinkedHashMap<>();
    if (node.isMap()) {
      node.entries().forEach(entry -> prefixes.put(entry.name(), entry.textOrEmpty()));
    } else {
      node.texts().forEach(prefix -> prefixes.put(prefix, ""));
    }
    return prefixes;
  }

  private static Map<String, String> texts(Optional<YamlNode> node) {
    Map<String, String> texts = new LinkedHashMap<>();
    node.ifPresent(
        keys ->
            keys.entries().stream()
                .filter(entry -> !entry.name().matches("with|prefix"))
                .forEach(
                    entry ->
                        texts.put(
                            entry.name(),
                            entry.name().matches("key|by|parent")
                                ? String.join(",", entry.names())
                                : entry.expression())));
    return texts;
  }
}
