package dev.layover.api.request;

/**
 * Asks for the edits of restored rows to be sent.
 *
 * @param allBatches whether to take every batch that is not parked, rather than the lowest with
 *     edits
 * @param valueRows for how many rows of each table a dry run shows the old and new values
 */
public record TweakRequest(SendOptions options, boolean allBatches, int valueRows) {}
