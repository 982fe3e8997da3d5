package dev.layover.history;

/** One field of one entity. */
record Cell(String tag, String field) {}
