package dev.layover.backup.read;

import static dev.layover.text.Messages.count;
import static java.util.Objects.requireNonNull;

import dev.layover.project.ModelSpec;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.run.UserChannel;
import dev.layover.spi.Extract;
import dev.layover.spi.ExtractRequest;
import dev.layover.spi.TextOrigin;
import dev.layover.spi.filter.Filter;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Table;
import dev.layover.staging.table.SourceSchema;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Digest;
import dev.layover.text.Messages;
import dev.layover.text.Names;
import dev.layover.text.UrlSecrets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Creates the jobs that read a table, and chooses the staged names of their columns. */
record ReadJobs(
    Project project, Sources sources, Extracts extracts, UserChannel user, int threads) {
  /** PostgreSQL allows 1,600 columns, and Layover and the DBA need some of them. */
  private static final int MAX_COLUMNS = 1_500;

  /**
   * Returns a job for each source that gives its rows packed. These jobs must finish before {@link
   * #of} is called.
   */
  List<ReadJob> packed(TableSpec spec) {
    return spec.extract().sources().keySet().stream()
        .filter(
            name ->
                sources.source(name).hasUnknownColumns()
                    && (!spec.isAttachmentTable() || requireNonNull(spec.attachments()).isInRows()))
        .map(
            name -> {
              Extract extract = extracts.rawRows(spec, name);
              return job(
                  spec,
                  name,
                  null,
                  SourceSchema.of(
                      name, TextOrigin.API, null, extract.columns(), List.of(), List.of()),
                  extract,
                  true);
            })
        .toList();
  }

  /**
   * Returns one job for each of the table's sources. A column has the same staged name in all of
   * them.
   */
  List<ReadJob> of(TableSpec spec, @Nullable StagedTable staged) {
    List<String> names = List.copyOf(spec.extract().sources().keySet());
    if (names.isEmpty()) {
      throw spec.refuse(
          "source", "has no source. Add \"source: CONNECTION\" to it or at the top of the file.");
    }
    List<String> earlier = staged == null ? names : staged.schema().sources();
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
    if (staged != null
        && spec.model() != null
        && staged.schema().column(ModelSpec.EXTRA).isEmpty()) {
      throw spec.refuse(
          "from",
          "was staged with its source's own columns, and the model has a table of that name. To keep it as it is, give it its \"key:\".");
    }
    List<ReadJob> jobs = new ArrayList<>();
    // A model's table has other columns than its source, so its staged names are not reused.
    boolean fresh = staged == null || spec.model() != null;
    SourceSchema namedSoFar = staged == null || fresh ? SourceSchema.empty("") : staged.schema();
    for (String name : names) {
      // A table's only source keeps its first name in staging even if the connection changes, as
      // when a copy was used for rehearsals.
      ReadJob job =
          job(
              spec,
              name,
              single ? earlier.get(0) : name,
              namedSoFar,
              staged == null || fresh ? Set.of() : staged.columns().keySet());
      namedSoFar = namedSoFar.with(job.schema());
      jobs.add(job);
    }
    if (namedSoFar.columns().size() > MAX_COLUMNS) {
      throw spec.refuse(
          "from",
          "has "
              + count(namedSoFar.columns().size(), "column")
              + ", and staging takes "
              + Messages.number(MAX_COLUMNS)
              + ". Split it into two tables.");
    }
    return jobs;
  }

  /**
   * Returns a job that reads a database table's keys under a filter. It also reads the columns that
   * the filter and the table's own key need.
   */
  ReadJob keys(ReadJob rows, List<SourceSchema.SourceColumn> key, @Nullable Filter filter) {
    Table table = requireNonNull(sources.table(rows.spec(), rows.source()));
    Set<String> needed = new HashSet<>(table.key());
    key.forEach(sourceColumn -> needed.add(sourceColumn.sourceName()));
    Stream.ofNullable(filter)
        .flatMap(Filter::fields)
        .forEach(field -> Names.find(field, table.columnNames()).ifPresent(needed::add));
    List<Column> columns =
        table.columns().stream().filter(column -> needed.contains(column.name())).toList();
    ExtractRequest request =
        new ExtractRequest(
            filter,
            ExtractRequest.ALL,
            project.chunkRows(),
            project.chunkBytes(),
            requireNonNull(rows.spec().extract().sources().get(rows.source())),
            threads,
            null);
    Extract extract =
        ReadJob.explainingFailures(
            rows.spec(),
            rows.source(),
            () ->
                sources
                    .source(rows.source())
                    .extract(
                        table.having(columns.isEmpty() ? table.columns().subList(0, 1) : columns),
                        extracts.inUtc(request, rows.spec(), rows.source(), table)));
    return new ReadJob(
        rows.spec(),
        rows.source(),
        SourceSchema.of(
            rows.schema().source(),
            TextOrigin.DATABASE,
            null,
            extract.columns(),
            rows.schema().columns(),
            List.of()),
        extract,
        rows.zones(),
        "",
        "",
        false,
        false);
  }

  private ReadJob job(
      TableSpec spec, String name, String label, SourceSchema namedSoFar, Set<String> taken) {
    Extract extract = extracts.of(spec, name);
    Table table = spec.isAttachmentTable() ? null : sources.table(spec, name);
    if (table != null && sources.source(name).hasUnknownColumns()) {
      table = table.asRead(extract.columns());
    }
    if (table != null
        && spec.destination() != null
        && spec.order().isEmpty()
        && !sources.source(name).order(table).isEmpty()) {
      user.notes()
          .accept(
              spec.name()
                  + " will be restored in the order of its ids, which means nothing. Give it \"order: "
                  + sources.source(name).order(table)
                  + "\".");
    }
    return job(
        spec,
        name,
        table,
        SourceSchema.of(
            label, extract.origin(), table, extract.columns(), namedSoFar.columns(), taken),
        extract,
        false);
  }

  private ReadJob job(
      TableSpec spec,
      String name,
      @Nullable Table table,
      SourceSchema schema,
      Extract extract,
      boolean isPacked) {
    String url = UrlSecrets.withoutCredentials(project.endpoint(name).url());
    List<String> columns =
        schema.columns().stream()
            .map(
                sourceColumn ->
                    sourceColumn.name()
                        + " "
                        + sourceColumn.sourceName()
                        + " "
                        + sourceColumn.type())
            .toList();
    String fingerprint =
        Digest.of(
            String.valueOf(
                Arrays.asList(
                    url,
                    schema.sourceTable(),
                    spec.forSource(name).from(),
                    spec.forSource(name).query(),
                    columns,
                    schema.key(),
                    spec.extract(),
                    extract.version())));
    return new ReadJob(
        spec,
        name,
        schema,
        extract,
        extracts.zones(spec, name),
        fingerprint,
        table == null ? "" : sources.source(name).address(table),
        table != null && sources.source(name).neverReusesKeys(table),
        isPacked);
  }
}
