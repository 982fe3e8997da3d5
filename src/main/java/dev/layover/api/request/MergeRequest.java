package dev.layover.api.request;

import java.util.List;

/**
 * Asks for a table's duplicates to be merged.
 *
 * @param by the columns in which duplicates are alike; empty for Layover's own rules
 * @param rowIds rows that the user says are one, in place of a search; or empty
 * @param fills whether the row that stays gets the values that only its duplicates have
 */
public record MergeRequest(
    String table, List<String> by, List<Long> rowIds, boolean fills, boolean dryRun) {}
