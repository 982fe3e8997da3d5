package dev.layover.procedure;

import dev.layover.postgres.Sql;
import dev.layover.project.ProcedureSpec;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.project.Value;
import dev.layover.project.ValueSpec;
import dev.layover.project.Variables;
import dev.layover.run.RefusedException;
import dev.layover.text.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The variables of a command that is no procedure. A procedure's variable has the value that is
 * given, or else the one that it last had, or else its default; so {@code retry} sends what the
 * procedure would have.
 */
public final class Standing {
  private Standing() {}

  /** {@code delta} has the tables of a delta, which alone has a last execution; else it is null. */
  public static Variables variables(
      Sql sql,
      Project project,
      Map<String, String> given,
      @Nullable String since,
      @Nullable List<TableSpec> delta) {
    Variables variables =
        delta == null
            ? Times.of(sql, null, project.overlap(), since)
            : Times.ofDelta(sql, project, delta, since);
    Map<String, ProcedureSpec.Variable> declared = new LinkedHashMap<>();
    project
        .procedures()
        .forEach(
            procedure ->
                procedure
                    .variables()
                    .forEach(variable -> declared.putIfAbsent(variable.name(), variable)));
    Map<String, String> named = Assignments.named(given, declared.keySet(), "No procedure has");
    for (ProcedureSpec.Variable variable : declared.values()) {
      String name = variable.name();
      Optional<Value> last =
          sql.text(
                  "select (variables -> ?)::text from layover.run_step where variables -> ? is not null order by run_id desc, finished_at desc limit 1",
                  name,
                  name)
              .map(json -> Json.read(json, Value.class));
      String initial =
          variable.initial() instanceof ValueSpec.Constant constant ? constant.text() : null;
      variables =
          variables.with(
              name,
              last.filter(value -> !named.containsKey(name))
                  .orElseGet(
                      () ->
                          variable
                              .type()
                              .read(
                                  named.getOrDefault(name, initial),
                                  problem ->
                                      new RefusedException(
                                          "The variable " + name + " " + problem))));
    }
    return variables;
  }
}
