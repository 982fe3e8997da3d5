package dev.layover.connector.call;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.layover.spi.record.LostReply;
import dev.layover.spi.record.RecordRevert;
import dev.layover.spi.record.ReferringColumns;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.record.WriteOutcome;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Table;
import dev.layover.text.Messages;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One kind of record in a system that has no transactions, where each call takes effect by itself.
 * Values are JSON objects with a member for each column. Implementations must be thread-safe.
 *
 * <p>Bad data throws a {@link RejectedException}, which means that nothing was written. An outage
 * throws a {@code StoppedException}.
 */
public interface Resource {
  Table table();

  /** Returns the most records that one call can create. */
  default int maxRowsPerCall() {
    return 1;
  }

  /** Returns another record's key as the JSON value that this system expects in a reference. */
  default JsonNode key(String resultId) {
    return TextNode.valueOf(resultId);
  }

  /**
   * Returns a claim, without writing anything. A claim says how a record will be sent, and how to
   * recognise it if the reply is lost. It is journalled before the record is sent.
   */
  ObjectNode claim(ObjectNode values);

  /**
   * Is told when a claim's thread is done with it.
   *
   * @param isSettled false if its record may exist, and the journal does not say so
   */
  default void release(JsonNode claim, boolean isSettled) {}

  /**
   * Creates a record with one call.
   *
   * @param inFlight is given true as the call goes out, and false if it is then known to have had
   *     no effect
   * @throws UnansweredException if the record may or may not have been stored
   */
  StoredRecord create(JsonNode claim, Consumer<Boolean> inFlight);

  /**
   * Creates up to {@link #maxRowsPerCall} records with one call. The outcome is null for each
   * record that got no reply, and {@link #settle} must then finish creating it.
   */
  default List<@Nullable WriteOutcome> createAll(
      List<JsonNode> claims, Consumer<Boolean> inFlight) {
    throw new UnsupportedOperationException();
  }

  /**
   * Finds out what became of a create whose reply was lost. Returns the record, or empty if it
   * certainly was not created. It may repeat a call that cannot make a second record.
   *
   * @throws RejectedException with the code {@code IN_DOUBT} if there is no way to know
   */
  Optional<StoredRecord> settle(JsonNode claim, LostReply loss);

  /**
   * Reads a record again. Returns null if it does not exist.
   *
   * @param stored the record as it was last seen. Its JSON may be empty
   * @param exact whether to read a file's bytes, if need be, to be sure of its hash
   */
  @Nullable StoredRecord read(StoredRecord stored, boolean exact);

  /** Updates a record, and returns it as it is afterwards. This must be idempotent. */
  StoredRecord update(StoredRecord record, ObjectNode values);

  /**
   * Updates a record with the changed values of its row.
   *
   * @param mapped all the columns that the project fills, changed or not
   */
  default StoredRecord tweak(StoredRecord record, ObjectNode values, List<String> mapped) {
    return update(record, values);
  }

  /** Updates a record with values that it had earlier, for an undo. */
  default StoredRecord putBack(RecordRevert recordRevert) {
    return update(recordRevert.record(), recordRevert.values());
  }

  /** Returns whether a record that {@link #read} did not find may exist, hidden from this user. */
  default boolean mayHideRecords() {
    return false;
  }

  /**
   * Returns whether the system adds such records by itself, so that they do not keep their parents
   * from being deleted.
   */
  default boolean isIncidental() {
    return false;
  }

  /** Deletes a record. This must be idempotent. */
  void delete(StoredRecord record);

  /**
   * Returns up to two records with these values. Throws a {@link RejectedException} if the system
   * cannot search.
   */
  default List<StoredRecord> find(ObjectNode values, boolean ignoreCase) {
    throw new RejectedException(
        new Rejection(
            StatusCodes.CANNOT_SEARCH,
            table().fullName()
                + " cannot be searched by "
                + Messages.list(values.properties().stream().map(Map.Entry::getKey).toList())));
  }

  /** See {@code RecordTraits#activityFields}. */
  default List<String> activityFields(String record) {
    return List.of();
  }

  /** See {@code RecordTraits#hiddenComments}. */
  default Optional<Rejection> hiddenComments(StoredRecord record, List<ReferringColumns> children) {
    return Optional.empty();
  }

  /** See {@code RecordTraits#mayShowActivity}. */
  default boolean mayShowActivity() {
    return false;
  }

  /**
   * Returns the fields that people have changed between two readings of a record. Fields that the
   * system maintains itself are left out.
   */
  default List<String> edits(String earlier, String later) {
    return StoredRecord.differences(earlier, later).stream()
        .filter(
            name ->
                table().columns().stream()
                    .noneMatch(
                        column ->
                            column.name().equals(name)
                                && column.filled() == Column.Filled.COMPUTED))
        .toList();
  }
}
