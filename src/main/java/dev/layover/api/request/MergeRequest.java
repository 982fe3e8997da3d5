package dev.layover.api.request;

import java.util.List;

/**
 * Asks for a table's duplicates to be merged.
 *
 * @param by the columns in which duplicates are alike; empty for Layover's own rules
 * @param fills whether the row that stays gets the values that only its duplicates have
 */
public record MergeRequest(String table, List<String> by, boolean fills, boolean dryRun) {}
