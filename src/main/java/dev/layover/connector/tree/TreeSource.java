package dev.layover.connector.tree;

import static dev.layover.text.Messages.count;

import dev.layover.run.RefusedException;
import dev.layover.spi.Document;
import dev.layover.spi.Endpoint;
import dev.layover.spi.Extract;
import dev.layover.spi.ExtractRequest;
import dev.layover.spi.Source;
import dev.layover.spi.TextOrigin;
import dev.layover.spi.file.FileStore;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.schema.Catalog;
import dev.layover.spi.schema.Table;
import dev.layover.spi.tree.FileTree;
import dev.layover.spi.tree.TreeEntry;
import dev.layover.text.Messages;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A tree of files as a source. Each folder and each file is a row, and a file that cannot be read
 * has its problem there.
 */
public final class TreeSource implements Source {

  private final FileTree tree;
  private final PathPattern pattern;
  private final boolean isInventory;
  private final Catalog catalog;
  private final List<String> withheld = new ArrayList<>();
  private final Set<String> unlisted = new ConcurrentSkipListSet<>();

  TreeSource(Endpoint endpoint, FileTree tree, PathPattern pattern, boolean isInventory) {
    this.tree = tree;
    this.pattern = pattern;
    this.isInventory = isInventory;
    boolean hasVersions = false;
    try {
      hasVersions = tree.hasVersions();
    } catch (RejectedException e) {
      withheld.add(
          "It does not say whether it keeps earlier versions of files: "
              + e.rejection().subject()
              + ".");
    }
    catalog =
        new Catalog(
            Stream.of(TreeTables.FOLDERS, TreeTables.FILES, TreeTables.VERSIONS)
                .limit(hasVersions ? 3 : 2)
                .map(name -> TreeTables.ofSource(name, pattern))
                .toList());
    // A share that is not mounted looks empty, and all its files would count as gone.
    String fault;
    try {
      fault =
          !tree.exists()
              ? "there is no folder " + tree.place()
              : tree.list("").isEmpty() ? tree.place() + " is empty" : null;
    } catch (RejectedException e) {
      fault = e.rejection().subject();
    }
    if (fault != null) {
      throw new RefusedException(
          "Cannot open \""
              + endpoint.name()
              + "\": "
              + fault
              + ".\nCheck the path, that a share is mounted, and that you may read it.");
    }
  }

  @Override
  public Catalog catalog() {
    return catalog;
  }

  @Override
  public String address(Table table) {
    return tree.place() + " " + table.fullName();
  }

  /** A file that takes another's path is its next version. */
  @Override
  public boolean neverReusesKeys(Table table) {
    return true;
  }

  @Override
  public List<String> withheld(Table table, boolean ofFiles) {
    List<String> all = new ArrayList<>(withheld);
    if (!unlisted.isEmpty()) {
      all.add(
          "What is in "
              + count(unlisted.size(), "folder")
              + " could not be listed: "
              + Messages.list(unlisted)
              + ".");
    }
    return table.name().equals(TreeTables.FILES) ? all : List.of();
  }

  /** Lists a table without reading any file. */
  @Override
  public Extract extract(Table table, ExtractRequest request) {
    return listing(table, request, null);
  }

  @Override
  public Optional<Extract> extractFiles(
      Table table, ExtractRequest request, Function<Document, FileStore.StoredBytes> reader) {
    return Optional.of(listing(table, request, isInventory ? null : reader));
  }

  private Extract listing(
      Table table,
      ExtractRequest request,
      @Nullable Function<Document, FileStore.StoredBytes> reader) {
    Collection<String> notes = new ConcurrentLinkedQueue<>();
    Extract.Rows rows =
        (from, receiver) -> {
          TreeRows lines = new TreeRows(table, tree, pattern, reader);
          lines.write(request, visitor -> list(table, visitor), receiver);
          notes.clear();
          notes.addAll(lines.notes(isInventory));
        };
    // A listing cannot be resumed. The files that were stored are not read again, though.
    return new Extract(
        table.columns(),
        0,
        false,
        UUID.randomUUID().toString(),
        rows,
        new Extract.Findings(Map.of("from", table.name()), notes, TextOrigin.API));
  }

  private void list(Table table, BiConsumer<TreeEntry, String> receiver) {
    if (table.name().equals(TreeTables.VERSIONS)) {
      tree.earlierVersions(receiver);
      return;
    }
    tree.walk(
        "",
        entry -> {
          if (entry.isFolder() && entry.problem() != null) {
            unlisted.add(entry.path());
          }
          if (entry.isFolder() == table.name().equals(TreeTables.FOLDERS)) {
            receiver.accept(entry, "");
          }
          return true;
        });
  }

  @Override
  public void close() {
    tree.close();
  }
}
