package dev.layover.verify;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.mapping.model.Mapping;
import dev.layover.project.ModelSpec;
import dev.layover.project.VerificationSpec;
import dev.layover.restore.destination.DestinationQueries;
import dev.layover.restore.destination.Destinations;
import dev.layover.restore.destination.OwnRecords;
import dev.layover.restore.plan.Plan;
import dev.layover.restore.plan.PlanTable;
import dev.layover.restore.plan.Planner;
import dev.layover.restore.plan.Selection;
import dev.layover.run.RefusedException;
import dev.layover.spi.Capability;
import dev.layover.spi.record.StoredRecord;
import dev.layover.sql.CopyText;
import dev.layover.sql.CopyWriter;
import dev.layover.sql.DatabaseErrors;
import dev.layover.sql.Sql;
import dev.layover.sql.SqlFailure;
import dev.layover.staging.ledger.Verification;
import dev.layover.text.Json;
import dev.layover.text.Messages;
import dev.layover.text.Names;
import dev.layover.value.Numbers;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Verifies the counts and sums that a table lists under {@code totals:}. Each is followed, group by
 * group, from the rows as they were backed up to the figure that the destination's own SQL gives. A
 * destination without SQL is summed from the records that were read back.
 */
final class Totals {
  private static final String RESET_TABLES =
      """
      drop table if exists pg_temp.layover_totals, pg_temp.layover_accounted, pg_temp.layover_source_values;
      create temp table layover_totals (key text, total numeric, result_id text)""";

  private final Sql sql;
  private final Destinations destinations;
  private final Planner planner;
  private final OwnRecords ownRecords;
  private final Mapping mapping;
  private final Consumer<String> notes;
  private final List<VerificationSpec.Total> totals;
  private final boolean hasSql;

  /** The records that were read back, cut down to the fields of totals. Empty if there is SQL. */
  private final List<JsonNode> readBack = new ArrayList<>();

  private final List<String> fieldsOfTotals;

  Totals(
      Sql sql,
      Destinations destinations,
      Planner planner,
      OwnRecords ownRecords,
      Mapping mapping,
      Consumer<String> notes) {
    this.sql = sql;
    this.destinations = destinations;
    this.planner = planner;
    this.ownRecords = ownRecords;
    this.mapping = mapping;
    this.notes = notes;
    totals =
        mapping.spec().verification().totals().stream()
            .filter(total -> !isModelsAndUnsent(mapping, total))
            .toList();
    hasSql = destinations.get(mapping.destination()).has(Capability.SQL);
    fieldsOfTotals =
        totals.stream()
            .flatMap(
                total ->
                    Stream.of(
                        field(mapping, total, total.sum()), field(mapping, total, total.by())))
            .filter(field -> field >= 0)
            .map(this::name)
            .toList();
  }

  /** A model's own totals apply only as far as the project sends their columns. */
  private static boolean isModelsAndUnsent(Mapping mapping, VerificationSpec.Total total) {
    ModelSpec model = mapping.spec().model();
    try {
      field(mapping, total, total.sum());
      field(mapping, total, total.by());
      return false;
    } catch (RefusedException e) {
      return model != null && model.hasTotal(total);
    }
  }

  /** Remembers a record that was read back, if the destination cannot sum its records itself. */
  void addRecord(StoredRecord record) {
    if (!hasSql && !totals.isEmpty()) {
      readBack.add(((ObjectNode) Json.read(record.json())).retain(fieldsOfTotals));
    }
  }

  /** Returns the balanced totals. {@code allReadBack} is false if only a sample was read back. */
  List<Verification.Total> compare(boolean allReadBack) {
    if (totals.isEmpty()) {
      return List.of();
    }
    if (!hasSql && !allReadBack) {
      notes.accept(
          "Its totals are not checked: those of an API need all its records to be read back.");
      return List.of();
    }
    if (hasSql
        && new DestinationQueries(sql, destinations, ownRecords, mapping).countsOnlyOwn()
        && !OwnRecords.hasNone(sql, mapping.staged())) {
      notes.accept(
          "Its totals count only its own records, as they were not in the project before its first write.");
    }
    PlanTable plan = planner.table(new Plan(sql, mapping, new Selection("true", 0, true)), false);
    return totals.stream().map(total -> compareOrRefuse(plan, total)).toList();
  }

