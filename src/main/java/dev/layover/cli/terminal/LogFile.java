package dev.layover.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.layover.project.Project;
import dev.layover.run.RefusedException;
import dev.layover.text.Messages;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.Optional;
import java.util.logging.ErrorManager;
import java.util.logging.Handler;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;

/**
 * Sends everything that is logged, stack traces included, to the project's log and never to the
 * screen.
 */
public final class LogFile {
  private LogFile() {}

  public static void silence() {
    LogManager.getLogManager().reset();
  }

  /**
   * Starts logging to the project's log, and returns its path. Returns empty if the folder is not
   * writable.
   */
  public static synchronized Optional<Path> into(Project project) {
    try {
      Path file = project.workFolder().resolve("layover.log");
      Handler handler =
          new StreamHandler(
              new FileOutputStream(file.toFile(), true),
              new SimpleFormatter() {
                @Override
                public String format(LogRecord record) {
                  StringWriter trace = new StringWriter();
                  if (record.getThrown() != null) {
                    record.getThrown().printStackTrace(new PrintWriter(trace));
                  }
                  return Messages.withoutPasswords(
                      record.getInstant()
                          + " "
                          + record.getLevel()
                          + " "
                          + formatMessage(record)
                          + "\n"
                          + trace);
                }
              }) {
            @Override
            public synchronized void publish(LogRecord record) {
              super.publish(record);
              flush();
            }
          };
      handler.setEncoding(UTF_8.name());
      // On a full disk, the command's own error says all that is needed.
      handler.setErrorManager(
          new ErrorManager() {
            @Override
            public synchronized void error(String message, Exception cause, int code) {}
          });
      silence();
      java.util.logging.Logger.getLogger("").addHandler(handler);
      return Optional.of(file);
    } catch (IOException | RefusedException readOnly) {
      return Optional.empty();
    }
  }
}
