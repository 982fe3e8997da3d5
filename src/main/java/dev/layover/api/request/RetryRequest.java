package dev.layover.api.request;

import org.jspecify.annotations.Nullable;

/**
 * Asks for failed, blocked and skipped rows to be tried again.
 *
 * @param resend whether to send the rows that are in doubt too
 * @param only {@code TABLE: CONDITION} for just those rows, or null
 */
public record RetryRequest(SendOptions options, boolean resend, @Nullable String only) {}
