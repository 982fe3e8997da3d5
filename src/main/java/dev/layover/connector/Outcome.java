package dev.layover.connector;

/** What came of writing one record. */
public sealed interface Outcome permits Held, Rejection {}
