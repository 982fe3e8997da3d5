package dev.layover.review.report;

import static java.util.Objects.requireNonNull;

import dev.layover.staging.ledger.Verification;
import dev.layover.text.Messages;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The layout of the tables as a tree. Each table is drawn below one table that it refers to, with
 * all its references written beside it, so no lines cross.
 */
public record Diagram(List<Box> boxes, int height) {
  private static final int BOX = 30;
  private static final int GAP = 8;
  private static final int LINE = 14;
  private static final int INDENT = 24;
  private static final int DEEPEST = 8;

  /**
   * One table's box, positioned by its top left corner.
   *
   * @param parentBottom where the line from its parent starts; 0 if it has none
   */
  public record Box(
      String name, long rows, int x, int y, int parentBottom, List<String> references) {}

  /** Lays the tables out. {@code rows} must have them in the project's order. */
  public static Diagram of(
      Map<String, Long> rows, Map<String, List<Verification.OutlineReference>> references) {
    Map<String, String> parents = new HashMap<>();
    Map<String, Integer> depths = new HashMap<>();
    rows.keySet().forEach(table -> depth(table, references, rows.keySet(), depths, parents));
    List<Box> boxes = new ArrayList<>();
    Deque<String> waiting =
        new ArrayDeque<>(
            rows.keySet().stream().filter(table -> !parents.containsKey(table)).toList());
    Map<String, Integer> bottoms = new HashMap<>();
    int y = 1;
    while (!waiting.isEmpty()) {
      String table = waiting.pop();
      List<String> words =
          references.getOrDefault(table, List.of()).stream()
              .map(
                  outlineReference ->
                      Messages.brief(outlineReference.label() + " → " + outlineReference.to(), 56))
              .toList();
      boxes.add(
          new Box(
              table,
              requireNonNull(rows.get(table)),
              1 + INDENT * Math.min(DEEPEST, requireNonNull(depths.get(table))),
              y,
              bottoms.getOrDefault(parents.get(table), 0),
              words));
      bottoms.put(table, y + BOX);
      y += Math.max(BOX, LINE * words.size() + GAP) + GAP;
      List<String> children =
          new ArrayList<>(
              rows.keySet().stream().filter(child -> table.equals(parents.get(child))).toList());
      Collections.reverse(children);
      children.forEach(waiting::push);
    }
    return new Diagram(boxes, y);
  }

  /**
   * Places a table below the first table that it refers to, and returns its depth. The depth is -1
   * while the table is being placed, which makes the recursion skip a reference that closes a
   * cycle.
   */
  private static int depth(
      String table,
      Map<String, List<Verification.OutlineReference>> references,
      Set<String> tables,
      Map<String, Integer> depths,
      Map<String, String> parents) {
    if (depths.putIfAbsent(table, -1) == null) {
      int parentDepth = -1;
      for (Verification.OutlineReference outlineReference :
          references.getOrDefault(table, List.of())) {
        int above =
            tables.contains(outlineReference.to())
                ? depth(outlineReference.to(), references, tables, depths, parents)
                : -1;
        if (above >= 0 && parentDepth < 0) {
          parentDepth = above;
          parents.put(table, outlineReference.to());
        }
      }
      depths.put(table, parentDepth + 1);
    }
    return requireNonNull(depths.get(table));
  }
}
