package dev.layover.restore.check;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.layover.connector.Column;
import dev.layover.connector.ColumnType;
import dev.layover.connector.Constraints;
import dev.layover.connector.Fold;
import dev.layover.connector.Kind;
import dev.layover.connector.Table;
import dev.layover.postgres.ServerErrors;
import dev.layover.postgres.SqlFailure;
import dev.layover.restore.plan.PlanTable;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Runs a destination's check constraints in staging, where they are simple enough to mean the same
 * there.
 */
record CheckTests(Sent sent, Findings findings) {
  /** No other function of a destination's choosing is run in staging. */
  private static final Set<String> HARMLESS =
      Set.of(
          "and",
          "or",
          "not",
          "in",
          "any",
          "all",
          "between",
          "when",
          "then",
          "else",
          "like",
          "ilike",
          "lower",
          "upper",
          "length",
          "char_length",
          "trim",
          "btrim",
          "ltrim",
          "rtrim",
          "abs",
          "round",
          "coalesce",
          "nullif",
          "position",
          "strpos",
          "substring",
          "substr",
          "left",
          "right",
          "num_nonnulls",
          "num_nulls",
          "numeric",
          "varying",
          "character");

  private static final Pattern TOKEN =
      Pattern.compile(
          "('(?:[^']|'')*+')|(::\\w+)|(?:\"([^\"]++)\"|([\\p{L}_][\\p{L}\\p{N}_]*+))(\\s*\\()?");

  void run(Constraints constraints) {
    constraints
        .checks()
        .forEach(
            (name, condition) -> {
              Map<String, String> used = new LinkedHashMap<>();
              Optional<String> inStaging = respelt(condition, used);
              try {
                if (inStaging.isPresent()) {
                  // Only values that fit their types are cast to them.
                  String values =
                      "select "
                          + PlanTable.ROW_ID
                          + used.entrySet().stream()
                              .map(each -> ", " + each.getValue() + " as " + each.getKey())
                              .collect(joining())
                          + " from (select * from "
                          + sent.relation()
                          + " s where "
                          + findings.fitsTypes(sent)
                          + " offset 0) s";
                  findings.sql.tentatively(
                      () -> {
                        findings.add(
                            sent.mapping().staged(),
                            "the check " + name + " is not met",
                            true,
                            "select "
                                + PlanTable.ROW_ID
                                + " from ("
                                + values
                                + ") v where not ("
                                + inStaging.get()
                                + "\n)",
                            null);
                        return true;
                      });
                  return;
                }
              } catch (SqlFailure e) {
                if (ServerErrors.isPassing(e.reason())) {
                  throw e;
                }
              }
              findings.untested.add(sent.mapping().name() + ": the check " + name);
            });
    findings.excuseSkipped(sent.mapping().staged());
  }

  /**
   * Empty if it calls other functions, or reads what is not known before the row is written. Notes
   * the SQL of each column that it reads.
   */
  private Optional<String> respelt(String condition, Map<String, String> used) {
    Table table = sent.mapping().target().table();
    boolean[] simple = {
      !condition
          .replaceAll("'(?:[^']|'')*+'", "")
          .matches("(?is).*(;|\\\\|\\$|--|/\\*|\\bselect\\b|\\bcurrent_).*")
    };
    boolean[] caseBlind = {false};
    String respelt =
        TOKEN
            .matcher(condition)
            .replaceAll(
                token -> {
                  String word = token.group(3) != null ? token.group(3) : token.group(4);
                  if (token.group(5) != null) {
                    simple[0] &= HARMLESS.contains(requireNonNull(word).toLowerCase(Locale.ROOT));
                  }
                  Optional<String> column =
                      word == null || token.group(5) != null
                          ? Optional.empty()
                          : table.columnNames().stream().filter(word::equalsIgnoreCase).findFirst();
                  if (column.isEmpty()) {
                    return Matcher.quoteReplacement(token.group());
                  }
                  int field = sent.field(column.get());
                  Column there = table.column(column.get());
                  simple[0] &=
                      field >= 0
                          ? !sent.mapping().isReference(field) || isOnlyNull(condition, token.end())
                          : there.filled() == Column.Filled.NEVER;
                  caseBlind[0] |= there.folds().contains(Fold.CASE);
                  String alias = "k" + table.columnNames().indexOf(column.get());
                  used.put(
                      alias,
                      field < 0
                          ? "null::"
                              + (there.type().staged().equals(ColumnType.ANY)
                                  ? "text"
                                  : there.type().staged())
                          : typed(field, there));
                  return alias;
                });
    return simple[0]
        ? Optional.of(caseBlind[0] ? respelt.toLowerCase(Locale.ROOT) : respelt)
        : Optional.empty();
  }

  private static boolean isOnlyNull(String condition, int after) {
    return condition.substring(after).matches("(?is)\\s+is\\s+(not\\s+)?null.*");
  }

  private String typed(int field, Column column) {
    String value = sent.value(field);
    ColumnType type = column.type();
    if (sent.mapping().isReference(field)) {
      return value;
    }
    if (type.staged().equals(ColumnType.ANY) || type.kind() == Kind.OTHER) {
      return sent.type(field).equals("bool")
          ? value + "::int"
          : type.intended().isNumber() || type.intended() == Kind.BOOLEAN
              ? "layover.number_in(" + value + "::text)"
              : value;
    }
    String cast =
        value
            + (sent.type(field).equals("bool") && type.kind().isNumber()
                ? "::int"
                : type.kind() == Kind.INTEGER ? "::numeric" : "::text")
            + "::"
            + type.staged();
    String trimmed = column.folds().contains(Fold.END_SPACES) ? "rtrim(" + cast + ")" : cast;
    return column.folds().contains(Fold.CASE) ? "lower(" + trimmed + ")" : trimmed;
  }
}
