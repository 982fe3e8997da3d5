package dev.layover.mapping;

import static dev.layover.sql.Quoting.quote;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.layover.mapping.model.Expression;
import dev.layover.project.AttachmentsSpec;
import dev.layover.project.TableSpec;
import dev.layover.project.ValueSpec;
import dev.layover.spi.Capability;
import dev.layover.spi.Destination;
import dev.layover.spi.file.FileTable;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Table;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Names;
import dev.layover.text.SqlTemplate;
import dev.layover.value.ColumnType;
import dev.layover.value.ValueKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The fields whose values are files, so that a record and its file are written together. Such a
 * field's value is the file's hash, as bytes, and the destination's session exchanges it for the
 * file. For a file that could not be read, the value is the reason, padded to be longer than a
 * hash.
 */
public final class FileFields {
  private static final String HASH_OR_REASON =
      "(case when {value} ~ '^[0-9a-f]+$' and length({value}) = 64 then decode({value}, 'hex') else convert_to(rpad(coalesce({value}, 'it has no file'), greatest(length({value}), 33)), 'UTF8') end)";

  /**
   * PostgreSQL builds the object once for each query. A file belongs to the key that its row was
   * backed up with.
   */
  private static final String OF_OWN_ROW =
      """
      (select jsonb_object_agg(s.row_id, coalesce(f.sha256, f.problem))
      from {stage} s left join {original} o using (row_id) join {files} f on {sameKey}
      where coalesce(f.row_exclusion, '') = '' and (f.row_gone is null or s.row_gone is not null)) ->> row_id::text""";

  private FileFields() {}

  /**
   * Returns the columns of a destination table that a table's fields or attachments fill with files
   * as its records are created.
   */
  public static List<String> columnsOf(TableSpec spec, Table table) {
    return Stream.concat(
            spec.fields().stream()
                .filter(field -> field.value() instanceof ValueSpec.File)
                .flatMap(field -> Names.find(field.name(), table.columnNames()).stream()),
            mandatoryBlob(spec, table).stream())
        .toList();
  }

  /**
   * Returns the column of the table's own records that its attachments go to, if no record can be
   * created without it.
   */
  public static Optional<String> mandatoryBlob(TableSpec spec, Table table) {
    return Optional.ofNullable(spec.attachments())
        .filter(files -> !spec.isAttachmentTable() && !files.to().containsKey("table"))
        .map(files -> files.to().get("blob"))
        .filter(name -> Names.find(name, spec.fields(), TableSpec.Field::name).isEmpty())
        .flatMap(name -> Names.find(name, table.columns(), Column::name))
        .filter(column -> !column.nullable() && column.filled() == Column.Filled.NEVER)
        .map(Column::name);
  }

  /** Returns the fields that a table's attachments imply, for it or for their own table. */
  static List<TableSpec.Field> implied(
      TableSpec spec, Table table, Map<String, StagedTable> staged) {
    AttachmentsSpec files = spec.attachments();
    StagedTable listed = files == null ? null : staged.get(files.table());
    if (files == null || listed == null) {
      return List.of();
    }
    List<String> parent = FileTable.parentColumns(listed.columns().keySet());
    if (spec.isAttachmentTable()) {
      // With no destination for their records, files go under the source's whole key.
      String key =
          parent.stream()
              .map(column -> quote(column) + "::text")
              .collect(joining(", ", "to_json(array[", "])::text"));
      return parent.size() > 1 && files.connection() == null
          ? List.of(
              new TableSpec.Field(
                  files.location(),
                  FileTable.PARENT,
                  new ValueSpec.Expression(key),
                  TableSpec.NONE))
          : List.of();
    }
    return mandatoryBlob(spec, table).stream()
        .map(
            column ->
                new TableSpec.Field(
                    files.location(),
                    column,
                    new ValueSpec.File(
                        new ValueSpec.Expression(
                            ofOwnRow(
                                spec, requireNonNull(staged.get(spec.name())), listed, parent))),
                    null))
        .toList();
  }

  static Expression compile(
      ExpressionCompiler compiler, ValueSpec.File file, ExpressionCompiler.Use use) {
    List<Expression> uses = new ArrayList<>(List.of(compiler.compile(file.from(), use)));
    if (file.from() instanceof ValueSpec.Name
        && compiler.staged.columns().containsKey(FileTable.PROBLEM)) {
      uses.add(compiler.column(FileTable.PROBLEM));
    }
    String value =
        uses.stream()
            .map(used -> "(" + used.inSql() + ")::text")
            .collect(joining(", ", "coalesce(", ")"));
    return compiler.query(use, SqlTemplate.fill(HASH_OR_REASON, Map.of("value", value)), uses);
  }

  /** Refuses a file that goes to a column which cannot hold it. */
  static void requireBlobs(TableSpec spec, Table table, Destination destination) {
    for (String name : columnsOf(spec, table)) {
      ColumnType type = table.column(name).type();
      if (!destination.has(Capability.BLOB_COLUMNS)
          || table.key().isEmpty()
          || (type.kind() != ValueKind.BYTES && !type.staged().equals(ColumnType.ANY))) {
        throw spec.refuse(
            "fields",
            "sends a file to "
                + name
                + ", which is "
                + type.declared()
                + ".\nA file needs a column that holds bytes, in a database table that has a key. To upload it, use \"attachments:\".");
      }
    }
  }

  private static String ofOwnRow(
      TableSpec spec, StagedTable owner, StagedTable files, List<String> parent) {
    List<String> key = owner.key(spec);
    if (key.size() != parent.size()) {
      throw spec.refuse(
          "key", "has another key than its attachments were backed up with. Run: layover backup");
    }
    String sameKey =
        IntStream.range(0, key.size())
            .mapToObj(
                i ->
                    "f.%s::text = coalesce(o.%2$s::text, s.%2$s::text)"
                        .formatted(quote(parent.get(i)), quote(key.get(i))))
            .collect(
                joining(
                    " and ",
                    "",
                    owner.schema().sources().size() > 1 ? " and f.row_source = s.row_source" : ""));
    return SqlTemplate.fill(
        OF_OWN_ROW,
        Map.of(
            "stage",
            owner.stage(),
            "original",
            owner.original(),
            "files",
            files.stage(),
            "sameKey",
            sameKey));
  }
}
