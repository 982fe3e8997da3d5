package dev.layover.cli.team;

import dev.layover.cli.option.Subcommand;
import dev.layover.cli.terminal.ExitStatus;
import dev.layover.run.RefusedException;
import dev.layover.web.BrowserLauncher;
import dev.layover.web.ConsoleServer;
import java.net.URI;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "serve",
    description = "See, fix and run the migration in a browser, and keep its schedules.")
public final class ServeCommand extends Subcommand {
  @Option(
      names = "--port",
      paramLabel = "N",
      description = "The port on 127.0.0.1. Default: any that is free.")
  int port;

  @Option(names = "--no-browser", description = "Only print the URL.")
  boolean noBrowser;

  record Urls(URI url, URI watching) {}

  @Override
  public Integer call() {
    if (port < 0 || port > 65_535) {
      throw new RefusedException("--port takes a number from 1 to 65535.");
    }
    try (ConsoleServer server =
        new ConsoleServer(layover(), parent.folder(), port, new ConsoleCommands(parent))) {
      print(
          new Urls(server.url(), server.watchingUrl()),
          (urls, out) -> {
            out.println("The console is at " + urls.url());
            out.println(
                "For those who only watch, with sensitive columns masked: " + urls.watching());
          });
      console()
          .progress()
          .note(
              "Whoever has the first URL can read all the data and run any command. Stop the console with Ctrl-C.");
      if (!noBrowser && !BrowserLauncher.open(server.url(), parent.folder())) {
        console().progress().note("No browser could be started. Open the URL yourself.");
      }
      console().stop().await();
    }
    return ExitStatus.DONE;
  }
}
