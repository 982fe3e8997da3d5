package dev.layover.restore.check;

import static dev.layover.postgres.Quoting.literal;
import static dev.layover.text.Words.count;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.layover.connector.Column;
import dev.layover.connector.ColumnType;
import dev.layover.connector.Constraints;
import dev.layover.connector.Fold;
import dev.layover.connector.Kind;
import dev.layover.mapping.Mapping;
import dev.layover.text.Words;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Tests values against their columns, in SQL: required, too long, of another type, out of range, or
 * none of an enumeration's.
 */
final class ColumnTests {
  private static final Pattern DIGITS =
      Pattern.compile("(?i)(?:numeric|decimal)\\((\\d+)(?:, ?(-?\\d+))?\\).*");
  private static final Pattern WHOLE =
      Pattern.compile("(?i)(tiny|small|medium|big|)int(?:eger)?(?:\\(\\d+\\))?( unsigned)?.*");

  /** PostgreSQL's own types, which staging has too. */
  private static final Pattern BUILT_IN =
      Pattern.compile(
          "inet|cidr|macaddr8?|(int4|int8|num|ts|tstz|date)range|(smallint|integer|bigint|numeric|text|character|character varying|boolean|date|uuid)(\\([\\d,]+\\))?\\[]");

  private static final Set<Kind> PARSED =
      Set.of(
          Kind.INTEGER,
          Kind.DECIMAL,
          Kind.FLOAT,
          Kind.BOOLEAN,
          Kind.DATE,
          Kind.TIME,
          Kind.TIMESTAMP,
          Kind.TIMESTAMPTZ,
          Kind.INTERVAL,
          Kind.UUID,
          Kind.JSON);

  /** What is wrong, and the condition for that over a value. */
  private record Test(int field, String cause, UnaryOperator<String> condition) {}

  private final Sent sent;
  private final Findings findings;
  private final Constraints constraints;
  private final List<Test> tests = new ArrayList<>();

  ColumnTests(Sent sent, Constraints constraints, Findings findings) {
    this.sent = sent;
    this.constraints = constraints;
    this.findings = findings;
  }

  /** One scan finds which tests any row fails. */
  void run() {
    Mapping mapping = sent.mapping();
    IntStream.range(0, mapping.spec().isOfFiles() ? 0 : mapping.fields().size())
        .forEach(this::draw);
    if (tests.isEmpty()) {
      return;
    }
    String failing =
        findings
            .sql
            .text(
                "select array["
                    + tests.stream()
                        .map(test -> "coalesce(bool_or(" + condition(test) + "), false)")
                        .collect(joining(", "))
                    + "] from "
                    + sent.relation()
                    + " s")
            .orElseThrow();
    for (int i = 0; i < tests.size(); i++) {
      Test test = tests.get(i);
      String column = mapping.fields().get(test.field()).column();
      if (failing.charAt(1 + 2 * i) == 't') {
        findings.addOnce(
            mapping.staged(),
            test.cause(),
            true,
            List.of(test.field()),
            sent.where(condition(test)),
            column == null
                    || mapping.spec().match() != null
                    || !mapping.program().rules().isEmpty()
                    || mapping.isReference(test.field())
                ? null
                : test.condition().apply(column)
                    + " and layover.is_to_send("
                    + mapping.name()
                    + ".*)");
      }
    }

    findings.excuseSkipped(mapping.staged());
  }

  private String condition(Test test) {
    return "("
        + test.condition().apply(sent.value(test.field()))
        + (sent.isLate(test.field()) ? " and absent not like '%," + test.field() + ",%')" : ")");
  }

