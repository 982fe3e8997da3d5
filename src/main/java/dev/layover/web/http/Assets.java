package dev.layover.web.http;

import io.javalin.http.Context;
import io.javalin.http.NotFoundResponse;
import java.io.IOException;
import java.net.URL;
import java.util.Map;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.lang3.StringUtils;
import org.webjars.WebJarVersionLocator;

/** Serves the console's own style and scripts, and its libraries, from the class path. */
final class Assets {
  private static final Map<String, String> TYPES =
      Map.of("css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");
  private static final WebJarVersionLocator LIBRARIES = new WebJarVersionLocator();

  private Assets() {}

  /**
   * Sends a file such as {@code rows.js}, or a library's such as {@code
   * chart.js/dist/chart.umd.js}.
   */
  static void send(Context request, String path) throws IOException {
    String type = TYPES.get(FilenameUtils.getExtension(path));
    String resource =
        path.contains("/")
            ? LIBRARIES.fullPath(
                StringUtils.substringBefore(path, '/'), StringUtils.substringAfter(path, '/'))
            : "console/assets/" + path;
    URL found =
        type == null || resource == null || !path.matches("(\\w[\\w.-]*/)*\\w[\\w.-]*")
            ? null
            : Assets.class.getResource("/" + resource);
    if (found == null) {
      throw new NotFoundResponse();
    }
    // Its address has the token, which is another for each start of the console.
    request
        .header("Cache-Control", "private, max-age=86400")
        .contentType(type + "; charset=utf-8")
        .result(found.openStream());
  }
}
