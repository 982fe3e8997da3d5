package dev.layover.mapping;

import static dev.layover.sql.Quoting.literal;
import static dev.layover.sql.Quoting.quote;
import static java.util.stream.Collectors.joining;

import dev.layover.mapping.column.ColumnLayout;
import dev.layover.mapping.convert.NumberFormats;
import dev.layover.mapping.convert.TextParsing;
import dev.layover.mapping.model.Expression;
import dev.layover.mapping.model.Mapping;
import dev.layover.mapping.model.RowProgram;
import dev.layover.project.Project;
import dev.layover.project.RowLogicSpec;
import dev.layover.project.TableSpec;
import dev.layover.project.ValueSpec;
import dev.layover.run.Problems;
import dev.layover.script.Interpreter;
import dev.layover.script.Script;
import dev.layover.spi.TextOrigin;
import dev.layover.spi.schema.Column;
import dev.layover.staging.table.RowConditions;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Digest;
import dev.layover.value.ValueKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Builds the fields of one table's mapping, and the {@link RowProgram} that computes the values
 * that the plan's query cannot.
 */
final class FieldResolver {
  final List<Mapping.Field> all = new ArrayList<>();

  final TimeZones zones;
  private final Project project;
  private final ColumnLayout layout;
  private final ExpressionCompiler compiler;
  private final Map<Integer, Expression> planned = new LinkedHashMap<>();

  /** A faulty field goes to {@code problems}, and a null takes its place. */
  FieldResolver(
      Project project, ColumnLayout layout, ExpressionCompiler compiler, Problems problems) {
    this.project = project;
    this.layout = layout;
    this.compiler = compiler;
    zones = new TimeZones(project, layout, compiler);
    for (Column column : layout.table().columns()) {
      String from = layout.sent().get(column.name());
      TableSpec.Field computed = layout.computed().get(column.name());
      if (from != null) {
        all.add(Mapping.Field.of(column, compiler.column(from)));
      } else if (computed != null) {
        all.add(
            problems
                .attempt(() -> compile(column, computed))
                .orElseGet(() -> standIn(column, computed)));
      }
    }
  }

  /**
   * What a field declares that it refers to.
   *
   * @param table a table's name, or {@link TableSpec#NONE}
   * @param lookupColumn the column that a lookup matches on; null if the value is the table's key
   */
  record Referred(String table, @Nullable String lookupColumn) {}

  /** Returns what a field refers to, or empty if it does not say. */
  Optional<Referred> referenceOf(TableSpec.Field field) {
    if (field.value() instanceof ValueSpec.Lookup lookup
        && lookup.staged()
        && lookup.take() == null) {
      return Optional.of(
          new Referred(compiler.stagedLookups.tableOf(lookup, use(field)).name(), lookup.by()));
    }
    boolean yieldsDestinationValue =
        field.value() instanceof ValueSpec.Lookup lookup
            && (!lookup.staged() || "result_id".equals(lookup.take()));
    String table =
        field.references() == null && yieldsDestinationValue ? TableSpec.NONE : field.references();
    return Optional.ofNullable(table).map(name -> new Referred(name, null));
  }

