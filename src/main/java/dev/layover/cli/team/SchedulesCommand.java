package dev.layover.cli.team;

import dev.layover.cli.option.Subcommand;
import dev.layover.cli.output.RunsView;
import dev.layover.run.RefusedException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "schedules", description = "List the schedules that serve keeps, or pause one.")
public final class SchedulesCommand extends Subcommand {
  @Option(
      names = "--pause",
      paramLabel = "PROCEDURE",
      description = "Start no more runs of it, on any machine.")
  @Nullable String pause;

  @Option(
      names = "--resume",
      paramLabel = "PROCEDURE",
      description = "Run it again from its next time.")
  @Nullable String resume;

  @Override
  public Integer call() {
    if (pause != null && resume != null) {
      throw new RefusedException("Give --pause or --resume, not both.");
    }
    String named = pause != null ? pause : resume;
    return print(
        named == null ? layover().schedules() : layover().pauseSchedule(named, pause != null),
        RunsView::printSchedules);
  }
}
