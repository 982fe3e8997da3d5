package dev.layover.restore.undo;

import static dev.layover.text.Messages.count;

import dev.layover.mapping.model.Expression;
import dev.layover.mapping.model.Mapping;
import dev.layover.restore.MappedTables;
import dev.layover.restore.destination.DestinationReferences;
import dev.layover.restore.destination.Destinations;
import dev.layover.run.StopSignal;
import dev.layover.spi.Destination;
import dev.layover.spi.Session;
import dev.layover.spi.record.ReferringColumns;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.record.WriteOutcome;
import dev.layover.spi.schema.Table;
import dev.layover.sql.Sql;
import dev.layover.staging.journal.LookupRecordStore;
import dev.layover.staging.journal.RowOutcome;
import dev.layover.staging.ledger.Run;
import dev.layover.staging.ledger.SideEffectStore;
import dev.layover.text.Json;
import dev.layover.text.SqlTemplate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Deletes the records that the lookups of an undone run created, where nothing uses them and nobody
 * has edited them.
 */
final class LookupUndo {
  private static final int CHUNK = 500;

  private static final String RESTORED =
      """
      (select result_id, result_raw_content from {stage} where result_id <> ''
       union all select result_id, result_raw_content from {deleted} d where result_id <> '') s""";

  private final MappedTables tables;
  private final Sql sql;
  private final Destinations destinations;
  private final StopSignal stop;
  private final int undoneRun;

  LookupUndo(
      Sql sql, Destinations destinations, StopSignal stop, MappedTables tables, int undoneRun) {
    this.tables = tables;
    this.undoneRun = undoneRun;
    this.sql = sql;
    this.destinations = destinations;
    this.stop = stop;
  }

  List<UndoService.TableCounts> plan() {
    return byTable().stream()
        .map(
            records ->
                new UndoService.TableCounts(
                    records.get(0).table() + " (lookup)",
                    records.stream().filter(created -> created.run() == undoneRun).count(),
                    0,
                    0))
        .filter(tableCounts -> tableCounts.delete() > 0)
        .toList();
  }

  /**
   * Deletes the records, and returns a remark for each reason that some stay. Records that an
   * earlier undo has reported are not reported again.
   *
   * @param isWholeRun false if only some rows were undone, so that records in use are to be
   *     expected
   */
  List<String> run(Run run, boolean isWholeRun) {
    List<String> remarks = new ArrayList<>();
    for (List<LookupRecordStore.LookupRecord> records : byTable()) {
      String destination = records.get(0).destination();
      Optional<Table> table = destinations.get(destination).find(records.get(0).table());
      Map<String, List<String>> left = new LinkedHashMap<>();
      for (int from = 0; table.isPresent() && from < records.size(); from += CHUNK) {
        stop.check();
        List<LookupRecordStore.LookupRecord> chunk =
            records.subList(from, Math.min(records.size(), from + CHUNK));
        Map<LookupRecordStore.LookupRecord, WriteOutcome> outcomes =
            destinations.withRetry(
                destination, session -> delete(session, destination, table.get(), chunk));
        for (LookupRecordStore.LookupRecord created : chunk) {
          if (!(outcomes.get(created) instanceof Rejection reason)) {
            new LookupRecordStore(sql).forget(created.id());
          } else if (isWholeRun && created.run() == undoneRun) {
            left.computeIfAbsent(reason.subject(), subject -> new ArrayList<>())
                .add(created.record().resultId());
          }
        }
        run.addCount(
            sql,
            RowOutcome.DELETED.word(),
            outcomes.values().stream().filter(StoredRecord.class::isInstance).count());
      }
      left.forEach(
          (reason, ids) -> {
            run.addCount(sql, RowOutcome.LEFT.word(), ids.size());
            remarks.add(
                "Left in the destination: "
                    + count(ids.size(), "record")
                    + " of "
                    + table.orElseThrow().shortName()
                    + " that a lookup created, such as "
                    + ids.get(0)
                    + ": "
                    + reason);
          });
    }
    return remarks;
  }

  private Collection<List<LookupRecordStore.LookupRecord>> byTable() {
    return new LookupRecordStore(sql)
        .toUndo(undoneRun).stream()
            .collect(
                Collectors.groupingBy(
                    created -> List.of(created.destination(), created.table()),
                    LinkedHashMap::new,
                    Collectors.toList()))
            .values();
  }