  private Verification.Total compareOrRefuse(PlanTable plan, VerificationSpec.Total stated) {
    int sum = field(mapping, stated, stated.sum());
    int by = field(mapping, stated, stated.by());
    VerificationSpec.Total total =
        new VerificationSpec.Total(
            stated.location(), label(sum, stated.sum()), label(by, stated.by()));
    try {
      return compare(plan, total, sum, by);
    } catch (SqlFailure e) {
      if (DatabaseErrors.isTransient(e.reason())) {
        throw e;
      }
      throw total
          .location()
          .refuse(
              "the "
                  + total.label()
                  + " cannot be worked out: "
                  + DatabaseErrors.sentence(e.reason()));
    }
  }

  /**
   * Returns how a total's label names a field. The figures are those of the field, so a computed
   * one is never shown under the name of the column that it reads.
   */
  private @Nullable String label(int position, @Nullable String stated) {
    if (position < 0) {
      return null;
    }
    Mapping.Field field = mapping.fields().get(position);
    if (field.column() != null || field.parsesText()) {
      return stated;
    }
    return field.name()
        + (field.inputs().isEmpty()
            ? " (computed)"
            : " (computed from " + Messages.list(field.inputs()) + ")");
  }

  private Verification.Total compare(
      PlanTable plan, VerificationSpec.Total total, int sum, int by) {
    sql.execute(RESET_TABLES);
    if (hasSql) {
      new DestinationQueries(sql, destinations, ownRecords, mapping).load(sum, by);
    } else {
      CopyWriter.copyLines(
          sql,
          DestinationQueries.TABLE,
          readBack.stream().map(record -> copyLine(record, sum, by)));
    }
    TotalRows rows = new TotalRows(sql, mapping, sum, by);
    rows.readSource(total, notes);
    rows.pairWithStaged(plan);
    return new TotalAccount(sql, mapping, sum, by).balance(total, rows.asGroupType("key"));
  }

  /** Returns one record's contribution to a total, as a COPY line for the table of sums. */
  private String copyLine(JsonNode record, int sum, int by) {
    String group = by < 0 ? "all" : Json.text(record.get(name(by)));
    String amount = sum < 0 ? "1" : number(record.get(name(sum)));
    return CopyText.encode(new String[] {group, amount, null});
  }

  private static @Nullable String number(@Nullable JsonNode value) {
    return Optional.ofNullable(Json.text(value))
        .map(Numbers::parse)
        .map(BigDecimal::toPlainString)
        .orElse(null);
  }

  private String name(int field) {
    return mapping.fields().get(field).name();
  }

  /**
   * Returns the position of the field that a total names, by its name in the destination or in
   * staging. Returns -1 for a null name.
   */
  private static int field(Mapping mapping, VerificationSpec.Total total, @Nullable String name) {
    if (name == null) {
      return -1;
    }
    List<String> names = mapping.target().fieldNames();
    int field =
        Names.find(name, names)
            .map(names::indexOf)
            .or(() -> fieldMadeFrom(mapping, name))
            .orElseThrow(
                () ->
                    total
                        .location()
                        .refuse(
                            "a total names \""
                                + name
                                + "\", which is not among the fields that are sent. "
                                + Messages.suggest(name, names)));
    if (mapping.fields().get(field).isLate() && !mapping.isReference(field)) {
      throw total
          .location()
          .refuse(
              "a total names \""
                  + name
                  + "\", which Python or a lookup gives. Name a field that SQL can work out.");
    }
    return field;
  }

  /** Returns the position of the first field whose only input is the named staged column. */
  private static Optional<Integer> fieldMadeFrom(Mapping mapping, String column) {
    List<String> inputs = mapping.staged().resolveColumn(column).stream().toList();
    return IntStream.range(0, mapping.fields().size())
        .filter(i -> mapping.fields().get(i).inputs().equals(inputs))
        .boxed()
        .findFirst();
  }
}
