package dev.layover.mapping;

import static dev.layover.postgres.Quoting.literal;
import static dev.layover.postgres.Quoting.quote;

import dev.layover.connector.Kind;
import dev.layover.postgres.ServerErrors;
import dev.layover.postgres.Sql;
import dev.layover.postgres.SqlFailure;
import dev.layover.staging.StagedTable;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Finds a field's SQL that converts between times with a zone and without one in the session's
 * zone, which is always UTC. Its types say whether it may; running it in two other zones says
 * whether it does.
 */
record SessionZoneProbe(Sql sql, StagedTable staged) {
  private static final String ZONED = "_?(timestamptz|tstzrange|timetz)";
  private static final String ZONELESS = "_?(timestamp|tsrange|date|daterange|time)";
  private static final Pattern NAMES_ZONE =
      Pattern.compile("(?i)\\bat\\s+time\\s+zone\\b|\\btimezone\\s*\\(");
  private static final Pattern NAMES_UTC = Pattern.compile("(?i)\\bat\\s+time\\s+zone\\s+'utc'");
  private static final Pattern MAKES_ZONED =
      Pattern.compile("(?i)timestamptz|to_timestamp|\\bwith\\s+time\\s+zone");

  /**
   * They are more than a day apart, so that every date differs. A text with these minutes in its
   * offset has kept its zone.
   */
  private static final String EAST = "<+1347>-13:47";

  private static final String WEST = "<-1147>+11:47";

  /** Which way a term may convert times, to judge by its types. */
  Optional<ZoneConversion.Direction> direction(Term term) {
    if (!(term.how() instanceof Term.Query query)) {
      return Optional.empty();
    }
    List<String> inputs = term.inputs().stream().map(this::typeOf).toList();
    boolean unseen = term.readsTables() || term.isLate();
    if (term.type().matches(ZONED)) {
      return Optional.of(ZoneConversion.Direction.ADD_ZONE)
          .filter(way -> unseen || !inputs.stream().allMatch(type -> type.matches(ZONED)));
    }
    boolean zoneless = term.type().matches(ZONELESS);
    if ((zoneless || Kind.ofStaged(term.type()) == Kind.TEXT)
        && ((zoneless && term.readsTables())
            || inputs.stream().anyMatch(type -> type.matches(ZONED)))) {
      return Optional.of(ZoneConversion.Direction.DROP_ZONE);
    }
    // A date, or to_timestamp(text, format), is read as UTC before "at time zone" gets it.
    boolean passesThrough =
        zoneless
            && (MAKES_ZONED.matcher(query.sql()).find() || NAMES_ZONE.matcher(query.sql()).find())
            && !NAMES_UTC.matcher(query.sql()).find()
            && !inputs.stream().allMatch(type -> Kind.ofStaged(type).isNumber());
    return Optional.of(ZoneConversion.Direction.ADD_ZONE).filter(way -> passesThrough);
  }

  /** Whether any staged row would get another value from it in another zone. */
  boolean dependsOnZone(Term term) {
    if (term.isLate()) {
      return seemsToDepend(term);
    }
    try {
      return sql.tentatively(
          () -> {
            // A view keeps the meaning that its literals have in UTC.
            sql.execute(
                "create temp view layover_probe as select " + term.inSql() + " as value" + rows());
            String own = sql.text("show timezone").orElseThrow();
            String east = digest(term, EAST);
            boolean differs = !east.equals(digest(term, WEST));
            boolean isVolatile = differs && !east.equals(digest(term, EAST));
            sql.text("select set_config('timezone', ?, true)", own);
            sql.execute("drop view layover_probe");
            return isVolatile ? seemsToDepend(term) : differs;
          });
    } catch (SqlFailure e) {
      if (ServerErrors.isPassing(e.reason())) {
        throw e;
      }
      return seemsToDepend(term);
    }
  }

  private String digest(Term term, String zone) {
    sql.text("select set_config('timezone', ?, true)", zone);
    return sql.text(
            "select sum(hashtextextended(record_send(row(value))::text, 0)) from layover_probe"
                + (Kind.ofStaged(term.type()) == Kind.TEXT
                    ? " where value !~ '(\\+13|-11):?47'"
                    : ""))
        .orElse("");
  }

  /** For SQL that cannot be run yet, fails on some row, or gives another value each time. */
  private boolean seemsToDepend(Term term) {
    String text = ((Term.Query) term.how()).sql();
    if (NAMES_ZONE.matcher(text).find()) {
      return false;
    }
    if (!term.type().matches(ZONED)) {
      return term.type().matches(ZONELESS) || text.toLowerCase(Locale.ROOT).contains("to_char");
    }
    return term.inputs().stream()
        .anyMatch(
            input ->
                typeOf(input).matches(ZONELESS)
                    || (!typeOf(input).matches(ZONED)
                        && !Kind.ofStaged(typeOf(input)).isNumber()
                        && hasTextWithoutZone(input)));
  }

  private boolean hasTextWithoutZone(String column) {
    String text = quote(column) + "::text";
    return sql.exists(
        "select"
            + rows()
            + " and "
            + text
            + " ~ '\\d' and "
            + text
            + " !~ '^-?\\d{9,10}(\\d{3})?(\\.\\d+)?$' and "
            + text
            + " !~* "
            + literal(ZoneConversion.TIME_WITH_ZONE));
  }

  private String rows() {
    return " from " + staged.stage() + " where coalesce(row_exclusion, '') = ''";
  }

  private String typeOf(String column) {
    return staged.columns().getOrDefault(column, "int8");
  }
}
