package dev.layover.testing.app;

import static org.awaitility.Awaitility.await;

import dev.layover.testing.Spawned;
import dev.layover.testing.TestProject;
import dev.layover.testing.api.Simulator;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** Kills Layover in the middle of its calls. */
public final class Kills {
  private Kills() {}

  /**
   * Starts a restore so many times, and kills each while one of its first writes is under way. That
   * write takes effect in every second kill.
   */
  public static void duringRestore(
      TestProject project, Simulator server, int times, int withinWrites) {
    Random random = new Random(17);
    for (int kill = 0; kill < times; kill++) {
      CompletableFuture<Process> victim = new CompletableFuture<>();
      AtomicInteger left = new AtomicInteger(1 + random.nextInt(withinWrites));
      Simulator.Fault fate =
          kill % 2 == 0 ? Simulator.Fault.LOST_AFTER : Simulator.Fault.LOST_BEFORE;
      server.faults =
          asked -> {
            if (asked.method().equals("GET") || asked.path().contains("search")) {
              return Simulator.Fault.NONE;
            }
            int toGo = left.decrementAndGet();
            if (toGo != 0) {
              return toGo > 0 ? Simulator.Fault.NONE : Simulator.Fault.LOST_BEFORE;
            }
            victim.join().destroyForcibly().onExit().join();
            return fate;
          };
      Spawned restore = project.spawn(List.of(), "restore");
      victim.complete(restore.process);
      restore.finish().expect(137);
      await().atMost(Duration.ofMinutes(1)).until(server::isIdle);
    }
    server.faults = asked -> Simulator.Fault.NONE;
  }
}
