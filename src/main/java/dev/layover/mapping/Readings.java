package dev.layover.mapping;

import static dev.layover.postgres.Quoting.literal;
import static dev.layover.postgres.Quoting.quote;
import static dev.layover.postgres.Quoting.quoted;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.layover.connector.ColumnType;
import dev.layover.connector.Kind;
import dev.layover.connector.Origin;
import dev.layover.postgres.CopyText;
import dev.layover.postgres.Sql;
import dev.layover.project.Spellings;
import dev.layover.project.TableSpec;
import dev.layover.staging.Shape;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The SQL that reads a table's texts as numbers, dates and truth values, or a refusal where it
 * would have to guess.
 */
public final class Readings {
  private final Sql sql;
  private final String relation;
  private final TableSpec spec;
  private final Origin origin;

  /** For each key of the project, what it says of each staged column. */
  private final Map<String, Map<String, String>> stated = new HashMap<>();

  /** A column of texts, or else of numbers, and the kind of value that is wanted of it. */
  public record Wanted(String column, Kind kind, boolean ofNumbers) {
    public Wanted(String column, Kind kind) {
      this(column, kind, false);
    }

    private String text() {
      return quote(column) + (ofNumbers ? "::text" : "");
    }
  }

  /** The relation is what follows FROM, and has the columns that are {@code present}. */
  public Readings(
      Sql sql, String relation, TableSpec spec, Shape shape, Collection<String> present) {
    this.sql = sql;
    this.relation = relation;
    this.spec = spec;
    origin = shape.origin();
    Spellings spellings = spec.spellings();
    Map.of(
            SpellingSurvey.DATE_ORDER,
            spellings.dateOrder(),
            SpellingSurvey.DECIMAL_MARK,
            spellings.decimalMark(),
            SpellingSurvey.FIRST_YEAR,
            spellings.firstYear(),
            SpellingSurvey.CURRENCY,
            spellings.currency())
        .forEach(
            (key, typed) -> {
              Map<String, String> byColumn = new HashMap<>();
              typed.forEach(
                  (name, value) ->
                      byColumn.put(
                          name.equals(Spellings.EVERY_COLUMN)
                              ? name
                              : shape
                                  .resolve(
                                      List.of(name), present, message -> spec.refuse(key, message))
                                  .get(0),
                          value));
              stated.put(key, byColumn);
            });
  }

  /** A file's texts are always read. A database's are only where the project says how. */
  public boolean reads(Wanted wanted) {
    if (origin != Origin.DATABASE) {
      return wanted.kind() != Kind.TEXT
          && wanted.kind() != Kind.BYTES
          && wanted.kind() != Kind.MEMBER;
    }
    return wanted.kind().isNumber()
        ? stated(SpellingSurvey.DECIMAL_MARK, wanted.column()) != null
        : wanted.kind().hasDate()
            && (stated(SpellingSurvey.DATE_ORDER, wanted.column()) != null
                || stated(SpellingSurvey.FIRST_YEAR, wanted.column()) != null);
  }

  /**
   * Whether a file's number is read as its digits would be in a CSV file, on its way to this type.
   */
  boolean readsNumber(Kind staged, ColumnType type) {
    return (origin == Origin.FILE || origin == Origin.POINT_FILE)
        && staged.isNumber()
        && (type.intended().hasDate() || type.intended() == Kind.BOOLEAN);
  }

