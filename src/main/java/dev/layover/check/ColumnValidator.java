package dev.layover.check;

import static dev.layover.sql.Quoting.literal;
import static dev.layover.text.Messages.count;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.layover.mapping.model.Mapping;
import dev.layover.spi.schema.CollationFolding;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Constraints;
import dev.layover.sql.Sql;
import dev.layover.text.Messages;
import dev.layover.value.ColumnType;
import dev.layover.value.ValueKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds, in SQL, the values that a destination's columns would refuse: a missing value, a text that
 * is too long, a number out of range, an invalid spelling, or a value outside an enumeration.
 *
 * <p>Values that Layover itself would reject are found by {@link RowValidator}. {@code
 * ConversionPropertyTest} checks that the two together agree with a real restore.
 */
final class ColumnValidator {
  /** Matches the further PostgreSQL types that staging has too, and so can validate. */
  private static final Pattern BUILT_IN_TYPE =
      Pattern.compile(
          "inet|cidr|macaddr8?|(int4|int8|num|ts|tstz|date)range|(smallint|integer|bigint|numeric|text|character|character varying|boolean|date|uuid)(\\([\\d,]+\\))?\\[]");

  /** The kinds of column, other than numbers, that accept only certain spellings. */
  private static final Set<ValueKind> PARSED_KINDS =
      Set.of(
          ValueKind.BOOLEAN,
          ValueKind.DATE,
          ValueKind.TIME,
          ValueKind.TIMESTAMP,
          ValueKind.TIMESTAMPTZ,
          ValueKind.INTERVAL,
          ValueKind.UUID,
          ValueKind.JSON);

  private static final String IS_INFINITE = " ~* '^\\s*[-+]?inf(inity)?\\s*$'";
  private static final String IS_NOT_NAN_OR_INFINITE = " !~* '^\\s*(nan|[-+]?inf(inity)?)\\s*$'";

  /**
   * One way in which a field's value may be refused.
   *
   * @param isRefused turns SQL for a value into the condition that the value is refused
   */
  private record Rule(int field, Cause cause, UnaryOperator<String> isRefused) {}

  private final OutgoingValues values;
  private final Mapping mapping;
  private final Constraints constraints;
  private final Findings findings;
  private final Sql sql;
  private final List<Rule> rules = new ArrayList<>();

  ColumnValidator(Sql sql, OutgoingValues values, Constraints constraints, Findings findings) {
    this.sql = sql;
    this.values = values;
    this.constraints = constraints;
    this.findings = findings;
    mapping = values.mapping();
  }

  /**
   * Scans the rows once to learn which rules are broken at all, and once more for each of those.
   */
  void run() {
    if (!mapping.spec().isAttachmentTable()) {
      IntStream.range(0, mapping.fields().size()).forEach(this::addRules);
    }
    if (rules.isEmpty()) {
      return;
    }
    String flags =
        rules.stream()
            .map(rule -> "coalesce(bool_or(" + isBroken(rule) + "), false)")
            .collect(joining(", "));
    List<Boolean> broken =
        sql.list(
            "select unnest(array[" + flags + "]) from " + values.relation() + " s",
            row -> row.getBoolean(1));
    for (int i = 0; i < rules.size(); i++) {
      Rule rule = rules.get(i);
      if (broken.get(i)) {
        findings.addForFields(
            rule.cause(),
            mapping,
            List.of(rule.field()),
            values.rowIdsWhere(isBroken(rule)),
            stagedCondition(rule));
      }
    }
    findings.withdrawForSkippedRows(mapping.staged());
  }

  private String isBroken(Rule rule) {
    String refused = rule.isRefused().apply(values.value(rule.field()));
    return values.isComputedInJava(rule.field())
        ? "(" + refused + " and " + RowValidator.isPresent(rule.field()) + ")"
        : "(" + refused + ")";
  }

  /** Returns a condition on the staged table that selects a rule's rows, or null if none does. */
  private @Nullable String stagedCondition(Rule rule) {
    String column = mapping.fields().get(rule.field()).column();
    if (column == null
        || mapping.spec().match() != null
        || !mapping.program().rules().isEmpty()
        || mapping.isReference(rule.field())
        || values.isComputedInJava(rule.field())) {
      return null;
    }
    return rule.isRefused().apply(column) + " and layover.is_to_send(" + mapping.name() + ".*)";
  }

  private void addRules(int field) {
    Column column = mapping.fields().get(field).destination();
    ColumnType type = column.type();
    if (!column.nullable() && !mapping.defaulted().contains(field)) {
      rules.add(
          new Rule(
              field,
              Cause.missingValue(mapping.staged(), name(field)),
              value -> value + " is null"));
    }
    if (mapping.isReference(field) || type.staged().equals(ColumnType.ANY)) {
      return;
    }
    List<String> choices = constraints.choices().get(column.name());
    if (choices != null) {
      addChoiceRule(field, column, choices);
    } else if (type.kind() == ValueKind.TEXT && type.length() != ColumnType.UNLIMITED) {
      addLengthRule(field, type);
    }
    if (choices == null && (type.kind() == ValueKind.OTHER || type.declared().endsWith("[]"))) {
      addOtherTypeRule(field, type);
    } else if (type.kind().isNumber()) {
      addNumberRules(field, type);
    } else if (PARSED_KINDS.contains(type.kind())) {
      addSpellingRule(field, type);
    }
  }

