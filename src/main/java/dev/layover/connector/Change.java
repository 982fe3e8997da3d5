package dev.layover.connector;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * New values for some fields of a record, by their positions in the target. A value may be null.
 */
public record Change(Held record, Map<Integer, @Nullable String> values) {}
