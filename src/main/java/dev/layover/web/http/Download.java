package dev.layover.web.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.layover.run.RefusedException;
import dev.layover.text.SecretMask;
import io.javalin.http.Context;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * A file for the browser to save. It is never shown, whatever it holds.
 *
 * @param isTemporary whether the file is deleted once it is sent
 */
public record Download(String name, Path file, boolean isTemporary) {
  /** Returns a file of the project under its own name. */
  public static Download of(Path file) {
    return new Download(String.valueOf(file.getFileName()), file, false);
  }

  void send(Context request) {
    try {
      request
          .result(
              Files.newInputStream(
                  file, isTemporary ? StandardOpenOption.DELETE_ON_CLOSE : StandardOpenOption.READ))
          .contentType("application/octet-stream")
          .header("Content-Security-Policy", "default-src 'none'; sandbox")
          .header(
              "Content-Disposition",
              "attachment; filename*=UTF-8''"
                  + URLEncoder.encode(SecretMask.current().apply(name), UTF_8)
                      .replace("+", "%20")
                      .replace("*", "%2A"));
    } catch (IOException e) {
      throw new RefusedException(name + " cannot be read. Check that it is still there.", e);
    }
  }
}
