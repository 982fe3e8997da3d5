package dev.layover.profile;

import static dev.layover.text.Messages.count;

import dev.layover.text.Messages;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Decides which duplicates can be merged without asking about each.
 *
 * @param survivors the id of the row that stays, by the id of each duplicate
 */
public record DuplicateMerge(Map<Long, Long> survivors, List<String> remarks) {
  /** Merges rows that the user has named one by one, and says which of them stays. */
  public static DuplicateMerge ofNamed(DuplicateGroup group) {
    DuplicateMerge merge = of(List.of(group), true, Set.of());
    return new DuplicateMerge(
        merge.survivors,
        Stream.concat(
                Stream.of("The row that stays is row_id " + group.rows().get(0).rowId() + "."),
                merge.remarks.stream())
            .toList());
  }

  /**
   * Unless the user has named the columns to go by, a group whose rows contradict each other is
   * left.
   */
  public static DuplicateMerge of(List<DuplicateGroup> groups, boolean areStated, Set<Long> kept) {
    Map<Long, Long> survivors = new LinkedHashMap<>();
    List<DuplicateGroup> contradictory =
        groups.stream().filter(group -> !group.differences().isEmpty()).toList();
    long restored = 0;
    for (DuplicateGroup group : groups) {
      if (areStated || group.differences().isEmpty()) {
        List<DuplicateGroup.Row> others = group.rows().subList(1, group.rows().size());
        others.stream()
            .filter(row -> !row.restored() && !kept.contains(row.rowId()))
            .forEach(row -> survivors.put(row.rowId(), group.rows().get(0).rowId()));
        restored += others.stream().filter(DuplicateGroup.Row::restored).count();
      }
    }
    List<String> remarks = new ArrayList<>();
    if (!contradictory.isEmpty()) {
      String differences =
          "the rows of "
              + count(contradictory.size(), "group")
              + " differ, in "
              + Messages.list(
                  contradictory.stream()
                      .flatMap(group -> group.differences().stream())
                      .distinct()
                      .toList());
      remarks.add(
          areStated
              ? "Only the value of the row that stays is sent where " + differences + "."
              : "Not merged, as "
                  + differences
                  + ". Ask the client with: layover sheet duplicates -o duplicates.xlsx");
    }
    if (restored > 0) {
      remarks.add("Not merged, as they have records of their own: " + count(restored, "row") + ".");
    }
    return new DuplicateMerge(survivors, remarks);
  }
}
