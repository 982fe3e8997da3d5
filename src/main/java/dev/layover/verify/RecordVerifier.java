package dev.layover.verify;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.mapping.model.Mapping;
import dev.layover.project.Project;
import dev.layover.restore.destination.Destinations;
import dev.layover.restore.plan.Plan;
import dev.layover.restore.plan.PlannedRow;
import dev.layover.restore.plan.Planner;
import dev.layover.restore.plan.Selection;
import dev.layover.restore.tweak.UpdateOperations;
import dev.layover.run.OrderedExecutor;
import dev.layover.run.Progress;
import dev.layover.spi.Capability;
import dev.layover.spi.Destination;
import dev.layover.spi.file.FileTable;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.StoredRecord;
import dev.layover.sql.Sql;
import dev.layover.staging.table.Dispositions;
import dev.layover.staging.table.RowConditions;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Json;
import dev.layover.text.Messages;
import dev.layover.text.Names;
import dev.layover.text.SqlTemplate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads one table's restored records back from the destination, has a {@link RowComparator} compare
 * each with its row, and counts the outcomes.
 *
 * <p>Loading what each row last sent (its baseline) is costly, and most records still equal their
 * rows. So where the destination can be read in bulk, a first pass compares without baselines, and
 * only the rows that differ or were matched are read again with them.
 */
final class RecordVerifier {
  /** Selects a random sample: the low 20 bits of a seeded hash are spread evenly. */
  private static final String IS_IN_SAMPLE =
      "(hashint8extended(row_id, {seed}) & 1048575) < {bound}";

  private final Project project;
  private final Sql sql;
  private final Destinations destinations;
  private final Planner planner;
  private final Progress progress;
  private final Mapping mapping;
  private final Destination destination;
  private final int[] verifiedFields;
  private final Consumer<String> notes;
  private final Consumer<StoredRecord> records;
  private final RowComparator comparator;
  private final VerificationTally tally;

  /**
   * Prepares to verify one table.
   *
   * @param notes receives remarks for the user, such as which fields are not compared
   * @param records receives each record that is read back, once
   */
  RecordVerifier(
      Project project,
      Sql sql,
      Destinations destinations,
      Planner planner,
      UpdateOperations updates,
      Progress progress,
      Mapping mapping,
      Consumer<String> notes,
      Consumer<StoredRecord> records) {
    this.project = project;
    this.sql = sql;
    this.destinations = destinations;
    this.planner = planner;
    this.progress = progress;
    this.mapping = mapping;
    this.notes = notes;
    this.records = records;
    destination = destinations.get(mapping.destination());
    verifiedFields = IntStream.range(0, mapping.fields().size()).filter(this::isVerified).toArray();
    comparator = new RowComparator(sql, destination, updates, mapping, verifiedFields);
    tally = new VerificationTally(sql, mapping);
  }

  VerificationTally tally() {
    return tally;
  }

  /** Verifies a percentage of the rows that should have a record, and returns their plan. */
  Plan run(double percent, int threads) {
    StagedTable table = mapping.staged();
    Plan plan = new Plan(sql, mapping, Selection.of(sql, table, rowsToVerify(percent)));
    boolean twoPasses =
        destination.has(Capability.BULK_READS)
            && !mapping.spec().isAttachmentTable()
            && !mapping.target().table().key().isEmpty()
            && mapping.fields().stream().noneMatch(Mapping.Field::isLate);
    BitSet secondPass = new BitSet();
    try (Progress.Meter meter =
        progress.meter(mapping.name() + " (verifying)", plan.selection().rows())) {
      read(
          plan,
          !twoPasses,
          threads,
          result -> {
            if (twoPasses && !(result.differences().isEmpty() && result.row().wasCreated())) {
              secondPass.set(Math.toIntExact(result.row().rowId()));
            } else {
              count(result);
            }
            meter.advance(1);
          });
      if (!secondPass.isEmpty()) {
        read(plan.narrowed(planner.listed(table, secondPass)), true, threads, this::count);
      }
    }
    noteUncomparedFields();
    return plan;
  }

  /** A row that is left out or gone is still verified if a wanted row was merged into it. */
  private String rowsToVerify(double percent) {
    StagedTable table = mapping.staged();
    String needsRecord =
        sql.exists("select from " + table.stage() + " where row_merged_into is not null")
            ? "(" + RowConditions.WANTED + " or " + Dispositions.isSurvivorOfLiveRow(table) + ")"
            : RowConditions.WANTED;
    String condition = RowConditions.HAS_RESULT + " and " + needsRecord;
    if (percent >= 100) {
      return condition;
    }
    return condition
        + " and "
        + SqlTemplate.fill(
            IS_IN_SAMPLE,
            Map.of("seed", new Random().nextInt(), "bound", Math.ceil(percent / 100 * (1 << 20))));
  }

