package dev.layover.web.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import dev.layover.run.RefusedException;
import dev.layover.text.Json;
import dev.layover.text.SecretMask;
import io.javalin.http.Context;
import java.io.IOException;

/** Reads the JSON of a request, and writes that of a reply without the project's secrets. */
public final class MaskedJson {
  private static final ObjectMapper MASKING =
      JsonMapper.builder()
          .addModule(
              new SimpleModule()
                  .addSerializer(
                      String.class,
                      new JsonSerializer<String>() {
                        @Override
                        public void serialize(
                            String text, JsonGenerator out, SerializerProvider provider)
                            throws IOException {
                          out.writeString(SecretMask.current().apply(text));
                        }
                      }))
          .build();

  private MaskedJson() {}

  /**
   * Returns whether a value reaches a page as it is. One that does not must never be saved from
   * there.
   */
  public static boolean isShownWhole(Object value) {
    return MASKING.valueToTree(value).toString().equals(Json.write(value));
  }

  static <Q> Q bodyOf(Context request, Class<Q> type) {
    try {
      return MASKING.readValue(request.bodyAsBytes(), type);
    } catch (IOException e) {
      throw new RefusedException("The console cannot read this request. Load the page again.", e);
    }
  }

  static void send(Context request, Object value) {
    request
        .contentType("application/json")
        .result(MASKING.valueToTree(value).toString().getBytes(UTF_8));
  }
}
