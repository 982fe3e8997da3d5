package dev.layover.soak;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Shares a number of faults out among three migrations that run side by side, and prints what
 * struck where.
 */
public final class Soak {
  private Soak() {}

  public static void main(String[] arguments) {
    int faults = Integer.parseInt(arguments[0]);
    long seed = Long.parseLong(arguments[1]);
    List<Supplier<Victim>> victims = List.of(Victim::postgres, Victim::mariaDb, Victim::rest);
    List<CompletableFuture<List<Saboteur.Strike>>> lanes =
        IntStream.range(0, victims.size())
            .mapToObj(
                i ->
                    CompletableFuture.supplyAsync(
                        () ->
                            new Rounds(
                                    victims.get(i).get(),
                                    (faults + i) / victims.size(),
                                    seed * victims.size() + i)
                                .run(),
                        work -> new Thread(work).start()))
            .toList();
    try {
      CompletableFuture.allOf(lanes.toArray(CompletableFuture<?>[]::new))
          .exceptionally(failure -> null)
          .join();
      List<Saboteur.Strike> strikes = lanes.stream().flatMap(lane -> lane.join().stream()).toList();
      System.out.println(
          strikes.size()
              + " faults, seed "
              + seed
              + ", and nothing lost, doubled or wrongly linked");
      printBy(strikes, Saboteur.Strike::destination);
      printBy(strikes, Saboteur.Strike::command);
      printBy(strikes, strike -> strike.fault().name());
      printBy(strikes, strike -> strike.stopped() ? "stopped the command" : "was ridden out");
    } catch (CompletionException e) {
      lanes.forEach(
          lane ->
              lane.exceptionally(
                      failure -> {
                        failure.getCause().printStackTrace();
                        return null;
                      })
                  .join());
      System.exit(1);
    }
    System.exit(0);
  }

  private static void printBy(List<Saboteur.Strike> strikes, Function<Saboteur.Strike, String> by) {
    Map<String, Long> counts =
        strikes.stream().collect(Collectors.groupingBy(by, TreeMap::new, Collectors.counting()));
    System.out.println(counts);
  }
}
