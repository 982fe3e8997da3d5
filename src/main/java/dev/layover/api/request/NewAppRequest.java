package dev.layover.api.request;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Asks for a draft of an application's definition. It names {@code openApi} or {@code connection}.
 *
 * @param directory the definition's folder, from the one that Layover was opened on
 * @param connection the connection whose tables in this project the definition is made from
 * @param model null to work it out
 */
public record NewAppRequest(
    Path directory, @Nullable Path openApi, @Nullable String connection, @Nullable String model) {}
