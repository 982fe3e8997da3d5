package dev.layover.api.usecase;

import static java.util.Objects.requireNonNullElse;

import dev.layover.api.request.SuggestRequest;
import dev.layover.api.result.SuggestResult;
import dev.layover.project.Project;
import dev.layover.project.ProjectFile;
import dev.layover.project.yaml.YamlEditor;
import dev.layover.run.RefusedException;
import dev.layover.staging.ledger.HandoverStore;
import dev.layover.suggest.Confidence;
import dev.layover.suggest.Suggester;

/** Proposes a mapping, and writes it into the project. */
public record SuggestUseCase(Workspace workspace) {
  public SuggestResult suggest(SuggestRequest request) {
    if (request.to() != null && request.tables().size() != 1) {
      throw new RefusedException(
          "--to says where one table goes. Name that table, as in: layover suggest tbl_client --to contacts");
    }
    workspace.stagedSpecs(request.tables());
    if (request.accept() != null) {
      new HandoverStore(workspace.sql()).requireNone();
    }
    Project project = workspace.project();
    String before = ProjectFile.text(project.folder());
    Suggester.Request asked =
        new Suggester.Request(
            request.tables(),
            request.to(),
            request.model(),
            requireNonNullElse(request.accept(), Confidence.SURE));
    Suggester.Result result =
        workspace.withDestinations(
            engine ->
                new Suggester(
                        project,
                        before,
                        workspace.staging(),
                        workspace.frontEnd().stop(),
                        engine::reader,
                        asked)
                    .suggest());
    String after = request.accept() == null ? before : result.project();
    ProjectFile.replace(project.folder(), before, after);
    long open =
        after
            .lines()
            .map(String::strip)
            .filter(
                line -> line.startsWith(YamlEditor.PROPOSAL) && !line.contains(" is required: "))
            .count();
    return new SuggestResult(result.tables(), !after.equals(before), open, result.toModel());
  }
}
