package dev.layover.suggest;

import static dev.layover.text.Messages.count;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.layover.suggest.name.Phrase;
import dev.layover.suggest.name.WordIndex;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Proposes a target table for each staged table, from their names, how well their columns pair up,
 * and whether the tables that they refer to and from are paired too. It goes in rounds, since the
 * last rests on the pairs of the round before.
 */
final class TableMatcher {
  private static final int ROUNDS = 3;
  private static final int CANDIDATES = 12;

  private static final double SURE = 0.66;
  private static final double SURE_MARGIN = 0.18;
  private static final double LIKELY = 0.5;
  private static final double POSSIBLE = 0.25;

  /** A staged table's target. */
  record Match(TargetTable target, Confidence confidence, String reason) {}

  private record Evidence(
      double name, double columns, long paired, double neighbours, double records) {
    double score() {
      return 0.38 * name + 0.8 * columns + 0.26 * neighbours + 0.2 * records;
    }
  }

  private final List<SourceTable> sources;
  private final List<TargetTable> targets;

  private final ColumnScorer scorer;
  private final Map<String, Set<String>> sourceNeighbours = new HashMap<>();
  private final Map<String, Set<String>> targetNeighbours = new HashMap<>();

  /** {@code sources} are the tables whose targets are open. */
  TableMatcher(
      List<SourceTable> sources,
      Collection<SourceTable> all,
      List<TargetTable> targets,
      SourceLinks links,
      ColumnScorer scorer) {
    this.sources = sources;
    this.targets = targets;

    this.scorer = scorer;
    all.forEach(
        table ->
            table
                .columns()
                .forEach(
                    column ->
                        links
                            .of(table, column)
                            .ifPresent(
                                link -> join(sourceNeighbours, table.name(), link.parent()))));
    targets.forEach(
        table ->
            table.columns().stream()
                .flatMap(column -> Stream.ofNullable(column.parent()))
                .forEach(parent -> join(targetNeighbours, table.name(), parent)));
  }

  /** Adds proposals to the pairs that are stated. */
  TablePairing match(TablePairing stated) {
    List<List<Integer>> candidates = candidates(stated);
    TablePairing pairing = stated;
    for (int round = 0; round < ROUNDS; round++) {
      Map<List<Integer>, Evidence> evidence = new HashMap<>();
      List<Assignment.Pair> scores = new ArrayList<>();
      for (int i = 0; i < sources.size(); i++) {
        for (int j : candidates.get(i)) {
          Evidence found = evidence(sources.get(i), targets.get(j), pairing);
          evidence.put(List.of(i, j), found);
          scores.add(new Assignment.Pair(i, j, found.score(), 0));
        }
      }
      pairing = stated.copy();
      for (Assignment.Pair pair : Assignment.of(scores, POSSIBLE)) {
        pairing.put(
            sources.get(pair.row()),
            matchOf(pair, requireNonNull(evidence.get(List.of(pair.row(), pair.column())))));
      }
    }
    return pairing;
  }

  private Match matchOf(Assignment.Pair pair, Evidence evidence) {
    SourceTable source = sources.get(pair.row());
    TargetTable target = targets.get(pair.column());
    String reason =
        Stream.of(
                evidence.name() >= 0.7
                    ? "names alike"
                    : evidence.name() >= 0.3 ? "names partly alike" : "",
                evidence.paired()
                    + " of "
                    + count(
                        source.columns().stream().filter(column -> !column.isKey()).count(),
                        "column")
                    + " pair up",
                evidence.neighbours() >= 0.3 ? "their related tables are paired too" : "",
                evidence.records() >= 0.3 ? "it has some of these records" : "")
            .filter(part -> !part.isEmpty())
            .collect(joining(", "));
    // Restoring codes into a list that words them otherwise would double that list.
    if (source.label().isPresent() && target.records() > 0 && evidence.records() < 0.5) {
      return new Match(target, Confidence.POSSIBLE, reason + ", but its records have other names");
    }
    return new Match(
        target,
        pair.score() >= SURE && pair.margin() >= SURE_MARGIN
            ? Confidence.SURE
            : pair.score() >= LIKELY ? Confidence.LIKELY : Confidence.POSSIBLE,
        reason);
  }

