package dev.layover.run;

import java.util.function.Consumer;

/** The user of a command, for work that may have to wait: whom to tell, and whether to stop. */
public record Audience(Consumer<String> notes, StopSignal stop) {
  public static Audience none() {
    return new Audience(note -> {}, new StopSignal());
  }
}
