package dev.layover.backup;

import dev.layover.connector.Connectors;
import dev.layover.project.Model;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.run.Audience;
import dev.layover.run.Progress;
import dev.layover.run.StopSignal;
import dev.layover.staging.StagedTable;
import dev.layover.staging.Staging;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Reads tables into intakes, in rounds: a table that is read parent by parent waits for its parent.
 */
final class Harvest {
  private final Project project;
  private final Staging staging;
  private final Progress progress;
  private final StopSignal stop;
  private final Map<String, StagedTable> staged;
  private final boolean resumable;
  private final int threads;
  private boolean saidResuming;

  Harvest(
      Project project,
      Staging staging,
      Progress progress,
      StopSignal stop,
      boolean resumable,
      int threads) {
    this.project = project;
    this.staging = staging;
    this.progress = progress;
    this.stop = stop;
    this.resumable = resumable;
    this.threads = threads;
    staged = StagedTable.all(staging.sql());
  }

  /** Adds each table's intakes, one for each of its sources, as soon as they are open. */
  void read(Connectors connectors, List<TableSpec> tables, List<List<Intake>> intakes) {
    try (Gathered gathered = new Gathered(staging, tables, staged, intakes);
        Sources sources =
            new Sources(
                project, connectors, new Audience(progress::note, stop), gathered, threads)) {
      List<TableSpec> waiting = new ArrayList<>(tables.stream().filter(TableSpec::isRead).toList());
      Map<String, String> parents = new HashMap<>();
      waiting.forEach(
          spec ->
              sources.parentOf(spec).ifPresent(parent -> parents.put(spec.name(), parent.name())));
      while (!waiting.isEmpty()) {
        Set<String> unread = waiting.stream().map(TableSpec::name).collect(Collectors.toSet());
        List<TableSpec> round =
            waiting.stream().filter(spec -> !unread.contains(parents.get(spec.name()))).toList();
        if (round.isEmpty()) {
          throw waiting
              .get(0)
              .refuse(
                  "references",
                  "is read parent by parent, and its parents lead back to it. Check its \"references:\".");
        }
        List<Intake> packed =
            round.stream().flatMap(spec -> sources.packed(spec).stream()).toList().stream()
                .map(job -> Intake.open(staging.sql(), job, resumable, false))
                .toList();
        fetch(packed);
        gathered.addPacked(packed);
        List<List<Job>> jobs = round.stream().map(spec -> jobs(sources, spec)).toList();
        int first = intakes.size();
        jobs.forEach(
            own ->
                intakes.add(
                    own.stream()
                        .map(
                            job ->
                                Intake.open(
                                    staging.sql(),
                                    job,
                                    resumable,
                                    !staged.containsKey(job.spec().name())))
                        .toList()));
        fetch(intakes.stream().skip(first).flatMap(List::stream).toList());
        waiting.removeAll(round);
      }
      List<String> order = tables.stream().map(TableSpec::name).toList();
      intakes.sort(Comparator.comparing(own -> order.indexOf(own.get(0).job.spec().name())));
    }
  }

  private List<Job> jobs(Sources sources, TableSpec spec) {
    List<Job> jobs = sources.jobs(spec, staged.get(spec.name()));
    if (spec.model() != null) {
      jobs.forEach(job -> Modelling.sourceOf(spec.at(job.source()), job.shape(), Model.KEY));
      return jobs;
    }
    // A mistake should not wait for the end of a long read.
    jobs.forEach(job -> Arrival.key(spec, job.shape(), staged.get(spec.name())));
    return jobs;
  }

  /** Whether it will be staged just as it is. */
  private boolean becomesOriginal(Intake intake) {
    TableSpec spec = intake.job.spec();
    return !staged.containsKey(spec.name())
        && spec.model() == null
        && spec.supply().sources().size() == 1
        && !intake.job.isPacked()
        && !Arrival.isUnfiltered(intake);
  }

  private void fetch(List<Intake> intakes) {
    if (intakes.isEmpty()) {
      return;
    }
    Optional<String> since =
        intakes.stream()
            .flatMap(intake -> intake.resumedFrom().stream())
            .min(Comparator.naturalOrder());
    if (since.isPresent() && !saidResuming) {
      saidResuming = true;
      progress.note(
          "Resuming the backup of "
              + since.get()
              + ". Rows that it read are not read again: if the source has changed since, run layover backup once more.");
    }
    try {
      Fetch.all(project, staging, progress, stop, intakes, this::becomesOriginal, threads);
    } finally {
      intakes.forEach(intake -> intake.job.notes().forEach(progress::note));
    }
  }
}
