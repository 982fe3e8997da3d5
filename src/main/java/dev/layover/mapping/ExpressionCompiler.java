package dev.layover.mapping;

import static dev.layover.sql.Quoting.literal;
import static dev.layover.sql.Quoting.quote;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.layover.mapping.model.Expression;
import dev.layover.mapping.zone.FieldZones;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.project.ValueSpec;
import dev.layover.project.Variables;
import dev.layover.project.yaml.YamlLocation;
import dev.layover.python.ScriptFailure;
import dev.layover.run.RefusedException;
import dev.layover.script.Interpreter;
import dev.layover.script.RunContext;
import dev.layover.script.Script;
import dev.layover.spi.Destination;
import dev.layover.spi.schema.Column;
import dev.layover.sql.Sql;
import dev.layover.sql.SqlScript;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Digest;
import dev.layover.text.Messages;
import dev.layover.value.TypedValue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compiles a table's fields, variables and rules into {@link Expression}s. An invalid one is
 * refused with its line in {@code layover.yml}.
 */
final class ExpressionCompiler {
  final Sql sql;
  final TableSpec spec;
  final StagedTable staged;
  final StagedLookups stagedLookups;

  /** The tables that must be restored first, because lookups search their results. */
  final Set<String> prerequisiteTables = new HashSet<>();

  private final DestinationLookups destinationLookups;
  final FieldZones zones;

  private final RunContext context;
  private final Map<String, ValueSpec.Named> declared = new LinkedHashMap<>();
  private final Map<String, Expression> variables = new LinkedHashMap<>();
  private final Map<String, Expression> columns = new HashMap<>();
  private final Set<String> compiling = new LinkedHashSet<>();
  private final String scriptDigest;
  private @Nullable Interpreter python;
  private int count;

  /**
   * Where an expression is used: its line, its name in messages and, for a field, the destination
   * column that it fills.
   */
  record Use(YamlLocation location, String label, @Nullable Column destination) {
    Use(YamlLocation place, String label) {
      this(place, label, null);
    }

    Use into(Column column) {
      return new Use(location, label, column);
    }

    RefusedException refuse(String problem) {
      return location.refuse(label + " " + problem);
    }
  }

  ExpressionCompiler(
      Project project,
      Sql sql,
      RunContext context,
      TableSpec spec,
      Map<String, StagedTable> tables,
      Supplier<Destination> destination) {
    this.sql = sql;
    this.context = context;
    this.spec = spec;
    staged = requireNonNull(tables.get(spec.name()));
    zones = new FieldZones(project, sql, spec, staged);
    stagedLookups = new StagedLookups(this, tables);
    destinationLookups = new DestinationLookups(this, project, destination);
    spec.logic().variables().forEach(variable -> declared.put(variable.name(), variable));
    String script = spec.logic().script();
    scriptDigest =
        script == null
            ? ""
            : Digest.of(Script.read(project, script, problem -> spec.refuse("script", problem)));
  }

  int count() {
    return count;
  }

  String scriptDigest() {
    return scriptDigest;
  }

  /** Returns the Python interpreter, or null if the table has neither formulas nor a script. */
  @Nullable Interpreter python() {
    return spec.logic().script() == null ? python : interpreter();
  }

  /** Returns all of the table's variables, each after the variables that it uses. */
  Map<String, Expression> variables() {
    declared
        .values()
        .forEach(variable -> variable(variable.name(), new Use(variable.location(), "")));
    return variables;
  }

  Expression compile(ValueSpec value, Use use) {
    if (value instanceof ValueSpec.Name name) {
      return staged
          .resolveColumn(name.name())
          .filter(column -> column.equals(name.name()) || !isVariable(name.name()))
          .map(this::column)
          .orElseGet(() -> named(name.name(), use));
    }
    if (value instanceof ValueSpec.Constant constant) {
      return query(use, literal(constant.text()) + "::text", List.of());
    }
    if (value instanceof ValueSpec.Variable variable) {
      return variable(variable.name(), use);
    }
    if (value instanceof ValueSpec.Expression expression) {
      return userSql(expression.sql(), use);
    }
    if (value instanceof ValueSpec.Formula formula) {
      return formula(formula.text(), use, false);
    }
    if (value instanceof ValueSpec.File file) {
      return FileFields.compile(this, file, use);
    }
    return value instanceof ValueSpec.Mapped map
        ? ValueMaps.compile(this, map, use)
        : lookup((ValueSpec.Lookup) value, use);
  }

  private Expression lookup(ValueSpec.Lookup lookup, Use use) {
    if (!lookup.with().isEmpty() && lookup.onMiss() != ValueSpec.OnMiss.CREATE) {
      throw use.refuse("has \"with:\", which only \"on_miss: create\" uses.");
    }
    if (lookup.list() && !lookup.staged()) {
      throw use.refuse("has \"list: true\", which only a \"staged:\" lookup takes.");
    }
    Expression from = compile(lookup.from(), use);
    return lookup.staged()
        ? stagedLookups.compile(lookup, from, use)
        : destinationLookups.compile(lookup, from, use);
  }

  /** Compiles a rule's condition, and refuses SQL that is not boolean. */
  Expression compileCondition(ValueSpec value, Use use) {
    Expression expression =
        value instanceof ValueSpec.Formula formula
            ? formula(formula.text(), use, true)
            : compile(value, use);
    if (expression.computation() instanceof Expression.Query && !expression.type().equals("bool")) {
      throw use.refuse("gives " + expression.type() + ", and must give true or false.");
    }
    return expression;
  }

