package dev.layover.api.result;

import dev.layover.check.PreviewService;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a mapping would send for a few rows.
 *
 * @param problem why a restore would refuse the mapping, or null. There may be rows all the same,
 *     if only some columns are still to be placed or filled
 */
public record MappingPreview(List<PreviewService.Row> rows, @Nullable String problem) {}
