package dev.layover.check;

import static dev.layover.text.Messages.count;
import static java.util.Objects.requireNonNull;

import dev.layover.mapping.ApplicationLosses;
import dev.layover.mapping.model.Mapping;
import dev.layover.mapping.model.RowProgram;
import dev.layover.project.RowLogicSpec;
import dev.layover.restore.order.TableGroup;
import dev.layover.restore.plan.Plan;
import dev.layover.restore.plan.PlanTable;
import dev.layover.restore.plan.Planner;
import dev.layover.restore.plan.ReferenceWalker;
import dev.layover.restore.plan.Selection;
import dev.layover.spi.schema.Constraints;
import dev.layover.spi.schema.Table;
import dev.layover.sql.Sql;
import dev.layover.staging.ledger.FindingStore;
import dev.layover.staging.table.RowConditions;
import dev.layover.text.SqlTemplate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Runs all validators over the rows that a restore would send, parent tables first. It works in
 * temporary tables and in the caller's transaction, which the caller must roll back.
 */
public final class RowInspector {
  private static final String ROWS_BY_CAUSE =
      """
      select mark, t.name, step > 0, array_agg(row_id)::text
      from {marks} join layover.staged_table t on t.id = table_id group by 1, 2, 3""";

  /** How many rows of a table were checked, would fail, and would be blocked. */
  public record TableCounts(String table, long rows, long failing, long blocked) {}

  /**
   * The result of a check.
   *
   * @param untested what the check could not test
   * @param leftBehind what the destination's application cannot take
   * @param marks the rows of each cause
   */
  public record Summary(
      List<TableCounts> tables,
      List<Finding> findings,
      List<String> untested,
      List<String> warnings,
      List<String> leftBehind,
      List<FindingStore.Rows> marks) {

    public boolean hasFaults() {
      return tables.stream().anyMatch(table -> table.failing() + table.blocked() > 0);
    }

    /** Stores the rows of each cause, for the findings' queries to select. */
    public void save(Sql sql) {
      sql.transaction(
          () -> {
            new FindingStore(sql).replaceAll(marks);
            new LastCheckStore(sql).set(findings);
          });
    }
  }

  private final CheckContext context;
  private final Planner planner;
  private final Sql sql;

  RowInspector(CheckContext context, Planner planner) {
    this.context = context;
    this.planner = planner;
    sql = context.sql();
  }

  Summary run(List<TableGroup> groups, int threads) {
    Map<String, Constraints> constraintsByTable = new HashMap<>();
    Map<String, PlanTable> plansByTable = new LinkedHashMap<>();
    for (Mapping mapping : groups.stream().flatMap(group -> group.tables().stream()).toList()) {
      Constraints constraints =
          context.destinationOf(mapping).writeRules().constraints(mapping.target().table());
      constraintsByTable.put(mapping.name(), constraints);
      plansByTable.put(mapping.name(), plan(mapping, constraints));
    }
    ReferenceWalker walker = new ReferenceWalker(sql, groups, List.copyOf(plansByTable.values()));
    Findings findings = new Findings(sql, walker);
    List<String> warnings = new ArrayList<>();
    for (TableGroup group : groups) {
      for (Mapping mapping : group.tables()) {
        PlanTable table = requireNonNull(plansByTable.get(mapping.name()));
        if (table.plan().selection().rows() > 0) {
          validate(
              group,
              table,
              requireNonNull(constraintsByTable.get(mapping.name())),
              walker,
              findings);
          ParentSkew.warning(context, table, threads).ifPresent(warnings::add);
          warnings.addAll(brokenWarningRules(mapping));
        }
      }
    }
    for (String table : context.lookups().tables()) {
      findings.addUntested(
          "whether " + table + " takes the records that lookups would create in it");
    }
    return new Summary(
        plansByTable.values().stream()
            .map(table -> findings.tally(table.mapping().staged(), table.plan().selection().rows()))
            .toList(),
        findings.all(),
        findings.untested(),
        warnings,
        leftBehind(groups),
        sql.list(
            SqlTemplate.fill(ROWS_BY_CAUSE, Map.of("marks", ReferenceWalker.MARKS)),
            row ->
                new FindingStore.Rows(
                    row.getInt(1), row.getString(2), row.getBoolean(3), row.getString(4))));
  }

