package dev.layover.connector.tree;

import dev.layover.connector.call.CallDestination;
import dev.layover.connector.call.Resource;
import dev.layover.run.UserChannel;
import dev.layover.spi.Capability;
import dev.layover.spi.Destination;
import dev.layover.spi.file.FileStore;
import dev.layover.spi.file.FileTable;
import dev.layover.spi.schema.Catalog;
import dev.layover.spi.schema.Table;
import dev.layover.spi.tree.FileTree;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A tree of files as a destination, with a table of files and, where the system has folders, one of
 * those.
 */
public final class TreeDestination extends CallDestination {
  private final FileTree tree;
  private final List<Resource> resources;
  private final String connection;
  private final UserChannel user;

  TreeDestination(String name, UserChannel user, FileTree tree, FileStore store) {
    this(
        name,
        user,
        tree.place(),
        tree,
        tree.hasFolders()
            ? List.of(new TreeFolders(tree), new NamedFiles(tree, store))
            : List.of(new NamedFiles(tree, store)));
  }

  /** Creates a destination with tables of the caller's. It closes the tree. */
  public TreeDestination(
      String name, UserChannel user, String place, FileTree tree, List<Resource> resources) {
    super(name, user, place, atOnce -> {});
    this.tree = tree;
    this.resources = resources;
    connection = name;
    this.user = user;
  }

  @Override
  public Destination readingFrom(FileStore store) {
    return new TreeDestination(connection, user, tree, store);
  }

  @Override
  protected Resource resource(Table table) {
    return resources.stream()
        .filter(resource -> resource.table().name().equals(table.name()))
        .findFirst()
        .orElse(resources.get(0));
  }

  @Override
  public Set<Capability> capabilities() {
    return Set.of(Capability.BLANK_IS_NULL, Capability.FULL_CATALOG, Capability.FILE_TREE);
  }

  @Override
  public Catalog catalog() {
    return new Catalog(resources.stream().map(Resource::table).toList());
  }

  /** A table of attachments has the project's name for it, and not that of its one resource. */
  @Override
  public Optional<Table> find(String table) {
    return resources.get(0).table().columnNames().contains(FileTable.PARENT)
        ? Optional.of(resources.get(0).table())
        : catalog().find(table);
  }

  @Override
  public void close() {
    tree.close();
  }
}
