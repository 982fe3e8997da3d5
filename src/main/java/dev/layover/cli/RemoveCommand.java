package dev.layover.cli;

import dev.layover.project.Project;
import dev.layover.staging.Staging;
import picocli.CommandLine.Command;

@Command(name = "remove", hidden = true)
final class RemoveCommand extends ProjectCommand {
  @Override
  int run(Project project, Staging staging) {
    return Exit.REFUSED;
  }
}