  private Evidence evidence(SourceTable source, TargetTable target, TablePairing pairing) {
    List<Assignment.Pair> scores = new ArrayList<>();
    double records = 0;
    for (int i = 0; i < source.columns().size(); i++) {
      for (int j = 0; j < target.columns().size(); j++) {
        SourceTable.Source column = source.columns().get(i);
        TargetTable.Target other = target.columns().get(j);
        scores.add(
            new Assignment.Pair(
                i,
                j,
                scorer
                    .score(
                        source,
                        column,
                        other,
                        name ->
                            name.equals(target.name()) ? List.of(source) : pairing.sourcesOf(name))
                    .value(),
                0));
        records =
            Math.max(
                records,
                other.allowed() == null && column.profile().distinct() == column.profile().filled()
                    ? ColumnScorer.overlap(column, other)
                    : 0);
      }
    }
    List<Assignment.Pair> pairs = Assignment.of(scores, 0.25);
    double sum = pairs.stream().mapToDouble(pair -> Math.min(1, pair.score())).sum();
    // A target often has many columns that nothing fills, so the smaller table counts for more.
    int own = Math.max(1, source.columns().size() - source.key().size());
    double size =
        0.65 * Math.min(own, target.columns().size())
            + 0.35 * Math.max(own, target.columns().size())
            + 0.5;
    return new Evidence(
        source.phrase().likenessTo(target.phrase()),
        sum / size,
        pairs.stream()
            .filter(pair -> pair.score() >= 0.5 && !source.columns().get(pair.row()).isKey())
            .count(),
        sharedNeighbours(source, target, pairing),
        records);
  }

  /** Returns the share of two tables' parents and children that are paired with each other. */
  private double sharedNeighbours(SourceTable source, TargetTable target, TablePairing pairing) {
    Set<String> ours = sourceNeighbours.getOrDefault(source.name(), Set.of());
    Set<String> theirs = targetNeighbours.getOrDefault(target.name(), Set.of());
    long shared =
        ours.stream()
            .filter(
                neighbour ->
                    pairing
                        .of(neighbour.substring(1))
                        .filter(
                            match -> theirs.contains(neighbour.charAt(0) + match.target().name()))
                        .isPresent())
            .count();
    return 2.0 * shared / (ours.size() + theirs.size() + 1);
  }

  private List<List<Integer>> candidates(TablePairing stated) {
    List<Integer> free =
        IntStream.range(0, targets.size())
            .filter(j -> stated.sourcesOf(targets.get(j).name()).isEmpty())
            .boxed()
            .toList();
    if (free.size() <= 3 * CANDIDATES) {
      return Collections.nCopies(sources.size(), free);
    }
    WordIndex<Integer> index = new WordIndex<>();
    for (Integer j : free) {
      index.add(j, targets.get(j).phrase(), 2);
      targets.get(j).columns().forEach(column -> index.add(j, column.phrase(), 1));
    }
    return sources.stream()
        .map(
            source -> {
              Map<Phrase, Double> names = new HashMap<>(Map.of(source.phrase(), 2.0));
              source.columns().forEach(column -> names.putIfAbsent(column.phrase(), 1.0));
              return index.nearest(names, CANDIDATES);
            })
        .toList();
  }

  /** A neighbour's name starts with an arrow that tells a parent from a child. */
  private static void join(Map<String, Set<String>> neighbours, String child, String parent) {
    neighbours.computeIfAbsent(child, name -> new HashSet<>()).add(">" + parent);
    neighbours.computeIfAbsent(parent, name -> new HashSet<>()).add("<" + child);
  }
}
