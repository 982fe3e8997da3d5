package dev.layover.cli.command;

import dev.layover.api.request.NewAppRequest;
import dev.layover.cli.option.Subcommand;
import dev.layover.cli.output.AppView;
import dev.layover.run.RefusedException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "app",
    description = "List, draft and try applications' definitions, and sign in to one.")
public final class AppCommand extends Subcommand {
  enum Action {
    LIST,
    NEW,
    PROBE,
    LOGIN
  }

  @Parameters(
      index = "0",
      paramLabel = "list|new|probe|login",
      description =
          "list [TYPE] shows what definitions cover, and checks one of your own. new DIR drafts one. probe CONNECTION tries it on the live application. login CONNECTION signs in through the browser.")
  Action action = Action.LIST;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "TYPE|DIR|CONNECTION",
      description = "What the action is for.")
  @Nullable String subject;

  @Option(
      names = "--openapi",
      paramLabel = "FILE",
      description = "new: draft it from this OpenAPI description.")
  @Nullable Path openApi;

  @Option(
      names = "--connection",
      paramLabel = "NAME",
      description = "new: draft it from what this project says about the connection.")
  @Nullable String connection;

  @Option(
      names = "--model",
      paramLabel = "NAME",
      description =
          "new: practice or service-desk. Default: the project's, or the one that fits best.")
  @Nullable String model;

  @Option(names = "--yes", description = "probe: go ahead without asking.")
  boolean yes;

  @Override
  public Integer call() {
    return switch (action) {
      case LIST ->
          print(
              layover().applications(subject),
              subject == null ? AppView::printAll : AppView::printOne);
      case NEW ->
          print(
              layover()
                  .newApplication(
                      new NewAppRequest(Path.of(required("DIR")), openApi, connection, model)),
              AppView::printDraft);
      case PROBE ->
          print(layover().probe(required("CONNECTION"), confirmation(yes)), AppView::printProbe);
      case LOGIN ->
          print(
              layover().signIn(required("CONNECTION"), this::show),
              (result, out) ->
                  out.println(
                      "Signed in. The tokens of \""
                          + result.connection()
                          + "\" are kept in .layover, and renewed from now on."));
    };
  }

  private void show(URI page) {
    console()
        .err()
        .println("Open this page in a browser on this computer, and allow the access:\n" + page);
    console().err().flush();
  }

  private String required(String what) {
    if (subject == null) {
      throw new RefusedException(
          "Name it, as in: layover app " + action.name().toLowerCase(Locale.ROOT) + " " + what);
    }
    return subject;
  }
}