  /**
   * Adds SQL to the fields that parses text sent to a column of another type, and converts between
   * time zones.
   *
   * @param translated the positions of the reference fields, which are left alone
   * @return the parsing SQL, by staged column
   */
  Map<String, String> addParsingAndZones(Set<Integer> translated) {
    StagedTable table = layout.staged();
    TextParsing textParsing =
        new TextParsing(
            compiler.sql,
            table.stage() + " where " + RowConditions.NOT_EXCLUDED + " and row_gone is null",
            layout.spec(),
            table.schema(),
            table.columns().keySet());
    Map<Integer, TextParsing.Wanted> wanted = new TreeMap<>();
    for (int i = 0; i < all.size(); i++) {
      Mapping.Field field = all.get(i);
      String column = translated.contains(i) ? null : field.column();
      Optional<String> number =
          column == null ? Optional.empty() : NumberFormats.reformattingSql(field, table.schema());
      if (number.isPresent()) {
        replaceSql(i, number.get());
      } else if (field.destination().type().kind() == ValueKind.MEMBER) {
        if (!translated.contains(i) && !field.isLate() && field.type().startsWith("_")) {
          replaceSql(i, "to_json(" + field.planSql() + ")");
        }
      } else if (column != null && ValueKind.ofStaged(field.type()) == ValueKind.TEXT) {
        wanted.put(i, new TextParsing.Wanted(column, field.destination().type().intended()));
      } else if (column != null
          && textParsing.readsNumber(
              ValueKind.ofStaged(field.type()), field.destination().type())) {
        wanted.put(i, new TextParsing.Wanted(column, field.destination().type().intended(), true));
      } else if (column != null
          && table.schema().origin() != TextOrigin.DATABASE
          && field.type().equals("jsonb")
          && field.destination().type().kind() != ValueKind.JSON) {
        // In a column of nested values, a JSON string is sent without its quotes.
        replaceSql(i, "(" + field.planSql() + " #>> '{}')");
      }
    }
    wanted.values().removeIf(request -> !textParsing.reads(request));
    Map<TextParsing.Wanted, TextParsing.Replacement> replacements =
        textParsing.replacements(wanted.values());
    Map<String, String> parsingSql = new HashMap<>();
    wanted.forEach(
        (i, request) -> {
          TextParsing.Replacement replacement = replacements.get(request);
          if (replacement != null) {
            replaceSql(i, replacement.sql());
            if (replacement.parses()) {
              all.set(i, all.get(i).parsingText());
            }
          }
          if (!request.ofNumbers()) {
            parsingSql.put(request.column(), all.get(i).planSql());
          }
        });
    IntStream.range(0, all.size())
        .filter(i -> !translated.contains(i))
        .forEach(i -> all.set(i, zones.converted(all.get(i))));
    return parsingSql;
  }

  /**
   * Builds the row program. If a script may change fields, every field but the references becomes
   * late, and an optional field is added for each other column that the script may set.
   */
  RowProgram program(Set<Integer> translated, List<Integer> matchBy) {
    RowLogicSpec logic = layout.spec().logic();
    Map<String, Expression> variables = compiler.variables();
    List<RowProgram.Rule> rules =
        Problems.mapAll(
            logic.rules(),
            rule ->
                new RowProgram.Rule(
                    rule,
                    compiler.compileCondition(
                        rule.test(), new ExpressionCompiler.Use(rule.location(), rule.label()))));
    zones.consider(rules);
    Interpreter python = compiler.python();
    String preInsert =
        logic.preInsert() == null
            ? ""
            : Digest.of(
                Script.read(
                    project,
                    logic.preInsert(),
                    problem -> layout.spec().refuse("pre_insert", problem)));
    Optional.ofNullable(logic.postInsert())
        .ifPresent(
            path ->
                Script.read(
                    project, path, problem -> layout.spec().refuse("post_insert", problem)));
    Predicate<String> hook = name -> python != null && python.defines(name);
    boolean changes = !preInsert.isEmpty() || hook.test("on_before") || hook.test("on_row");
    Map<String, Expression> columns = new LinkedHashMap<>();
    if (changes || logic.postInsert() != null || hook.test("on_after")) {
      layout.staged().columns().keySet().forEach(name -> columns.put(name, compiler.column(name)));
    }
    Expression everything =
        changes
            ? compiler.query(
                new ExpressionCompiler.Use(layout.spec().location(), "the script"),
                "md5(row("
                    + literal(compiler.scriptDigest() + preInsert)
                    + "::text"
                    + columns.keySet().stream().map(name -> ", " + quote(name)).collect(joining())
                    + ")::text)",
                List.of())
            : null;
    Stream.concat(columns.values().stream(), Stream.ofNullable(everything))
        .forEach(expression -> need(expression, true));
    matchBy.forEach(field -> need(all.get(field).expression(), false));
    rules.forEach(rule -> need(rule.test(), true));
    all.forEach(field -> need(field.expression(), false));
    Map<String, Expression> hookVariables = hook.test("on_row") ? variables : Map.of();
    hookVariables.values().forEach(expression -> need(expression, true));
    if (changes) {
      openToScripts(translated);
    }
    all.replaceAll(zones::convertedLate);
    return new RowProgram(
        compiler.count(),
        List.copyOf(planned.values()),
        rules,
        columns,
        hookVariables,
        python,
        everything,
        compiler.prerequisiteTables,
        compiler.stagedLookups.missingRowInserts);
  }

