package dev.layover.web.http;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.run.RefusedException;
import dev.layover.text.SecretMask;
import io.javalin.http.Context;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Limits the text that a watcher may send. A page that repeats it masks the project's secrets in
 * it, and so shows whether it held one.
 */
final class WatcherRequests {
  /** Enough for filters and names, and too little for a list of guesses. */
  private static final int MOST_CHARACTERS = 400;

  private WatcherRequests() {}

  static void check(Context request) {
    String text =
        Stream.of(
                request.queryParamMap().values().stream().flatMap(List::stream),
                request.pathParamMap().values().stream(),
                request.bodyAsBytes().length == 0
                    ? Stream.<String>empty()
                    : textsIn(MaskedJson.bodyOf(request, JsonNode.class)))
            .flatMap(part -> part)
            .collect(joining(" "));
    if (text.length() > MOST_CHARACTERS) {
      throw new RefusedException(
          "This address takes at most "
              + MOST_CHARACTERS
              + " characters of names and filters. Use fewer.");
    }
    // Before this sign even the start of a secret is masked, so one could be guessed letter by
    // letter.
    if (text.contains(SecretMask.CUT)) {
      throw new RefusedException(
          "This address cannot look for the sign " + SecretMask.CUT + ". Leave it out.");
    }
  }

  private static Stream<String> textsIn(JsonNode json) {
    return json.isTextual()
        ? Stream.of(json.asText())
        : Stream.concat(
            json.propertyStream().map(Map.Entry::getKey),
            json.valueStream().flatMap(WatcherRequests::textsIn));
  }
}
