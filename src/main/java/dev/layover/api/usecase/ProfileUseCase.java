package dev.layover.api.usecase;

import static java.util.Objects.requireNonNull;

import dev.layover.api.result.Listings;
import dev.layover.profile.DuplicateFinder;
import dev.layover.profile.Profile;
import dev.layover.profile.ProfileFiles;
import dev.layover.profile.Profiler;
import dev.layover.review.SensitiveColumns;
import dev.layover.staging.table.StagedTable;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Describes the staged data, and finds its duplicates. */
public record ProfileUseCase(Workspace workspace) {
  public Profile profile(List<String> tables, @Nullable Path file) {
    Optional.ofNullable(file).ifPresent(ProfileFiles::requireKnownKind);
    Profile profile =
        new Profiler(workspace.project(), workspace.staging(), workspace.frontEnd().stop())
            .profile(workspace.stagedSpecs(tables));
    Optional.ofNullable(file).ifPresent(path -> ProfileFiles.write(profile, path));
    return profile;
  }

  public Listings.DuplicateGroups duplicates(List<String> tables, List<String> by) {
    Map<String, StagedTable> staged = workspace.staged();
    Map<String, Set<String>> sensitive = SensitiveColumns.of(workspace.project(), staged);
    DuplicateFinder finder = new DuplicateFinder(workspace.project(), workspace.sql(), staged);
    return new Listings.DuplicateGroups(
        workspace.specsForColumns(tables, by).stream()
            .flatMap(spec -> finder.find(requireNonNull(staged.get(spec.name())), by).stream())
            .map(group -> group.masking(sensitive.getOrDefault(group.table(), Set.of())))
            .toList());
  }
}