  /** For each, an expression that gives the plain spelling, or the text as it is if it has none. */
  public Map<Wanted, String> of(Collection<Wanted> columns) {
    Map<Wanted, SpellingSurvey> spellings = new LinkedHashMap<>();
    columns.stream()
        .filter(wanted -> SpellingSurvey.matters(wanted.kind()))
        .forEach(wanted -> spellings.put(wanted, new SpellingSurvey(wanted.kind(), origin)));
    List<SpellingSurvey> inOrder = List.copyOf(spellings.values());
    if (!inOrder.isEmpty()) {
      sql.copyOut(
          "select "
              + quoted(spellings.keySet().stream().map(Wanted::column).toList())
              + " from "
              + relation,
          line -> {
            @Nullable String[] values = CopyText.decode(line, inOrder.size());
            IntStream.range(0, values.length).forEach(i -> inOrder.get(i).see(values[i]));
          });
    }
    SpellingSurvey.shareMark(inOrder);
    boolean presumesPoint = SpellingSurvey.presumesPoint(inOrder);
    Map<Wanted, String> expressions = new HashMap<>();
    for (Wanted wanted : columns) {
      SpellingSurvey spelling = spellings.get(wanted);
      expressions.put(
          wanted,
          spelling != null
              ? spelt(wanted, spelling, presumesPoint)
              : wanted.kind() == Kind.BOOLEAN
                  ? flag(wanted)
                  : (wanted.kind() == Kind.TIME ? "layover.plain_time(" : "layover.filled(")
                      + wanted.text()
                      + ")");
    }
    return expressions;
  }

  /** Access writes true as -1. Beside 1 or another number, -1 means something else. */
  private String flag(Wanted wanted) {
    Set<String> numbers = new HashSet<>();
    sql.copyOut(
        "select distinct " + wanted.text() + " from " + relation,
        line -> {
          String value = requireNonNullElse(CopyText.decode(line, 1)[0], "").strip();
          if (numbers.size() < 2 && value.matches("-?[1-9]\\d*")) {
            numbers.add(value);
          }
        });
    if (numbers.equals(Set.of("-1"))) {
      return "layover.plain_flag(replace(" + wanted.text() + ", '-1', '1'))";
    }
    return wanted.ofNumbers()
        ? quote(wanted.column())
        : "layover.plain_flag(" + wanted.text() + ")";
  }

  private String spelt(Wanted wanted, SpellingSurvey spelling, boolean presumesPoint) {
    String column = wanted.column();
    // Where nothing is found, any answer gives the same values.
    Map<String, String> known =
        new HashMap<>(
            Map.of(
                SpellingSurvey.DATE_ORDER,
                "dmy",
                SpellingSurvey.DECIMAL_MARK,
                ".",
                SpellingSurvey.FIRST_YEAR,
                "null",
                SpellingSurvey.CURRENCY,
                ""));
    List<String> questions = new ArrayList<>();
    for (SpellingSurvey.Finding finding : spelling.findings(presumesPoint)) {
      Optional.ofNullable(stated(finding.key(), column))
          .flatMap(answer -> spelling.against(finding.key(), answer))
          .ifPresent(
              value -> {
                throw spec.refuse(
                    finding.key(),
                    "has \""
                        + value
                        + "\" in column \""
                        + column
                        + "\", and nothing that is spelt as its "
                        + finding.key()
                        + " says.\nIf the file's spelling has changed, correct that key. If such values are mistakes, correct them or exclude their rows.");
              });
      if (finding.value() != null) {
        known.put(finding.key(), finding.value());
      } else if (stated(finding.key(), column) == null) {
        questions.add("column \"" + column + "\" " + finding.question(column));
      }
    }
    if (!questions.isEmpty()) {
      throw spec.place()
          .refuse("in table \"" + spec.name() + "\", " + String.join("\nAlso, ", questions));
    }
    known.replaceAll((key, found) -> requireNonNullElse(stated(key, column), found));
    return wanted.kind().hasDate()
        ? "layover.plain_date("
            + wanted.text()
            + ", "
            + literal(known.get(SpellingSurvey.DATE_ORDER))
            + ", "
            + known.get(SpellingSurvey.FIRST_YEAR)
            + ")"
        : "layover.plain_number("
            + quote(column)
            + ", "
            + literal(known.get(SpellingSurvey.DECIMAL_MARK))
            + ", "
            + literal(known.get(SpellingSurvey.CURRENCY))
            + ")";
  }

  private @Nullable String stated(String key, String column) {
    Map<String, String> byColumn = requireNonNull(stated.get(key));
    return byColumn.getOrDefault(column, byColumn.get(Spellings.EVERY_COLUMN));
  }
}
