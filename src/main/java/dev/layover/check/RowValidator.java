package dev.layover.check;

import static dev.layover.sql.Quoting.quote;
import static java.util.stream.Collectors.joining;

import dev.layover.connector.document.FileColumns;
import dev.layover.mapping.FileFields;
import dev.layover.mapping.model.Expression;
import dev.layover.mapping.model.Mapping;
import dev.layover.project.TableSpec;
import dev.layover.restore.plan.PlanTable;
import dev.layover.restore.plan.PlannedRow;
import dev.layover.restore.plan.ReferenceTranslation;
import dev.layover.restore.transform.AwaitedLookups;
import dev.layover.spi.Capability;
import dev.layover.spi.Destination;
import dev.layover.spi.file.FileTable;
import dev.layover.spi.file.StoredFile;
import dev.layover.spi.record.NewRecord;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.sql.CopyText;
import dev.layover.sql.CopyWriter;
import dev.layover.sql.Sql;
import dev.layover.staging.table.RowConditions;
import dev.layover.text.Messages;
import dev.layover.text.SqlTemplate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows that Layover itself would reject, by running the code that a restore runs before
 * it writes: rules, value maps, lookups, formulas, references and value conversion.
 */
final class RowValidator {
  /** The column {@code absent} lists the fields that the row does not send, as in {@code ,2,5,}. */
  private static final String CREATE_COMPUTED =
      "create temp table {computed} (id bigint, absent text{columns})";

  private static final String JOIN_COMPUTED = "(select * from {rows} join {computed} on id = {id})";

  private static final String UNSTAGED_ITEMS =
      "select * from (select row_id, {message} as message from {stage} where row_id in ({rowIds}) offset 0) m where message is not null order by 1";

  private final CheckContext context;
  private final AwaitedLookups awaited;
  private final PlanTable table;
  private final Mapping mapping;
  private final Findings findings;
  private final Destination destination;
  private final FileColumns fileColumns;

  /** The fields whose values this class has to compute for the validators that work in SQL. */
  private final int[] computedFields;

  RowValidator(CheckContext context, PlanTable table, Findings findings) {
    this.context = context;
    this.table = table;
    this.findings = findings;
    mapping = table.mapping();
    awaited = context.lookups().awaited();
    destination = context.destinationOf(mapping);
    fileColumns =
        new FileColumns(
            Map.of(
                mapping.target().table().fullName(),
                Set.copyOf(FileFields.columnsOf(mapping.spec(), mapping.target().table()))),
            context.project().fileStore());
    computedFields =
        IntStream.range(0, mapping.fields().size())
            .filter(field -> OutgoingValues.isComputedInJava(mapping, field))
            .toArray();
  }

  /** Returns the condition that a row sends a field which is computed in Java. */
  static String isPresent(int field) {
    return "absent not like '%," + field + ",%'";
  }

  /** Adds the rejected rows to the findings, and returns the values that rows would send. */
  OutgoingValues run() {
    Sql sql = context.sql();
    String computed = table.relation() + "_late";
    String columns =
        Arrays.stream(computedFields)
            .mapToObj(field -> ", " + OutgoingValues.computedColumn(field) + " text")
            .collect(joining());
    sql.execute(
        SqlTemplate.fill(CREATE_COMPUTED, Map.of("computed", computed, "columns", columns)));
    // A lookup may be for a record that the same restore has yet to create.
    List<String> awaitedTables =
        mapping.program().after().stream().filter(this::hasRowsToSend).sorted().toList();
    if (!awaitedTables.isEmpty()) {
      findings.addUntested(
          mapping, "lookups that need the results of " + Messages.list(awaitedTables));
    }
    awaited.nextTable(awaitedTables);
    boolean needsProcessing =
        context.processor().hasWork(mapping)
            || isOfFiles()
            || !fileColumns.of(mapping.target().table()).isEmpty();
    context.processor().start(mapping, table.plan().selection().rows(), null);
    table.forEachChunk(
        sql,
        needsProcessing || computedFields.length > 0
            ? "true"
            : new RowPrefilter(table, destination).condition(),
        context.project().chunkRows(),
        rows -> {
          context.stop().check();
          context.lookups().nextChunk();
          if (needsProcessing) {
            context.processor().previewAll(rows);
          }
          List<String> lines = validate(rows);
          if (computedFields.length > 0) {
            CopyWriter.copyLines(sql, computed, lines.stream());
          }
        });
    awaited.missedLists().forEach(this::addUnstagedItems);
    return new OutgoingValues(
        table,
        computedFields.length == 0
            ? table.relation()
            : SqlTemplate.fill(
                JOIN_COMPUTED,
                Map.of("rows", table.relation(), "computed", computed, "id", PlanTable.ROW_ID)));
  }

  /** Adds the rows whose list has an item that no staged row has. */
  private void addUnstagedItems(AwaitedLookups.MissedList missed) {
    String query =
        SqlTemplate.fill(
            UNSTAGED_ITEMS,
            Map.of(
                "message",
                missed.list().unstagedItemSql(),
                "stage",
                mapping.staged().stage(),
                "rowIds",
                Findings.queryOf(missed.rowIds())));
    context
        .sql()
        .list(query, row -> Map.entry(row.getLong(1), missed.label() + " " + row.getString(2)))
        .forEach(
            miss ->
                findings.addRow(
                    mapping.staged(),
                    miss.getKey(),
                    new Rejection(StatusCodes.LOOKUP_FAILED, miss.getValue())));
    findings.flush();
  }

