package dev.layover.api.request;

import org.jspecify.annotations.Nullable;

/**
 * Asks for a delta.
 *
 * @param since a time, or a run whose start is meant, for {@code LAST_EXECUTION_TIMESTAMP}
 * @param delete whether to delete the records of rows that the source has lost
 * @param mostDeleted more deletions than this are refused, whoever agrees
 * @param valueRows for how many rows of each table a dry run shows the old and new values
 */
public record DeltaRequest(
    SendOptions options, @Nullable String since, boolean delete, long mostDeleted, int valueRows) {}
