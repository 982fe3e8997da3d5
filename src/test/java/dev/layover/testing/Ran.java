package dev.layover.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.text.Json;

/** What a command printed, and its exit status. */
public record Ran(int status, String out, String err) {

  public Ran expect(int expected) {
    assertThat(status).as("exit status, having printed:%n%s%n%s", out, err).isEqualTo(expected);
    return this;
  }

  /** Asserts a refusal: status 2, one message with these parts, no stack trace and no password. */
  public Ran refused(String... parts) {
    expect(2);
    assertThat(err)
        .containsOnlyOnce("error: ")
        .contains(parts)
        .doesNotContain("\tat ", "Exception", TestServer.password());
    return this;
  }

  public JsonNode json() {
    return Json.read(out);
  }
}
