package dev.layover.web.screen;

import static java.util.Objects.requireNonNullElse;

import dev.layover.api.Layover;
import dev.layover.api.export.ExportFormat;
import dev.layover.api.request.SqlRequest;
import dev.layover.project.Project;
import dev.layover.project.StagedNames;
import dev.layover.text.OutputFiles;
import dev.layover.web.http.Download;
import dev.layover.web.http.Page;
import dev.layover.web.http.Routes;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/** The SQL editor. A script runs as {@code layover sql} runs it. */
public final class SqlScreen {
  /** A script, under a name of the page's choice by which it can be cancelled. */
  private record Script(String id, String text, @Nullable ExportFormat format) {}

  private record Filling(String recipe, Map<String, String> values) {}

  private record Addition(String name, String text) {}

  private final Layover layover;
  private final Path folder;
  private final Map<String, SqlResults> running = new ConcurrentHashMap<>();

  /** The last script that was cancelled, as that request may overtake the script's own. */
  private volatile String cancelledEarly = "";

  public SqlScreen(Layover layover, Path folder) {
    this.layover = layover;
    this.folder = folder;
  }

  public void addTo(Routes routes) {
    routes.page(
        "sql",
        "sql",
        request ->
            new Page(
                "SQL",
                "SQL",
                List.of("sql"),
                Map.of(
                    "recipes",
                    layover.recipes().recipes(),
                    "tables",
                    layover.stagedTables(),
                    "ownColumns",
                    StagedNames.OWN_COLUMNS)));
    routes.call("sql/run", Script.class, this::run);
    routes.download("sql/export", Script.class, this::export);
    routes.call("sql/cancel", Script.class, script -> cancel(script.id()));
    routes.call(
        "sql/recipe",
        Filling.class,
        asked -> Map.of("text", layover.recipe(asked.recipe()).filled(asked.values())));
    routes.call(
        "sql/playbook",
        Addition.class,
        asked -> Map.of("file", layover.addToPlaybook(asked.name(), asked.text())));
  }

  private List<SqlResults.Result> run(Script script) {
    SqlResults results = new SqlResults(null);
    execute(script, results, false);
    return results.all();
  }

  /**
   * The rows go to a file first, so that a query which fails half way gives a message and no half
   * of a file.
   */
  private Download export(Script script) {
    ExportFormat format = requireNonNullElse(script.format(), ExportFormat.CSV);
    Path file = folder.resolve(Project.WORK_FOLDER).resolve("export-" + UUID.randomUUID());
    try {
      execute(
          script,
          new SqlResults(rows -> OutputFiles.replace(file, out -> format.write(rows, out))),
          true);
    } catch (RuntimeException e) {
      FileUtils.deleteQuietly(file.toFile());
      throw e;
    }
    return new Download("rows." + format.name().toLowerCase(Locale.ROOT), file, true);
  }

  private void execute(Script script, SqlResults results, boolean onlyReads) {
    running.put(script.id(), results);
    if (script.id().equals(cancelledEarly)) {
      results.cancel();
    }
    try {
      layover.sql(new SqlRequest(script::text, null, onlyReads), results);
    } finally {
      running.remove(script.id());
    }
  }

  private Map<String, Boolean> cancel(String id) {
    cancelledEarly = id;
    Optional<SqlResults> script = Optional.ofNullable(running.get(id));
    script.ifPresent(SqlResults::cancel);
    return Map.of("found", script.isPresent());
  }
}
