package dev.layover.review;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.layover.text.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The tables one below another, with an arc from each to those that it refers to. However many
 * there are, no arc passes behind a table.
 */
public record Diagram(List<Box> boxes, List<Arc> arcs, int height) {
  private static final int STEP = 46;

  /** One table's reference to another. */
  public record Link(String from, String label, String to) {}

  /** A table, with its references in words; {@code y} is its middle. */
  public record Box(String name, long rows, int y, String references) {}

  /** A reference, which bends {@code reach} to the side. */
  public record Arc(int from, int to, int reach) {}

  static Diagram of(Map<String, Long> rows, List<Link> links) {
    Map<String, Box> boxes = new LinkedHashMap<>();
    Map<String, List<Link>> outgoing = links.stream().collect(groupingBy(Link::from));
    rows.forEach(
        (name, count) ->
            boxes.put(
                name,
                new Box(
                    name,
                    count,
                    boxes.size() * STEP + STEP / 2,
                    Words.brief(
                        outgoing.getOrDefault(name, List.of()).stream()
                            .map(link -> link.label() + " → " + link.to())
                            .collect(joining(", ")),
                        64))));
    List<Arc> arcs = new ArrayList<>();
    for (Link link : links) {
      Box from = boxes.get(link.from());
      Box to = boxes.get(link.to());
      if (from != null && to != null) {
        arcs.add(
            new Arc(
                from.y() - 8,
                to.y() + 8,
                (int) Math.min(150, 26 + 3 * Math.pow(Math.abs(from.y() - to.y()), 0.65))));
      }
    }
    return new Diagram(
        List.copyOf(boxes.values()), arcs.stream().distinct().toList(), boxes.size() * STEP);
  }
}
