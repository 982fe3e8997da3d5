package dev.layover.connector.file;

import static java.util.Objects.requireNonNullElse;

import dev.layover.connector.file.format.FileFormatException;
import dev.layover.text.Messages;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Delays the last rows of a table, in order to leave out those that {@code footer_lines:} counts.
 */
final class Footer<R extends GridRow> implements Predicate<R> {
  private static final Pattern TOTAL =
      Pattern.compile("(?i)\\s*((grand |sub)?totals?|sum(me)?|gesamt\\w*|totale|totaal)\\b.{0,20}");

  /**
   * How many last rows are checked for totals. A row of totals may have an average and a count
   * below it.
   */
  private static final int LOOKED_AT = 3;

  private final Deque<R> delayed = new ArrayDeque<>();
  private final Deque<R> last = new ArrayDeque<>();
  private final @Nullable Integer lines;
  private final Predicate<? super R> receiver;

  /**
   * Creates a filter, which must not be given empty rows. {@code lines} is null if the project does
   * not set it.
   */
  Footer(@Nullable Integer lines, Predicate<? super R> receiver) {
    this.lines = lines;
    this.receiver = receiver;
  }

  @Override
  public boolean test(R row) {
    if (last.size() == LOOKED_AT) {
      last.remove();
    }
    last.add(row);
    delayed.add(row);
    return delayed.size() <= requireNonNullElse(lines, 0) || receiver.test(delayed.remove());
  }

  /**
   * Notes the rows that were left out. Refuses a likely row of totals unless {@code footer_lines:}
   * is set: it must not become a record, but nor must a firm called Total be dropped.
   */
  void end(Collection<String> notes) {
    delayed.forEach(
        row ->
            notes.add(
                "line "
                    + row.line
                    + " is left out as a footer: "
                    + Messages.brief(String.join(" | ", filled(row)), 80)));
    int fromEnd = last.size();
    for (R row : lines == null ? last : List.<R>of()) {
      List<String> cells = filled(row);
      if (cells.size() > 1
          && TOTAL.matcher(cells.get(0)).matches()
          && cells.stream()
              .skip(1)
              .noneMatch(cell -> cell.codePoints().anyMatch(Character::isLetter))) {
        throw new FileFormatException(
            "has \""
                + cells.get(0).strip()
                + "\" on line "
                + row.line
                + ", which may be a row of sums.\nGive the table \"footer_lines: "
                + fromEnd
                + "\" to stop before it, or \"footer_lines: none\" if it is data.");
      }
      fromEnd--;
    }
  }

  private static List<String> filled(GridRow row) {
    return Arrays.stream(row.cells)
        .flatMap(Stream::ofNullable)
        .filter(cell -> !cell.isBlank())
        .toList();
  }
}
