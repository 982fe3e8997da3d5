package dev.layover.api.request;

import dev.layover.suggest.Confidence;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Asks for a mapping to be proposed.
 *
 * @param to the table that the one named table goes to; null to propose one
 * @param model the model whose tables to propose; null for the destination's
 * @param accept how sure a proposal must be to be written into the project; null to write nothing
 */
public record SuggestRequest(
    List<String> tables,
    @Nullable String to,
    @Nullable String model,
    @Nullable Confidence accept) {}
