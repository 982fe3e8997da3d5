package dev.layover.api.request;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Asks for SQL to be run against staging.
 *
 * @param script is read only once the project is known to be sound, since it may wait for the user
 *     to type
 * @param file the name to give in an error, if the script is from a file
 * @param onlyReads whether a statement that writes is refused
 */
public record SqlRequest(Supplier<String> script, @Nullable String file, boolean onlyReads) {}