  Expression column(String name) {
    return columns.computeIfAbsent(
        name,
        key ->
            new Expression(
                count++,
                name,
                new Expression.Staged(name),
                staged.columns().getOrDefault(name, name.equals("row_id") ? "int8" : "text"),
                List.of(),
                List.of(name),
                false,
                quote(name),
                false,
                false));
  }

  Expression query(Use use, String text, List<Expression> uses) {
    return query(use, text, uses, null, "");
  }

  Expression query(
      Use use, String text, List<Expression> uses, @Nullable Expression miss, String missCode) {
    return query(use, new Expression.Query(text, miss, missCode, null), uses);
  }

  Expression query(Use use, Expression.Query query, List<Expression> uses) {
    String text = query.sql();
    List<Expression> late = uses.stream().filter(Expression::isLate).toList();
    SqlFields.Description description =
        SqlFields.describe(
            sql, staged, text, late.stream().map(Expression::lateColumn).distinct().toList(), use);
    String definition = text;
    for (Expression used : late) {
      definition = definition.replace(used.inSql(), "{" + used.definition() + "}");
    }
    return new Expression(
        count++,
        use.label(),
        query,
        description.type(),
        uses,
        inputs(description.columns(), uses),
        description.readsTables(),
        definition,
        !late.isEmpty(),
        uses.stream().anyMatch(Expression::isVolatile));
  }

  Expression late(
      Use use, Expression.Computation computation, String definition, List<Expression> uses) {
    return new Expression(
        count++,
        use.label(),
        computation,
        "text",
        uses,
        inputs(List.of(), uses),
        false,
        definition + uses.stream().map(Expression::definition).toList(),
        true,
        false);
  }

  private Expression userSql(String source, Use use) {
    List<Expression> uses = new ArrayList<>();
    String text =
        SqlScript.replaceVariables(
            source,
            name -> {
              Expression variable = variable(name, use);
              uses.add(variable);
              return variable.inSql();
            });
    Expression query =
        query(use, SqlFields.enclosed(text, use), uses).volatileIf(SqlFields.isVolatile(source));
    return zones.inZone(query, use.destination());
  }

  private Expression named(String name, Use use) {
    if (!isVariable(name)) {
      throw use.refuse(
          "takes \""
              + name
              + "\", but stage."
              + staged.name()
              + " has no column \""
              + name
              + "\". "
              + Messages.suggest(
                  name,
                  Stream.concat(staged.columns().keySet().stream(), declared.keySet().stream())
                      .toList())
              + "\nFor a fixed value write {constant: ...}, and for an expression {sql: ...} or {formula: ...}");
    }
    return variable(name, use);
  }

  private boolean isVariable(String name) {
    return (declared.containsKey(name) && !compiling.contains(name))
        || context.variables().values().containsKey(name);
  }

  private Expression variable(String name, Use use) {
    ValueSpec.Named declaration = declared.get(name);
    if (declaration == null) {
      TypedValue value = context.variables().values().get(name);
      if (value == null) {
        throw use.refuse(
            Variables.unknown(
                name,
                Stream.concat(
                        declared.keySet().stream(), context.variables().values().keySet().stream())
                    .toList()));
      }
      return query(use, Variables.inSql(name, value), List.of()).volatileIf(true);
    }
    Expression cached = variables.get(name);
    if (cached != null) {
      return cached;
    }
    if (!compiling.add(name)) {
      throw declaration
          .location()
          .refuse(
              "these variables of table \""
                  + spec.name()
                  + "\" use each other in a circle: "
                  + String.join(" -> ", compiling)
                  + " -> "
                  + name
                  + ".");
    }
    Use declaredUse = new Use(declaration.location(), "the variable \"" + name + "\"");
    if (declaration.value() instanceof ValueSpec.Lookup lookup
        && lookup.staged()
        && lookup.take() == null) {
      compiling.remove(name);
      throw declaredUse.refuse(
          "needs \"take:\" with the column of " + lookup.table() + " that it is to hold.");
    }
    try {
      Expression expression = compile(declaration.value(), declaredUse);
      variables.put(name, expression);
      return expression;
    } finally {
      compiling.remove(name);
    }
  }

  private Expression formula(String text, Use use, boolean asTruth) {
    Interpreter.Compiled compiled =
        interpreter()
            .compile(
                text,
                staged::resolveColumn,
                staged.columns().keySet(),
                declared.keySet(),
                use::refuse);
    List<Expression> uses = new ArrayList<>(compiled.columns().stream().map(this::column).toList());
    compiled.variables().forEach(name -> uses.add(variable(name, use)));
    return late(
        use,
        new Expression.Formula(compiled, asTruth),
        text + (compiled.usesScript() ? scriptDigest : ""),
        uses);
  }

  private Interpreter interpreter() {
    if (python == null) {
      try {
        python =
            new Interpreter(
                context,
                spec.logic().script(),
                spec.logic().timeout(),
                "Table \"" + spec.name() + "\" has formulas or a script, so it");
      } catch (ScriptFailure e) {
        throw spec.refuse(
            "script",
            "cannot start its Python: "
                + requireNonNullElse(spec.logic().script(), "it")
                + " "
                + e.getMessage()
                + ".");
      }
    }
    return python;
  }

  private static List<String> inputs(List<String> ownColumns, List<Expression> uses) {
    return Stream.concat(ownColumns.stream(), uses.stream().flatMap(used -> used.inputs().stream()))
        .distinct()
        .sorted()
        .toList();
  }
}
