package dev.layover.connector;

import java.util.List;

/** A record to delete, and the columns by which other records may refer to it. */
public record Deletion(Table table, Held record, List<Dependent> dependents) {}
