package dev.layover.backup;

import static dev.layover.text.Words.count;
import static java.util.Objects.requireNonNull;

import dev.layover.connector.Connectors;
import dev.layover.connector.Extract;
import dev.layover.connector.Request;
import dev.layover.connector.Source;
import dev.layover.connector.Table;
import dev.layover.project.Project;
import dev.layover.project.Supply;
import dev.layover.project.TableSpec;
import dev.layover.run.Progress;
import dev.layover.staging.Shape;
import dev.layover.staging.StagedTable;
import dev.layover.text.Digest;
import dev.layover.text.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The project's sources, each opened when first needed, and what they have for its tables. */
final class Sources implements AutoCloseable {
  /** PostgreSQL takes 1,600, and Layover and the DBA need some. */
  private static final int MOST_COLUMNS = 1_500;

  private final Project project;
  private final Connectors connectors;
  private final Progress progress;
  private final Map<String, Source> open = new HashMap<>();

  Sources(Project project, Connectors connectors, Progress progress) {
    this.project = project;
    this.connectors = connectors;
    this.progress = progress;
  }

  /** One job for each of the table's sources. Their columns have the same staged names. */
  List<Job> jobs(TableSpec spec, @Nullable StagedTable staged) {
    List<String> names = List.copyOf(spec.supply().sources().keySet());
    if (names.isEmpty()) {
      throw spec.refuse(
          "source", "has no source. Add \"source: CONNECTION\" to it or at the top of the file.");
    }
    List<String> earlier = staged == null ? names : staged.shape().sources();
    boolean single = names.size() == 1 && earlier.size() == 1;
    for (String name : single ? List.<String>of() : earlier) {
      if (!project.connections().containsKey(name) && !earlier.containsAll(names)) {
        throw spec.refuse(
            "source",
            "has rows from the connection \""
                + name
                + "\", which layover.yml no longer has. Give the connection that name again, so that its rows are not staged twice.");
      }
    }
    List<Job> jobs = new ArrayList<>();
    Shape known = staged == null ? Shape.empty("") : staged.shape();
    for (String name : names) {
      // A table's only source stays the same source under another name, as when a copy stood in for
      // it.
      Job job =
          job(
              spec,
              name,
              single ? earlier.get(0) : name,
              known,
              staged == null ? Set.of() : staged.columns().keySet());
      known = known.with(job.shape());
      jobs.add(job);
    }
    if (known.columns().size() > MOST_COLUMNS) {
      throw spec.refuse(
          "from",
          "has "
              + count(known.columns().size(), "column")
              + ", and staging takes "
              + Words.number(MOST_COLUMNS)
              + ". Split it into two tables.");
    }
    return jobs;
  }

  @Override
  public void close() {
    open.values().forEach(Source::close);
  }

  private Job job(TableSpec spec, String name, String label, Shape known, Set<String> taken) {
    Source source = open.computeIfAbsent(name, this::connect);
    Supply supply = spec.supply();
    Request request =
        new Request(
            supply.filter(),
            supply.limit(),
            project.chunkRows(),
            project.chunkBytes(),
            requireNonNull(supply.sources().get(name)));
    String query = spec.query();
    Table table =
        query != null
            ? null
            : source
                .find(spec.from())
                .orElseThrow(
                    () ->
                        spec.refuse(
                            "from",
                            "comes from \""
                                + spec.from()
                                + "\", but \""
                                + name
                                + "\" has no such table. "
                                + Words.suggest(spec.from(), source.catalog().names())));
    Extract extract =
        Job.reading(
            spec,
            name,
            () ->
                table != null
                    ? source.extract(table, request)
                    : source.extract(requireNonNull(query), request));
    Shape shape =
        Shape.of(label, extract.origin(), table, extract.columns(), known.columns(), taken);
    String place = Words.withoutPasswords(project.endpoint(name).url());
    List<String> columns =
        shape.columns().stream()
            .map(part -> part.name() + " " + part.sourceName() + " " + part.type())
            .toList();
    String fingerprint =
        Digest.of(
            String.valueOf(
                Arrays.asList(
                    place,
                    shape.sourceTable(),
                    query,
                    columns,
                    shape.key(),
                    supply,
                    extract.version())));
    return new Job(
        spec, name, shape, extract, fingerprint, table == null ? "" : source.address(table));
  }

  private Source connect(String name) {
    Source source = connectors.source(project.endpoint(name));
    source.notes().forEach(progress::note);
    return source;
  }
}
