package dev.layover.web;

import dev.layover.api.Layover;
import dev.layover.api.ProjectView;
import dev.layover.run.RefusedException;
import dev.layover.schedule.ScheduleKeeper;
import dev.layover.web.http.Routes;
import dev.layover.web.job.CommandCatalog;
import dev.layover.web.job.Jobs;
import dev.layover.web.screen.CommandScreen;
import dev.layover.web.screen.ErrorsScreen;
import dev.layover.web.screen.MappingScreen;
import dev.layover.web.screen.OverviewScreen;
import dev.layover.web.screen.OwnerActions;
import dev.layover.web.screen.ProfileScreen;
import dev.layover.web.screen.RecordScreen;
import dev.layover.web.screen.RowsScreen;
import dev.layover.web.screen.RunsScreen;
import dev.layover.web.screen.SetupScreen;
import dev.layover.web.screen.SqlScreen;
import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.util.JavalinBindException;
import java.io.IOException;
import java.net.Proxy;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Path;
import java.util.concurrent.ForkJoinPool;
import org.slf4j.LoggerFactory;

/**
 * Serves one project's console on loopback, and keeps its schedules. It opens staging for each
 * request, and so holds nothing while it is idle.
 */
public final class ConsoleServer implements AutoCloseable {
  private static final String HOST = "127.0.0.1";
  private static final long LARGEST_REQUEST = 16 << 20;

  private final Access access = new Access();
  private final Javalin server;
  private final ScheduleKeeper schedules;

  /**
   * Starts listening.
   *
   * @param port 0 for any that is free
   */
  public ConsoleServer(Layover layover, Path folder, int port, CommandCatalog commands) {
    Jobs jobs = new Jobs(layover, folder, commands);
    String project = String.valueOf(folder.getFileName());
    server =
        Javalin.create(
            config -> {
              config.startup.showJavalinBanner = false;
              config.http.maxRequestSize = LARGEST_REQUEST;
              config.http.compressionStrategy = CompressionStrategy.NONE;
              config.routes.before(access::check);
              ProjectView watcher = layover.forWatcher();
              addViews(
                  new Routes(
                      config,
                      new Routes.Site(access.watching, project, false, commands::quoted),
                      watcher),
                  watcher);
              Routes own =
                  new Routes(
                      config,
                      new Routes.Site(access.own, project, true, commands::quoted),
                      layover);
              addViews(own, layover);
              new OwnerActions(layover).addTo(own);
              new MappingScreen(layover).addTo(own);
              new SqlScreen(layover, folder).addTo(own);
              new CommandScreen(layover, commands, jobs).addTo(own);
              new SetupScreen(layover).addTo(own);
            });
    try {
      server.start(HOST, port);
    } catch (JavalinBindException e) {
      throw new RefusedException(
          "Cannot listen on port " + port + ". Name another with --port, or leave that out.", e);
    }
    schedules = layover.keepSchedules(jobs::runScheduled);
    ForkJoinPool.commonPool().execute(this::warmUp);
  }

  /**
   * Loads most of what a page needs while the browser is starting. As a refresh, it starts no
   * staging.
   */
  private void warmUp() {
    try {
      URLConnection request = url().resolve("live").toURL().openConnection(Proxy.NO_PROXY);
      request.setRequestProperty(Routes.REFRESH, "true");
      request.getInputStream().close();
    } catch (IOException e) {
      // Its message has the URL, and so the token.
      LoggerFactory.getLogger(ConsoleServer.class)
          .debug("There is nothing to warm up on: {}", e.getClass().getName());
    }
  }

  /** Adds the screens that only show. Those who watch have no other route. */
  private static void addViews(Routes routes, ProjectView view) {
    new OverviewScreen(view).addTo(routes);
    new RowsScreen(view).addTo(routes);
    new ErrorsScreen(view).addTo(routes);
    new RecordScreen(view).addTo(routes);
    new ProfileScreen(view).addTo(routes);
    new RunsScreen(view).addTo(routes);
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
    schedules.close();
    server.stop();
  }
}
