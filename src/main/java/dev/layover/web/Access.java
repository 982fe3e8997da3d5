package dev.layover.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.javalin.http.Context;
import io.javalin.http.ForbiddenResponse;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * Decides which requests the console answers. Every path starts with a random token. A cookie would
 * not do, as a browser sends it to every other port of the machine too.
 */
final class Access {
  /**
   * A tunnel may have another port. Any other name is a page of the web that has pointed itself
   * here.
   */
  private static final Pattern LOOPBACK =
      Pattern.compile("(?i)(127\\.0\\.0\\.1|localhost|\\[::1])(:\\d{1,5})?");

  private static final Map<String, String> HEADERS =
      Map.of(
          "Content-Security-Policy",
          "default-src 'none'; img-src 'self'; style-src 'self'; script-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
          "Referrer-Policy",
          "no-referrer",
          "X-Content-Type-Options",
          "nosniff",
          "Cache-Control",
          "no-store",
          "Cross-Origin-Resource-Policy",
          "same-origin");

  /**
   * The starts of the paths for the user, and for those who watch. Each has a slash at both ends.
   */
  final String own = newRoot();

  final String watching = newRoot();

  private static String newRoot() {
    byte[] random = new byte[20];
    new SecureRandom().nextBytes(random);
    return "/" + HexFormat.of().formatHex(random) + "/";
  }

  /**
   * Gives the reply its headers, and refuses a request that is not from the console's own pages or
   * address.
   */
  void check(Context request) {
    HEADERS.forEach(request::header);
    String host = requireNonNullElse(request.header("Host"), "");
    String origin = request.header("Origin");
    if (!LOOPBACK.matcher(host).matches() || (origin != null && !origin.equals("http://" + host))) {
      throw new ForbiddenResponse(
          "The console answers only its own pages, at 127.0.0.1 or localhost.");
    }
    if (Stream.of(own, watching)
        .noneMatch(
            root ->
                MessageDigest.isEqual(
                    root.getBytes(UTF_8),
                    StringUtils.left(request.path(), root.length()).getBytes(UTF_8)))) {
      throw new ForbiddenResponse(
          "Open the whole URL that layover serve printed. It is another each time.");
    }
  }
}
