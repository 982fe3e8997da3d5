package dev.layover.testing;

import dev.layover.cli.Main;

/** Layover as a process, which dies on the spot where {@code -Dcrash=after:commit:3} says. */
public final class CrashingMain {
  public static final int KILLED = 137;

  private CrashingMain() {}

  public static void main(String[] arguments) {
    String[] crash = System.getProperty("crash", "never:never:0").split(":", -1);
    Main.run(
        Watched.at(
            crash[0].equals("after"),
            crash[1],
            Integer.parseInt(crash[2]),
            () -> Runtime.getRuntime().halt(KILLED)),
        arguments);
  }
}
