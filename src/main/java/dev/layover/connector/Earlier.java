package dev.layover.connector;

import java.util.List;

/**
 * A record, and the columns that are to get the values that they have in this earlier JSON of it.
 */
public record Earlier(Held record, List<String> columns, String json) {}
