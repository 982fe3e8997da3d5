package dev.layover.cli;

import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.staging.Staging;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Parameters;

/** A command that works on staging, for the tables that it is given or for all. */
abstract class TablesCommand extends Subcommand {
  @Parameters(paramLabel = "TABLE", description = "Only these tables of layover.yml.")
  List<String> tables = new ArrayList<>();

  abstract int run(Project project, Staging staging);

  @Override
  public final Integer call() {
    Project project = layover.project();
    project.select(tables);
    try (Staging staging = Staging.open(project, console().progress)) {
      return run(project, staging);
    }
  }

  final List<String> selected(Project project) {
    return project.select(tables).stream().map(TableSpec::name).toList();
  }
}
