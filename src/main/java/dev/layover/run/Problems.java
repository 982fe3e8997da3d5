package dev.layover.run;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Collects the refusals of independent checks, so that the user learns of them all at once. */
public final class Problems {
  private static final int MOST_SHOWN = 100;
  private static final Pattern LINE = Pattern.compile("[^\\s:]+:(\\d{1,9}): ");

  private final Map<String, RefusedException> byMessage = new LinkedHashMap<>();

  /** Applies a function to each item, and refuses with the problems of all that fail. */
  public static <T, R> List<R> mapAll(Collection<T> items, Function<T, R> function) {
    Problems problems = new Problems();
    List<R> results = problems.map(items, function);
    problems.throwIfAny();
    return results;
  }

  public void add(RefusedException refusal) {
    refusal.parts().forEach(part -> byMessage.putIfAbsent(String.valueOf(part.getMessage()), part));
  }

  /** Runs a check, and returns whether it passed. */
  public boolean check(Runnable work) {
    try {
      work.run();
      return true;
    } catch (RefusedException e) {
      add(e);
      return false;
    }
  }

  /** Returns the work's result, or empty if it has none or was refused. */
  public <T> Optional<T> attempt(Supplier<@Nullable T> work) {
    try {
      return Optional.ofNullable(work.get());
    } catch (RefusedException e) {
      add(e);
      return Optional.empty();
    }
  }

  /** Returns the results for the items that are not refused. */
  public <T, R> List<R> map(Collection<T> items, Function<T, R> function) {
    List<R> results = new ArrayList<>();
    items.forEach(item -> check(() -> results.add(function.apply(item))));
    return results;
  }

  public boolean isEmpty() {
    return byMessage.isEmpty();
  }

  /** Throws the only refusal as it is, or several as one, in the order of their lines. */
  public void throwIfAny() {
    List<RefusedException> all =
        byMessage.values().stream().sorted(Comparator.comparingInt(Problems::lineOf)).toList();
    if (all.size() == 1) {
      throw all.get(0);
    }
    if (all.size() > 1) {
      String shown =
          all.stream()
              .limit(MOST_SHOWN)
              .map(each -> "- " + String.valueOf(each.getMessage()).replace("\n", "\n  "))
              .collect(joining("\n"));
      String rest =
          all.size() > MOST_SHOWN ? "\n- And " + (all.size() - MOST_SHOWN) + " more." : "";
      throw new RefusedException(
          "There are " + all.size() + " things to correct.\n" + shown + rest, all);
    }
  }

  private static int lineOf(RefusedException refusal) {
    Matcher line = LINE.matcher(String.valueOf(refusal.getMessage()));
    return line.lookingAt() ? Integer.parseInt(line.group(1)) : Integer.MAX_VALUE;
  }
}
