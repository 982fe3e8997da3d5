package dev.layover.review;

import dev.layover.project.AttachmentsSpec;
import dev.layover.project.ConnectionSpec;
import dev.layover.project.ProcedureSpec;
import dev.layover.project.Project;
import dev.layover.project.ProjectFile;
import dev.layover.project.TableSpec;
import dev.layover.project.ValueSpec;
import dev.layover.project.yaml.TextFiles;
import dev.layover.run.Problems;
import dev.layover.sql.Sql;
import dev.layover.staging.WriteLock;
import dev.layover.staging.journal.JournalStore;
import dev.layover.staging.ledger.PlaybookState;
import dev.layover.staging.ledger.RunStore;
import dev.layover.staging.table.HandEditStore;
import dev.layover.text.Digest;
import dev.layover.text.Json;
import dev.layover.text.Names;
import dev.layover.text.UrlSecrets;
import java.io.File;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Says where the project's commands and procedures write. It connects to no destination. */
public record WriteTargetReader(Project project, Sql sql) {
  public WriteTargets targets() {
    List<WriteTargets.Target> destinations =
        project.tables().stream()
            .flatMap(spec -> Stream.ofNullable(spec.destination()))
            .distinct()
            .map(this::target)
            .toList();
    List<WriteTargets.Procedure> procedures =
        project.procedures().stream().map(this::describe).toList();
    List<String> runs =
        new RunStore(sql)
            .history(WriteLock.HELD).stream().map(run -> run.id() + run.state()).toList();
    List<WriteTargets.Target> sources =
        project.tables().stream()
            .filter(TableSpec::isRead)
            .flatMap(spec -> spec.extract().sources().keySet().stream())
            .distinct()
            .map(this::target)
            .toList();
    return new WriteTargets(
        sources,
        destinations,
        procedures,
        Digest.of(
            Json.write(
                List.of(
                    ProjectFile.text(project.folder()),
                    sources,
                    destinations,
                    procedures,
                    runs,
                    PlaybookState.fileChecksums(project),
                    scriptChecksums()))),
        new HandEditStore(sql).editCount(),
        new JournalStore(sql).unsettledRows() > 0);
  }

  /** Returns a digest of each script and SQL file that the project names. */
  private List<String> scriptChecksums() {
    return Stream.concat(
            project.tables().stream()
                .map(TableSpec::logic)
                .flatMap(logic -> Stream.of(logic.script(), logic.preInsert(), logic.postInsert())),
            project.procedures().stream()
                .flatMap(procedure -> procedure.allSteps().stream())
                .map(ProcedureSpec.Step::subject))
        .filter(Objects::nonNull)
        .map(
            name ->
                new File(name).isAbsolute()
                    ? new File(name)
                    : new File(project.folder().toFile(), name))
        .filter(File::isFile)
        .map(
            file ->
                new Problems().attempt(() -> Digest.of(TextFiles.read(file.toPath()))).orElse(""))
        .toList();
  }

  /** A secret that is not set yet is the command's to report. */
  private WriteTargets.Target target(String name) {
    ConnectionSpec connection = project.connections().get(name);
    if (connection == null) {
      return new WriteTargets.Target(
          name, "the files of " + project.filesAt(name).map(AttachmentsSpec::owner).orElse(name));
    }
    String url =
        new Problems().attempt(() -> project.endpoint(name).url()).orElse(connection.url());
    return new WriteTargets.Target(name, UrlSecrets.withoutCredentials(url));
  }

  private WriteTargets.Procedure describe(ProcedureSpec procedure) {
    Map<String, String> variables = new LinkedHashMap<>();
    procedure
        .variables()
        .forEach(
            variable ->
                variables.put(
                    variable.name(),
                    variable.type().name().toLowerCase(Locale.ROOT) + defaultOf(variable)));
    List<ProcedureSpec.Step> steps = stepsOf(procedure, new HashSet<>());
    return new WriteTargets.Procedure(
        procedure.name(),
        variables,
        steps.stream().map(WriteTargetReader::inWords).toList(),
        steps.stream()
            .flatMap(step -> Stream.ofNullable(step.connection()))
            .distinct()
            .map(this::target)
            .toList());
  }

  private static String defaultOf(ProcedureSpec.Variable variable) {
    if (variable.initial() instanceof ValueSpec.Formula formula) {
      return ", by default " + formula.text();
    }
    return variable.initial() instanceof ValueSpec.Constant constant && constant.text() != null
        ? ", by default " + constant.text()
        : "";
  }

  private static String inWords(ProcedureSpec.Step step) {
    String about =
        step.subject().isEmpty()
            ? String.join(", ", step.tables().isEmpty() ? step.sets() : step.tables())
            : step.subject().strip();
    return (step.action().word()
            + (step.connection() == null ? "" : " on " + step.connection())
            + (about.isEmpty() ? "" : ": " + about))
        + (step.filter() == null ? "" : ", where " + step.filter().words());
  }

  /** A procedure that was listed already is not listed again, which also ends a loop of calls. */
  private List<ProcedureSpec.Step> stepsOf(ProcedureSpec procedure, Set<String> listed) {
    List<ProcedureSpec.Step> steps = new ArrayList<>();
    for (ProcedureSpec.Step step :
        listed.add(procedure.name()) ? procedure.allSteps() : List.<ProcedureSpec.Step>of()) {
      steps.add(step);
      if (step.action() == ProcedureSpec.Action.CALL) {
        Names.find(step.subject(), project.procedures(), ProcedureSpec::name)
            .ifPresent(called -> steps.addAll(stepsOf(called, listed)));
      }
    }
    return steps;
  }
}
