package dev.layover.review.rows;

import org.jspecify.annotations.Nullable;

/**
 * Asks for one column of some rows to be set, as an edit by hand.
 *
 * @param rows how many rows the query had when the user saw them
 * @param version the sum of their versions then
 * @param value as PostgreSQL would read it from a literal; null for none
 */
public record RowChange(
    RowQuery query, long rows, long version, String column, @Nullable String value) {}
