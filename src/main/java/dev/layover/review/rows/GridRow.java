package dev.layover.review.rows;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One row of the grid.
 *
 * @param version a number that grows whenever anything writes to the row
 * @param values one for each column. Unless they were read whole, a long one is cut short with "…"
 * @param originals what was backed up, by the position of each value that is now another
 * @param isAdded whether no backup read the row
 */
public record GridRow(
    long rowId,
    long version,
    List<@Nullable String> values,
    Map<Integer, @Nullable String> originals,
    boolean isAdded) {}
