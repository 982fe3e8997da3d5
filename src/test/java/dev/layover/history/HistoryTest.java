package dev.layover.history;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/**
 * Plays random histories through the command line, against an {@link Oracle}. {@code -Dhistories=N}
 * and {@code -Dhistories.seed=S} choose them, {@code -Dhistories.threads=N} plays several at once,
 * and {@code -Dhistories.verbose=true} puts every command's output into a failure.
 */
class HistoryTest {
  @Test
  void verifiedMeansRightAndNobodysWorkIsLost() throws InterruptedException {
    int histories = Integer.getInteger("histories", 4);
    long first = Long.getLong("histories.seed", 1);
    Tally tally = new Tally();
    Set<Long> failed = new ConcurrentSkipListSet<>();
    ExecutorService threads =
        Executors.newFixedThreadPool(Integer.getInteger("histories.threads", 1));
    LongStream.range(first, first + histories)
        .forEach(
            seed ->
                threads.execute(
                    () -> {
                      try {
                        History.play(seed, tally);
                        tally.add("passed");
                      } catch (AssertionError | IOException | RuntimeException e) {
                        failed.add(seed);
                        e.printStackTrace(System.out);
                      }
                    }));
    threads.shutdown();
    assertThat(threads.awaitTermination(5L + histories, TimeUnit.MINUTES))
        .as("the histories ended in time")
        .isTrue();

    System.out.println(histories + " histories: " + tally);
    assertThat(failed).as("the seeds that failed, whose histories are printed above").isEmpty();
    assertThat(tally.of("passed")).isEqualTo(histories);
    assertThat(tally.of("verified and right")).isGreaterThanOrEqualTo(histories);
    assertThat(tally.of("open and wrong")).isGreaterThanOrEqualTo(histories / 2);
    assertThat(tally.of("stopped by KILL")).isGreaterThanOrEqualTo(histories / 4);
  }
}
