package dev.layover.spi;

import dev.layover.spi.file.FileStore;
import dev.layover.spi.schema.Catalog;
import dev.layover.spi.schema.Table;
import java.util.Optional;
import java.util.Set;

/**
 * A system that Layover restores into. An implementation must be thread-safe.
 *
 * <p>Every destination writes the five abstract methods. Whatever else it can do is optional: it
 * also implements any of {@link WriteRules}, {@link WriteLimits}, {@link RecordTraits}, {@link
 * CycleSupport}, {@link ServerAutomation}, {@link TableCreator} and {@link AttachmentHost}. The
 * engine reaches those through the accessors at the end of this interface, which supply the
 * defaults for a destination that does not implement them.
 */
public interface Destination extends AutoCloseable {
  /** Returns what the engine may assume of this system. The answer must never change. */
  Set<Capability> capabilities();

  /**
   * Returns the tables. Without {@link Capability#FULL_CATALOG} the catalog may be incomplete, and
   * {@link #find} must be overridden to look a table up by name.
   */
  Catalog catalog();

  /**
   * Returns a text that says where the table is, and that is the same however the connection's URL
   * is spelt. The same table on a copy of the server has a different address.
   */
  String address(Table table);

  /**
   * Opens a session for one thread.
   *
   * @throws UnavailableException if the system cannot be reached
   */
  Session open();

  @Override
  void close();

  /** Returns the table that a project's {@code to:} names, or empty if there is none. */
  default Optional<Table> find(String name) {
    return catalog().find(name);
  }

  /**
   * Returns a text that tells this table from a table of the same name elsewhere and, where the
   * system allows, from one that was dropped and created again. Staging stores the text, and
   * Layover refuses to continue a migration when it changes.
   */
  default String identity(Table table) {
    return address(table);
  }

  /**
   * With {@link Capability#FILE_TREE}, returns the destination that takes its files' bytes from the
   * project's store.
   */
  default Destination readingFrom(FileStore store) {
    return this;
  }

  default boolean has(Capability capability) {
    return capabilities().contains(capability);
  }

  default WriteRules writeRules() {
    return this instanceof WriteRules rules ? rules : WriteRules.DEFAULT;
  }

  default WriteLimits writeLimits() {
    return this instanceof WriteLimits limits ? limits : WriteLimits.DEFAULT;
  }

  default RecordTraits recordTraits() {
    return this instanceof RecordTraits traits ? traits : RecordTraits.DEFAULT;
  }

  default CycleSupport cycleSupport() {
    return this instanceof CycleSupport support ? support : CycleSupport.NONE;
  }

  default ServerAutomation automation() {
    return this instanceof ServerAutomation automation ? automation : ServerAutomation.NONE;
  }

  default Optional<TableCreator> tableCreator() {
    return this instanceof TableCreator creator ? Optional.of(creator) : Optional.empty();
  }

  default AttachmentHost attachmentHost() {
    return this instanceof AttachmentHost host ? host : AttachmentHost.NONE;
  }
}
