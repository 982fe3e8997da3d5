package dev.layover.web.screen;

import static java.util.Objects.requireNonNullElse;

import dev.layover.api.ProjectView;
import dev.layover.project.StagedNames;
import dev.layover.review.Redactor;
import dev.layover.review.RowFile;
import dev.layover.review.Trace;
import dev.layover.run.RefusedException;
import dev.layover.spi.UnavailableException;
import dev.layover.text.Json;
import dev.layover.web.http.Page;
import dev.layover.web.http.Routes;
import io.javalin.http.Context;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;

/** One record from the source to the destination. */
public record RecordScreen(ProjectView view) {
  /** One column of a row, as it was backed up and as it is staged. */
  public record Field(
      String name, @Nullable String original, @Nullable String staged, boolean isEdited) {}

  /** A traced row, with its JSON as text. */
  public record Row(Trace trace, List<Field> fields, Map<String, @Nullable String> result) {}

  public void addTo(Routes routes) {
    routes.page("record", "record", this::page);
    routes.part("record/relatives", "record-relatives", this::relatives);
  }

  private Page page(Context request) {
    TableChoice choice = TableChoice.of(view, request);
    String key = requireNonNullElse(request.queryParam("key"), "").strip();
    List<Row> rows = List.of();
    String problem = "";
    try {
      rows =
          key.isEmpty()
              ? rows
              : view.trace(choice.table(), key, Map.of(), false).rows().stream()
                  .map(RecordScreen::rowOf)
                  .toList();
    } catch (RefusedException e) {
      problem = Routes.inWords(e);
    }
    return new Page(
        "Record",
        "Record",
        List.of("trace", choice.table(), key.isEmpty() ? "KEY" : key),
        choice.with(Map.of("key", key, "rows", rows, "problem", problem)));
  }

  /** The files are still worth showing when the destination cannot be reached. */
  private Map<String, ?> relatives(Context request) {
    String table = requireNonNullElse(request.queryParam("table"), "");
    long rowId = NumberUtils.toLong(request.queryParam("row"));
    List<RowFile> files = view.filesOf(table, rowId);
    try {
      return Map.of(
          "files", files, "trace", view.trace(table, "#" + rowId, Map.of(), true).rows().get(0));
    } catch (RefusedException | UnavailableException e) {
      return Map.of("files", files, "problem", Routes.inWords(e));
    }
  }

  private static Row rowOf(Trace trace) {
    Map<String, @Nullable String> result = new LinkedHashMap<>();
    trace
        .result()
        .properties()
        .forEach(field -> result.put(field.getKey(), Json.text(field.getValue())));
    List<Field> fields =
        Stream.concat(trace.staged().propertyStream(), trace.original().propertyStream())
            .map(Map.Entry::getKey)
            .distinct()
            .filter(name -> !StagedNames.OWN_COLUMNS.contains(name))
            .map(
                name -> {
                  String original = Json.text(trace.original().get(name));
                  String staged = Json.text(trace.staged().get(name));
                  return new Field(
                      name,
                      original,
                      staged,
                      !Objects.equals(original, staged) && !Redactor.MASK.equals(staged));
                })
            .toList();
    return new Row(trace, fields, result);
  }
}
