package dev.layover.restore.undo;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.layover.mapping.model.Mapping;
import dev.layover.restore.Descendants;
import dev.layover.restore.MappedTables;
import dev.layover.restore.RowChoice;
import dev.layover.restore.TableResolver;
import dev.layover.restore.destination.Destinations;
import dev.layover.restore.engine.ChunkPipeline;
import dev.layover.restore.engine.Operation;
import dev.layover.restore.engine.PlanSender;
import dev.layover.restore.plan.Plan;
import dev.layover.restore.plan.Selection;
import dev.layover.restore.tweak.UpdateOperations;
import dev.layover.run.RefusedException;
import dev.layover.script.RunContext;
import dev.layover.sql.Sql;
import dev.layover.staging.journal.JournalEntry;
import dev.layover.staging.journal.JournalStore;
import dev.layover.staging.journal.RowOutcome;
import dev.layover.staging.journal.UndoableRuns;
import dev.layover.staging.ledger.ConflictStore;
import dev.layover.staging.ledger.Run;
import dev.layover.staging.ledger.RunStore;
import dev.layover.staging.table.StagedTable;
import dev.layover.staging.table.StagedTableStore;
import dev.layover.text.SqlTemplate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@code undo} command: takes one run back by its journal entries, last first. So deferred
 * references are cleared first, and children are deleted before their parents.
 */
public final class UndoService {
  /** What an undo would do to one table, as far as staging can tell. */
  public record TableCounts(String table, long delete, long putBack, long release) {}

  /**
   * What an undo would do.
   *
   * @param runs the runs to take back, the last first. Only an undo of some rows has several
   * @param irreversible how many records the run deleted, which cannot be brought back
   * @param remarks how the descendants of the chosen rows were found
   */
  public record UndoPlan(
      List<Integer> runs,
      UndoScope scope,
      String command,
      long irreversible,
      MappedTables tables,
      List<TableCounts> byTable,
      List<String> remarks) {}

  private static final String DETACHED =
      """
      select u.row_id from layover.journal j, unnest(j.row_ids, j.verbs) u(row_id, verb)
      where j.run_id = {run} and j.table_id = {id} and j.tally -> 'detached' is not null and u.verb = 'detached'""";

  private final Sql sql;
  private final Destinations destinations;
  private final RunContext context;
  private final TableResolver resolver;
  private final PlanSender.Factory senders;
  private final RevertOperations reverts;
  private final UpdateOperations updates;
  private final RunWrites.Factory runWrites;

  public UndoService(
      Sql sql,
      Destinations destinations,
      RunContext context,
      TableResolver resolver,
      PlanSender.Factory senders,
      RevertOperations reverts,
      UpdateOperations updates,
      RunWrites.Factory runWrites) {
    this.sql = sql;
    this.destinations = destinations;
    this.context = context;
    this.resolver = resolver;
    this.senders = senders;
    this.reverts = reverts;
    this.updates = updates;
    this.runWrites = runWrites;
  }

  /**
   * Plans the undo of the given run or, for null, of the last run that wrote, is not an undo and
   * has not been undone.
   */
  public UndoPlan plan(@Nullable Integer run) {
    UndoableRuns undoable = new UndoableRuns(sql);
    int undoneRun =
        undoable
            .find(run)
            .orElseThrow(
                () ->
                    new RefusedException(
                        (run == null
                                ? "There is no run left to undo."
                                : "Run "
                                    + run
                                    + " has nothing to undo: it wrote nothing, only deleted, is an undo itself, or was reset.")
                            + " See: layover runs"));
    MappedTables tables = resolver.forWriting(List.of());
    return new UndoPlan(
        List.of(undoneRun),
        UndoScope.ALL,
        new RunStore(sql).commandOf(undoneRun),
        new Run(undoneRun).counts(sql).getOrDefault(RowOutcome.DELETED.word(), 0L),
        tables,
        Stream.concat(
                undoable.countWrites(List.of(undoneRun), "true", TableCounts::new).stream(),
                lookups(tables, undoneRun).plan().stream())
            .toList(),
        List.of());
  }

