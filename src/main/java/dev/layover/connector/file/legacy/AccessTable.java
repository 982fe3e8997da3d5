package dev.layover.connector.file.legacy;

import com.healthmarketscience.jackcess.Column;
import com.healthmarketscience.jackcess.DataType;
import com.healthmarketscience.jackcess.Database;
import com.healthmarketscience.jackcess.Index;
import com.healthmarketscience.jackcess.Row;
import com.healthmarketscience.jackcess.Table;
import com.healthmarketscience.jackcess.TableMetaData;
import com.healthmarketscience.jackcess.complex.Attachment;
import com.healthmarketscience.jackcess.complex.ComplexDataType;
import com.healthmarketscience.jackcess.complex.ComplexValueForeignKey;
import dev.layover.connector.file.format.FileFormat;
import dev.layover.connector.file.format.FileFormatException;
import dev.layover.spi.schema.CollationFolding;
import dev.layover.spi.schema.Table.ForeignKey;
import dev.layover.text.Json;
import dev.layover.value.ColumnType;
import dev.layover.value.DateTimes;
import java.io.EOFException;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/**
 * A table of an Access database, or the files in one of its attachment columns, which are a table
 * of their own.
 *
 * @param files the attachment column; null for the table itself
 */
record AccessTable(Table table, @Nullable Column files) {
  /** The columns of a table of attachments, which follow those of its owner's key. */
  private static final List<Map.Entry<String, String>> FILE_COLUMNS =
      List.of(
          Map.entry("FileID", "int4"),
          Map.entry("FileName", "text"),
          Map.entry("FileData", "bytea"));

  /**
   * Returns the user's own tables by name. That of a column's attachments is {@code TABLE.COLUMN},
   * which no table's can be.
   */
  static Map<String, AccessTable> all(Database database) throws IOException {
    Map<String, AccessTable> all = new TreeMap<>();
    for (TableMetaData listed : database.newTableMetaDataIterable()) {
      if (!listed.isSystem() && !listed.isLinked()) {
        Table table = listed.open(database);
        all.put(table.getName(), new AccessTable(table, null));
        table.getColumns().stream()
            .filter(AccessTable::hasFiles)
            .forEach(
                column ->
                    all.put(
                        table.getName() + "." + column.getName(), new AccessTable(table, column)));
      }
    }
    return all;
  }

  List<String> key() {
    return files != null ? List.of(FILE_COLUMNS.get(0).getKey()) : primaryKey();
  }

  boolean isUnique(List<String> columns) {
    return table.getIndexes().stream()
        .anyMatch(
            index -> index.isUnique() && Set.copyOf(namesOf(index)).equals(Set.copyOf(columns)));
  }

  /** Returns the reference from attachments to the row that has them. */
  Optional<ForeignKey> owner() {
    List<String> names = own().stream().map(Column::getName).toList();
    return Optional.ofNullable(files)
        .map(
            any ->
                new ForeignKey(
                    names.stream().map(this::ownersColumn).toList(), table.getName(), names));
  }

  List<dev.layover.spi.schema.Column> columns() {
    return Stream.concat(
            own().stream()
                .map(
                    column ->
                        describe(
                            files == null ? column.getName() : ownersColumn(column.getName()),
                            column)),
            FILE_COLUMNS.stream()
                .filter(any -> files != null)
                .map(column -> FileFormat.column(column.getKey(), column.getValue(), null)))
        .toList();
  }

  long estimatedRows() {
    return table.getRowCount();
  }

  boolean read(Predicate<@Nullable String[]> receiver) throws IOException {
    List<Column> own = own();
    long rows = 0;
    for (Row row : table) {
      rows++;
      @Nullable String[] values = new String[own.size()];
      for (int i = 0; i < values.length; i++) {
        values[i] = text(own.get(i), row.get(own.get(i).getName()));
      }
      if (files == null
          ? !receiver.test(values)
          : !readFiles(row.getForeignKey(files.getName()), values, receiver)) {
        return false;
      }
    }
    if (rows < table.getRowCount()) {
      throw new EOFException(
          table.getName() + " has " + rows + " of its " + table.getRowCount() + " rows");
    }
    return true;
  }

