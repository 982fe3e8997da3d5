package dev.layover.api.request;

import org.jspecify.annotations.Nullable;

/**
 * Asks for rows to be left out with everything under them, or to be taken back.
 *
 * @param rows {@code TABLE: CONDITION}
 * @param reason what the report shows; null when reversing
 */
public record ExcludeRequest(
    String rows, @Nullable String reason, boolean reverses, boolean dryRun) {}