  /** Counts the rows that break each rule in SQL that only warns. */
  private List<String> brokenWarningRules(Mapping mapping) {
    List<String> warnings = new ArrayList<>();
    for (RowProgram.Rule rule : mapping.program().rules()) {
      if (rule.spec().otherwise() == RowLogicSpec.Otherwise.WARN && !rule.test().isLate()) {
        long rows =
            sql.number(
                "select count(*) from "
                    + mapping.staged().stage()
                    + " where "
                    + RowConditions.TO_SEND
                    + " and ("
                    + rule.test().inSql()
                    + ") is not true");
        if (rows > 0) {
          warnings.add(mapping.name() + ", " + count(rows, "row") + ": " + rule.spec().message());
        }
      }
    }
    return warnings;
  }

  private List<String> leftBehind(List<TableGroup> groups) {
    return Stream.concat(
            groups.stream()
                .flatMap(group -> group.tables().stream())
                .filter(mapping -> mapping.spec().losses() != null)
                .flatMap(
                    mapping ->
                        mapping.leftBehind().stream()
                            .map(column -> mapping.name() + ": " + column)),
            ApplicationLosses.ofTables(context.project(), sql).entrySet().stream()
                .map(table -> table.getKey() + ": every row (" + table.getValue() + ")"))
        .toList();
  }

  /** Plans a table's rows. They are sorted only if their order decides which of two rows fails. */
  private PlanTable plan(Mapping mapping, Constraints constraints) {
    boolean orderMatters =
        mapping.spec().match() != null
            || constraints.unique().values().stream()
                .anyMatch(mapping.target().fieldNames()::containsAll);
    Selection selection = Selection.of(sql, mapping.staged(), RowConditions.TO_SEND);
    return planner.table(new Plan(sql, mapping, selection), orderMatters);
  }

  /** The order matters: each validator leaves out the values or rows that earlier ones reported. */
  private void validate(
      TableGroup group,
      PlanTable table,
      Constraints constraints,
      ReferenceWalker walker,
      Findings findings) {
    OutgoingValues values = new RowValidator(context, table, findings).run();
    new ColumnValidator(sql, values, constraints, findings).run();
    ScratchTableValidator scratch = ScratchTableValidator.run(context, values, constraints);
    new CheckConstraintValidator(sql, values, findings).run(constraints, scratch);
    new ReferenceValidator(sql, group, table, findings).run();
    String isCreated = new MatchValidator(context, values, constraints, findings).run();
    // A blocked row takes no unique key, so blocked rows are marked before keys are tested.
    walker.spreadToWaiting();
    new UniqueKeyValidator(context, values, constraints, findings).run(isCreated, scratch);
    walker.spreadToWaiting();
    addUntestedConstraints(table.mapping(), constraints, findings);
  }

  private static void addUntestedConstraints(
      Mapping mapping, Constraints constraints, Findings findings) {
    if (mapping.spec().isAttachmentTable()) {
      return;
    }
    constraints.others().forEach(other -> findings.addUntested(mapping, other));
    List<String> fieldNames = mapping.target().fieldNames();
    for (Table.ForeignKey key : mapping.target().table().foreignKeys()) {
      boolean getsUntranslatedValues =
          key.columns().stream()
              .map(fieldNames::indexOf)
              .anyMatch(field -> field >= 0 && !mapping.isReference(field));
      if (getsUntranslatedValues) {
        findings.addUntested(
            mapping,
            "the foreign key from " + String.join(", ", key.columns()) + " to " + key.table());
      }
    }
  }
}
