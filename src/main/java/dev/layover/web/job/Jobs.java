package dev.layover.web.job;

import static java.util.Objects.requireNonNullElse;

import dev.layover.api.Layover;
import dev.layover.project.Project;
import dev.layover.run.RefusedException;
import dev.layover.schedule.ScheduleKeeper;
import dev.layover.text.Messages;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;

/**
 * Starts commands for the console and its schedules, and remembers those of the console.
 * Thread-safe.
 */
public final class Jobs {
  private static final Duration LOGS_ARE_KEPT = Duration.ofDays(14);
  private static final int REFUSED = 2;

  private final Layover layover;
  private final Path folder;
  private final Path logs;
  private final CommandCatalog commands;
  private final List<Job> jobs = new CopyOnWriteArrayList<>();

  public Jobs(Layover layover, Path folder, CommandCatalog commands) {
    this.layover = layover;
    this.folder = folder;
    this.commands = commands;
    logs = folder.resolve(Project.WORK_FOLDER).resolve("console");
  }

  /**
   * Makes a job of the words after {@code layover}. Nothing is written before {@link Job#agree}.
   */
  public synchronized Job add(List<String> words) {
    CommandCatalog.Call call = commands.parse(words);
    Job job = new Job(jobs.size() + 1, call, layover::writeTargets, this::start);
    if (call.procedure() != null && job.procedure() == null) {
      throw new RefusedException(
          "layover.yml has no procedure \""
              + call.procedure()
              + "\". Choose one on the Runs screen.");
    }
    jobs.add(job);
    return job;
  }

  public Job get(int id) {
    if (id < 1 || id > jobs.size()) {
      throw new RefusedException("This console has started no such command. See the Runs screen.");
    }
    return jobs.get(id - 1);
  }

  /** Returns them all, oldest first. */
  public List<Job> all() {
    return List.copyOf(jobs);
  }

  /** Runs a procedure whose time has come. Its schedule is the user's agreement. */
  public ScheduleKeeper.Outcome runScheduled(String procedure) {
    CommandProcess process = start(List.of("run", "--", procedure));
    int status = process.end().join();
    String error =
        StringUtils.normalizeSpace(
            StringUtils.substringAfterLast("\n" + process.output(), "\nerror: "));
    return new ScheduleKeeper.Outcome(
        status == REFUSED, (inWords(status) + ". " + Messages.brief(error, 500)).strip());
  }

  /** Says what an exit status means. */
  public static String inWords(int status) {
    return switch (status) {
      case 0 -> "Done";
      case 1 -> "Done, but something needs attention";
      case REFUSED -> "Refused";
      default -> "Stopped early";
    };
  }

  private CommandProcess start(List<String> words) {
    Instant oldest = Instant.now().minus(LOGS_ARE_KEPT);
    Stream.of(requireNonNullElse(logs.toFile().listFiles(), new File[0]))
        .filter(file -> file.lastModified() < oldest.toEpochMilli())
        .forEach(FileUtils::deleteQuietly);
    return new CommandProcess(folder, logs, commands.javaArguments(), words);
  }
}