  private static boolean readFiles(
      @Nullable ComplexValueForeignKey column,
      @Nullable String[] owner,
      Predicate<@Nullable String[]> receiver)
      throws IOException {
    for (Attachment file : column == null ? List.<Attachment>of() : column.getAttachments()) {
      if (!receiver.test(
          ArrayUtils.addAll(
              owner,
              Integer.toString(file.getId().get()),
              file.getFileName(),
              FileFormat.bytes(file.getFileData())))) {
        return false;
      }
    }
    return true;
  }

  /** With no key, a table keeps the number that Access gives each row's set of attachments. */
  private List<Column> own() {
    List<String> key = primaryKey();
    return files == null
        ? table.getColumns().stream()
            .filter(column -> key.isEmpty() || !hasFiles(column))
            .map(Column.class::cast)
            .toList()
        : key.isEmpty() ? List.of(files) : key.stream().map(table::getColumn).toList();
  }

  private String ownersColumn(String name) {
    return table.getName() + " " + name;
  }

  private List<String> primaryKey() {
    return table.getIndexes().stream()
        .filter(Index::isPrimaryKey)
        .findFirst()
        .map(AccessTable::namesOf)
        .orElse(List.of());
  }

  private static List<String> namesOf(Index index) {
    return index.getColumns().stream().map(Index.Column::getName).toList();
  }

  private static boolean hasFiles(Column column) {
    return column.getType() == DataType.COMPLEX_TYPE
        && column.getComplexInfo().getType() == ComplexDataType.ATTACHMENT;
  }

  /**
   * Access compares texts without regard to case. Its extended dates have a digit more than
   * staging's, and so stay text.
   */
  private static dev.layover.spi.schema.Column describe(String name, Column column) {
    String staged =
        switch (column.getType()) {
          case BOOLEAN -> "bool";
          case BYTE, INT -> "int2";
          case LONG -> "int4";
          case BIG_INT -> "int8";
          case MONEY, NUMERIC -> "numeric";
          case FLOAT -> "float4";
          case DOUBLE -> "float8";
          case SHORT_DATE_TIME -> "timestamp";
          case TEXT, MEMO, EXT_DATE_TIME -> "text";
          case GUID -> "uuid";
          case COMPLEX_TYPE -> hasFiles(column) ? "int4" : "jsonb";
          default -> "bytea";
        };
    return new dev.layover.spi.schema.Column(
        name,
        ColumnType.of(column.getType() == DataType.EXT_DATE_TIME ? "datetime2" : staged, staged),
        true,
        dev.layover.spi.schema.Column.Filled.NEVER,
        column.getType().isTextual()
            ? Set.of(CollationFolding.CASE, CollationFolding.PADDING)
            : Set.of());
  }

  private static @Nullable String text(Column column, @Nullable Object value) throws IOException {
    if (!(value instanceof ComplexValueForeignKey complex) || hasFiles(column)) {
      Object plain = plain(value instanceof ComplexValueForeignKey set ? set.get() : value);
      return plain instanceof BigDecimal number
          ? number.toPlainString()
          : Objects.toString(plain, null);
    }
    List<?> items =
        switch (complex.getComplexType()) {
          case MULTI_VALUE ->
              complex.getMultiValues().stream().map(item -> plain(item.get())).toList();
          case VERSION_HISTORY ->
              complex.getVersions().stream()
                  .map(
                      version ->
                          Json.object()
                              .put("at", DateTimes.print(version.getModifiedLocalDate()))
                              .put("text", version.getValue()))
                  .toList();
          default ->
              throw new FileFormatException(
                  "has a kind of column that Layover cannot read: "
                      + column.getTable().getName()
                      + "."
                      + column.getName()
                      + ".\nDelete that column from a copy in Access.");
        };
    return items.isEmpty() ? null : Json.write(items);
  }

  private static @Nullable Object plain(@Nullable Object value) {
    if (value instanceof Byte small) {
      return Byte.toUnsignedInt(small);
    }
    return value instanceof LocalDateTime moment
        ? DateTimes.print(moment)
        : value instanceof byte[] bytes ? FileFormat.bytes(bytes) : value;
  }
}
