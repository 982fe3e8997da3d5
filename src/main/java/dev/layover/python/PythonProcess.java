package dev.layover.python;

import static dev.layover.text.Messages.count;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.run.StoppedException;
import dev.layover.text.Json;
import dev.layover.text.Messages;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One Python process, which answers one JSON request at a time. Whatever it prints goes to the
 * run's log.
 */
public final class PythonProcess implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PythonProcess.class);
  private static final int MAX_PRINTED = 1 << 20;
  private static final String ENDED = "";

  private final PythonEnvironment environment;
  private final Process process;
  private final FileChannel printed;
  private final BlockingQueue<String> replies = new LinkedBlockingQueue<>();

  public PythonProcess(PythonEnvironment environment, String neededBy) {
    this.environment = environment;
    try {
      Path output = Files.createTempFile(environment.workFolder(), "python", "");
      try {
        process = PythonLauncher.start(environment, output, neededBy);
        printed = FileChannel.open(output);
      } finally {
        // Windows cannot delete a file that a process has open.
        if (!output.toFile().delete()) {
          output.toFile().deleteOnExit();
        }
      }
    } catch (IOException e) {
      throw new StoppedException(
          "Cannot write to the project's .layover folder: " + e.getMessage(), e);
    }
    Thread reader = new Thread(this::readReplies, "python");
    reader.setDaemon(true);
    reader.start();
  }

  /**
   * Sends a request and returns the reply.
   *
   * @throws ScriptFailure if Python raises, exits or times out. On a timeout, the process and its
   *     descendants are killed first
   */
  public synchronized JsonNode request(String operation, ObjectNode request, Duration timeout) {
    send(operation, request);
    try {
      return nextReply(timeout);
    } finally {
      logPrinted();
    }
  }

  /**
   * Like {@link #request}, for an operation that gives replies until one says that it is the last.
   * The timeout applies to each.
   */
  public synchronized void stream(
      String operation, ObjectNode request, Duration timeout, Consumer<JsonNode> receiver) {
    send(operation, request);
    try {
      JsonNode reply;
      do {
        reply = nextReply(timeout);
        receiver.accept(reply);
      } while (!reply.get("last").asBoolean());
    } finally {
      logPrinted();
    }
  }

  private void send(String operation, ObjectNode request) {
    try {
      process
          .getOutputStream()
          .write((Json.write(request.put("operation", operation)) + "\n").getBytes(UTF_8));
      process.getOutputStream().flush();
    } catch (IOException e) {
      LOG.debug("Python has ended, which its reader will say", e);
    }
  }

  private JsonNode nextReply(Duration timeout) {
    JsonNode reply = Json.read(await(timeout));
    if (reply.has("raised")) {
      throw new ScriptFailure("raised " + Messages.brief(reply.get("raised").asText(), 500));
    }
    return reply;
  }

  public boolean isClosed() {
    return !printed.isOpen();
  }

  /**
   * Closes Python's input so that it exits normally and flushes any files that a script left open.
   * The process is killed if it has not exited after five seconds.
   */
  @Override
  public synchronized void close() {
    try (printed) {
      process.getOutputStream().close();
      process.onExit().completeOnTimeout(process, 5, TimeUnit.SECONDS).join();
      logPrinted();
    } catch (IOException e) {
      LOG.debug("Python had ended already", e);
    } finally {
      kill();
    }
  }

  private String await(Duration timeout) {
    long start = System.nanoTime();
    // After Ctrl-C a script gets three seconds to finish its chunk, so a hung one cannot block the
    // stop.
    for (int graceLeft = 30; graceLeft > 0; graceLeft -= environment.stop().isRaised() ? 1 : 0) {
      String reply = poll();
      if (ENDED.equals(reply)) {
        replies.add(ENDED);
        throw new ScriptFailure(
            "ended Python, with exit status " + process.onExit().join().exitValue());
      }
      if (reply != null) {
        return reply;
      }
      if (System.nanoTime() - start > timeout.toNanos()) {
        kill();
        throw new ScriptFailure(
            "was killed after its timeout of "
                + timeout.toSeconds()
                + " s. If it needs longer, raise \"timeout:\"");
      }
      logPrinted();
    }
    kill();
    throw new StoppedException("Interrupted.");
  }

  private @Nullable String poll() {
    try {
      return replies.poll(100, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      environment.stop().raise();
      return null;
    }
  }

  private void kill() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly();
  }

  private void readReplies() {
    try (BufferedReader lines = process.inputReader(UTF_8)) {
      lines.lines().forEach(replies::add);
    } catch (IOException | UncheckedIOException e) {
      LOG.debug("Python's answers ended", e);
    } finally {
      replies.add(ENDED);
    }
  }

  private void logPrinted() {
    try {
      long end = printed.isOpen() ? printed.size() : 0;
      long unread = printed.isOpen() ? end - printed.position() : 0;
      if (unread > 0) {
        // Of long output only the end is kept, because that is where an error appears.
        ByteBuffer text = ByteBuffer.allocate((int) Math.min(unread, MAX_PRINTED));
        printed.read(text, end - text.capacity());
        printed.position(end);
        if (unread > MAX_PRINTED) {
          environment
              .log()
              .accept("(" + count(unread - MAX_PRINTED, "byte") + " of output are left out here)");
        }
        new String(text.array(), UTF_8).lines().forEach(environment.log());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
