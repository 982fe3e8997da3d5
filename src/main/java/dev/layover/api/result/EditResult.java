package dev.layover.api.result;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a command that edits staged rows did, or would do.
 *
 * @param run null if nothing was changed
 */
public record EditResult(
    @Nullable Integer run,
    @JsonProperty("dry_run") boolean dryRun,
    Counts tables,
    long rows,
    List<String> remarks) {}
