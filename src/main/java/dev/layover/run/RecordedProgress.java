package dev.layover.run;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Passes progress on, and keeps the state of its open meters for another thread to read. */
public final class RecordedProgress implements Progress {
  private final Progress shown;
  private final List<Task> open = new CopyOnWriteArrayList<>();

  public RecordedProgress(Progress shown) {
    this.shown = shown;
  }

  public List<TaskProgress> tasks() {
    return open.stream().map(Task::now).toList();
  }

  @Override
  public void note(String line) {
    shown.note(line);
  }

  @Override
  public Meter meter(String name, long total) {
    Task task = new Task(name, total);
    open.add(task);
    return task;
  }

  private final class Task implements Meter {
    private final String name;
    private final long total;
    private final Meter meter;
    private final long start = System.nanoTime();
    private final AtomicLong done = new AtomicLong();
    private volatile Supplier<@Nullable InFlight> inFlight = () -> null;

    Task(String name, long total) {
      this.name = name;
      this.total = total;
      meter = shown.meter(name, total);
    }

    TaskProgress now() {
      return new TaskProgress(
          name,
          done.get(),
          total,
          TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start),
          inFlight.get());
    }

    @Override
    public void advance(long rows) {
      done.addAndGet(rows);
      meter.advance(rows);
    }

    @Override
    public void describeBy(Supplier<@Nullable InFlight> rows) {
      inFlight = rows;
    }

    @Override
    public void close() {
      open.remove(this);
      meter.close();
    }
  }
}
