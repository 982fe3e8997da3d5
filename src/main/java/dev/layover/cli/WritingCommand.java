package dev.layover.cli;

import dev.layover.project.Project;
import dev.layover.restore.Migration;
import dev.layover.staging.Staging;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A command that has the project to itself while it runs. */
abstract class WritingCommand extends TablesCommand {
  abstract int write(Project project, Staging staging, Migration migration);

  @Override
  final int run(Project project, Staging staging) {
    console().startWriting();
    try (Migration migration =
        Migration.open(
            project, console().connectors, staging, console().progress, console().stop)) {
      return write(project, staging, migration);
    }
  }

  /** The command as {@code layover runs} shows it. */
  final String described(String name, @Nullable Integer batch) {
    return String.join(" ", Stream.concat(Stream.of(name), tables.stream()).toList())
        + (batch == null ? "" : " --batch " + batch);
  }
}