  /**
   * Plans to take back what the given run, or every run, wrote for some rows and their descendants.
   */
  public UndoPlan plan(@Nullable Integer run, RowChoice only) {
    Map<String, StagedTable> staged = StagedTable.all(sql);
    StagedTable table = only.staged(context.project(), staged);
    Descendants descendants = new Descendants(context.project(), sql, staged);
    descendants.find(
        Map.of(
            table,
            "select row_id, '' from (" + only.rowIds(context.project(), sql, table) + ") c"));
    UndoScope scope = UndoScope.ofFound(sql);
    String among = scope.condition("j.table_id", "u.row_id");
    UndoableRuns undoable = new UndoableRuns(sql);
    List<Integer> runs =
        undoable.all(run).stream()
            .filter(id -> !undoable.countWrites(List.of(id), among, TableCounts::new).isEmpty())
            .toList();
    if (runs.isEmpty()) {
      throw new RefusedException(
          (run == null ? "No run has" : "Run " + run + " has not")
              + " left anything to undo for those rows of "
              + table.name()
              + ". See: layover runs");
    }
    return new UndoPlan(
        runs,
        scope,
        table.name(),
        0,
        resolver.forWriting(List.of()),
        undoable.countWrites(runs, among, TableCounts::new),
        descendants.remarks());
  }

  private LookupUndo lookups(MappedTables tables, int undoneRun) {
    return new LookupUndo(sql, destinations, context.stop(), tables, undoneRun);
  }

  /** Undoes the run. Returns remarks on the records that lookups created and that had to stay. */
  public List<String> run(UndoPlan plan, Run run, int threads) {
    MappedTables tables = plan.tables();
    PlanSender sender = senders.start(tables, run, threads);
    for (int undoneRun : plan.runs()) {
      try (RunWrites writes = runWrites.of(tables, undoneRun, plan.scope())) {
        undoWrites(sender.pipeline(), tables, writes);
      }
    }
    tables.mappings().forEach(mapping -> relink(sender, run, mapping));
    List<String> remarks = new ArrayList<>();
    for (int undoneRun : plan.runs()) {
      remarks.addAll(lookups(tables, undoneRun).run(run, plan.scope().isAll()));
      if (plan.scope().isAll()) {
        new StagedTableStore(sql).closeBatchesOfRun(undoneRun);
      }
    }
    new ConflictStore(sql).refreshAllStatuses();
    return remarks;
  }

  private void undoWrites(ChunkPipeline pipeline, MappedTables tables, RunWrites writes) {
    List<List<RunWrites.Part>> transactions = writes.transactions();
    RetainedRecords retained =
        new RetainedRecords(sql, destinations, reverts, context.stop(), tables, writes);
    for (int from = 0, to = 0; from < transactions.size(); from = to) {
      while (to < transactions.size()
          && writesSameWay(transactions.get(from), transactions.get(to))) {
        to++;
      }
      undoTransactions(pipeline, tables, writes, retained, transactions.subList(from, to));
    }
  }

  private static boolean writesSameWay(List<RunWrites.Part> one, List<RunWrites.Part> other) {
    Function<List<RunWrites.Part>, List<List<Object>>> kind =
        parts ->
            parts.stream()
                .map(part -> List.<Object>of(part.tableId(), part.action(), part.mapping()))
                .toList();
    return kind.apply(one).equals(kind.apply(other));
  }