  private void noteUncomparedFields() {
    List<String> names =
        Arrays.stream(verifiedFields)
            .filter(tally::wasNeverCompared)
            .mapToObj(mapping.fields()::get)
            .filter(field -> field.role() != Mapping.Field.Role.OPTIONAL)
            .map(Mapping.Field::name)
            .toList();
    if (!names.isEmpty()) {
      notes.accept(
          "Not compared, as the destination does not show them, or they were never sent: "
              + Messages.list(names)
              + ".");
    }
  }

  /** Returns whether a field is to be compared, and adds a note if it is not. */
  private boolean isVerified(int position) {
    Mapping.Field field = mapping.fields().get(position);
    if (mapping.spec().isAttachmentTable()) {
      return Set.of(FileTable.PARENT, FileTable.SIZE, FileTable.SHA256).contains(field.name());
    }
    if (destination.has(Capability.FILE_TREE)
        && Set.of(FileTable.PROBLEM, FileTable.CONTENT_TYPE).contains(field.name())) {
      return false;
    }
    boolean optsOut =
        Names.find(field.name(), mapping.spec().verification().unverified()).isPresent();
    if (!optsOut && !field.isVolatile()) {
      return true;
    }
    notes.accept(
        field.name()
            + " is not compared, as "
            + (optsOut ? "the project says" : "its value is another each time")
            + ".");
    return false;
  }

  /** Compares chunks in parallel, and passes the outcomes to the receiver in the plan's order. */
  private void read(
      Plan plan, boolean withBaselines, int threads, Consumer<ComparedRecord> receiver) {
    boolean oneByOne =
        !destination.has(Capability.BULK_READS) || mapping.spec().isAttachmentTable();
    int readers =
        mapping.spec().isAttachmentTable()
                || !destinations
                    .fileColumns(mapping.destination())
                    .of(mapping.target().table())
                    .isEmpty()
            ? Math.min(
                threads, destinations.maxThreads(mapping.destination(), mapping.target().table()))
            : threads;
    // A refusal waits for the end of the query, since breaking that off closes the connection.
    List<RejectedException> refusals = new ArrayList<>();
    try (OrderedExecutor<List<ComparedRecord>> chunks =
        new OrderedExecutor<>(readers, chunk -> chunk.forEach(receiver))) {
      planner.restored(
          plan,
          withBaselines,
          oneByOne ? 1 : project.chunkRows(),
          (rows, memory) -> {
            try {
              if (refusals.isEmpty()) {
                chunks.add(() -> compareChunk(rows.get(), withBaselines, oneByOne), memory);
              }
            } catch (RejectedException e) {
              refusals.add(e);
            }
          });
      if (!refusals.isEmpty()) {
        throw refusals.get(0);
      }
      chunks.finish();
    }
  }

  private List<ComparedRecord> compareChunk(
      List<PlannedRow> rows, boolean withBaselines, boolean exact) {
    List<StoredRecord> locators = rows.stream().map(row -> locator(row, withBaselines)).toList();
    Iterator<@Nullable StoredRecord> readBack =
        destinations
            .withRetry(
                mapping.destination(),
                session -> session.read(mapping.target().table(), locators, exact))
            .iterator();
    return rows.stream()
        .map(row -> comparator.compare(row, readBack.next(), withBaselines))
        .toList();
  }

  /** Returns what a connector needs to find a row's record again. */
  private StoredRecord locator(PlannedRow row, boolean withBaselines) {
    if (!withBaselines) {
      return new StoredRecord(requireNonNull(row.resultId()), "");
    }
    StoredRecord stored = row.lastWrite().record();
    if (!mapping.spec().isAttachmentTable() || stored.json().isEmpty()) {
      return stored;
    }
    // Without the remembered size and digest, a connector has to measure the file that is there.
    ObjectNode json = (ObjectNode) Json.read(stored.json());
    return new StoredRecord(
        stored.resultId(), Json.write(json.without(List.of(FileTable.SHA256, FileTable.SIZE))));
  }

  private void count(ComparedRecord result) {
    tally.add(result);
    Optional.ofNullable(result.record()).ifPresent(records);
  }
}
