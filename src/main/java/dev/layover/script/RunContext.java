package dev.layover.script;

import dev.layover.project.Project;
import dev.layover.project.Secrets;
import dev.layover.project.Variables;
import dev.layover.python.PythonEnvironment;
import dev.layover.python.PythonProcess;
import dev.layover.run.Progress;
import dev.layover.run.StopSignal;
import dev.layover.staging.ledger.Run;
import dev.layover.staging.ledger.RunLog;
import dev.layover.value.DateTimes;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiPredicate;

/**
 * The environment of one command's formulas and scripts: its variables, log and artifact folders.
 * Closing it ends the Python processes that were started in it.
 */
public final class RunContext implements AutoCloseable {
  private final Project project;
  private final StopSignal stop;
  private final Progress progress;
  private final RunLog log;
  private final List<PythonProcess> running = new CopyOnWriteArrayList<>();
  private volatile Variables variables;
  private volatile String step = "";

  public RunContext(Project project, RunLog log, Progress progress, StopSignal stop) {
    this.progress = progress;
    this.project = project;
    this.log = log;
    this.stop = stop;
    variables =
        Variables.ofRun(
            DateTimes.print(OffsetDateTime.now(ZoneOffset.UTC)), null, project.overlap(), false);
  }

  /** Returns the folder of a run's artifacts. */
  public static Path artifactsOf(Project project, int run) {
    return project.workFolder().resolve("runs").resolve(Integer.toString(run));
  }

  public Variables variables() {
    return variables;
  }

  public void use(Variables others) {
    variables = others;
  }

  public void start(Run run) {
    log.attachTo(run);
  }

  public Optional<Run> run() {
    return log.run();
  }

  /** Ends the previous step's processes and starts the step with this number. */
  public void startStep(String number) {
    close();
    step = number;
  }

  public Project project() {
    return project;
  }

  public Progress progress() {
    return progress;
  }

  public StopSignal stop() {
    return stop;
  }

  public void checkStop() {
    stop.check();
  }

  public void log(String line) {
    log.add(step, line);
  }

  /**
   * Returns the current step's artifact folder, or the shared one. Outside a procedure the whole
   * run is one step. A preview has no run, and uses number 0.
   */
  Path artifacts(boolean shared) {
    return artifactsOf(project, run().map(Run::id).orElse(0))
        .resolve(shared ? "shared" : step.isEmpty() ? "step" : "step-" + step);
  }

  PythonProcess startPython(String neededBy) {
    running.removeIf(PythonProcess::isClosed);
    Set<String> names = new Secrets(project.folder()).names(project.connections().values());
    List<String> passwords = project.passwords();
    BiPredicate<String, String> isSecret =
        (name, value) ->
            names.contains(name)
                || passwords.stream()
                    .anyMatch(
                        password ->
                            value.equals(password)
                                || value.contains(":" + password + "@")
                                || value.contains("=" + password));
    PythonProcess python =
        new PythonProcess(
            new PythonEnvironment(
                project.folder(), project.workFolder(), isSecret, stop, this::log),
            neededBy);
    running.add(python);
    return python;
  }

  @Override
  public void close() {
    running.forEach(PythonProcess::close);
    running.clear();
    log.flush();
  }
}
