package dev.layover.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Engine;
import dev.layover.testing.Practice;
import dev.layover.testing.Ran;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProgressTest {
  @Test
  void aTerminalGetsABarForEachTable() {
    Practice practice = Practice.of(Engine.SQLITE, 50);

    Ran restore =
        practice.project().spawn(List.of("-Dlayover.width=100"), "restore").finish().expect(0);

    assertThat(restore.err())
        .containsPattern("contacts +100% \\[=+] +50/50 .*/s")
        .containsPattern("matters +100%");
  }
}
