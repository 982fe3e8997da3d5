package dev.layover.run;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which rows a task is sending at one moment.
 *
 * @param batch null if the rows are not taken by batch, as in an undo
 * @param parents how many parents the rows have
 * @param firstParents the first few of them, such as {@code contacts #12}, by {@code row_id}
 */
public record InFlight(
    long rows,
    @Nullable Integer batch,
    @Nullable Integer group,
    long parents,
    List<String> firstParents) {}
