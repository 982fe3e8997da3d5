package dev.layover.connector;

import java.util.List;
import java.util.Optional;

/** A system to restore into. Safe for any thread. */
public interface Destination extends AutoCloseable {
  Catalog catalog();

  /** Tells this table from its namesake elsewhere and, where possible, from one made again here. */
  String identity(Table table);

  /** Where the table is, however its URL is spelt. A copy of its server has another. */
  String address(Table table);

  /** Whether the key of a deleted record may go to another. */
  boolean reusesKeys(Table table);

  /** How many sessions can usefully write to the table at once. */
  int mostThreads(Table table);

  /** Why these columns cannot be written, as the end of a sentence, if there is a reason. */
  Optional<String> obstacle(Target target);

  /** Whether records that need each other's keys can be created together. */
  boolean takesKnots(Target target);

  /**
   * Whether a new record is sure to be just its key and the values sent, spelt as staging spells
   * them.
   */
  boolean storesVerbatim(Target target);

  /**
   * Creates tables, or throws a {@code RefusedException}. Only a destination that is opened
   * afterwards knows them.
   */
  void create(List<NewTable> tables);

  /** Throws an {@link UnavailableException} if the system cannot be reached. */
  Session open();

  @Override
  void close();
}
