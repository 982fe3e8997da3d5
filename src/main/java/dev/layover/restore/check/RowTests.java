package dev.layover.restore.check;

import static java.util.stream.Collectors.joining;

import dev.layover.connector.Codes;
import dev.layover.connector.Column;
import dev.layover.connector.ColumnType;
import dev.layover.connector.Destination;
import dev.layover.connector.FileTable;
import dev.layover.connector.Kind;
import dev.layover.connector.NarrowColumns;
import dev.layover.connector.NewRecord;
import dev.layover.connector.RejectedException;
import dev.layover.connector.Rejection;
import dev.layover.connector.StoredFile;
import dev.layover.mapping.Mapping;
import dev.layover.postgres.CopyText;
import dev.layover.postgres.CopyWriter;
import dev.layover.postgres.Sql;
import dev.layover.restore.plan.PlanTable;
import dev.layover.restore.plan.PlannedRow;
import dev.layover.restore.plan.Translation;
import dev.layover.text.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes rows as far as a restore does before it writes: rules, maps, lookups, formulas, references
 * and what would change a value.
 */
final class RowTests {
  private final Inspection inspection;
  private final PlanTable table;
  private final Mapping mapping;
  private final Findings findings;
  private final Destination destination;

  /** The fields whose values only this gives. */
  private final int[] late;

  RowTests(Inspection inspection, PlanTable table, Findings findings) {
    this.inspection = inspection;
    this.table = table;
    this.findings = findings;
    mapping = table.mapping();
    destination = inspection.destinations().apply(mapping.destination());
    late =
        IntStream.range(0, mapping.fields().size())
            .filter(i -> mapping.fields().get(i).isLate() && !mapping.isReference(i))
            .toArray();
  }

  /**
   * Gives a relation of the table's lines with, as l0, l1 and so on, the values of the late fields.
   */
  String run() {
    Sql sql = findings.sql;
    String values = table.relation() + "_late";
    sql.execute(
        "create temp table "
            + values
            + " (id bigint, absent text"
            + Arrays.stream(late).mapToObj(i -> ", l" + i + " text").collect(joining())
            + ")");
    boolean whole = inspection.flow().hasWork(mapping) || mapping.spec().isOfFiles();
    // A lookup may be of what this very restore is yet to create.
    List<String> awaited =
        mapping.program().after().stream().filter(inspection::hasPending).sorted().toList();
    if (!awaited.isEmpty()) {
      findings.untested.add(
          mapping.name() + ": lookups that need the results of " + Words.list(awaited));
    }
    inspection.flow().start(mapping, table.plan().selection().rows(), null);
    table.each(
        sql,
        whole ? "true" : suspicious(),
        inspection.project().chunkRows(),
        rows -> {
          inspection.stop().check();
          inspection.asker().nextChunk();
          if (whole) {
            inspection.flow().tryOut(rows);
          }
          List<String> lines = new ArrayList<>();
          for (PlannedRow row : rows) {
            Rejection fault = row.fault();
            if (fault == null) {
              lines.add(test(row));
              continue;
            }
            cover(row, fault);
            if (awaited.isEmpty() || !fault.code().equals(Codes.LOOKUP_FAILED)) {
              findings.add(mapping.staged(), row.rowId(), fault);
            }
          }
          findings.flush();
          if (late.length > 0) {
            CopyWriter.lines(sql, values, lines.stream());
          }
        });
    return late.length == 0
        ? table.relation()
        : "(select * from "
            + table.relation()
            + " join "
            + values
            + " on id = "
            + PlanTable.ROW_ID
            + ")";
  }

  /**
   * Covers the fields that a fault leaves without a value, or that the rule which it comes from is
   * about.
   */
  private void cover(PlannedRow row, Rejection fault) {
    List<String> ruled =
        mapping.program().rules().stream()
            .filter(
                rule ->
                    fault.code().equals(Codes.RULE_FAILED)
                        && fault.subject().equals(rule.spec().message()))
            .flatMap(rule -> rule.test().inputs().stream())
            .toList();
    for (int i = 0; i < mapping.fields().size(); i++) {
      Mapping.Field field = mapping.fields().get(i);
      if (fault.code().equals(Codes.TOO_LARGE)
          || (field.column() == null && row.value(i) == null)
          || !Collections.disjoint(ruled, field.inputs())) {
        findings.cover(mapping.staged(), row.rowId(), i);
      }
    }
  }

