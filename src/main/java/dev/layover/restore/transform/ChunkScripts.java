package dev.layover.restore.transform;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.mapping.model.Mapping;
import dev.layover.project.RowLogicSpec;
import dev.layover.python.ScriptFailure;
import dev.layover.restore.plan.PlannedRow;
import dev.layover.restore.plan.ReferenceTranslation;
import dev.layover.run.StoppedException;
import dev.layover.script.Script;
import dev.layover.spi.record.ResultIds;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.schema.Table;
import dev.layover.staging.ledger.PendingScriptStore;
import dev.layover.text.Json;
import dev.layover.value.TypedValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a table's {@code pre_insert} and {@code post_insert} scripts. Not thread-safe. */
final class ChunkScripts {
  private final ProcessingContext processing;
  private final Mapping mapping;
  private final RowLogicSpec logic;
  private int index = -1;
  private @Nullable Integer total;
  private @Nullable Long pending;

  /** A row as {@code post_insert} sees it. */
  record Row(long rowId, Map<String, TypedValue> source, Map<String, TypedValue> target) {}

  /** What staging keeps of a chunk until {@code post_insert} has seen it. */
  record Saved(String action, int index, @Nullable Integer total, List<Row> rows) {}

  ChunkScripts(ProcessingContext processing, Mapping mapping) {
    this.processing = processing;
    this.mapping = mapping;
    logic = mapping.spec().logic();
  }

  boolean exist() {
    return logic.preInsert() != null || logic.postInsert() != null;
  }

  /**
   * Restarts the chunk count. {@code chunks} is the total that scripts are told, or null if it is
   * not known.
   */
  void expect(@Nullable Integer chunks) {
    index = -1;
    total = chunks;
  }

  void before(List<RowEvaluation> chunk, HookAction action) {
    index++;
    String path = logic.preInsert();
    List<RowEvaluation> sendable =
        path == null ? List.of() : chunk.stream().filter(ChunkScripts::canBeSent).toList();
    if (path == null || sendable.isEmpty()) {
      return;
    }
    List<Script.Item> targets =
        sendable.stream()
            .map(
                evaluation ->
                    new Script.Item(
                        evaluation.target(),
                        keyOf(action == HookAction.UPDATE ? evaluation.row.resultId() : null)))
            .toList();
    String outcome = "Its chunk was not sent.";
    List<Map<String, TypedValue>> changes =
        run(path, saved(action, sendable), targets, true, outcome);
    for (int i = 0; i < changes.size(); i++) {
      sendable
          .get(i)
          .apply(changes.get(i))
          .ifPresent(
              name -> {
                throw stopped(index, path, RowHooks.unknownColumn(mapping, name), outcome);
              });
    }
  }

  /**
   * Saves a chunk in staging before it is written, so that {@code post_insert} sees it however the
   * run ends.
   */
  void save(List<RowEvaluation> chunk, HookAction action) {
    if (logic.postInsert() != null) {
      String json =
          Json.write(saved(action, chunk.stream().filter(RowEvaluation::isLive).toList()));
      pending =
          processing
              .staging()
              .borrow(
                  sql ->
                      new PendingScriptStore(sql)
                          .add(
                              processing.runContext().run().orElseThrow(), mapping.staged(), json));
    }
  }

  void after(List<RowEvaluation> chunk, HookAction action) {
    if (pending != null) {
      List<RowEvaluation> written =
          chunk.stream()
              .filter(
                  evaluation ->
                      evaluation.isLive() && requireNonNull(evaluation.result).held() != null)
              .toList();
      finish(
          pending,
          saved(action, written),
          written.stream()
              .map(evaluation -> requireNonNull(requireNonNull(evaluation.result).resultId()))
              .toList());
      pending = null;
    }
  }

  /** Runs {@code post_insert} for the chunks that an earlier run wrote without it. */
  void catchUp() {
    for (PendingScriptStore.Pending chunk :
        processing.staging().borrow(sql -> new PendingScriptStore(sql).of(mapping.staged()))) {
      Saved saved = Json.read(chunk.chunk(), Saved.class);
      List<Row> rows =
          saved.rows().stream().filter(row -> chunk.written().containsKey(row.rowId())).toList();
      List<StoredRecord> records =
          rows.stream().map(row -> requireNonNull(chunk.written().get(row.rowId()))).toList();
      for (int i = 0; i < rows.size(); i++) {
        fillReferences(rows.get(i).target(), Json.read(records.get(i).json()));
      }
      finish(
          chunk.id(),
          new Saved(saved.action(), saved.index(), saved.total(), rows),
          records.stream().map(StoredRecord::resultId).toList());
    }
  }