  /** Undoes transactions that all wrote the same tables in the same way. */
  private void undoTransactions(
      ChunkPipeline pipeline,
      MappedTables tables,
      RunWrites writes,
      RetainedRecords retained,
      List<List<RunWrites.Part>> transactions) {
    List<RunWrites.Part> first = transactions.get(0);
    List<JournalEntry.Header> headers = first.stream().map(writes::header).toList();
    Map<Integer, Function<RunWrites.Part, List<JournalledWrite>>> readers = new HashMap<>();
    headers.forEach(header -> readers.put(header.tableId(), writes.reader(header, "true")));
    RevertOperation single = reverts.of(tables, headers.get(0), JournalEntry.Action.UNDO);
    boolean usedExisting =
        new JournalStore(sql).hasUsedExistingRecords(writes.run(), first.get(0).tableId());
    boolean inOrder = first.size() > 1 || single.refersToItself() || usedExisting;
    // An entry that updated a record can be read only after the later ones have been undone.
    List<List<RunWrites.Part>> chunks =
        first.size() == 1
                && first.get(0).action() == JournalEntry.Action.CREATE
                && !usedExisting
                && reverts.canGoTogether(headers)
            ? joinSmall(transactions)
            : transactions;
    if (transactions.stream().anyMatch(parts -> parts.get(0).links())) {
      retained.find();
    }
    String name =
        first.stream().map(part -> writes.table(part.tableId()).name()).collect(joining(" + "));
    long rows = transactions.stream().flatMap(List::stream).mapToLong(RunWrites.Part::rows).sum();
    Operation<JournalledWrite> operation =
        first.size() > 1 ? reverts.together(tables, headers, JournalEntry.Action.UNDO) : single;
    pipeline.run(
        name,
        rows,
        headers.get(0),
        operation,
        receiver -> {
          for (List<RunWrites.Part> parts : chunks) {
            long wave = inOrder ? parts.get(0).entry() : 0;
            long bytes = parts.stream().mapToLong(RunWrites.Part::bytes).sum();
            long memory = 10 * Math.max(bytes, context.project().chunkBytes());
            receiver.accept(
                new ChunkPipeline.Work<>(
                    wave, memory, List.of(() -> read(parts, readers, retained))));
          }
        });
  }

  /**
   * Joins consecutive small entries into chunks, so that a long chain of records does not take a
   * transaction for every few links.
   */
  private List<List<RunWrites.Part>> joinSmall(List<List<RunWrites.Part>> transactions) {
    List<List<RunWrites.Part>> chunks = new ArrayList<>();
    long rows = 0;
    long bytes = 0;
    for (RunWrites.Part part : transactions.stream().flatMap(List::stream).toList()) {
      rows += part.rows();
      bytes += part.bytes();
      if (chunks.isEmpty()
          || rows > context.project().chunkRows()
          || bytes > context.project().chunkBytes()) {
        chunks.add(new ArrayList<>());
        rows = part.rows();
        bytes = part.bytes();
      }
      chunks.get(chunks.size() - 1).add(part);
    }
    return chunks;
  }

  /** Reads the writes of one chunk. The references of a record that stays are not cleared. */
  private static List<JournalledWrite> read(
      List<RunWrites.Part> parts,
      Map<Integer, Function<RunWrites.Part, List<JournalledWrite>>> readers,
      RetainedRecords retained) {
    return parts.stream()
        .flatMap(part -> requireNonNull(readers.get(part.tableId())).apply(part).stream())
        .filter(row -> row.outcome() != RowOutcome.DETACHED || !retained.contains(row))
        .toList();
  }

  /**
   * Restores the references that were cleared for the deletion of a record that then had to stay.
   */
  private void relink(PlanSender sender, Run run, Mapping mapping) {
    String detached =
        SqlTemplate.fill(DETACHED, Map.of("run", run.id(), "id", mapping.staged().id()));
    if (sql.exists(detached)) {
      sender.link(
          new Plan(
              sql,
              mapping,
              Selection.of(
                  sql,
                  mapping.staged(),
                  "result_action = 'unlinked' and row_id in (" + detached + ")")),
          updates.ofLinks(mapping));
    }
  }
}
