package dev.layover.web.screen;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.layover.api.Layover;
import dev.layover.run.RefusedException;
import dev.layover.web.http.Download;
import dev.layover.web.http.Page;
import dev.layover.web.http.Routes;
import dev.layover.web.job.CommandCatalog;
import dev.layover.web.job.CommandProcess;
import dev.layover.web.job.Job;
import dev.layover.web.job.Jobs;
import io.javalin.http.Context;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Starts commands and procedures, shows what each would do and then does, and stops them. */
public record CommandScreen(Layover layover, CommandCatalog commands, Jobs jobs) {
  private static final int LISTED_JOBS = 5;

  private record Start(List<String> words) {}

  private record Answer(int job) {}

  /** A job in a list. */
  public record Listed(int id, String command, String state) {}

  public void addTo(Routes routes) {
    routes.part(
        "commands",
        "commands",
        request -> {
          List<Job> all = jobs.all();
          return Map.of(
              "forms", commands.forms(),
              "procedures", layover.writeTargets().procedures(),
              "jobs",
                  all.stream()
                      .skip(Math.max(0, all.size() - LISTED_JOBS))
                      .map(
                          job ->
                              new Listed(
                                  job.id(), routes.site().typed(job.call().words()), stateOf(job)))
                      .toList());
        });
    routes.page(
        "command", "command", request -> form(requireNonNullElse(request.queryParam("name"), "")));
    routes.call("jobs", Start.class, asked -> Map.of("job", jobs.add(asked.words()).id()));
    routes.page(
        "jobs/{number}",
        "job",
        request ->
            new Page(
                "Runs",
                StringUtils.capitalize(jobOf(request).call().words().get(0)),
                jobOf(request).call().words(),
                values(jobOf(request))));
    routes.part("jobs/{number}/state", "job-state", request -> values(jobOf(request)));
    routes.download(
        "jobs/{number}/file",
        request ->
            Download.of(
                Optional.ofNullable(jobOf(request).file())
                    .orElseThrow(
                        () ->
                            new RefusedException(
                                "This command has written no file. Start it again."))));
    routes.call("jobs/agree", Answer.class, answer -> change(answer, Job::agree));
    routes.call("jobs/skip", Answer.class, answer -> change(answer, Job::skipTrial));
    routes.call("jobs/stop", Answer.class, answer -> change(answer, Job::stop));
    routes.call(
        "jobs/again",
        Answer.class,
        answer -> Map.of("job", jobs.add(jobs.get(answer.job()).call().words()).id()));
  }

  private Page form(String name) {
    CommandCatalog.Form form =
        commands.forms().stream()
            .filter(each -> each.name().equals(name))
            .findFirst()
            .orElseThrow(
                () ->
                    new RefusedException(
                        "The console has no such command. Choose one on the Runs screen."));
    return new Page("Runs", StringUtils.capitalize(name), List.of(name), Map.of("form", form));
  }

  private Job jobOf(Context request) {
    return jobs.get(RunsScreen.numberOf(request));
  }

  private Map<String, ?> change(Answer answer, Consumer<Job> change) {
    Job job = jobs.get(answer.job());
    change.accept(job);
    return Map.of("stage", job.stage());
  }

  /** The stage is read before the output, so that a job which shows as ended has all of that. */
  private static Map<String, ?> values(Job job) {
    Map<String, @Nullable Object> values =
        new HashMap<>(Map.of("stage", job.stage().name(), "state", stateOf(job)));
    CommandProcess trial = job.trial();
    CommandProcess run = job.run();
    values.putAll(
        Map.of(
            "id",
            job.id(),
            "name",
            job.call().words().get(0),
            "sources",
            job.sources(),
            "destinations",
            job.destinations()));
    values.put("status", run == null ? null : run.status());
    values.put("procedure", job.procedure());
    values.put(
        "file",
        Optional.ofNullable(job.file())
            .map(file -> String.valueOf(file.getFileName()))
            .orElse(null));
    values.put("trial", trial == null ? null : trial.output());
    values.put("output", run == null ? null : run.output());
    return values;
  }

  private static String stateOf(Job job) {
    return switch (job.stage()) {
      case TRYING -> "Working out what it would do";
      case ASKING -> "Waiting for your answer";
      case RUNNING -> "Running";
      case ENDED -> Jobs.inWords(requireNonNull(requireNonNull(job.run()).status()));
      case DROPPED -> "Not started";
    };
  }
}
