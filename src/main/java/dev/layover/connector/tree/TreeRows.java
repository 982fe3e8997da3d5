package dev.layover.connector.tree;

import static dev.layover.text.Messages.count;

import dev.layover.run.OrderedExecutor;
import dev.layover.spi.Document;
import dev.layover.spi.ExtractRequest;
import dev.layover.spi.file.FileStore;
import dev.layover.spi.file.FileTable;
import dev.layover.spi.file.StoredFile;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.schema.Table;
import dev.layover.spi.tree.FileTree;
import dev.layover.spi.tree.TreeEntry;
import dev.layover.sql.CopyLine;
import dev.layover.text.Messages;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Turns the entries of one listing of a tree into a table's rows, and counts them for the user. */
final class TreeRows {
  private static final long LARGE = 32L << 20;

  private final String table;
  private final int[] wanted;
  private final FileTree tree;
  private final PathPattern pattern;
  private final @Nullable Function<Document, FileStore.StoredBytes> reader;
  private final LongAdder bytes = new LongAdder();
  private final LongAdder unreadable = new LongAdder();
  private long rows;
  private long misfits;
  private String firstMisfit = "";

  /** Ends a listing that has given as many rows as were asked for. */
  private static final class LimitReached extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  /** With no reader, no file is opened and no row has a hash. */
  TreeRows(
      Table table,
      FileTree tree,
      PathPattern pattern,
      @Nullable Function<Document, FileStore.StoredBytes> reader) {
    this.table = table.name();
    this.tree = tree;
    this.pattern = pattern;
    // The table may have only some of the columns.
    wanted =
        table.columnNames().stream()
            .mapToInt(TreeTables.ofSource(this.table, pattern).columnNames()::indexOf)
            .toArray();
    this.reader = this.table.equals(TreeTables.FOLDERS) ? null : reader;
  }

  /** Passes on a COPY line for each entry of the listing, which also gives the entry's version. */
  void write(
      ExtractRequest request,
      Consumer<BiConsumer<TreeEntry, String>> listing,
      Consumer<byte[]> receiver) {
    // A small file spends half of its time waiting for the disk.
    try (OrderedExecutor<byte[]> lines =
        OrderedExecutor.forFiles(2 * request.threads(), receiver)) {
      try {
        listing.accept(
            (entry, version) -> {
              if (rows == request.limitBeforeFilter()) {
                throw new LimitReached();
              }
              rows++;
              PathPattern.Parts parts = pattern.match(entry);
              if (!parts.fits() && misfits++ == 0) {
                firstMisfit = entry.path();
              }
              if (reader == null) {
                receiver.accept(line(entry, version, parts));
              } else if (entry.size() > LARGE) {
                lines.addLong(() -> line(entry, version, parts));
              } else {
                lines.add(() -> line(entry, version, parts));
              }
            });
      } catch (LimitReached expected) {
        // The rows so far are all that is wanted.
      }
      lines.finish();
    }
  }

  List<String> notes(boolean isInventory) {
    List<String> notes = new ArrayList<>();
    if (!table.equals(TreeTables.FOLDERS)) {
      notes.add(
          count(rows, "file")
              + ", "
              + count(bytes.sum(), "byte")
              + (isInventory
                  ? ". This is an inventory. To copy the files, take \"inventory\" out of the connection and back up again."
                  : "."));
      if (misfits > 0) {
        notes.add(
            "the pattern does not fit "
                + count(misfits, "file")
                + ", such as "
                + firstMisfit
                + ". Their columns are null from the level that does not fit.");
      }
    }
    if (unreadable.sum() > 0) {
      notes.add(
          Messages.number(unreadable.sum())
              + " could not be read. The column \"problem\" says why.");
    }
    return notes;
  }

  /** The values are in the order of {@link TreeTables#ofSource}. */
  private byte[] line(TreeEntry listed, String version, PathPattern.Parts parts) {
    TreeEntry entry =
        reader != null && table.equals(TreeTables.FILES) ? tree.dated(listed) : listed;
    String problem = entry.problem();
    FileStore.StoredBytes stored = null;
    try {
      stored =
          reader == null ? null : reader.apply(Document.of(entry, entry.path(), null, null, null));
    } catch (RejectedException e) {
      problem = e.rejection().subject();
    }
    List<@Nullable String> values =
        new ArrayList<>(
            Arrays.asList(
                entry.path(),
                entry.name(),
                StringUtils.defaultIfEmpty(entry.folder(), null),
                FileTable.printTime(entry.modifiedAt()),
                FileTable.printTime(entry.createdAt()),
                problem));
    if (!entry.isFolder()) {
      long size = stored == null ? entry.size() : stored.size();
      bytes.add(Math.max(0, size));
      values.addAll(
          Arrays.asList(
              size < 0 ? null : Long.toString(size),
              StoredFile.typeOf(entry.name()),
              stored == null ? null : stored.sha256()));
    }
    if (table.equals(TreeTables.VERSIONS)) {
      values.add(version);
    }
    if (!pattern.names().isEmpty()) {
      values.add(parts.subfolder());
      values.addAll(parts.values());
    }
    unreadable.add(problem == null ? 0 : 1);
    CopyLine line = new CopyLine();
    Arrays.stream(wanted).forEach(column -> line.add(values.get(column)));
    return line.end();
  }
}