  /**
   * Fills in references from the written record. A reference to a row of the same run had no value
   * when the chunk was saved.
   */
  private void fillReferences(Map<String, TypedValue> target, JsonNode record) {
    IntStream.range(0, mapping.fields().size())
        .filter(mapping::isReference)
        .mapToObj(mapping.fields()::get)
        .filter(field -> target.getOrDefault(field.name(), TypedValue.NULL).text() == null)
        .forEach(
            field ->
                target.put(
                    field.name(),
                    RowEvaluation.key(field.destination(), Json.text(record.get(field.name())))));
  }

  private void finish(long id, Saved chunk, List<String> resultIds) {
    String path = logic.postInsert();
    if (path != null && !resultIds.isEmpty()) {
      List<Script.Item> targets = new ArrayList<>();
      for (Row row : chunk.rows()) {
        List<TypedValue> key = keyOf(resultIds.get(targets.size()));
        IntStream.range(0, Math.min(key.size(), table().key().size()))
            .forEach(i -> row.target().put(table().key().get(i), key.get(i)));
        targets.add(new Script.Item(row.target(), key));
      }
      run(
          path,
          chunk,
          targets,
          false,
          "Its chunk is written and keeps its results. The script will be given it again before any more rows are sent.");
    }
    processing.staging().borrow(sql -> new PendingScriptStore(sql).done(id));
  }

  private Saved saved(HookAction action, List<RowEvaluation> rows) {
    return new Saved(
        action.word(),
        index,
        total,
        rows.stream()
            .map(
                evaluation ->
                    new Row(
                        evaluation.row.rowId(),
                        evaluation.all(mapping.program().columns()),
                        evaluation.target()))
            .toList());
  }

  private List<Map<String, TypedValue>> run(
      String path, Saved chunk, List<Script.Item> targets, boolean beforeWrite, String outcome) {
    List<Script.Item> sources = new ArrayList<>();
    for (Row row : chunk.rows()) {
      List<TypedValue> key =
          mapping.key().stream()
              .map(column -> row.source().getOrDefault(column, TypedValue.NULL))
              .toList();
      sources.add(
          new Script.Item(
              row.source(),
              key.isEmpty() ? List.of(new TypedValue("int8", Long.toString(row.rowId()))) : key));
    }
    try {
      return new Script(processing.runContext(), path, logic.timeout())
          .run(
              new Script.Chunk(
                  mapping.name(), chunk.action(), chunk.index(), chunk.total(), sources, targets),
              beforeWrite);
    } catch (ScriptFailure e) {
      throw stopped(chunk.index(), path, String.valueOf(e.getMessage()), outcome);
    }
  }

  /**
   * Returns false only if the row is certain not to be sent. A row that waits for another of its
   * own table may still be.
   */
  private static boolean canBeSent(RowEvaluation evaluation) {
    PlannedRow row = evaluation.row;
    ReferenceTranslation translation =
        new ReferenceTranslation(
            row,
            reference ->
                row.mayGoWithout(reference)
                    ? ReferenceTranslation.OnUnrestored.LINK
                    : ReferenceTranslation.OnUnrestored.BLOCK);
    boolean blocked =
        IntStream.range(0, row.mapping().fields().size())
            .anyMatch(field -> translation.problem(field) != null);
    return row.fault() == null && (!blocked || row.resultId() != null);
  }

  private List<TypedValue> keyOf(@Nullable String resultId) {
    List<String> columns = table().key();
    if (resultId == null || columns.isEmpty()) {
      return Stream.ofNullable(resultId).map(id -> new TypedValue("text", id)).toList();
    }
    List<String> parts = ResultIds.split(resultId, columns.size());
    return IntStream.range(0, parts.size())
        .mapToObj(i -> RowEvaluation.key(table().column(columns.get(i)), parts.get(i)))
        .toList();
  }

  private Table table() {
    return mapping.target().table();
  }

  private StoppedException stopped(int chunk, String path, String reason, String outcome) {
    return new StoppedException(
        "For chunk "
            + chunk
            + " of "
            + mapping.name()
            + ", "
            + path
            + " "
            + reason
            + ".\n"
            + outcome);
  }
}