  /**
   * Deletes the unused and unedited records of a chunk, and returns the outcomes. A record that is
   * already gone has none.
   */
  private Map<LookupRecordStore.LookupRecord, WriteOutcome> delete(
      Session session, String name, Table table, List<LookupRecordStore.LookupRecord> chunk) {
    Destination destination = destinations.get(name);
    List<StoredRecord> records =
        chunk.stream().map(LookupRecordStore.LookupRecord::record).toList();
    List<@Nullable StoredRecord> currentRecords = session.read(table, records, true);
    List<StoredRecord> expected = new SideEffectStore(sql).applied(name, table.fullName(), records);
    Map<String, Rejection> used = usedByRows(name, table, records);
    Map<LookupRecordStore.LookupRecord, WriteOutcome> outcomes = new HashMap<>();
    Map<LookupRecordStore.LookupRecord, StoredRecord> deletable = new LinkedHashMap<>();
    for (int i = 0; i < chunk.size(); i++) {
      StoredRecord now = currentRecords.get(i);
      if (now == null) {
        if (destination.recordTraits().mayHideRecords(table)) {
          outcomes.put(chunk.get(i), RevertOperation.HIDDEN);
        }
        continue;
      }
      List<String> edited =
          destination.recordTraits().edits(table, expected.get(i).json(), now.json());
      Rejection reason =
          edited.isEmpty() ? used.get(now.resultId()) : RevertOperation.edited(edited);
      if (reason == null) {
        deletable.put(chunk.get(i), now);
      } else {
        outcomes.put(chunk.get(i), reason);
      }
    }
    Iterator<WriteOutcome> deleted =
        session
            .delete(
                table,
                List.copyOf(deletable.values()),
                new DestinationReferences(destinations, tables.mappings(), name).to(table))
            .iterator();
    deletable.keySet().forEach(created -> outcomes.put(created, deleted.next()));
    try {
      session.commit();
    } catch (RejectedException e) {
      deletable.keySet().forEach(created -> outcomes.put(created, e.rejection()));
    }
    return outcomes;
  }

  /**
   * Returns, by result id, why a record must stay: it is a restored row's record, or a restored row
   * took a value from it. If a formula or SQL lies between the lookup and the field, any restored
   * row may have.
   */
  private Map<String, Rejection> usedByRows(
      String destination, Table table, List<StoredRecord> records) {
    Map<String, Rejection> used = new HashMap<>();
    for (Mapping mapping : tables.mappings()) {
      if (!mapping.destination().equals(destination)) {
        continue;
      }
      String restored =
          SqlTemplate.fill(
              RESTORED,
              Map.of("stage", mapping.staged().stage(), "deleted", mapping.staged().deleted()));
      if (mapping.target().table().fullName().equals(table.fullName())) {
        sql.texts(
                "select result_id from " + restored + " where result_id = any (?::text[])",
                records.stream().map(StoredRecord::resultId).toList())
            .forEach(id -> used.put(id, SharedRecordGuard.SHARED));
      }
      Rejection reason = ReferringColumns.referredBy(mapping.name());
      for (Mapping.Field field : mapping.fields()) {
        if (field.expression().computation() instanceof Expression.DestinationSearch search
            && search.target().table().fullName().equals(table.fullName())) {
          Function<StoredRecord, String> taken =
              record ->
                  String.valueOf(Json.text(Json.read(record.json()).get(search.take().name())));
          Set<String> values =
              Set.copyOf(
                  sql.texts(
                      "select distinct v from (select layover.field(result_raw_content, ?) as v from "
                          + restored
                          + ") f where v = any (?::text[])",
                      field.name(),
                      records.stream().map(taken).toList()));
          records.stream()
              .filter(record -> values.contains(taken.apply(record)))
              .forEach(record -> used.put(record.resultId(), reason));
        } else if (DestinationReferences.searched(field.expression())
                .anyMatch(other -> other.fullName().equals(table.fullName()))
            && !hasForeignKey(mapping, field, table)
            && sql.exists("select from " + restored)) {
          records.forEach(
              record ->
                  used.put(
                      record.resultId(),
                      new Rejection(
                          StatusCodes.HAS_CHILDREN,
                          "records of " + mapping.name() + " may refer to it")));
        }
      }
    }
    return used;
  }

  private static boolean hasForeignKey(Mapping mapping, Mapping.Field field, Table parent) {
    return mapping.target().table().foreignKeys().stream()
        .anyMatch(
            key -> key.table().equals(parent.fullName()) && key.columns().contains(field.name()));
  }
}
