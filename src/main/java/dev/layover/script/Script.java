package dev.layover.script;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.project.Project;
import dev.layover.project.yaml.TextFiles;
import dev.layover.python.PythonProcess;
import dev.layover.python.ScriptFailure;
import dev.layover.run.RefusedException;
import dev.layover.text.Json;
import dev.layover.value.TypedValue;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A Python file that runs from top to bottom in its own process, with a {@code pb} object. Running
 * it may throw a {@link ScriptFailure}.
 */
public record Script(RunContext context, String path, Duration timeout) {

  /** A record of a chunk. Its key is empty until it has one. */
  public record Item(Map<String, TypedValue> data, List<TypedValue> key) {}

  /** The contents of {@code pb.batch}. */
  public record Chunk(
      String table,
      String action,
      int index,
      @Nullable Integer total,
      List<Item> sources,
      List<Item> targets) {}

  /**
   * Returns a script's text. If the file is missing, {@code refusal} is given the end of a
   * sentence.
   */
  public static String read(
      Project project, String path, Function<String, RefusedException> refusal) {
    Path file = project.folder().resolve(path);
    if (!Files.isRegularFile(file)) {
      throw refusal.apply(
          "names the script " + path + ", and there is no such file in the project's folder.");
    }
    return TextFiles.read(file);
  }

  /** Runs the script as a procedure step, and returns the outputs that it set. */
  public Map<String, TypedValue> run() {
    return PythonValues.decodeAll(
        run(Json.object().put("before_write", false).putNull("batch")).get("outputs"));
  }

  /**
   * Runs the script on a chunk. Returns the changed values of each target record, or an empty list
   * if the script did not call {@code pb.set_batch}.
   */
  public List<Map<String, TypedValue>> run(Chunk chunk, boolean beforeWrite) {
    ObjectNode request = Json.object().put("before_write", beforeWrite);
    ObjectNode batch =
        request
            .putObject("batch")
            .put("table", chunk.table())
            .put("action", chunk.action())
            .put("chunk_index", chunk.index())
            .put("total_chunks", chunk.total());
    add(batch.putArray("source_records"), chunk.sources());
    add(batch.putArray("target_records"), chunk.targets());
    return run(request).get("changes").valueStream().map(PythonValues::decodeAll).toList();
  }

  private JsonNode run(ObjectNode request) {
    request
        .put("script", path)
        .put("preview", context.run().isEmpty())
        .put("artifacts", context.artifacts(false).toString())
        .put("shared_artifacts", context.artifacts(true).toString())
        .set("variables", PythonValues.encodeAll(context.variables().values()));
    try (PythonProcess python = context.startPython("The script " + path)) {
      return python.request("script", request, timeout);
    }
  }

  private static void add(ArrayNode list, List<Item> items) {
    for (Item item : items) {
      ObjectNode record = list.addObject();
      record.set("data", PythonValues.encodeAll(item.data()));
      ArrayNode key = record.putArray("key");
      item.key().forEach(part -> key.add(PythonValues.encode(part)));
    }
  }
}
