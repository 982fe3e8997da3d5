package dev.layover.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.layover.testing.Extended;
import dev.layover.testing.MariaDbServer;
import dev.layover.testing.Ran;
import dev.layover.testing.Spawned;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.commons.lang3.SystemUtils;
import org.junit.jupiter.api.Test;

/** Runs {@link Soak} in namespaces of its own, so that its mounts and its servers end with it. */
@Extended
class SoakTest {
  @Test
  void nothingIsLostDoubledOrWronglyLinked() {
    assumeTrue(SystemUtils.IS_OS_LINUX, "The soak mounts a small disk, which needs Linux");
    MariaDbServer.program("mariadbd");
    int faults = Integer.getInteger("soak.faults", 12);
    // The shell stays, to reap the servers that are killed.
    ProcessBuilder soak =
        new ProcessBuilder(
            "unshare",
            "--map-root-user",
            "--mount-proc",
            "--pid",
            "--kill-child",
            "sh",
            "-c",
            "\"$@\"; exit $?",
            "sh",
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:-UsePerfData",
            "-Dlayover.built=" + Boolean.getBoolean("layover.built"),
            "-cp",
            System.getProperty("java.class.path"),
            Soak.class.getName(),
            Integer.toString(faults),
            System.getProperty("soak.seed", "1"));

    Ran ran = new Spawned(soak).finish(Duration.ofSeconds(240 + 10L * faults)).expect(0);

    System.out.print(ran.out());
    assertThat(ran.out()).contains(faults + " faults");
  }
}
