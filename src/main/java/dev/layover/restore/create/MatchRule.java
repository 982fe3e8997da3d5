package dev.layover.restore.create;

import dev.layover.mapping.model.Mapping;
import dev.layover.project.TableSpec;
import dev.layover.restore.plan.Plan;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * How one table's rows are looked up in the destination before they are created.
 *
 * @param by the positions of the fields to match by; empty if the rows are not looked up
 * @param collapsing true if the project has no {@code match:}, and the rule only finds rows of a
 *     link table that a merge made identical
 */
record MatchRule(List<Integer> by, TableSpec.Match match, boolean collapsing) {
  static MatchRule of(Plan plan) {
    Mapping mapping = plan.mapping();
    if (mapping.spec().match() != null) {
      return new MatchRule(mapping.matchBy(), mapping.spec().match(), false);
    }
    return new MatchRule(
        plan.refersToMerges() ? mapping.linkKey() : List.of(),
        new TableSpec.Match(List.of(), TableSpec.Then.LINK, false, false, Map.of(), null),
        true);
  }

  /** Returns whether a row becomes the owner of the record that it matches. */
  boolean takesRecords() {
    return !collapsing && Set.of(TableSpec.Then.LINK, TableSpec.Then.UPDATE).contains(match.then());
  }
}
