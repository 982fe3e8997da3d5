package dev.layover.connector.tree;

import dev.layover.spi.file.FileTable;
import java.util.Optional;
import dev.layover.connector.call.Resource;
import dev.layover.spi.schema.Table;
import java.util.List;
import dev.layover.spi.file.FileStore;
import dev.layover.spi.Capability;
import java.util.function.Function;
import java.util.Set;
import dev.layover.spi.schema.Catalog;
import dev.layover.run.UserChannel;
import dev.layover.connector.call.CallDestination;
/** A tree of files as a destination, with a table of files and, where the system has folders, one of those. */
public final class TreeDestination extends CallDestination {
  private final FileTree tree;
  private final List<Resource> resources;
  private final Function<FileStore, TreeDestination> withStore;

  TreeDestination(String name, UserChannel user, FileTree tree, FileStore store) {
    this(name, user, tree.place(), tree,
        tree.hasFolders() ? List.of(new TreeFolders(tree), new NamedFiles(tree, store)) : List.of(new NamedFiles(tree, store)));
  }

  /** Creates a destination with tables of the caller's. It closes the tree. */
  public TreeDestination(String name, UserChannel user, String place, FileTree tree, List<Resource> resources) {
    super(name, user, place, atOnce -> {});
    this.tree = tree;
    this.resources = resources;
    withStore = store -> new TreeDestination(name, user, tree, store);
  }

  /** Returns the destination that takes its files' bytes from this store. A connector does not know the project's. */
  public TreeDestination readingFrom(FileStore store) {
    return withStore.apply(store);
  }

  @Override
  protected Resource resource(Table table) {
    return resources.stream().filter(resource -> resource.table().name().equals(table.name())).findFirst().orElse(resources.get(0));
  }

  @Override
  public Set<Capability> capabilities() {
    return Set.of(Capability.BLANK_IS_NULL, Capability.FULL_CATALOG);
  }

  @Override
  public Catalog catalog() {
    return new Catalog(resources.stream().map(Resource::table).toList());
  }

  /** A table of attachments has the project's name for it, and not that of its one resource. */
  @Override
  public Optional<Table> find(String table) {
    return resources.get(0).table().columnNames().contains(FileTable.PARENT) ? Optional.of(resources.get(0).table()) : catalog().find(table);
  }

  @Override
  public void close() {
    tree.close();
  }
}
