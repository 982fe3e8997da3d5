package dev.layover.mapping;

import static dev.layover.sql.Quoting.quote;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.layover.mapping.model.Expression;
import dev.layover.project.AttachmentsSpec;
import dev.layover.project.Project;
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
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * The fields whose values are files, so that a record and its file are written together. Such a
 * field's value is the file's hash, as bytes, and the destination's session exchanges it for the
 * file. For a file that could not be read, the value is the reason, padded to be longer than a
 * hash.
 */
public final class FileFields {
  private static final String HASH_OR_REASON =
      "(case when {value} ~ '^[0-9a-f]+$' and length({value}) = 64 then decode({value}, 'hex') else convert_to(rpad({value}, greatest(length({value}), 33)), 'UTF8') end)";

  /**
   * PostgreSQL builds the object once for each query. As in any reference, a file's parent is found
   * by the key that it was backed up with, or by its staged key if the file's row has been edited.
   * Without {@code offset 0}, PostgreSQL may pair every file with every row first.
   */
  private static final String OF_OWN_ROW =
      """
      coalesce((select jsonb_object_agg(row_id, file) from (
        select k.row_id, case when count(*) > 1 then 'it has several files' else min(coalesce(f.sha256, f.problem)) end as file
        from {files} f left join {filesOriginal} fo using (row_id)
        join (select s.row_id, s.row_source, s.row_gone, unedited, case when unedited and o.row_id is not null then {originalKey} else {stagedKey} end as key
          from {stage} s left join {original} o using (row_id) cross join (values (true), (false)) u(unedited)
          where not unedited or o.row_id is not null or {stagedKey} not in (select {originalKey} from {original} o) offset 0) k
        on k.key = {parent} and k.unedited = ({parent} is not distinct from {originalParent}) and {sameSource} and (f.row_gone is null) = (k.row_gone is null)
        where f.parent_id is not null and coalesce(f.row_exclusion, '') = '' and f.row_merged_into is null and f.batch_number < {parked}
        group by 1) f) ->> row_id::text, 'it has no file, or its file is held back')""";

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
    boolean listsFiles =
        file.from() instanceof ValueSpec.Name
            && FileTable.listsFiles(compiler.staged.columns().keySet());
    if (listsFiles) {
      uses.add(compiler.column(FileTable.PROBLEM));
    }
    // In a table that is no list of files, a row may have none.
    String value =
        uses.stream()
            .map(used -> "(" + used.inSql() + ")::text")
            .collect(
                joining(
                    ", ",
                    "coalesce(",
                    listsFiles ? ", 'it has no sha256, as in an inventory')" : ")"));
    return compiler.query(use, SqlTemplate.fill(HASH_OR_REASON, Map.of("value", value)), uses);
  }

  /** Refuses a project whose files cannot be written with their rows as it asks. */
  static void requireSound(Project project, TableSpec spec, Table table, Destination destination) {
    if (mandatoryBlob(spec, table).isPresent()) {
      AttachmentsSpec files = requireNonNull(spec.attachments());
      TableSpec listed = project.table(files.table()).orElseThrow();
      if (listed.destination() == null || !listed.logic().rules().isEmpty()) {
        throw files.refuse(
            "go to a column that cannot be null, and so are written with their records. Move their \"rules:\" or \"restore: false\" to the table itself.");
      }
    }
    for (String name : columnsOf(spec, table)) {
      if (spec.match() != null && Names.find(name, spec.match().by()).isPresent()) {
        throw spec.refuse(
            "match", "cannot match by " + name + ", which is a file. Match by other columns.");
      }
      for (TableSpec other : project.tables()) {
        if (Objects.equals(other.destination(), spec.destination())
            && !columnsOf(other, table).contains(name)
            && destination.find(other.to()).equals(Optional.of(table))) {
          throw other.refuse(
              "to",
              "goes to the same table as \""
                  + spec.name()
                  + "\", which fills "
                  + name
                  + " with files.\nFill it with files here too, or give this table a destination connection of its own.");
        }
      }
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
    BiFunction<String, List<String>, String> array =
        (alias, columns) ->
            columns.stream()
                .map(column -> alias + "." + quote(column) + "::text")
                .collect(joining(", ", "array[", "]"));
    return SqlTemplate.fill(
        OF_OWN_ROW,
        Map.of(
            "stage",
            owner.stage(),
            "original",
            owner.original(),
            "files",
            files.stage(),
            "filesOriginal",
            files.original(),
            "originalKey",
            array.apply("o", key),
            "stagedKey",
            array.apply("s", key),
            "parent",
            array.apply("f", parent),
            "originalParent",
            array.apply("fo", parent),
            "sameSource",
            owner.schema().sources().size() > 1 ? "f.row_source = k.row_source" : "true",
            "parked",
            StagedTable.PARKED));
  }
}
