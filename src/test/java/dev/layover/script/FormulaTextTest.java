package dev.layover.script;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.run.RefusedException;
import dev.layover.testing.Fuzz;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FormulaTextTest {
  private static FormulaText read(String formula) {
    return FormulaText.of(
        formula, name -> Optional.of(name).filter("a"::equals), RefusedException::new);
  }

  @Test
  void aJumbleIsRefusedOrChangesOnlyInItsFields() {
    Stream.concat(
            Fuzz.texts(
                3, 30_000, "[a]", "[a]", "[b]", "[", "]", "'", "\"", "'''", "\\", "#", "\n", " ",
                "x", " in ", "(", ")", ",", "1", "f"),
            Stream.of("[".repeat(50_000), "'" + "\\'".repeat(2_000), "[a] + ".repeat(20_000)))
        .forEach(
            formula -> {
              try {
                assertThat(
                        read(formula).python().replace(" " + FormulaText.parameter(0) + " ", "[a]"))
                    .isEqualTo(formula);
              } catch (RefusedException e) {
                assertThat(formula).contains(e.getMessage());
              }
            });
  }

  @Test
  void aFieldIsFoundAfterAnyTextOrCommentAndNeverWithinOne() {
    Fuzz.texts(7, 10_000, "[a]", "'", "\"", "\\", "#", "]", "[", " ")
        .forEach(
            text -> {
              String quoted = "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'";

              assertThat(read("(" + quoted + " + # " + text + "\n[a])").python())
                  .isEqualTo(
                      "(" + quoted + " + # " + text + "\n " + FormulaText.parameter(0) + " )");
            });
  }
}
