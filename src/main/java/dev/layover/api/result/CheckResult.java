package dev.layover.api.result;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.util.List;

/**
 * What a restore would fail or block.
 *
 * @param untested what the destination demands and the check could not test
 * @param leftBehind what the destination's application cannot take
 */
public record CheckResult(
    Counts tables,
    List<Fault> findings,
    List<String> untested,
    List<String> warnings,
    List<String> leftBehind,
    @JsonIgnore boolean needsAttention)
    implements CommandResult {
  /**
   * The rows of one table that would go wrong for one cause.
   *
   * @param blocks how many other rows wait for them
   * @param sql a query that selects them
   * @param sentence all of that in words
   */
  public record Fault(
      int number,
      String table,
      String cause,
      boolean skipped,
      long rows,
      long blocks,
      RowExample example,
      String sql,
      @JsonIgnore String sentence) {}
}
