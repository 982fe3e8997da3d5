package dev.layover.connector.file;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Holds the last rows of a table back, to leave out those that the project calls a footer. */
final class Footer<R extends GridRow> implements Predicate<R> {
  private static final Pattern TOTAL =
      Pattern.compile("(?i)\\s*((grand |sub)?totals?|sum(me)?|gesamt\\w*|totale|totaal)\\s*:?\\s*");

  private final Deque<R> held = new ArrayDeque<>();
  private final @Nullable Integer lines;
  private final Predicate<? super R> receiver;
  private @Nullable R last;

  /** It is given no empty rows. */
  Footer(@Nullable Integer lines, Predicate<? super R> receiver) {
    this.lines = lines;
    this.receiver = receiver;
  }

  @Override
  public boolean test(R row) {
    last = row;
    held.add(row);
    return held.size() <= requireNonNullElse(lines, 0) || receiver.test(held.remove());
  }

  /**
   * At the end of the table. A row of sums must not become a record unasked, nor a firm called
   * Total be dropped.
   */
  void check() {
    List<String> cells =
        last == null
            ? List.of()
            : Arrays.stream(last.cells)
                .flatMap(Stream::ofNullable)
                .filter(cell -> !cell.isBlank())
                .toList();
    if (lines == null
        && last != null
        && cells.size() > 1
        && TOTAL.matcher(cells.get(0)).matches()
        && cells.stream()
            .skip(1)
            .noneMatch(cell -> cell.codePoints().anyMatch(Character::isLetter))) {
      throw new FileFault(
          "ends with line "
              + last.line
              + ", \""
              + cells.get(0).strip()
              + "\", which may be a row of sums.\nGive the table \"footer_lines: 1\" to leave it out, or \"footer_lines: none\" if it is data.");
    }
  }
}
