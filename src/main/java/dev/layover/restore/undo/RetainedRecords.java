package dev.layover.restore.undo;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.restore.MappedTables;
import dev.layover.restore.destination.DestinationReferences;
import dev.layover.restore.destination.Destinations;
import dev.layover.run.StopSignal;
import dev.layover.spi.Destination;
import dev.layover.spi.Session;
import dev.layover.spi.record.ReferringColumns;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.schema.Table;
import dev.layover.sql.Sql;
import dev.layover.staging.journal.JournalEntry;
import dev.layover.staging.journal.JournalStore;
import dev.layover.text.Json;
import dev.layover.text.SqlTemplate;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Predicts which records in a run's cycles an undo has to leave. An undo clears a cycle's
 * references before it deletes the records, and a record that stays must keep its references and
 * the records that they lead to.
 */
final class RetainedRecords {
  private static final String CREATED =
      """
      drop table if exists pg_temp.layover_created;
      create temp table layover_created as
      select distinct table_id, destination_table, result_id
      from layover.journal, unnest(verbs, result_ids, row_ids) u(verb, result_id, row_id)
      where run_id = {run} and state = 'recorded' and action = 'create' and verb in ('created', 'unlinked') and {inScope};
      create index on pg_temp.layover_created (result_id);
      analyze pg_temp.layover_created""";

  private final MappedTables tables;
  private final Sql sql;
  private final Destinations destinations;
  private final RevertOperations reverts;
  private final StopSignal stop;
  private final RunWrites writes;
  private final Set<List<String>> staying = new HashSet<>();
  private boolean searched;

  RetainedRecords(
      Sql sql,
      Destinations destinations,
      RevertOperations reverts,
      StopSignal stop,
      MappedTables tables,
      RunWrites writes) {
    this.tables = tables;
    this.writes = writes;
    this.sql = sql;
    this.destinations = destinations;
    this.reverts = reverts;
    this.stop = stop;
  }

  boolean contains(JournalledWrite row) {
    return staying.contains(
        List.of(
            row.header().destination(),
            row.header().destinationTable(),
            requireNonNull(row.record()).resultId()));
  }

  /**
   * Finds the records that stay, on the first call only. It reads the records that the run created
   * in tables with deferred references, and in their descendants.
   */
  void find() {
    if (searched) {
      return;
    }
    searched = true;
    sql.execute(
        SqlTemplate.fill(
            CREATED,
            Map.of(
                "run",
                writes.run(),
                "inScope",
                writes.scope().condition("journal.table_id", "u.row_id"))));
    Set<String> linked = new JournalStore(sql).tablesWithDeferredReferences(writes.run());
    for (List<RunWrites.Part> parts :
        writes.parts().stream()
            .filter(part -> part.action() == JournalEntry.Action.CREATE)
            .collect(Collectors.groupingBy(RunWrites.Part::tableId))
            .values()) {
      JournalEntry.Header header = writes.header(parts.get(0));
      Table table = destinations.tableOf(header);
      DestinationReferences references =
          new DestinationReferences(destinations, tables.mappings(), header.destination());
      if (!linked.contains(table.fullName())
          && Collections.disjoint(references.ancestors(table), linked)) {
        continue;
      }
      RevertOperation revert = reverts.of(tables, header, JournalEntry.Action.UNDO);
      Function<RunWrites.Part, List<JournalledWrite>> reader =
          writes.reader(
              header,
              "not exists (select from pg_temp.layover_created c where c.result_id = s.result_id and c.table_id = {child})");
      for (RunWrites.Part part : parts) {
        stop.check();
        List<JournalledWrite> rows =
            reader.apply(part).stream().filter(JournalledWrite::created).toList();
        if (!rows.isEmpty()) {
          staying.addAll(
              destinations.withRetry(
                  header.destination(),
                  session ->
                      withAncestors(
                          session,
                          header.destination(),
                          references,
                          table,
                          stayingRecords(session, references, table, revert, rows))));
        }
      }
    }
  }

  /**
   * Returns the records that stay for a reason of their own, or because they have a child that the
   * run did not create.
   */
  private List<StoredRecord> stayingRecords(
      Session session,
      DestinationReferences references,
      Table table,
      RevertOperation revert,
      List<JournalledWrite> rows) {
    Set<String> withOtherChildren = new HashSet<>();
    List<StoredRecord> expected = revert.expected(rows);
    for (ReferringColumns referring :
        table.key().isEmpty() ? List.<ReferringColumns>of() : references.to(table)) {
      List<Map.Entry<String, String>> pairs =
          session.referring(
              table, expected.stream().map(StoredRecord::resultId).toList(), referring);
      // Children with no key cannot be told apart. They count as the run's if it created any in
      // their table.
      withOtherChildren.addAll(
          sql.texts(
              """
          select parent from unnest(?::text[], ?::text[]) p(parent, child), (select ?::text as name) t
          where not exists (select from pg_temp.layover_created where result_id = child and destination_table = name)
            and (child <> '' or name not in (select destination_table from pg_temp.layover_created group by 1))""",
              pairs.stream().map(Map.Entry::getKey).toList(),
              pairs.stream().map(Map.Entry::getValue).toList(),
              referring.table().fullName()));
    }
    Destination destination = destinations.get(rows.get(0).header().destination());
    List<@Nullable StoredRecord> records = session.read(table, expected, false);
    List<StoredRecord> stayingRecords = new ArrayList<>();
    for (int i = 0; i < rows.size(); i++) {
      StoredRecord now = records.get(i);
      if (now != null
          && (rows.get(i).obstacle() != null
              || withOtherChildren.contains(now.resultId())
              || !destination
                  .recordTraits()
                  .edits(table, expected.get(i).json(), now.json())
                  .isEmpty())) {
        stayingRecords.add(now);
      }
    }
    return stayingRecords;
  }

  /**
   * Returns the keys of these records and of all their ancestors, without ancestors that are
   * already known to stay.
   */
  private Set<List<String>> withAncestors(
      Session session,
      String destination,
      DestinationReferences references,
      Table table,
      List<StoredRecord> records) {
    Set<List<String>> added = new HashSet<>();
    records.forEach(record -> added.add(List.of(destination, table.fullName(), record.resultId())));
    for (Deque<Map.Entry<Table, List<StoredRecord>>> unvisited =
            new ArrayDeque<>(List.of(Map.entry(table, records)));
        !unvisited.isEmpty(); ) {
      Map.Entry<Table, List<StoredRecord>> children = unvisited.pop();
      List<JsonNode> json =
          children.getValue().stream().map(record -> Json.read(record.json())).toList();
      for (DestinationReferences.ForeignReference foreignReference :
          references.from(children.getKey())) {
        List<StoredRecord> keys =
            DestinationReferences.parentIds(session, foreignReference, json).stream()
                .map(id -> List.of(destination, foreignReference.parent().fullName(), id))
                .filter(key -> !staying.contains(key) && added.add(key))
                .map(key -> new StoredRecord(key.get(2), ""))
                .toList();
        if (!keys.isEmpty()) {
          unvisited.push(
              Map.entry(
                  foreignReference.parent(),
                  session.read(foreignReference.parent(), keys, false).stream()
                      .flatMap(Stream::ofNullable)
                      .toList()));
        }
      }
    }
    return added;
  }
}
