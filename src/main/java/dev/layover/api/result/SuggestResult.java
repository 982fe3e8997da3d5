package dev.layover.api.result;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.layover.suggest.Suggestion;
import java.util.List;

/**
 * The proposals for each table.
 *
 * @param written whether {@code layover.yml} was changed
 * @param open how many proposals are left in it for the user to decide
 */
public record SuggestResult(
    List<Suggestion> tables, boolean written, long open, @JsonIgnore boolean toModel) {}