  private String test(PlannedRow row) {
    boolean sound = true;
    Translation translation = new Translation(row, reference -> Translation.Waiting.LINK);
    @Nullable String[] values = new String[mapping.fields().size()];
    StringJoiner absent = new StringJoiner(",", ",", ",");
    for (int field = 0; field < values.length; field++) {
      boolean invented =
          inspection.asker().isInvented(row.rowId(), mapping.fields().get(field).term());
      if (invented) {
        findings.cover(mapping.staged(), row.rowId(), field);
      }
      try {
        values[field] = translation.outgoing(row, field);
        if (!mapping.isReference(field)) {
          destination.requireStorable(mapping.target().fields().get(field), values[field]);
        }
        if (row.isAbsent(field)
            && mapping.fields().get(field).destination().filled() != Column.Filled.NEVER) {
          absent.add(Integer.toString(field));
        }
      } catch (RejectedException e) {
        absent.add(Integer.toString(field));
        if (!invented) {
          sound = false;
          findings.cover(mapping.staged(), row.rowId(), field);
          findings.add(mapping.staged(), row.rowId(), e.rejection());
        }
      }
    }
    if (sound && mapping.spec().isOfFiles()) {
      try {
        StoredFile.of(
            new NewRecord(mapping.target(), values, 0).json().put(FileTable.PARENT, ""),
            inspection.project().fileStore());
      } catch (RejectedException e) {
        findings.add(mapping.staged(), row.rowId(), e.rejection());
      }
    }
    return CopyText.encode(
        Stream.concat(
                Stream.of(Long.toString(row.rowId()), absent.toString()),
                Arrays.stream(late)
                    .mapToObj(i -> values[i] == null ? null : values[i].replace('\0', ' ')))
            .toArray(String[]::new));
  }

  /**
   * The condition that a row may have something for this to find. Most have nothing, and stay in
   * the server.
   */
  private String suspicious() {
    StringJoiner any = new StringJoiner(" or ").add(PlanTable.FAULT + " is not null");
    for (int i = 0; i < mapping.references().size(); i++) {
      any.add(mapping.references().get(i).isOneOfSeveral() ? "true" : table.target(i) + " < 0");
    }
    for (int i = 0; i < mapping.fields().size(); i++) {
      Mapping.Field field = mapping.fields().get(i);
      ColumnType type = field.destination().type();
      Kind from = Kind.ofStaged(field.type());
      boolean safe =
          from == type.kind()
              ? from == Kind.TEXT
                  || from == Kind.INTEGER
                  || (field.type().equals(type.staged())
                      && !type.staged().startsWith("_")
                      && from != Kind.INTERVAL
                      && type.scale() >= 6)
              : from == Kind.INTEGER && type.kind() == Kind.DECIMAL && type.scale() >= 0;
      if (!mapping.isReference(i)
          && (field.isRead() || !(safe || type.staged().equals(ColumnType.ANY)))) {
        any.add(
            from == Kind.DECIMAL && type.kind() == Kind.DECIMAL
                ? "scale(" + table.field(i) + ") > " + type.scale()
                : table.field(i) + " is not null");
      }
      if (!mapping.isReference(i)) {
        any.add(isUnusual(table.field(i), from, type)).add(table.isLong(i));
        if (destination instanceof NarrowColumns columns && columns.isNarrow(field.destination())) {
          any.add(
              from == Kind.TEXT && type.kind() == Kind.TEXT
                  ? "octet_length("
                      + table.field(i)
                      + "::text) > length("
                      + table.field(i)
                      + "::text)"
                  : table.field(i) + " is not null");
        }
      }
    }
    return any.toString();
  }

  /** The condition that a value is one which some databases cannot keep, though its type fits. */
  private static String isUnusual(String value, Kind from, ColumnType type) {
    boolean loose = type.staged().equals(ColumnType.ANY);
    if (from == Kind.FLOAT || from == Kind.DECIMAL) {
      return value
          + " in ('NaN', 'Infinity', '-Infinity')"
          + (loose ? " or length(" + value + "::text) > 15" : "");
    }
    if (from.hasDate()) {
      return value + " not between '1753-01-01' and '9999-12-31'";
    }
    return loose && from == Kind.TEXT && type.intended() != Kind.TEXT
        ? value + " ~ '^\\s*(\\+|-?0\\d)|[\\d.]{16}'"
        : "false";
  }
}