  private void openToScripts(Set<Integer> translated) {
    IntStream.range(0, all.size())
        .filter(i -> !translated.contains(i))
        .forEach(i -> all.set(i, all.get(i).as(Mapping.Field.Role.SCRIPTED)));
    Set<String> sent = all.stream().map(Mapping.Field::name).collect(Collectors.toSet());
    Expression nullText =
        compiler.query(
            new ExpressionCompiler.Use(layout.spec().location(), "the script"),
            "null::text",
            List.of());
    layout.table().columns().stream()
        .filter(
            column -> !sent.contains(column.name()) && !layout.generated().contains(column.name()))
        .filter(
            column ->
                column.filled() == Column.Filled.NEVER
                    || column.filled() == Column.Filled.BY_DEFAULT)
        .forEach(
            column -> all.add(Mapping.Field.of(column, nullText).as(Mapping.Field.Role.OPTIONAL)));
  }

  /**
   * Adds to the plan's query the values that are needed to evaluate and check an expression. With
   * {@code value}, the expression's own value is selected too.
   */
  private void need(Expression expression, boolean value) {
    expression
        .uses()
        .forEach(
            used ->
                need(
                    used,
                    expression.isLate()
                        && !(expression.computation() instanceof Expression.Query)));
    if (expression.computation() instanceof Expression.Query query && query.miss() != null) {
      need(query.miss(), true);
    }
    if (value && !expression.isLate()) {
      planned.putIfAbsent(expression.number(), expression);
    }
  }

  /**
   * Compiles a field. A constant or mapped value for a boolean column is parsed in staging, because
   * YAML values are text here and not every database accepts "true".
   */
  private Mapping.Field compile(Column column, TableSpec.Field field) {
    Expression expression = compiler.compile(field.value(), use(field).into(column));
    boolean typedInYaml =
        field.value() instanceof ValueSpec.Constant || field.value() instanceof ValueSpec.Mapped;
    if (typedInYaml && column.type().intended() == ValueKind.BOOLEAN) {
      Expression flag =
          compiler.query(
              use(field), "layover.plain_flag(" + expression.inSql() + ")", List.of(expression));
      return Mapping.Field.of(column, flag).parsingText();
    }
    return Mapping.Field.of(column, expression);
  }

  /**
   * It reads the faulty field's column and its namesake, so that those are not reported as lost
   * too.
   */
  private Mapping.Field standIn(Column column, TableSpec.Field field) {
    List<Expression> uses =
        Stream.concat(field.value().column().stream(), Stream.of(field.name()))
            .flatMap(name -> layout.staged().resolveColumn(name).stream())
            .distinct()
            .map(compiler::column)
            .toList();
    return Mapping.Field.of(column, compiler.query(use(field), "null::text", uses));
  }

  private void replaceSql(int position, String sql) {
    Mapping.Field field = all.get(position);
    ExpressionCompiler.Use use = new ExpressionCompiler.Use(layout.spec().location(), field.name());
    Expression replacement =
        compiler.query(use, sql, List.of()).volatileIf(field.expression().isVolatile());
    all.set(position, Mapping.Field.of(field.destination(), replacement));
  }

  static ExpressionCompiler.Use use(TableSpec.Field field) {
    return new ExpressionCompiler.Use(field.location(), "the field \"" + field.name() + "\"");
  }
}
