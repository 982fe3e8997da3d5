package dev.layover.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.layover.api.Layover;
import dev.layover.api.StopMessage;
import dev.layover.run.RefusedException;
import dev.layover.text.Messages;
import dev.layover.text.Resources;
import io.javalin.Javalin;
import io.javalin.config.JavalinConfig;
import io.javalin.http.Context;
import io.javalin.util.JavalinBindException;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.slf4j.LoggerFactory;

/**
 * Serves one project's console on loopback. It opens staging for each request, and so holds nothing
 * while it is idle.
 */
public final class ConsoleServer implements AutoCloseable {
  private static final String HOST = "127.0.0.1";

  private final Access access = new Access();
  private final Templates templates = new Templates();
  private final String project;
  private final UnaryOperator<String> quoting;
  private final Javalin server;

  /**
   * Starts listening.
   *
   * @param project the name to show
   * @param port 0 for any that is free
   * @param quoting spells a word of a command for the user's shell
   */
  public ConsoleServer(Layover layover, String project, int port, UnaryOperator<String> quoting) {
    this.project = project;
    this.quoting = quoting;
    server =
        Javalin.create(
            config -> {
              config.startup.showJavalinBanner = false;
              config.routes.before(access::check);
              addRoutes(config, access.own, new Screens(layover));
              addRoutes(config, access.watching, new Screens(layover.forWatcher()));
            });
    try {
      server.start(HOST, port);
    } catch (JavalinBindException e) {
      throw new RefusedException(
          "Cannot listen on port " + port + ". Name another with --port, or leave that out.", e);
    }
  }

  /** Returns the address to open, which has the token. */
  public URI url() {
    return URI.create("http://" + HOST + ":" + server.port() + access.own);
  }

  /** Returns the address for those who only watch, which masks the sensitive columns. */
  public URI watchingUrl() {
    return url().resolve(access.watching);
  }

  @Override
  public void close() {
    server.stop();
  }

  private void addRoutes(JavalinConfig config, String root, Screens screens) {
    Map.<String, Function<Context, Screens.Screen>>of(
            "",
            screens::overview,
            "errors",
            screens::errors,
            "record",
            screens::record,
            "runs",
            screens::runs,
            "runs/{number}",
            screens::run)
        .forEach(
            (path, screen) ->
                config.routes.get(root + path, request -> show(request, root, screen)));
    Map.of("console.css", "text/css", "console.js", "text/javascript")
        .forEach(
            (name, type) ->
                config.routes.get(
                    root + name,
                    request ->
                        request
                            .contentType(type + "; charset=utf-8")
                            .result(Resources.read("console/" + name).getBytes(UTF_8))));
  }

  /** One request at a time, so that many open pages weigh on a run no more than one. */
  private synchronized void show(
      Context request, String root, Function<Context, Screens.Screen> asked) {
    Screens.Screen screen;
    try {
      screen = asked.apply(request);
    } catch (RuntimeException e) {
      boolean isRefusal = e instanceof RefusedException;
      LoggerFactory.getLogger(ConsoleServer.class).debug("A screen cannot be shown", e);
      request.status(isRefusal ? 422 : 500);
      screen =
          new Screens.Screen(
              "problem",
              "This cannot be shown",
              List.of(),
              Map.of(
                  "problem",
                  Messages.withoutPasswords(
                      isRefusal
                          ? String.valueOf(e.getMessage())
                          : new StopMessage(e, false, null).text())));
    }
    Map<String, Object> values = new HashMap<>(screen.values());
    values.putAll(
        Map.of(
            "root",
            root,
            "project",
            project,
            "screen",
            screen.template(),
            "title",
            screen.title(),
            "command",
            screen.command().stream().map(quoting).collect(joining(" "))));
    request
        .contentType("text/html; charset=utf-8")
        .result(templates.fill(screen.template(), values).getBytes(UTF_8));
  }
}