  private boolean hasRowsToSend(String name) {
    return context.project().table(name).map(TableSpec::destination).isPresent()
        && context
            .sql()
            .exists("select from stage." + quote(name) + " where " + RowConditions.TO_SEND);
  }

  /** Validates a chunk, and returns a COPY line of computed values for each row that has them. */
  private List<String> validate(List<PlannedRow> rows) {
    List<String> lines = new ArrayList<>();
    for (PlannedRow row : rows) {
      Rejection fault = row.fault();
      if (fault == null) {
        lines.add(validateFields(row));
      } else {
        coverFieldsOf(row, fault);
        if (!mayComeFromUnknownValue(row, fault)) {
          findings.addRow(mapping.staged(), row.rowId(), fault, columnsOf(fault));
        }
      }
    }
    findings.flush();
    return lines;
  }

  /** Returns whether a fault is from a script, or from SQL, that read an awaited lookup's value. */
  private boolean mayComeFromUnknownValue(PlannedRow row, Rejection fault) {
    // Once a row's fields are computed, only a script can fail it.
    return awaited.hasUnknownValue(row.rowId())
        && (row.isComputed()
            || (fault.code().equals(StatusCodes.SQL_FIELD)
                && mapping.program().planned().stream()
                    .flatMap(planned -> planned.uses().stream())
                    .anyMatch(used -> awaited.isUnknown(row.rowId(), used))));
  }

  /** Returns whether a field's value depends on a record that does not exist yet. */
  private boolean isPlaceholder(PlannedRow row, int field) {
    Expression expression = mapping.fields().get(field).expression();
    return context.lookups().isInvented(row.rowId(), expression)
        || awaited.isUnknown(row.rowId(), expression)
        || (awaited.hasUnknownValue(row.rowId()) && row.isScripted(field));
  }

  /** Covers the fields that a fault left without a value, and those that a failed rule reads. */
  private void coverFieldsOf(PlannedRow row, Rejection fault) {
    List<String> ruleInputs = ruleInputs(fault);
    for (int i = 0; i < mapping.fields().size(); i++) {
      Mapping.Field field = mapping.fields().get(i);
      if (fault.code().equals(StatusCodes.TOO_LARGE)
          || (field.column() == null && row.value(i) == null)
          || awaited.isUnknown(row.rowId(), field.expression())
          || !Collections.disjoint(ruleInputs, field.inputs())) {
        findings.cover(mapping.staged(), row.rowId(), i);
      }
    }
  }

  /** Converts each of a row's fields, and returns the row's COPY line of computed values. */
  private String validateFields(PlannedRow row) {
    boolean accepted = true;
    ReferenceTranslation translation =
        new ReferenceTranslation(row, reference -> ReferenceTranslation.OnUnrestored.LINK);
    @Nullable String[] values = new String[mapping.fields().size()];
    StringJoiner absent = new StringJoiner(",", ",", ",");
    for (int field = 0; field < values.length; field++) {
      boolean placeholder = isPlaceholder(row, field);
      if (placeholder) {
        findings.cover(mapping.staged(), row.rowId(), field);
      }
      try {
        values[field] = translation.outgoing(row, field);
        if (!mapping.isReference(field)) {
          destination
              .writeRules()
              .requireStorable(mapping.target().fields().get(field), values[field]);
        }
        if (fileColumns.of(mapping.target().table()).contains(mapping.fields().get(field).name())) {
          Optional.ofNullable(values[field]).ifPresent(fileColumns::fileOf);
        }
        if (row.isLeftOut(field)) {
          absent.add(Integer.toString(field));
        }
      } catch (RejectedException e) {
        absent.add(Integer.toString(field));
        if (!placeholder) {
          accepted = false;
          findings.cover(mapping.staged(), row.rowId(), field);
          findings.addRow(
              mapping.staged(), row.rowId(), e.rejection(), mapping.inputsOf(List.of(field)));
        }
      }
    }
    if (accepted && isOfFiles()) {
      validateFile(row, values);
    }
    Stream<@Nullable String> computed =
        Arrays.stream(computedFields)
            .mapToObj(i -> values[i] == null ? null : values[i].replace('\0', ' '));
    return CopyText.encode(
        Stream.concat(Stream.of(Long.toString(row.rowId()), absent.toString()), computed)
            .toArray(String[]::new));
  }

  private boolean isOfFiles() {
    return mapping.spec().isAttachmentTable()
        || (destination.has(Capability.FILE_TREE)
            && FileTable.listsFiles(mapping.target().table().columnNames()));
  }

  private List<String> ruleInputs(Rejection fault) {
    return mapping.program().rules().stream()
        .filter(rule -> fault.equals(new Rejection(StatusCodes.RULE_FAILED, rule.spec().message())))
        .flatMap(rule -> rule.test().inputs().stream())
        .toList();
  }

  /** Returns the staged columns of the rule or the field that a row's fault comes from. */
  private List<String> columnsOf(Rejection fault) {
    return Stream.concat(
            ruleInputs(fault).stream(),
            mapping.fields().stream()
                .map(Mapping.Field::expression)
                .filter(value -> fault.subject().startsWith(value.label() + " "))
                .flatMap(value -> value.inputs().stream()))
        .distinct()
        .toList();
  }

  private void validateFile(PlannedRow row, @Nullable String[] values) {
    try {
      StoredFile.of(
          new NewRecord(mapping.target(), values, 0).json().put(FileTable.PARENT, ""),
          context.project().fileStore());
    } catch (RejectedException e) {
      findings.addRow(mapping.staged(), row.rowId(), e.rejection());
    }
  }
}
