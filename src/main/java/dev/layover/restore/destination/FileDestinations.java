package dev.layover.restore.destination;

import static java.util.Objects.requireNonNull;

import dev.layover.connector.document.AttachedFiles;
import dev.layover.connector.document.BlobDestination;
import dev.layover.connector.document.FileColumns;
import dev.layover.connector.tree.TreeDestination;
import dev.layover.mapping.AttachmentTrees;
import dev.layover.mapping.FileFields;
import dev.layover.mapping.Mapper;
import dev.layover.mapping.column.ColumnPairing;
import dev.layover.project.AttachmentsSpec;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.run.UserChannel;
import dev.layover.spi.Capability;
import dev.layover.spi.Connectors;
import dev.layover.spi.Destination;
import dev.layover.spi.file.FileTable;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Table;
import dev.layover.spi.schema.Target;
import dev.layover.spi.tree.FileTree;
import dev.layover.text.Messages;
import dev.layover.text.Names;
import dev.layover.value.ColumnType;
import dev.layover.value.ValueKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Opens the destination of a table's attachments: a folder, a blob column or an API. */
record FileDestinations(Project project, Connectors connectors, UserChannel user) {
  /**
   * Returns the columns of a connection's tables that are filled with files as their records are
   * created.
   */
  static FileColumns columnsIn(Project project, String connection, Destination destination) {
    Map<String, Set<String>> columns = new HashMap<>();
    for (TableSpec spec : project.tables()) {
      if (connection.equals(spec.destination()) && destination.has(Capability.BLOB_COLUMNS)) {
        destination
            .find(spec.to())
            .ifPresent(
                table ->
                    FileFields.columnsOf(spec, table)
                        .forEach(
                            column ->
                                columns
                                    .computeIfAbsent(table.fullName(), name -> new HashSet<>())
                                    .add(column)));
      }
    }
    return new FileColumns(columns, project.fileStore());
  }

  Destination open(AttachmentsSpec files, Function<String, Destination> connections) {
    Map<String, String> to = files.to();
    TableSpec owner = project.table(files.owner()).orElseThrow();
    Optional<Destination> connection = Optional.ofNullable(files.connection()).map(connections);
    Table parent =
        connection
            .map(destination -> Mapper.destinationTable(owner, destination))
            .orElseGet(
                () ->
                    new Table(
                        "",
                        owner.name(),
                        false,
                        false,
                        List.of(),
                        List.of(FileTable.ID),
                        List.of()));
    if (parent.key().isEmpty()) {
      throw files.refuse("need a key in " + parent.fullName() + " to belong to.");
    }
    if (to.containsKey("folder")) {
      return inTree(files, parent, to.get("folder"));
    }
    if (to.containsKey("blob")) {
      return inDatabase(files, owner, connection.orElseThrow(), parent);
    }
    return connection
        .orElseThrow()
        .attachmentHost()
        .attachments(parent, to.get("upload"), project.fileStore())
        .orElseThrow(
            () ->
                files.refuse(
                    "cannot go to \""
                        + files.connection()
                        + "\" like this. Under their \"to:\", a database needs blob: COLUMN, a REST API needs upload: PATH, and ServiceNow and Jira need nothing. folder: PATH and connection: NAME serve all."));
  }

  private Destination inTree(AttachmentsSpec files, Table parent, String folder) {
    FileTree tree = AttachmentTrees.open(project, connectors, user, files, files.to());
    return new TreeDestination(
        files.table(),
        user,
        files.to().containsKey("connection") ? tree.place() : "folder " + folder,
        tree,
        List.of(
            new AttachedFiles(
                FileTable.of(parent, FileTable.OPTIONAL_COLUMNS), tree, project.fileStore())));
  }

  private Destination inDatabase(
      AttachmentsSpec files, TableSpec owner, Destination database, Table parent) {
    Map<String, String> to = files.to();
    String name = to.get("table");
    Table table =
        name == null
            ? parent
            : database
                .find(name)
                .orElseThrow(
                    () ->
                        files.refuse(
                            "go to \""
                                + name
                                + "\", which the destination does not have. "
                                + Messages.suggest(name, database.catalog().names())));
    if (!database.has(Capability.BLOB_COLUMNS) || table.key().isEmpty()) {
      throw files.refuse("can go to a blob only in a database, in a table that has a key.");
    }
    Function<String, Column> column =
        columnName ->
            Names.find(columnName, table.columns(), Column::name)
                .orElseThrow(
                    () ->
                        files.refuse(
                            "go to \""
                                + columnName
                                + "\", but "
                                + table.fullName()
                                + " has no such column. "
                                + Messages.suggest(columnName, table.columnNames())));
    Column blob = column.apply(requireNonNull(to.get("blob")));
    if (blob.type().kind() != ValueKind.BYTES && !blob.type().staged().equals(ColumnType.ANY)) {
      throw files.refuse(
          "go to "
              + blob.name()
              + ", which is "
              + blob.type().declared()
              + ". Name a column that holds bytes.");
    }
    List<Target.Field> fields = new ArrayList<>(List.of(new Target.Field(blob, ValueKind.BYTES)));
    List<String> sources = new ArrayList<>(List.of(BlobDestination.BYTES));
    List<String> parentColumns = AttachmentsSpec.columns(to, "parent");
    if (name != null && parentColumns.size() != parent.key().size()) {
      throw files.refuse(
          "need as many columns under \"parent:\" as the key of "
              + parent.fullName()
              + " has: "
              + Messages.list(parent.key())
              + ".");
    }
    for (String each : parentColumns) {
      fields.add(new Target.Field(column.apply(each), ValueKind.KEY));
      sources.add(FileTable.PARENT);
    }
    for (String key :
        List.of(
            FileTable.NAME,
            FileTable.CONTENT_TYPE,
            FileTable.SIZE,
            FileTable.SHA256,
            FileTable.SUBFOLDER,
            FileTable.MODIFIED_AT,
            FileTable.VERSION)) {
      if (to.containsKey(key)) {
        fields.add(
            new Target.Field(
                column.apply(to.get(key)),
                key.equals(FileTable.SIZE) ? ValueKind.INTEGER : ValueKind.TEXT));
        sources.add(key);
      }
    }
    // A date is converted for the column that it goes to.
    List<Column> optional =
        FileTable.OPTIONAL_COLUMNS.stream()
            .filter(each -> to.containsKey(each.name()))
            .map(
                each ->
                    each.name().equals(FileTable.MODIFIED_AT)
                        ? each.withType(column.apply(to.get(each.name())).type())
                        : each)
            .toList();
    files
        .with()
        .keySet()
        .forEach(other -> fields.add(new Target.Field(column.apply(other), ValueKind.TEXT)));
    Target target =
        new Target(table, fields, name == null ? List.of() : ColumnPairing.generated(table));
    List<String> unfilled = name == null ? List.of() : target.lacking();
    if (!unfilled.isEmpty()) {
      throw files.refuse(
          "go to "
              + table.fullName()
              + ", which needs a value for "
              + Messages.list(unfilled)
              + ".\nName such a column as their name, content_type, size, sha256, subfolder, modified_at or version, or give it a constant under \"with:\".");
    }
    return new BlobDestination(
        database,
        FileTable.of(parent, optional),
        target,
        sources,
        List.copyOf(files.with().values()),
        FileFields.mandatoryBlob(owner, parent).isPresent(),
        project.fileStore());
  }
}
