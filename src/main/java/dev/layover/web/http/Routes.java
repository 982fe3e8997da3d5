package dev.layover.web.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.layover.api.ProjectView;
import dev.layover.api.StopMessage;
import dev.layover.run.RefusedException;
import dev.layover.text.Messages;
import io.javalin.config.JavalinConfig;
import io.javalin.http.Context;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.slf4j.LoggerFactory;

/**
 * Adds the routes under one of the console's two addresses. A failure becomes a message in the form
 * that was asked for.
 */
public final class Routes {
  /**
   * The header with which a page says that nobody asked for this: it is only keeping up to date.
   */
  public static final String REFRESH = "Layover-Refresh";

  /**
   * What every page under an address shares.
   *
   * @param root the start of its paths, with a slash at both ends
   * @param isOwner false for those who only watch
   * @param quoting spells a word of a command for the user's shell
   */
  public record Site(String root, String project, boolean isOwner, UnaryOperator<String> quoting) {
    /** Returns a command as it would be typed. */
    public String typed(List<String> words) {
      return words.stream().map(quoting).collect(joining(" ", "layover ", ""));
    }
  }

  private final JavalinConfig config;
  private final Site site;
  private final ProjectView view;
  private final Templates templates = new Templates();

  /** Those who watch take turns, so that however many there are they weigh little on a run. */
  private final Semaphore turns;

  public Routes(JavalinConfig config, Site site, ProjectView view) {
    this.config = config;
    this.site = site;
    this.view = view;
    turns = new Semaphore(site.isOwner() ? Integer.MAX_VALUE : 2, true);
    config.routes.get(
        site.root() + "assets/<path>", request -> Assets.send(request, request.pathParam("path")));
  }

  public Site site() {
    return site;
  }

  /** Adds a whole page. In a folder with no project it leads to the page that makes one. */
  public void page(String path, String template, Function<Context, Page> page) {
    config.routes.get(
        site.root() + path,
        request -> {
          if (site.isOwner() && view.hasProject() == template.equals("setup")) {
            request.redirect(site.root() + (view.hasProject() ? "" : "setup"));
          } else {
            answer(
                request,
                () -> show(request, template, page.apply(request)),
                problem -> showProblem(request, problem));
          }
        });
  }

  /**
   * Adds a part of a page, which the page loads later or again. Doing so again never starts
   * staging.
   */
  public void part(String path, String template, Function<Context, Map<String, ?>> values) {
    config.routes.get(
        site.root() + path,
        request ->
            answer(
                request,
                () -> {
                  if (request.header(REFRESH) != null && view.isStagingStopped()) {
                    throw new RefusedException(
                        "Staging has been stopped, so this page may be out of date. Load it again to start staging.");
                  }
                  fill(request, template, values.apply(request));
                },
                problem -> MaskedJson.send(request, Map.of("problem", problem))));
  }

  /** Adds a call from a page's script, with JSON both ways. */
  public <Q> void call(String path, Class<Q> type, Function<Q, Object> call) {
    post(path, request -> MaskedJson.send(request, call.apply(MaskedJson.bodyOf(request, type))));
  }

  public void download(String path, Function<Context, Download> file) {
    config.routes.get(
        site.root() + path,
        request ->
            answer(
                request,
                () -> file.apply(request).send(request),
                problem -> showProblem(request, problem)));
  }

  /** Adds a call whose answer is a file. */
  public <Q> void download(String path, Class<Q> type, Function<Q, Download> file) {
    post(path, request -> file.apply(MaskedJson.bodyOf(request, type)).send(request));
  }

  /** Returns the words for a failure, without secrets. */
  public static String inWords(RuntimeException failure) {
    return Messages.withoutPasswords(
        failure instanceof RefusedException refusal
            ? refusal.getMessage() + refusal.outcome().map(outcome -> "\n" + outcome).orElse("")
            : new StopMessage(failure, false, null).text());
  }

  private void post(String path, Consumer<Context> work) {
    config.routes.post(
        site.root() + path,
        request ->
            answer(
                request,
                () -> work.accept(request),
                problem -> MaskedJson.send(request, Map.of("problem", problem))));
  }

  private void answer(Context request, Runnable work, Consumer<String> onFailure) {
    turns.acquireUninterruptibly();
    try {
      if (!site.isOwner()) {
        WatcherRequests.check(request);
      }
      work.run();
    } catch (RuntimeException e) {
      boolean isRefusal = e instanceof RefusedException;
      if (!isRefusal) {
        LoggerFactory.getLogger(Routes.class).error("The console cannot answer", e);
      }
      request.status(isRefusal ? 422 : 500);
      onFailure.accept(inWords(e));
    } finally {
      turns.release();
    }
  }

  private void showProblem(Context request, String problem) {
    show(
        request,
        "problem",
        new Page("", "This cannot be shown", List.of(), Map.of("problem", problem)));
  }

  private void show(Context request, String template, Page page) {
    Map<String, Object> values = new HashMap<>(page.values());
    values.putAll(
        Map.of(
            "screen",
            page.screen(),
            "title",
            page.title(),
            "command",
            page.command().isEmpty() ? "" : site.typed(page.command())));
    fill(request, template, values);
  }

  private void fill(Context request, String template, Map<String, ?> given) {
    Map<String, Object> values = new HashMap<>(given);
    values.putAll(
        Map.of("root", site.root(), "project", site.project(), "isOwner", site.isOwner()));
    request
        .contentType("text/html; charset=utf-8")
        .result(templates.fill(template, values).getBytes(UTF_8));
  }
}