  private void draw(int field) {
    Column column = sent.mapping().fields().get(field).destination();
    ColumnType type = column.type();
    String name = requireNonNullElse(sent.mapping().fields().get(field).column(), column.name());
    Kind from = Kind.ofStaged(sent.type(field));
    UnaryOperator<String> text = value -> from == Kind.TEXT ? value : value + "::text";
    if (!column.nullable()) {
      tests.add(new Test(field, "have no " + name, value -> value + " is null"));
    }
    if (sent.mapping().isReference(field)
        || type.staged().equals(ColumnType.ANY)
        || from == Kind.BYTES) {
      return;
    }
    List<String> choices = constraints.choices().get(column.name());
    if (choices != null) {
      String lower = column.folds().contains(Fold.CASE) ? "lower" : "";
      tests.add(
          new Test(
              field,
              name + " is none of " + Words.list(choices),
              value ->
                  (lower.isEmpty() ? text.apply(value) : "lower(" + text.apply(value) + ")")
                      + " not in ("
                      + choices.stream()
                          .map(
                              choice ->
                                  literal(
                                      lower.isEmpty() ? choice : choice.toLowerCase(Locale.ROOT)))
                          .collect(joining(", "))
                      + ")"));
    } else if (type.kind() == Kind.TEXT && type.length() != ColumnType.UNLIMITED) {
      tests.add(
          new Test(
              field,
              name + " is longer than " + count(type.length(), "character"),
              value ->
                  "length("
                      + (type.staged().equals("bpchar")
                          ? "rtrim(" + text.apply(value) + ")"
                          : text.apply(value))
                      + ") > "
                      + type.length()));
    }
    if (choices == null && (type.kind() == Kind.OTHER || type.declared().endsWith("[]"))) {
      if (BUILT_IN.matcher(type.declared()).matches()) {
        tests.add(
            new Test(
                field,
                name + " is no valid " + type.declared(),
                value ->
                    "not layover.is_valid("
                        + text.apply(value)
                        + ", "
                        + literal(type.declared())
                        + ")"));
      } else {
        findings.untested.add(
            sent.mapping().name()
                + ": whether "
                + name
                + " is a valid "
                + Words.brief(type.declared(), 40));
      }
    } else if (type.kind().isNumber() && from != Kind.BOOLEAN) {
      UnaryOperator<String> number =
          value ->
              from == Kind.INTEGER || from == Kind.DECIMAL
                  ? value
                  : "layover.number_in(btrim(" + text.apply(value) + "))";
      range(type)
          .ifPresent(
              range ->
                  tests.add(
                      new Test(
                          field,
                          name + " is out of the range of " + type.declared(),
                          value ->
                              number.apply(value)
                                  + " "
                                  + range
                                  + (from == Kind.DECIMAL && type.kind() == Kind.DECIMAL
                                      ? " and " + value + " <> 'NaN'"
                                      : ""))));
      if (!from.isNumber() && !sent.mapping().fields().get(field).isRead()) {
        tests.add(
            new Test(
                field,
                name + " is no number",
                value ->
                    value
                        + " is not null and "
                        + number.apply(value)
                        + " is null"
                        + (type.kind() == Kind.INTEGER
                            ? ""
                            : " and "
                                + text.apply(value)
                                + " !~* '^\\s*(nan|[-+]?inf(inity)?)\\s*$'")));
      }
    } else if (PARSED.contains(type.kind())
        && from != type.kind()
        && from != Kind.BOOLEAN
        && !(from.hasDate() && type.kind().hasDate())) {
      tests.add(
          new Test(
              field,
              name + " is no valid " + type.declared(),
              value ->
                  "not layover.is_valid("
                      + text.apply(value)
                      + ", "
                      + literal(type.staged())
                      + ")"));
    }
  }

  /** The end of a condition that a number is outside it. */
  private static Optional<String> range(ColumnType type) {
    Matcher digits = DIGITS.matcher(type.declared());
    Matcher whole = WHOLE.matcher(type.declared());
    if (digits.matches()) {
      String most =
          BigDecimal.ONE
              .movePointRight(Integer.parseInt(digits.group(1)))
              .subtract(BigDecimal.ONE)
              .movePointLeft(Integer.parseInt(requireNonNullElse(digits.group(2), "0")))
              .toPlainString();
      return Optional.of("not between -" + most + " and " + most);
    }
    if (!whole.matches()) {
      return Optional.empty();
    }
    int bits =
        Map.of("tiny", 8, "small", 16, "medium", 24, "big", 64)
            .getOrDefault(whole.group(1).toLowerCase(Locale.ROOT), 32);
    // A tinyint with no word on its sign is signed in one system and unsigned in another.
    BigInteger top =
        BigInteger.ONE.shiftLeft(
            whole.group(2) != null || type.declared().equalsIgnoreCase("tinyint")
                ? bits
                : bits - 1);
    return Optional.of(
        "not between "
            + (whole.group(2) != null
                ? BigInteger.ZERO
                : BigInteger.ONE.shiftLeft(bits - 1).negate())
            + " and "
            + top.subtract(BigInteger.ONE));
  }
}
