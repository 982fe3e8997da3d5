package dev.layover.restore;

import dev.layover.connector.Held;
import dev.layover.connector.Rejection;
import dev.layover.restore.plan.Outgoing;
import dev.layover.staging.Entry;
import dev.layover.staging.Result;
import dev.layover.staging.Verb;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A write to take back, or a record to delete.
 *
 * @param verb what the write did; {@code DETACHED} for setting a reference of a record that is to
 *     be deleted next
 * @param record its record as Layover last left it; null if the write made none
 * @param before the record before the write, if that updated it
 * @param after the record after the write
 * @param sent the baseline that the write gave its row
 * @param overwritten the record as Layover had left it before, if the write overwrote someone's
 *     edit
 * @param disputed the fields that the write left in conflict
 * @param obstacle why it must be left, if that is known without the destination
 */
record Written(
    long rowId,
    Entry.Heading heading,
    @Nullable Long undoes,
    Verb verb,
    @Nullable Held record,
    @Nullable String before,
    String after,
    @Nullable String sent,
    @Nullable String overwritten,
    List<String> disputed,
    @Nullable Rejection obstacle)
    implements Outgoing {

  boolean created() {
    return verb.creates();
  }

  Result result(Verb outcome) {
    return Result.of(rowId, outcome, record == null ? null : record.resultId());
  }
}
