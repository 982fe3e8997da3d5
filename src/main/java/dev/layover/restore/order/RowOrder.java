package dev.layover.restore.order;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * Orders rows that refer to each other. Each gets a level above that of every row it refers to. In
 * a cycle the nullable references are deferred, and rows that still need each other are a knot.
 */
public final class RowOrder {
  /** A row's place, where it is not simply among the first. Knots count from 1; 0 is none. */
  public interface Receiver {
    void place(int row, int level, int knot, boolean knotStarts, List<Integer> deferredReferences);
  }

  private final int rows;
  private final Graph graph;
  private final BitSet nullable = new BitSet();
  private final BitSet deferred = new BitSet();
  private short[] references = new short[16];

  public RowOrder(int rows) {
    this.rows = rows;
    graph = new Graph(rows);
  }

  /**
   * Notes a reference to a row of the same group, or else a nullable one to a row of a later group.
   */
  public void refer(int from, int to, int reference, boolean isNullable, boolean laterGroup) {
    int edge = graph.add(from, to);
    if (edge == references.length) {
      references = Arrays.copyOf(references, edge * 2);
    }
    references[edge] = (short) reference;
    nullable.set(edge, isNullable);
    deferred.set(edge, laterGroup);
  }

  /** Gives the rows of a knot one after another. */
  public void solve(Receiver receiver) {
    deferCycles();
    int[] inOrder = new int[rows];
    int[] filled = {0};
    int[] component =
        graph.components(edge -> !deferred.get(edge), row -> inOrder[filled[0]++] = row);
    int[] levels = new int[rows];
    int knots = 0;
    for (int from = 0, to = 0; from < rows; from = to) {
      int own = component[inOrder[from]];
      boolean[] knotted = {false};
      for (; to < rows && component[inOrder[to]] == own; to++) {
        graph.forEdges(
            inOrder[to],
            edge -> {
              int other = component[graph.head(edge)];
              if (!deferred.get(edge) && other == own) {
                knotted[0] = true;
              } else if (!deferred.get(edge)) {
                levels[own] = Math.max(levels[own], levels[other] + 1);
              }
            });
      }
      int knot = knotted[0] ? ++knots : 0;
      for (int i = from; i < to; i++) {
        List<Integer> later = new ArrayList<>(0);
        graph.forEdges(
            inOrder[i],
            edge -> {
              if (deferred.get(edge)) {
                later.add((int) references[edge]);
              }
            });
        if (levels[own] > 0 || knot > 0 || !later.isEmpty()) {
          receiver.place(inOrder[i], levels[own], knot, knot > 0 && i == from, later);
        }
      }
    }
  }

  private void deferCycles() {
    int[] cycles = graph.components(edge -> !deferred.get(edge));
    for (int row = 0; row < rows; row++) {
      int own = cycles[row];
      graph.forEdges(
          row,
          edge -> {
            if (nullable.get(edge) && cycles[graph.head(edge)] == own) {
              deferred.set(edge);
            }
          });
    }
  }
}
