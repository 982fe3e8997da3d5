package dev.layover.backup.attachment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.layover.connector.document.TreeDocuments;
import dev.layover.project.AttachmentsSpec;
import dev.layover.spi.Document;
import dev.layover.spi.Extract;
import dev.layover.spi.file.FileTable;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.ResultIds;
import dev.layover.spi.record.StatusCodes;
import dev.layover.spi.record.UnreadableValue;
import dev.layover.spi.schema.Column;
import dev.layover.sql.CopyText;
import dev.layover.text.Digest;
import dev.layover.text.Messages;
import dev.layover.text.Names;
import dev.layover.value.ColumnType;
import dev.layover.value.ValueKind;
import java.io.ByteArrayInputStream;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns a source's rows into documents. Each row has a file's contents, or the path to the file.
 */
final class RowDocuments {
  private final AttachmentsSpec files;
  private final Extract rows;
  private final @Nullable TreeDocuments folder;
  private final int contentIndex;
  private final int[] parent;
  private final int modifiedAt;
  private final int version;
  private final int name;
  private final int contentTypeIndex;
  private final int[] keyIndexes;

  /**
   * Finds the columns to read. If a file is in its owner's row, {@code ownerKey} is both its id and
   * its parent.
   */
  RowDocuments(
      AttachmentsSpec files,
      Extract rows,
      List<String> sourceKey,
      List<String> ownerKey,
      @Nullable TreeDocuments folder) {
    this.files = files;
    this.rows = rows;
    this.folder = folder;
    Map<String, String> from = files.from();
    contentIndex =
        position(
            Stream.of("blob", "base64", "path")
                .flatMap(setting -> Stream.ofNullable(from.get(setting)))
                .findFirst()
                .orElseThrow());
    parent =
        (from.containsKey("parent") ? AttachmentsSpec.columns(from, "parent") : ownerKey)
            .stream().mapToInt(this::position).toArray();
    if (parent.length != ownerKey.size()) {
      throw files.refuse(
          "need as many columns under \"parent:\" as the table's key has: "
              + Messages.list(ownerKey)
              + ".");
    }
    modifiedAt = position(from.get(FileTable.MODIFIED_AT));
    version = position(from.get(FileTable.VERSION));
    name = position(from.get("name"));
    contentTypeIndex = position(from.get("content_type"));
    keyIndexes =
        files.isInOwnRows()
            ? parent
            : (from.containsKey("key") ? AttachmentsSpec.columns(from, "key") : sourceKey)
                .stream().mapToInt(this::position).toArray();
  }

  /**
   * Passes on a document for each row whose parent is wanted. An empty file column in an owner's
   * row means that the owner has no file.
   */
  void forEach(Predicate<@Nullable String> wanted, Consumer<Supplier<Attachment>> receiver) {
    rows.rows()
        .read(
            Extract.Bookmark.START,
            line -> {
              @Nullable String[] row = CopyText.decode(line, rows.columns().size());
              if (!(isBlank(row[contentIndex]) && files.isInOwnRows())
                  && wanted.test(parentOf(row))) {
                String id = idOf(line, row);
                receiver.accept(() -> attachment(document(id, row), row));
              }
            });
  }

  /**
   * Returns an optional column of the table of files with the type of the source's column that
   * fills it, if that is a time or a number.
   */
  Column typed(Column column) {
    int index =
        column.name().equals(FileTable.MODIFIED_AT)
            ? modifiedAt
            : column.name().equals(FileTable.VERSION) ? version : -1;
    if (index < 0) {
      return column;
    }
    ColumnType type = rows.columns().get(index).type();
    return column.withType(
        type.kind().isNumber() || type.staged().matches("date|timestamp(tz)?")
            ? type
            : ColumnType.of("text", "text"));
  }

  private Attachment attachment(Document document, @Nullable String[] row) {
    return new Attachment(
        document,
        modifiedAt < 0 ? FileTable.printTime(document.modifiedAt()) : text(row, modifiedAt),
        text(row, version));
  }

  private @Nullable String parentOf(@Nullable String[] row) {
    return parent.length == 1
        ? row[parent[0]]
        : ParentKeys.join(Arrays.stream(parent).mapToObj(index -> row[index]).toList());
  }

  private boolean isBlank(@Nullable String value) {
    return value == null || (folder != null && value.isBlank());
  }

  /** Returns the row's key, or a digest of the whole row if the source has no key. */
  private String idOf(byte[] line, @Nullable String[] row) {
    return keyIndexes.length == 0
        ? Digest.of(line)
        : ResultIds.join(
            Arrays.stream(keyIndexes)
                .mapToObj(index -> requireNonNullElse(row[index], ""))
                .toList());
  }

  private Document document(String id, @Nullable String[] row) {
    String value = row[contentIndex];
    String fileName = text(row, name);
    if (isBlank(value)) {
      return Document.missing(
          id,
          parentOf(row),
          requireNonNullElse(fileName, id),
          "its " + rows.columns().get(contentIndex).name() + " is empty");
    }
    if (folder != null) {
      return folder.at(
          id,
          parentOf(row),
          requireNonNull(text(row, contentIndex)),
          fileName,
          text(row, contentTypeIndex));
    }
    return new Document(
        id,
        parentOf(row),
        requireNonNullElse(fileName, id),
        text(row, contentTypeIndex),
        -1,
        null,
        null,
        () -> new ByteArrayInputStream(bytes(requireNonNull(value))));
  }

  private byte[] bytes(String value) {
    ValueKind kind = rows.columns().get(contentIndex).type().kind();
    byte[] raw =
        (kind == ValueKind.BYTES || kind == ValueKind.MIXED) && value.startsWith("\\x")
            ? HexFormat.of().parseHex(value, 2, value.length())
            : (kind == ValueKind.MIXED && value.startsWith("'") ? value.substring(1) : value)
                .getBytes(UTF_8);
    Optional<String> unreadableReason = UnreadableValue.reason(raw);
    if (unreadableReason.isPresent()) {
      throw new RejectedException(new Rejection(StatusCodes.FILE_MISSING, unreadableReason.get()));
    }
    if (files.from().containsKey("blob")) {
      return raw;
    }
    try {
      return Base64.getDecoder()
          .decode(
              new String(raw, UTF_8)
                  .replaceFirst("^data:[^,]*,", "")
                  .replaceAll("\\s+", "")
                  .replace('-', '+')
                  .replace('_', '/'));
    } catch (IllegalArgumentException e) {
      throw new RejectedException(
          new Rejection(
              StatusCodes.FILE_MISSING,
              "its " + rows.columns().get(contentIndex).name() + " is no Base64"));
    }
  }

  private @Nullable String text(@Nullable String[] row, int index) {
    String value = index < 0 ? null : row[index];
    return value == null || value.isBlank()
        ? null
        : rows.columns().get(index).type().kind() == ValueKind.MIXED
            ? value.replaceFirst("^'", "")
            : value;
  }

  /** Returns the index of a column, or -1 if none is named. */
  private int position(@Nullable String column) {
    List<String> names = rows.columns().stream().map(Column::name).toList();
    return column == null
        ? -1
        : Names.find(column, names)
            .map(names::indexOf)
            .orElseThrow(
                () ->
                    files.refuse(
                        "name the column \""
                            + column
                            + "\", which their source does not have. "
                            + Messages.suggest(column, names)));
  }
}
