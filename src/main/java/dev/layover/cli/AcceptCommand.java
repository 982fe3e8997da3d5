package dev.layover.cli;

import dev.layover.project.Project;
import dev.layover.staging.Staging;
import picocli.CommandLine.Command;

@Command(name = "accept", hidden = true)
final class AcceptCommand extends ProjectCommand {
  @Override
  int run(Project project, Staging staging) {
    return Exit.REFUSED;
  }
}
