package dev.layover.api.request;

import org.jspecify.annotations.Nullable;

/**
 * Asks for a run to be taken back.
 *
 * @param run null for the last that wrote, is no undo, and is not undone
 * @param only {@code TABLE: CONDITION}, to take back just those rows and their descendants. A null
 *     {@code run} then means every run
 */
public record UndoRequest(
    @Nullable Integer run, @Nullable String only, int threads, boolean dryRun) {}
