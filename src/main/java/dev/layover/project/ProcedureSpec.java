package dev.layover.project;

import dev.layover.project.yaml.YamlLocation;
import dev.layover.run.RefusedException;
import dev.layover.spi.filter.Filter;
import dev.layover.value.CronTimes;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An entry of {@code procedures:}.
 *
 * @param last the steps of {@code finally:}
 * @param schedule when the console runs it; null for never
 */
public record ProcedureSpec(
    String name,
    YamlLocation location,
    List<Variable> variables,
    Duration overlap,
    List<Step> steps,
    List<Step> last,
    @Nullable CronTimes schedule) {
  /** A variable of a procedure. {@code initial} is null if the caller must supply the value. */
  public record Variable(
      YamlLocation location, String name, VariableType type, @Nullable ValueSpec initial) {}

  /** What a step does. */
  public enum Action {
    BACKUP,
    PLAYBOOK,
    SQL,
    RESTORE,
    TWEAK,
    DELTA,
    MIGRATE,
    VERIFY,
    ASSIGN,
    SCRIPT,
    CALL;

    public String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * One step of a procedure.
   *
   * @param subject its SQL, its script or the procedure that it calls; empty for other actions
   * @param tables the tables to work on; empty for all
   * @param values the values that it assigns, or passes to the procedure that it calls
   * @param outputs for each variable that it sets, the name of the step's output
   * @param always whether a resumed run repeats the step
   * @param only the table and condition of a pilot restore
   * @param sample the percentage of records to verify
   */
  public record Step(
      YamlLocation location,
      String label,
      Action action,
      String subject,
      List<String> tables,
      @Nullable Filter filter,
      @Nullable Integer batch,
      @Nullable String connection,
      List<ValueSpec.Named> values,
      Map<String, String> outputs,
      Duration timeout,
      boolean always,
      @Nullable String only,
      @Nullable Long limit,
      double sample) {

    /** Returns the variables that the step declares that it sets. */
    public List<String> sets() {
      return action == Action.ASSIGN
          ? values.stream().map(ValueSpec.Named::name).toList()
          : List.copyOf(outputs.keySet());
    }

    public RefusedException refuse(String problem) {
      return location.refuse("the step \"" + label + "\" " + problem);
    }
  }

  public Optional<Variable> variable(String wanted) {
    return variables.stream().filter(variable -> variable.name().equals(wanted)).findFirst();
  }

  public List<String> variableNames() {
    return variables.stream().map(Variable::name).toList();
  }

  public List<Step> allSteps() {
    return Stream.concat(steps.stream(), last.stream()).toList();
  }
}
