package dev.layover.backup.read;

import static java.util.Objects.requireNonNull;

import dev.layover.mapping.AttachmentTrees;
import dev.layover.project.AttachmentsSpec;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.run.UserChannel;
import dev.layover.spi.Connectors;
import dev.layover.spi.Source;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Table;
import dev.layover.spi.tree.FileTree;
import dev.layover.text.Messages;
import dev.layover.text.Names;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Opens each of the project's sources when it is first needed, and looks up the project's tables in
 * them.
 */
final class Sources implements AutoCloseable {
  private final Project project;
  private final Connectors connectors;
  private final UserChannel user;
  private final Map<String, Source> open = new HashMap<>();
  private final Map<String, FileTree> trees = new HashMap<>();

  Sources(Project project, Connectors connectors, UserChannel user) {
    this.project = project;
    this.connectors = connectors;
    this.user = user;
  }

  Source source(String name) {
    return open.computeIfAbsent(name, this::connect);
  }

  /** Opens the folder that a table's attachments are in. */
  FileTree tree(AttachmentsSpec files) {
    FileTree tree =
        trees.computeIfAbsent(
            files.table(),
            table -> AttachmentTrees.open(project, connectors, user, files, files.from()));
    if (!tree.exists()) {
      throw files.refuse(
          "come from "
              + tree.place()
              + ", which is no folder. Correct their \"folder:\", or mount it.");
    }
    return tree;
  }

  /** Returns the sources that have been opened, by connection name. */
  Map<String, Source> opened() {
    return open;
  }

  /**
   * Returns the source's table, or null if the project gives a query. Columns that contain
   * attachments are left out, since the table of files reads them.
   */
  @Nullable Table table(TableSpec allSources, String name) {
    TableSpec spec = allSources.forSource(name);
    if (spec.query() != null) {
      return null;
    }
    Source source = source(name);
    Table table =
        source
            .find(spec.from())
            .orElseThrow(
                () ->
                    spec.refuse(
                        "from",
                        "comes from \""
                            + spec.from()
                            + "\", but \""
                            + name
                            + "\" has no such table. "
                            + Messages.suggest(spec.from(), source.catalog().names())));
    AttachmentsSpec files = spec.attachments();
    List<Column> fileColumns =
        files == null || spec.isAttachmentTable()
            ? List.of()
            : files.ownColumns("blob", "base64").stream()
                .flatMap(column -> Names.find(column, table.columns(), Column::name).stream())
                .toList();
    return fileColumns.isEmpty()
        ? table
        : table.having(
            table.columns().stream().filter(column -> !fileColumns.contains(column)).toList());
  }

  /** Returns the table that must be read before this one, if any. */
  Optional<TableSpec> parentOf(TableSpec spec) {
    if (spec.isAttachmentTable()) {
      return project.table(requireNonNull(spec.attachments()).owner());
    }
    return spec.extract().sources().keySet().stream()
        .flatMap(name -> parentReference(spec, name).stream())
        .findFirst()
        .flatMap(reference -> project.table(reference.table()));
  }

  /**
   * Returns the reference to the parents of a table that is read parent by parent. The project's
   * reference takes precedence over the source's foreign key.
   */
  Optional<TableSpec.Reference> parentReference(TableSpec spec, String name) {
    Table table = table(spec, name);
    List<String> columns = table == null ? List.of() : source(name).parentColumns(table);
    if (table == null || columns.isEmpty()) {
      return Optional.empty();
    }
    String column = columns.get(columns.size() - 1);
    List<String> parentTables =
        table.foreignKeys().stream()
            .filter(key -> key.columns().equals(List.of(column)))
            .map(Table.ForeignKey::table)
            .toList();
    return Optional.of(
        spec.references().stream()
            .filter(
                reference ->
                    !reference.table().equals(TableSpec.NONE)
                        && Names.find(column, reference.columns()).isPresent())
            .findFirst()
            .or(
                () ->
                    project.tables().stream()
                        .filter(
                            other ->
                                !other.isAttachmentTable()
                                    && other.forSource(name).query() == null
                                    && other.extract().sources().containsKey(name)
                                    && !parentTables.isEmpty()
                                    && source(name)
                                        .find(other.forSource(name).from())
                                        .filter(
                                            candidate ->
                                                parentTables.contains(candidate.fullName()))
                                        .isPresent())
                        .map(
                            other ->
                                new TableSpec.Reference(
                                    spec.location(),
                                    List.of(column),
                                    other.name(),
                                    List.of(),
                                    null))
                        .findFirst())
            .orElseThrow(
                () ->
                    spec.refuse(
                        "from",
                        "is read for each "
                            + column
                            + ". Add the table of those to the project, and name it: \"references: {"
                            + column
                            + ": TABLE}\".")));
  }

  /**
   * Returns descriptions of the data that a table's sources would not give. Call this after the
   * table has been read.
   */
  List<String> withheld(TableSpec spec) {
    TableSpec owner =
        spec.isAttachmentTable() && !requireNonNull(spec.attachments()).isInRows()
            ? parentOf(spec).orElseThrow()
            : spec;
    return spec.extract().sources().keySet().stream()
        .flatMap(
            name ->
                Stream.ofNullable(table(owner, name))
                    .flatMap(table -> source(name).withheld(table, !owner.equals(spec)).stream()))
        .toList();
  }

  @Override
  public void close() {
    open.values().forEach(Source::close);
    trees.values().forEach(FileTree::close);
  }

  private Source connect(String name) {
    Source source = connectors.source(project.endpoint(name).withUser(user));
    source.notes().forEach(user.notes());
    return source;
  }
}
