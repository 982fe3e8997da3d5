package dev.layover.restore.flow;

import static java.util.Objects.requireNonNull;

import dev.layover.connector.ResultIds;
import dev.layover.connector.Table;
import dev.layover.mapping.Mapping;
import dev.layover.project.Logic;
import dev.layover.project.Value;
import dev.layover.restore.plan.PlannedRow;
import dev.layover.restore.plan.Translation;
import dev.layover.run.StoppedException;
import dev.layover.script.Script;
import dev.layover.script.ScriptFailure;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table's {@code pre_insert} and {@code post_insert}. One thread at a time. */
final class ChunkScripts {
  private final Surroundings around;
  private final Mapping mapping;
  private final Logic logic;
  private int index = -1;
  private @Nullable Integer total;

  ChunkScripts(Surroundings around, Mapping mapping) {
    this.around = around;
    this.mapping = mapping;
    logic = mapping.spec().logic();
  }

  boolean exist() {
    return logic.preInsert() != null || logic.postInsert() != null;
  }

  /** Starts counting the chunks of a pass. */
  void expect(@Nullable Integer chunks) {
    index = -1;
    total = chunks;
  }

  void before(List<Passage> chunk, String action) {
    index++;
    String path = logic.preInsert();
    List<Passage> going =
        path == null ? List.of() : chunk.stream().filter(ChunkScripts::canBeSent).toList();
    if (path == null || going.isEmpty()) {
      return;
    }
    List<Script.Item> targets =
        going.stream()
            .map(
                passage ->
                    new Script.Item(
                        passage.target(),
                        keyOf(action.equals("update") ? passage.row.resultId() : null)))
            .toList();
    String outcome = "Its chunk was not sent.";
    List<Map<String, Value>> changes = run(path, action, going, targets, true, outcome);
    for (int i = 0; i < changes.size(); i++) {
      going
          .get(i)
          .take(changes.get(i))
          .ifPresent(
              name -> {
                throw stopped(path, Hooks.unknownColumn(mapping, name), outcome);
              });
    }
  }

  void after(List<Passage> chunk, String action) {
    String path = logic.postInsert();
    List<Passage> written =
        path == null
            ? List.of()
            : chunk.stream()
                .filter(
                    passage -> passage.isLive() && requireNonNull(passage.result).held() != null)
                .toList();
    if (path == null || written.isEmpty()) {
      return;
    }
    List<Script.Item> targets = new ArrayList<>();
    for (Passage passage : written) {
      Map<String, Value> data = passage.target();
      List<Value> key = keyOf(requireNonNull(passage.result).resultId());
      IntStream.range(0, Math.min(key.size(), table().key().size()))
          .forEach(i -> data.put(table().key().get(i), key.get(i)));
      targets.add(new Script.Item(data, key));
    }
    run(
        path,
        action,
        written,
        targets,
        false,
        "Its chunk is written and keeps its results, and the script will not see it again.");
  }

  private List<Map<String, Value>> run(
      String path,
      String action,
      List<Passage> rows,
      List<Script.Item> targets,
      boolean beforeWrite,
      String outcome) {
    List<Script.Item> sources = new ArrayList<>();
    for (Passage passage : rows) {
      Map<String, Value> data = passage.all(mapping.program().columns());
      List<Value> key =
          mapping.key().stream().map(column -> data.getOrDefault(column, Value.NULL)).toList();
      sources.add(
          new Script.Item(
              data,
              key.isEmpty()
                  ? List.of(new Value("int8", Long.toString(passage.row.rowId())))
                  : key));
    }
    try {
      return new Script(around.scope(), path, logic.timeout())
          .run(
              new Script.Chunk(mapping.name(), action, index, total, sources, targets),
              beforeWrite);
    } catch (ScriptFailure e) {
      throw stopped(path, String.valueOf(e.getMessage()), outcome);
    }
  }

  /** A row that waits for one of its own table may yet be sent, so only what is certain counts. */
  private static boolean canBeSent(Passage passage) {
    PlannedRow row = passage.row;
    Translation translation =
        new Translation(
            row,
            reference ->
                row.mayGoWithout(reference) ? Translation.Waiting.LINK : Translation.Waiting.BLOCK);
    boolean blocked =
        IntStream.range(0, row.mapping().fields().size())
            .anyMatch(field -> translation.problem(field) != null);
    return row.fault() == null && (!blocked || row.resultId() != null);
  }

  private List<Value> keyOf(@Nullable String resultId) {
    List<String> columns = table().key();
    if (resultId == null || columns.isEmpty()) {
      return Stream.ofNullable(resultId).map(id -> new Value("text", id)).toList();
    }
    List<String> parts = ResultIds.split(resultId, columns.size());
    return IntStream.range(0, parts.size())
        .mapToObj(i -> Passage.key(table().column(columns.get(i)), parts.get(i)))
        .toList();
  }

  private Table table() {
    return mapping.target().table();
  }

  private StoppedException stopped(String path, String why, String outcome) {
    return new StoppedException(
        "For chunk " + index + " of " + mapping.name() + ", " + path + " " + why + ".\n" + outcome);
  }
}
