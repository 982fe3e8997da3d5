package dev.layover.procedure;

import dev.layover.project.FilterBinding;
import dev.layover.project.RowLogicSpec;
import dev.layover.project.TableSpec;
import dev.layover.project.ValueSpec;
import dev.layover.python.ScriptFailure;
import dev.layover.run.RefusedException;
import dev.layover.script.Interpreter;
import dev.layover.script.RunContext;
import dev.layover.spi.filter.Filter;
import dev.layover.sql.SqlScript;
import dev.layover.staging.table.SourceSchema;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Messages;
import dev.layover.text.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Finds unknown columns and variables in a table that a step will read or send, before the
 * procedure starts.
 */
record StepTableValidator(RunContext context, TableSpec table, @Nullable StagedTable staged) {

  /**
   * Checks a filter's variables and, once the table has been backed up, its columns. A query's
   * columns are not checked, as they change with its text.
   */
  void filter(@Nullable Filter filter, Function<String, RefusedException> refusal) {
    FilterBinding.namesIn(filter).forEach(name -> context.variables().get(name, refusal));
    if (staged == null
        || filter == null
        || table.query() != null
        || table.isAttachmentTable()
        || table.model() != null) {
      return;
    }
    List<String> columns =
        staged.schema().columns().stream().map(SourceSchema.SourceColumn::sourceName).toList();
    for (String field : filter.fields().toList()) {
      if (Names.find(field, columns).isEmpty()) {
        throw refusal.apply(
            "uses ["
                + field
                + "], which "
                + table.name()
                + " did not have at its last backup. "
                + Messages.suggest(field, columns)
                + " If the column is new, first run: layover backup "
                + table.name());
      }
    }
  }

  /**
   * Checks the table's fields, variables and rules.
   *
   * @param columnsAreFinal whether no earlier step can have added a column. If one can, columns are
   *     not checked
   */
  void values(boolean columnsAreFinal) {
    List<String> own = table.logic().variables().stream().map(ValueSpec.Named::name).toList();
    List<ValueSpec.Named> formulas = new ArrayList<>();
    for (ValueSpec.Named each : FieldInputs.of(table)) {
      UnaryOperator<String> known =
          name -> own.contains(name) ? name : context.variables().get(name, refusal(each)).type();
      if (each.value() instanceof ValueSpec.Variable variable && !own.contains(variable.name())) {
        context.variables().get(variable.name(), refusal(each));
      } else if (each.value() instanceof ValueSpec.Expression expression) {
        SqlScript.replaceVariables(expression.sql(), known);
      } else if (each.value() instanceof ValueSpec.Formula) {
        formulas.add(each);
      }
    }
    if (!formulas.isEmpty()) {
      compile(formulas, own, columnsAreFinal ? staged : null);
    }
  }

  private void compile(
      List<ValueSpec.Named> formulas, List<String> own, @Nullable StagedTable known) {
    RowLogicSpec logic = table.logic();
    try (Interpreter python =
        new Interpreter(
            context,
            logic.script(),
            logic.timeout(),
            "Table \"" + table.name() + "\" has formulas, so it")) {
      for (ValueSpec.Named each : formulas) {
        python.compile(
            ((ValueSpec.Formula) each.value()).text(),
            name -> known == null ? Optional.of(name) : known.resolveColumn(name),
            known == null ? List.of() : known.columns().keySet(),
            own,
            refusal(each));
      }
    } catch (ScriptFailure e) {
      throw table.refuse("script", "cannot start its Python: it " + e.getMessage() + ".");
    }
  }

  private static Function<String, RefusedException> refusal(ValueSpec.Named value) {
    return problem -> value.location().refuse(value.name() + " " + problem);
  }
}
