package dev.layover.spi.file;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Table;
import dev.layover.text.Json;
import dev.layover.text.Messages;
import dev.layover.value.ColumnType;
import dev.layover.value.DateTimes;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a table of attachments, which are the same in staging and in every destination.
 */
public final class FileTable {
  public static final String ID = "id";
  public static final String PARENT = "parent_id";
  public static final String NAME = "name";
  public static final String CONTENT_TYPE = "content_type";
  public static final String SIZE = "size";
  public static final String SHA256 = "sha256";

  /** The column that says why a backup could not read the file. */
  public static final String PROBLEM = "problem";

  /**
   * The column with the path from the record's folder to the file, with slashes, or null for none.
   */
  public static final String SUBFOLDER = "subfolder";

  public static final String MODIFIED_AT = "modified_at";

  /** The column that tells the versions of one document apart. */
  public static final String VERSION = "version";

  /** The columns that only some files have. They follow the {@linkplain #columns others}. */
  public static final List<Column> OPTIONAL_COLUMNS =
      List.of(
          Column.of(SUBFOLDER, ColumnType.of("text", "text")),
          Column.of(MODIFIED_AT, ColumnType.of("timestamptz", "timestamptz")),
          Column.of(VERSION, ColumnType.of("text", "text")));

  private static final Instant FIRST_TIME = Instant.parse("0001-01-01T00:00:00Z");
  private static final Instant LAST_TIME = Instant.parse("9999-12-31T23:59:59Z");

  private FileTable() {}

  public static List<Column> columns(ColumnType parent) {
    ColumnType text = ColumnType.of("text", "text");
    return List.of(
        new Column(ID, text, false, Column.Filled.BY_GENERATOR, Set.of()),
        new Column(PARENT, parent, false, Column.Filled.NEVER, Set.of()),
        new Column(NAME, text, false, Column.Filled.NEVER, Set.of()),
        Column.of(CONTENT_TYPE, text),
        Column.of(SIZE, ColumnType.of("bigint", "int8")),
        Column.of(SHA256, text),
        Column.of(PROBLEM, text));
  }

  /** Returns the staged column of one part of a parent's key, counted from 0. */
  public static String parentColumn(int part) {
    return part == 0 ? PARENT : PARENT + "_" + (part + 1);
  }

  /** Returns the columns of a staged table of files that hold its parent's key. */
  public static List<String> parentColumns(Set<String> staged) {
    return Stream.iterate(
            0, part -> part == 0 || staged.contains(parentColumn(part)), part -> part + 1)
        .map(FileTable::parentColumn)
        .toList();
  }

  /** Returns whether a table with these columns lists files in the store. */
  public static boolean listsFiles(Collection<String> columns) {
    return columns.containsAll(List.of(NAME, SIZE, SHA256, PROBLEM));
  }

  /**
   * Prints a time to the microsecond, as staging stores it. Returns null for a year outside 1 to
   * 9999, which means that the time is damaged.
   */
  public static @Nullable String printTime(@Nullable Instant time) {
    return time == null || time.isBefore(FIRST_TIME) || time.isAfter(LAST_TIME)
        ? null
        : DateTimes.print(time.truncatedTo(ChronoUnit.MICROS).atOffset(ZoneOffset.UTC));
  }

  /** Returns the table of files for a destination table. */
  public static Table of(Table parent) {
    return of(parent, List.of());
  }

  /**
   * Returns the table of files with more columns. Its parent column takes the whole result id of a
   * record.
   */
  public static Table of(Table parent, List<Column> more) {
    return new Table(
        "",
        "files of " + parent.fullName(),
        false,
        false,
        Stream.concat(columns(ColumnType.of("text", "text")).stream(), more.stream()).toList(),
        List.of(ID),
        parent.key().size() > 1
            ? List.of()
            : List.of(new Table.ForeignKey(List.of(PARENT), parent.fullName(), parent.key())));
  }

  /** Returns the stored record that describes a file in a destination. */
  public static StoredRecord storedRecord(
      String id, String parent, String name, long size, @Nullable String sha256) {
    return new StoredRecord(
        id,
        Json.write(
            Json.object()
                .put(ID, id)
                .put(PARENT, parent)
                .put(NAME, name)
                .put(SIZE, size)
                .put(SHA256, sha256)));
  }

  public static RejectedException cannotChange(String how) {
    return new RejectedException(
        new Rejection(
            StatusCodes.CANNOT_CHANGE,
            "a file that has been sent cannot be " + how,
            "To send it as a new one, set result_id to null, and delete the old one in the destination."));
  }

  /**
   * Returns a rejection if the size or hash that the destination reports differs from what was
   * sent. A negative size and a null hash are unknown, and are not compared.
   */
  public static Optional<Rejection> damage(JsonNode sent, long size, @Nullable String sha256) {
    return (size < 0 || size == sent.path(SIZE).asLong())
            && (sha256 == null || sha256.equalsIgnoreCase(sent.path(SHA256).asText()))
        ? Optional.empty()
        : Optional.of(
            new Rejection(
                StatusCodes.FILE_DAMAGED,
                "the destination got other bytes than the file's "
                    + sent.path(SIZE)
                    + ": \""
                    + Messages.brief(sent.path(NAME).asText(), 100)
                    + "\""));
  }
}
