package dev.layover.spi;

import dev.layover.spi.record.ReferringColumns;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.schema.Table;
import java.util.List;
import java.util.Optional;

/**
 * An optional part of a {@link Destination} that says how its records behave after they are
 * written. Updates, undo and verification rely on it to recognise Layover's records and others'
 * edits.
 */
public interface RecordTraits {
  RecordTraits DEFAULT = new RecordTraits() {};

  /**
   * Returns whether the key of a deleted record may be given to a new one. If so, which is the safe
   * default, the engine compares a record's content before it trusts the key.
   */
  default boolean reusesKeys(Table table) {
    return true;
  }

  /** Returns whether a record that cannot be read may still exist, as under row-level security. */
  default boolean mayHideRecords(Table table) {
    return false;
  }

  /** Returns whether one update may take several calls, so that a crash can leave it half made. */
  default boolean updatesInSteps(Table table) {
    return false;
  }

  /** Returns the fields that someone has edited, given the JSON of one record at two times. */
  default List<String> edits(Table table, String earlier, String later) {
    return StoredRecord.differences(earlier, later);
  }

  /**
   * Returns the fields of a record that show that something has happened to it, such as a comment,
   * without saying what. The time of its last change is one. They count among its {@link #edits}.
   */
  default List<String> activityFields(Table table, String record) {
    return List.of();
  }

  /**
   * Returns why a record must not be deleted, given that Layover's writes to other records have
   * moved its {@link #activityFields}. A comment that came during those writes shows in none of
   * them, so the record is safe to delete only if its comments can be looked for.
   *
   * @param children the tables in which Layover looks for the record's children itself
   */
  default Optional<Rejection> hiddenComments(
      Table table, StoredRecord record, List<ReferringColumns> children) {
    return Optional.empty();
  }

  /** Returns false if the table's records are known to have no {@link #activityFields}. */
  default boolean mayShowActivity(Table table) {
    return false;
  }

  /**
   * Returns the column that people know a record by, such as a ticket number, or empty if there is
   * none. A project's {@code reference_code:} overrides it.
   */
  default Optional<String> referenceCode(Table table) {
    return Optional.empty();
  }
}
