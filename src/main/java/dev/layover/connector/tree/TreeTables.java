package dev.layover.connector.tree;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.run.RefusedException;
import dev.layover.spi.file.FileTable;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Table;
import dev.layover.spi.tree.FileTree;
import dev.layover.spi.tree.TreePaths;
import dev.layover.text.Json;
import dev.layover.value.ColumnType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** The tables that stand for a tree: its folders, its files, and their earlier versions. */
public final class TreeTables {
  public static final String FOLDERS = "folders";
  public static final String FILES = "files";
  static final String VERSIONS = "versions";

  static final String PATH = "path";
  static final String PARENT = "parent";
  static final String CREATED_AT = "created_at";

  private static final ColumnType TEXT = ColumnType.of("text", "text");
  private static final ColumnType SIZE = ColumnType.of("bigint", "int8");

  private TreeTables() {}

  /** Returns whether a staged table with these columns was read from a tree. */
  public static boolean isOfSource(Collection<String> columns) {
    return columns.containsAll(ofSource(FOLDERS, PathPattern.NONE).columnNames());
  }

  /** Returns a source's table. The pattern's columns come last. */
  static Table ofSource(String name, PathPattern pattern) {
    List<Column> columns =
        new ArrayList<>(
            List.of(
                Column.of(PATH, TEXT),
                Column.of(FileTable.NAME, TEXT),
                Column.of(PARENT, TEXT),
                Column.of(FileTable.MODIFIED_AT, time(6)),
                Column.of(CREATED_AT, time(6)),
                Column.of(FileTable.PROBLEM, TEXT)));
    if (!name.equals(FOLDERS)) {
      columns.addAll(
          List.of(
              Column.of(FileTable.SIZE, SIZE),
              Column.of(FileTable.CONTENT_TYPE, TEXT),
              Column.of(FileTable.SHA256, TEXT)));
    }
    if (name.equals(VERSIONS)) {
      columns.add(Column.of(FileTable.VERSION, TEXT));
    }
    if (!pattern.names().isEmpty()) {
      columns.add(Column.of(FileTable.SUBFOLDER, TEXT));
    }
    for (String part : pattern.names()) {
      if (columns.stream().anyMatch(column -> column.name().equals(part))) {
        throw new RefusedException(
            "the pattern has {"
                + part
                + "}, and the table of files has a column of that name already.\nCall it {folder_"
                + part
                + "}, for example.");
      }
      columns.add(Column.of(part, TEXT));
    }
    return new Table(
        "",
        name,
        false,
        false,
        columns,
        name.equals(VERSIONS) ? List.of(PATH, FileTable.VERSION) : List.of(PATH),
        inFolders(!name.equals(VERSIONS)));
  }

  /**
   * Returns a destination's table. A record's key is its path, which follows from its parent and
   * its name.
   */
  static Table ofDestination(String name, FileTree tree) {
    List<Column> columns =
        new ArrayList<>(
            List.of(
                new Column(PATH, TEXT, false, Column.Filled.COMPUTED, Set.of()),
                new Column(FileTable.NAME, TEXT, false, Column.Filled.NEVER, Set.of()),
                Column.of(PARENT, TEXT)));
    if (name.equals(FILES)) {
      columns.addAll(
          List.of(
              Column.of(FileTable.MODIFIED_AT, time(tree.secondDigits())),
              Column.of(FileTable.PROBLEM, TEXT),
              Column.of(FileTable.SIZE, SIZE),
              Column.of(FileTable.CONTENT_TYPE, TEXT),
              Column.of(FileTable.SHA256, TEXT),
              Column.of(FileTable.VERSION, TEXT)));
    }
    return new Table("", name, false, false, columns, List.of(PATH), inFolders(tree.hasFolders()));
  }

  /**
   * Returns the path that a destination's row asks for, and rejects one that would not stay as it
   * is.
   */
  static String pathOf(JsonNode row, String name) {
    String path = TreePaths.join(requireNonNullElse(Json.text(row.get(PARENT)), ""), name);
    if (name.isEmpty()
        || name.contains("/")
        || path.contains("\0")
        || Stream.of(path.split("/", -1)).anyMatch(part -> "..".startsWith(part))) {
      throw TreePaths.rejection("its parent and name make no path", path);
    }
    return path;
  }

  /** Returns the columns that say where a destination's record is. */
  static ObjectNode placeOf(String path) {
    return Json.object()
        .put(PATH, path)
        .put(PARENT, StringUtils.defaultIfEmpty(TreePaths.folderOf(path), null))
        .put(FileTable.NAME, TreePaths.nameOf(path));
  }

  /** Returns the path that a search names, if it gives a parent and a name. */
  static Optional<String> pathSought(JsonNode values) {
    return values.has(PARENT) && values.hasNonNull(FileTable.NAME)
        ? Optional.of(pathOf(values, values.path(FileTable.NAME).asText()))
        : Optional.empty();
  }

  private static List<Table.ForeignKey> inFolders(boolean refers) {
    return refers
        ? List.of(new Table.ForeignKey(List.of(PARENT), FOLDERS, List.of(PATH)))
        : List.of();
  }

  private static ColumnType time(int digits) {
    return new ColumnType(
        "timestamptz", "timestamptz", "timestamptz", ColumnType.UNLIMITED, digits);
  }
}