  private void addChoiceRule(int field, Column column, List<String> choices) {
    boolean ignoreCase = column.folds().contains(CollationFolding.CASE);
    String allowed =
        choices.stream()
            .map(choice -> literal(ignoreCase ? choice.toLowerCase(Locale.ROOT) : choice))
            .collect(joining(", ", "(", ")"));
    addRule(
        field,
        "is none of " + Messages.list(choices),
        value ->
            (ignoreCase ? "lower(" + asText(field, value) + ")" : asText(field, value))
                + " not in "
                + allowed);
  }

  private void addLengthRule(int field, ColumnType type) {
    boolean padded = type.staged().equals("bpchar");
    addRule(
        field,
        "is longer than " + count(type.length(), "character"),
        value ->
            "length("
                + (padded ? "rtrim(" + asText(field, value) + ")" : asText(field, value))
                + ") > "
                + type.length());
  }

  private void addOtherTypeRule(int field, ColumnType type) {
    if (BUILT_IN_TYPE.matcher(type.declared()).matches()) {
      addRule(
          field,
          "is no valid " + type.declared(),
          value -> isInvalid(field, value, type.declared()));
    } else {
      findings.addUntested(
          mapping, "whether " + name(field) + " is a valid " + Messages.brief(type.declared(), 40));
    }
  }

  private void addNumberRules(int field, ColumnType type) {
    ValueKind from = values.kind(field);
    if (from == ValueKind.BOOLEAN) {
      return;
    }
    NumberRange.of(type)
        .ifPresent(
            range ->
                addRule(
                    field,
                    "is out of the range of " + type.declared(),
                    value -> isOutOfRange(field, value, type, range)));
    boolean toInteger = type.kind() == ValueKind.INTEGER;
    // A float may be NaN or infinite, which is no integer.
    boolean mayBeNoNumber = !from.isNumber() || (from == ValueKind.FLOAT && toInteger);
    if (mayBeNoNumber && !mapping.fields().get(field).isParsedFromText()) {
      addRule(
          field,
          "is no number",
          value ->
              value
                  + " is not null and "
                  + asNumber(field, value)
                  + " is null"
                  + (toInteger ? "" : " and " + asText(field, value) + IS_NOT_NAN_OR_INFINITE));
    }
  }

  /** A decimal column with a precision takes NaN and refuses infinity. */
  private String isOutOfRange(int field, String value, ColumnType type, NumberRange range) {
    String outside = range.excludes(asNumber(field, value));
    if (type.kind() != ValueKind.DECIMAL || values.kind(field) == ValueKind.INTEGER) {
      return outside;
    }
    return values.kind(field) == ValueKind.DECIMAL
        ? outside + " and " + value + " <> 'NaN'"
        : "(" + outside + " or " + asText(field, value) + IS_INFINITE + ")";
  }

  private void addSpellingRule(int field, ColumnType type) {
    ValueKind from = values.kind(field);
    String fault = "is no valid " + type.declared();
    if (from.hasDate() && type.kind().hasDate()) {
      if (from == ValueKind.DATE && type.kind() != ValueKind.DATE) {
        // Dates reach further into the future than timestamps do.
        addRule(field, fault, value -> value + " > '294276-12-31' and isfinite(" + value + ")");
      }
    } else if (from != type.kind()) {
      addRule(field, fault, value -> isInvalid(field, value, type.staged()));
    } else if (values.type(field).equals("json") && type.declared().equals("jsonb")) {
      // Only json takes an escape for character 0 or for half of a surrogate pair.
      addRule(
          field,
          fault,
          value ->
              "strpos("
                  + asText(field, value)
                  + ", "
                  + literal("\\u")
                  + ") > 0 and "
                  + isInvalid(field, value, "jsonb"));
    }
  }

  private void addRule(int field, String fault, UnaryOperator<String> isRefused) {
    Cause cause = Cause.of(mapping.staged(), Cause.Kind.INVALID_VALUE, name(field) + " " + fault);
    rules.add(new Rule(field, cause, isRefused));
  }

  /** Returns the staged column that a field comes from or, if there is none, its destination. */
  private String name(int position) {
    Mapping.Field field = mapping.fields().get(position);
    return requireNonNullElse(field.column(), field.destination().name());
  }

  private String isInvalid(int field, String value, String type) {
    return "not layover.is_valid(" + asText(field, value) + ", " + literal(type) + ")";
  }

  private String asText(int field, String value) {
    return values.kind(field) == ValueKind.TEXT ? value : value + "::text";
  }

  /** Returns SQL for a value as a number, which is null if the value does not spell one. */
  private String asNumber(int field, String value) {
    ValueKind from = values.kind(field);
    return from == ValueKind.INTEGER || from == ValueKind.DECIMAL
        ? value
        : "layover.number_in(btrim(" + asText(field, value) + "))";
  }
}
