package dev.layover.api.usecase;

import static dev.layover.text.Messages.count;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.layover.api.request.SheetRequest;
import dev.layover.api.result.SheetResult;
import dev.layover.project.Project;
import dev.layover.project.ProjectFile;
import dev.layover.project.TableSpec;
import dev.layover.project.answer.Approvals;
import dev.layover.project.answer.RowAnswers;
import dev.layover.project.yaml.TextFiles;
import dev.layover.run.RefusedException;
import dev.layover.run.UserChannel;
import dev.layover.sheet.AnswerChanges;
import dev.layover.sheet.Questionnaire;
import dev.layover.sheet.SheetContext;
import dev.layover.sheet.SheetKind;
import dev.layover.spi.ApiSettings;
import dev.layover.spi.Endpoint;
import dev.layover.spi.Source;
import dev.layover.spi.file.Grid;
import dev.layover.staging.journal.RunLifecycle;
import dev.layover.staging.ledger.PlaybookState;
import dev.layover.staging.ledger.RunRequest;
import dev.layover.text.OutputFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.io.FileUtils;

/** Writes workbooks of questions for the client, and keeps the answers in the project. */
public record SheetUseCase(Workspace workspace) {
  private static final int MOST_SHOWN = 200;

  public SheetResult.Written write(SheetRequest request) {
    requireWorkbook(request.file());
    if (Files.exists(request.file())) {
      throw new RefusedException(
          request.file()
              + " is there already, and may have answers in it. Name another file, or delete that one.");
    }
    if (!request.by().isEmpty() && request.kind() != SheetKind.DUPLICATES) {
      throw new RefusedException("--by is for the sheet of duplicates.");
    }
    List<TableSpec> tables =
        request.by().isEmpty()
            ? workspace.stagedSpecs(request.tables())
            : workspace.specsForColumns(request.tables(), request.by());
    PlaybookState.requireCurrent(workspace.project(), workspace.sql());
    int questions =
        workspace.reading(
            request.variables(),
            engine ->
                Questionnaire.write(
                    request.kind(), context(engine, request.by()), tables, request.file()));
    return new SheetResult.Written(questions == 0 ? null : request.file().toString(), questions);
  }

  public SheetResult.Loaded load(Path file, boolean partial) {
    requireWorkbook(file);
    if (!Files.isRegularFile(file)) {
      throw new RefusedException("There is no file " + file + ". Check the path.");
    }
    Project project = workspace.project();
    return workspace.writing(
        false,
        engine -> {
          PlaybookState.requireCurrent(project, workspace.sql());
          String before = ProjectFile.text(project.folder());
          AnswerChanges.Loaded loaded;
          Endpoint endpoint =
              new Endpoint(
                  "the workbook",
                  file.toString(),
                  null,
                  null,
                  project.folder(),
                  null,
                  ApiSettings.UNSTATED,
                  UserChannel.none());
          try (Source source = workspace.connectors().source(endpoint)) {
            loaded =
                AnswerChanges.of(
                    context(engine, List.of()),
                    before,
                    (Grid) source,
                    String.valueOf(file.getFileName()));
          }
          if (!loaded.unusable().isEmpty() && !partial) {
            throw new RefusedException(
                    file.getFileName()
                        + " has "
                        + count(loaded.unusable().size(), "answer")
                        + " that cannot be used.\n"
                        + loaded.unusable().stream()
                            .limit(MOST_SHOWN)
                            .map(problem -> "- " + problem.replaceAll("\\p{Cc}", " ") + "\n")
                            .collect(joining())
                        + "Correct those cells, or keep the other answers with --partial.")
                .withOutcome("Nothing was changed.");
          }
          keep(engine, before, loaded.files());
          return new SheetResult.Loaded(
              loaded.answers(),
              loaded.unanswered(),
              List.copyOf(loaded.files().keySet()),
              loaded.unusable(),
              loaded.comments());
        });
  }

  /**
   * Writes the files, and replays the playbook if the answers about rows have changed. If that
   * fails, those go back.
   */
  private void keep(Engine engine, String before, Map<String, String> files) {
    Path folder = workspace.project().folder();
    String after = files.getOrDefault(ProjectFile.NAME, before);
    ProjectFile.read(folder, after);
    Map<Path, Optional<String>> earlier = new HashMap<>();
    if (!Collections.disjoint(files.keySet(), RowAnswers.FILES)) {
      try {
        if (files.containsKey(RowAnswers.SENSITIVE_FILE)) {
          ignoreInGit(folder.resolve(RowAnswers.SENSITIVE_FILE));
        }
        RowAnswers.FILES.stream()
            .filter(files::containsKey)
            .forEach(
                name -> {
                  Path file = folder.resolve(name);
                  earlier.put(file, Optional.of(file).filter(Files::exists).map(TextFiles::read));
                  OutputFiles.replaceKeepingMode(file, requireNonNull(files.get(name)));
                });
        new RunLifecycle(workspace.staging())
            .run(
                RunRequest.of(RunRequest.Kind.PLAYBOOK),
                run -> engine.backups.replayPlaybook(false));
      } catch (RuntimeException e) {
        earlier.forEach(
            (file, text) ->
                text.ifPresentOrElse(
                    old -> OutputFiles.replaceKeepingMode(file, old),
                    () -> FileUtils.deleteQuietly(file.toFile())));
        throw e;
      }
    }
    ProjectFile.replace(folder, before, after);
    Optional.ofNullable(files.get(Approvals.FILE))
        .ifPresent(text -> OutputFiles.replaceKeepingMode(folder.resolve(Approvals.FILE), text));
  }

  private static void ignoreInGit(Path file) {
    Path list = file.resolveSibling(".gitignore");
    String text = Files.exists(list) ? TextFiles.read(list) : "";
    if (text.lines().noneMatch(String.valueOf(file.getFileName())::equals)) {
      OutputFiles.replaceKeepingMode(list, file.getFileName() + "\n" + text);
    }
  }

  private SheetContext context(Engine engine, List<String> by) {
    return new SheetContext(
        workspace.project(),
        workspace.sql(),
        workspace.staged(),
        engine::reader,
        tables -> engine.resolver.forVerifying(tables).mappings(),
        tables -> engine.checks.check(tables, 1),
        by,
        workspace::note);
  }

  private static void requireWorkbook(Path file) {
    if (!file.toString().matches("(?i).*\\.xls[xm]")) {
      throw new RefusedException(
          "A sheet is an Excel workbook, so its name must end in .xlsx. Save one of another kind as .xlsx first.");
    }
  }
}
