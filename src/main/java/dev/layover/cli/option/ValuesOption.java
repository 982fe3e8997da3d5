package dev.layover.cli.option;

import static java.util.Objects.requireNonNullElse;

import dev.layover.run.RefusedException;
import dev.layover.text.Messages;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The {@code --values} option of the commands that send edits. */
public final class ValuesOption {
  private static final int MOST = 100_000;

  @Option(
      names = "--values",
      paramLabel = "N",
      arity = "0..1",
      fallbackValue = "20",
      description =
          "With --dry-run, show the old and new values of up to N edited rows of each table. Default: 20.")
  private @Nullable Integer rows;

  /** Returns for how many rows of each table to show values, which may be 0. */
  public int rows(boolean dryRun) {
    if (rows != null && (!dryRun || rows < 1 || rows > MOST)) {
      throw new RefusedException(
          "--values goes with --dry-run, and takes a number of rows from 1 to "
              + Messages.number(MOST)
              + ".");
    }
    return requireNonNullElse(rows, 0);
  }
}
