package dev.layover.profile;

import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Finds the range of a column's dates, and those that are impossible or stand for no date. */
final class DateTally {
  /** The first and last days of common systems, which they store for "no date". */
  private static final Set<String> STAND_INS =
      Set.of("0001-01-01", "1753-01-01", "1899-12-30", "1899-12-31", "1900-01-01", "9999-12-31");

  private static final String EARLIEST = "1850";
  private static final String LATEST = "2150";

  private final DirtTally dirt;
  private @Nullable String least;
  private @Nullable String greatest;

  DateTally(DirtTally dirt) {
    this.dirt = dirt;
  }

  /** Adds a date as PostgreSQL prints it. {@code value} is how the row spells it. */
  void add(String date, String value, long rows) {
    boolean isPlausible =
        date.length() >= 10
            && date.charAt(4) == '-'
            && !date.endsWith("BC")
            && date.compareTo(EARLIEST) > 0
            && date.compareTo(LATEST) < 0;
    boolean mayStandIn = !isPlausible || date.compareTo("1901") < 0;
    if (mayStandIn && STAND_INS.contains(StringUtils.left(date, 10))) {
      dirt.add("a date that stands for none", value, rows);
    } else if (!isPlausible) {
      dirt.add("a date before " + EARLIEST + " or from " + LATEST + " on", value, rows);
    } else {
      least = least == null || date.compareTo(least) < 0 ? date : least;
      greatest = greatest == null || date.compareTo(greatest) > 0 ? date : greatest;
    }
  }

  /** Returns the earliest day that is not dirty. */
  @Nullable String least() {
    return StringUtils.left(least, 10);
  }

  @Nullable String greatest() {
    return StringUtils.left(greatest, 10);
  }
}
