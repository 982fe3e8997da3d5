package dev.layover.check;

import dev.layover.mapping.model.Reference;
import dev.layover.restore.order.TableGroup;
import dev.layover.restore.plan.PlanTable;
import dev.layover.sql.Sql;
import dev.layover.staging.table.RowConditions;
import dev.layover.text.SqlTemplate;
import java.util.List;
import java.util.Map;

/** Finds the rows that refer to a staged row which no restore would send before them. */
record ReferenceValidator(Sql sql, TableGroup group, PlanTable table, Findings findings) {
  /** Selects the rows {@code c} that refer to a row {@code p} which has no result yet. */
  private static final String WAITING_ROWS =
      """
      select c.{id} from {rows} c join {parents} p on p.row_id = c.{parentId}
      where c.{parentKey} is null and {condition}""";

  private static final String IS_IN_LATER_GROUP =
      "p.batch_group > (select batch_group from {stage} s where s.row_id = c.{id})";

  void run() {
    List<Reference> references = table.mapping().references();
    for (int i = 0; i < references.size(); i++) {
      Reference reference = references.get(i);
      String staysUnsent =
          reference.destinationTable() == null
              ? "true"
              : RowConditions.NO_RESULT + " and not " + RowConditions.TO_SEND;
      if (sql.exists("select from " + reference.table().stage() + " where " + staysUnsent)) {
        add(
            i,
            "refers to a row of "
                + reference.table().name()
                + " that is parked, gone, in doubt or not restored at all",
            staysUnsent);
      }
      if (!reference.nullable() && group.positionOf(reference) >= 0) {
        add(
            i,
            "must refer to a row that is in a later batch_group",
            SqlTemplate.fill(
                IS_IN_LATER_GROUP,
                Map.of("stage", table.mapping().staged().stage(), "id", PlanTable.ROW_ID)));
      }
    }
  }

  private void add(int position, String fault, String condition) {
    Reference reference = table.mapping().references().get(position);
    findings.addForFields(
        Cause.rejected(table.mapping().staged(), reference.label() + " " + fault),
        table.mapping(),
        reference.slots().stream().map(Reference.Slot::field).toList(),
        SqlTemplate.fill(
            WAITING_ROWS,
            Map.of(
                "id", PlanTable.ROW_ID,
                "rows", table.relation(),
                "parents", reference.table().stage(),
                "parentId", table.target(position),
                "parentKey", table.translated(position, 0),
                "condition", condition)),
        null);
  }
}
