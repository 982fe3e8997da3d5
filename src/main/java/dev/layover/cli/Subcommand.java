package dev.layover.cli;

import dev.layover.text.Json;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ParentCommand;

/** What every command has. */
abstract class Subcommand implements Callable<Integer> {
  @ParentCommand
  @SuppressWarnings("NullAway.Init") // picocli sets it.
  Layover layover;

  final Console console() {
    return layover.console;
  }

  /**
   * Prints a result: the object as JSON if that was asked for, or else whatever {@code text}
   * prints.
   */
  final void report(Object json, Consumer<PrintWriter> text) {
    if (layover.json) {
      console().out.println(Json.pretty(json));
    } else {
      text.accept(console().out);
    }
  }

  /** A JSON object with its keys in this order. */
  static Map<String, @Nullable Object> object(@Nullable Object... keysAndValues) {
    Map<String, @Nullable Object> object = new LinkedHashMap<>();
    for (int i = 0; i < keysAndValues.length; i += 2) {
      object.put(String.valueOf(keysAndValues[i]), keysAndValues[i + 1]);
    }
    return object;
  }
}
