package dev.layover.backup.attachment;

import static dev.layover.text.Messages.count;
import static java.util.Objects.requireNonNull;

import dev.layover.connector.document.TreeDocuments;
import dev.layover.project.AttachmentsSpec;
import dev.layover.project.TableSpec;
import dev.layover.run.OrderedExecutor;
import dev.layover.run.UserChannel;
import dev.layover.spi.Document;
import dev.layover.spi.Extract;
import dev.layover.spi.Source;
import dev.layover.spi.file.FileStore;
import dev.layover.spi.file.FileTable;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Table;
import dev.layover.sql.CopyLine;
import dev.layover.staging.table.SourceSchema;
import dev.layover.text.Names;
import dev.layover.value.ColumnType;
import dev.layover.value.ValueKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Copies a table's attachments into the file store, and produces one row that describes each file.
 *
 * @param folder opens the folder that the files are in
 */
public record AttachmentRows(
    AttachmentsSpec files,
    ParentKeys parents,
    UserChannel user,
    DocumentReader reader,
    Supplier<TreeDocuments> folder,
    int threads) {
  /** NUL and unpaired surrogates. One of them would turn the whole staged column into bytes. */
  private static final Pattern UNPRINTABLE = Pattern.compile("[\\x00\\p{Cs}]");

  /**
   * Returns the attachments that the source itself keeps with its rows, as ServiceNow and Jira do.
   */
  public Extract fromSource(Source source, @Nullable Table owner) {
    BiConsumer<List<String>, Consumer<Document>> listing =
        source
            .attachments(owner, threads)
            .filter(any -> parents.key().size() == 1)
            .orElseThrow(
                () ->
                    files.refuse(
                        "need a \"from:\", as only a table of ServiceNow or Jira has its own. Give one of: {blob: COLUMN}, {base64: COLUMN}, {path: COLUMN, folder: PATH}, {folder: PATH}."));
    return ofDocuments(
        receiver ->
            parents.eachPage(
                page ->
                    listing.accept(
                        page.stream().map(values -> values.get(0)).toList(),
                        document -> receiver.accept(() -> document))));
  }

  /** Returns the attachments in a folder that has a subfolder for each parent row. */
  public Extract fromSubfolders() {
    TreeDocuments documents = folder.get();
    if (!files.from().containsKey("pattern")) {
      return ofDocuments(
          receiver ->
              parents.eachPage(
                  page ->
                      page.forEach(
                          values ->
                              documents.under(
                                  String.join("/", parents.soughtOf(values)),
                                  parents.keyOf(values),
                                  receiver))));
    }
    int[] positions =
        parents.sought().stream()
            .mapToInt(column -> position(column, documents.patternNames()))
            .toArray();
    return ofDocuments(
        receiver -> {
          AtomicLong ambiguous = new AtomicLong();
          // A folder's files come one after another.
          Map<List<String>, List<String>> last = new HashMap<>();
          documents.matching(
              values -> {
                List<String> sought =
                    Arrays.stream(positions)
                        .mapToObj(at -> requireNonNull(values.get(at)))
                        .toList();
                last.keySet().retainAll(Set.of(sought));
                List<String> found = last.computeIfAbsent(sought, parents::having);
                ambiguous.addAndGet(found.size() > 1 ? 1 : 0);
                return found;
              },
              receiver);
          note(
              ambiguous.get(),
              "",
              " are in folders that fit several records, and have no parent_id. Name more columns under \"by:\", or set it with SQL.");
        });
  }

  /**
   * Returns the attachments whose contents or paths are in the source's rows. If the project stages
   * only some of the parents, the files of the others are left out.
   */
  public Extract fromRows(TableSpec spec, Extract rows, List<String> key) {
    if (rows.findings() != null && spec.extract().filter() != null && !files.isInOwnRows()) {
      throw files.refuse(
          "can have a \"filter:\" only where they come from a database. Leave rows out with SQL instead.");
    }
    TreeDocuments tree = files.from().containsKey("path") ? folder.get() : null;
    RowDocuments documents =
        new RowDocuments(
            files,
            rows,
            key,
            parents.key().stream().map(SourceSchema.SourceColumn::sourceName).toList(),
            tree);
    return extract(
        tree == null ? 1 : threads,
        documents::typed,
        receiver -> {
          AtomicLong leftOut = new AtomicLong();
          documents.forEach(
              parent -> {
                boolean isStaged = !parents.isPartial() || parents.has(parent);
                leftOut.addAndGet(isStaged ? 0 : 1);
                return isStaged;
              },
              receiver);
          note(leftOut.get(), "left out, as their records are not staged: ", ".");
        },
        () ->
            Optional.ofNullable(tree)
                .flatMap(TreeDocuments::withoutPrefix)
                .map(
                    path ->
                        "\nPaths such as "
                            + path
                            + " do not start in the folder. Say which start it stands for, with \"prefix:\" under \"from:\".")
                .orElse(""));
  }

  private int position(SourceSchema.SourceColumn column, List<String> names) {
    return Names.find(column.name(), names)
        .or(() -> Names.find(column.sourceName(), names))
        .map(names::indexOf)
        .orElseThrow(
            () ->
                files.refuse(
                    "are found by "
                        + column.name()
                        + ", and their pattern has no {"
                        + column.name()
                        + "}.\nCall a part of the pattern after the column that it holds, and name that column under \"by:\"."));
  }

  private Extract ofDocuments(Consumer<Consumer<Supplier<Document>>> documents) {
    return extract(
        threads,
        column -> column,
        receiver ->
            documents.accept(document -> receiver.accept(() -> new Attachment(document.get()))),
        () -> "");
  }

  /**
   * {@code typed} gives each optional column its type, and {@code advice} follows the note on
   * unreadable files.
   */
  private Extract extract(
      int parallelism,
      UnaryOperator<Column> typed,
      Consumer<Consumer<Supplier<Attachment>>> attachments,
      Supplier<String> advice) {
    List<ColumnType> parentTypes =
        parents.key().stream()
            .map(part -> ValueKind.ofStaged(part.type()) == ValueKind.INTEGER ? "int8" : "text")
            .map(type -> ColumnType.of(type, type))
            .toList();
    List<Column> columns = new ArrayList<>(FileTable.columns(parentTypes.get(0)));
    FileTable.OPTIONAL_COLUMNS.stream()
        .filter(column -> files.stages(column.name()))
        .map(typed)
        .forEach(columns::add);
    IntStream.range(1, parentTypes.size())
        .forEach(
            part -> columns.add(Column.of(FileTable.parentColumn(part), parentTypes.get(part))));
    boolean isFromFolder = files.from().containsKey("folder");
    return new Extract(
        columns,
        0,
        false,
        // A folder's read is never resumed, because only a full listing shows which files are
        // claimed.
        isFromFolder ? UUID.randomUUID().toString() : files.from().toString(),
        (from, receiver) -> {
          AtomicLong unreadable = new AtomicLong();
          // A file that a row names holds that whole row while it waits, so few may wait.
          try (OrderedExecutor<byte[]> lines =
              isFromFolder && !files.isInRows()
                  ? OrderedExecutor.forFiles(parallelism, receiver)
                  : new OrderedExecutor<>(parallelism, receiver)) {
            attachments.accept(attachment -> lines.add(() -> line(attachment.get(), unreadable)));
            lines.finish();
          }
          note(
              unreadable.get(),
              "",
              " could not be read, and will fail. See: layover sql \"select id, problem from "
                  + files.table()
                  + " where problem is not null\""
                  + advice.get());
        },
        null);
  }

  private void note(long count, String before, String after) {
    if (count > 0) {
      user.notes().accept(files.table() + ": " + before + count(count, "file") + after);
    }
  }

  /** Stores a file and returns its row as a COPY line. An unreadable file's row has the problem. */
  private byte[] line(Attachment attachment, AtomicLong unreadable) {
    Document document = attachment.document();
    List<@Nullable String> parent = parents.partsOf(document.parent());
    List<@Nullable String> values =
        new ArrayList<>(
            Arrays.asList(document.id(), parent.get(0), document.name(), document.contentType()));
    try {
      FileStore.StoredBytes storedBytes = reader.read(document);
      values.addAll(Arrays.asList(Long.toString(storedBytes.size()), storedBytes.sha256(), null));
    } catch (RejectedException e) {
      unreadable.incrementAndGet();
      values.addAll(Arrays.asList(null, null, e.rejection().subject()));
    }
    List<@Nullable String> optional =
        Arrays.asList(document.subfolder(), attachment.modifiedAt(), attachment.version());
    IntStream.range(0, optional.size())
        .filter(i -> files.stages(FileTable.OPTIONAL_COLUMNS.get(i).name()))
        .forEach(i -> values.add(optional.get(i)));
    values.addAll(parent.subList(1, parent.size()));
    CopyLine line = new CopyLine();
    values.forEach(
        value -> line.add(value == null ? null : UNPRINTABLE.matcher(value).replaceAll("\uFFFD")));
    return line.end();
  }
}
