package dev.layover.backup;

import static dev.layover.text.Words.count;
import static java.util.Objects.requireNonNull;

import dev.layover.connector.Column;
import dev.layover.connector.Connectors;
import dev.layover.connector.Extract;
import dev.layover.connector.Filter;
import dev.layover.connector.Origin;
import dev.layover.connector.Parents;
import dev.layover.connector.Request;
import dev.layover.connector.Source;
import dev.layover.connector.Table;
import dev.layover.project.Attachments;
import dev.layover.project.Project;
import dev.layover.project.Supply;
import dev.layover.project.TableSpec;
import dev.layover.run.Audience;
import dev.layover.staging.Shape;
import dev.layover.staging.StagedTable;
import dev.layover.text.Digest;
import dev.layover.text.Names;
import dev.layover.text.UrlSecrets;
import dev.layover.text.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The project's sources, each opened when first needed, and what they have for its tables. */
final class Sources implements AutoCloseable {
  /** PostgreSQL takes 1,600, and Layover and the DBA need some. */
  private static final int MOST_COLUMNS = 1_500;

  private final Project project;
  private final Connectors connectors;
  private final Audience audience;
  private final Gathered gathered;
  private final FileRows.Handling handling;
  private final int threads;
  private final Map<String, Source> open = new HashMap<>();

  Sources(
      Project project,
      Connectors connectors,
      Audience audience,
      Gathered gathered,
      FileRows.Handling files,
      int threads) {
    this.handling = files;
    this.project = project;
    this.connectors = connectors;
    this.audience = audience;
    this.gathered = gathered;
    this.threads = threads;
  }

  /** The table that has to be read before this one can be. */
  Optional<TableSpec> parentOf(TableSpec spec) {
    if (spec.isOfFiles()) {
      return project.table(requireNonNull(spec.attachments()).owner());
    }
    return spec.supply().sources().keySet().stream()
        .flatMap(name -> scope(spec, name).stream())
        .findFirst()
        .flatMap(reference -> project.table(reference.table()));
  }

  /** Once a table has been read: what its sources have of it and would not give. */
  List<String> withheld(TableSpec spec) {
    TableSpec owner =
        spec.isOfFiles() && !requireNonNull(spec.attachments()).isInRows()
            ? parentOf(spec).orElseThrow()
            : spec;
    return spec.supply().sources().keySet().stream()
        .flatMap(
            name ->
                Stream.ofNullable(table(owner, name))
                    .flatMap(table -> source(name).withheld(table, !owner.equals(spec)).stream()))
        .toList();
  }

  /** The jobs whose rows {@link #jobs} needs, for the sources that give them packed. */
  List<Job> packed(TableSpec spec) {
    return spec.supply().sources().keySet().stream()
        .filter(
            name ->
                source(name).isPacked()
                    && (!spec.isOfFiles() || requireNonNull(spec.attachments()).isInRows()))
        .map(
            name -> {
              Extract extract = asGiven(spec, name);
              return job(
                  spec,
                  name,
                  null,
                  Shape.of(name, Origin.API, null, extract.columns(), List.of(), List.of()),
                  extract,
                  true);
            })
        .toList();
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
    // A model's table has other columns than its source.
    boolean fresh = staged == null || spec.model() != null;
    Shape known = staged == null || fresh ? Shape.empty("") : staged.shape();
    for (String name : names) {
      // A table's only source stays the same source under another name, as when a copy stood in for
      // it.
      Job job =
          job(
              spec,
              name,
              single ? earlier.get(0) : name,
              known,
              staged == null || fresh ? Set.of() : staged.columns().keySet());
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

  /**
   * A job for the rows of a database table under a filter, with little more than the given columns.
   */
  Job keys(Job rows, List<Shape.Part> key, @Nullable Filter filter) {
    Table table = requireNonNull(table(rows.spec(), rows.source()));
    Set<String> needed = new HashSet<>(table.key());
    key.forEach(part -> needed.add(part.sourceName()));
    Stream.ofNullable(filter)
        .flatMap(Filter::fields)
        .forEach(field -> Names.find(field, table.columnNames()).ifPresent(needed::add));
    List<Column> columns =
        table.columns().stream().filter(column -> needed.contains(column.name())).toList();
    Request request =
        new Request(
            filter,
            Request.ALL,
            project.chunkRows(),
            project.chunkBytes(),
            requireNonNull(rows.spec().supply().sources().get(rows.source())),
            threads,
            null);
    Extract extract =
        Job.reading(
            rows.spec(),
            rows.source(),
            () ->
                source(rows.source())
                    .extract(
                        table.having(columns.isEmpty() ? table.columns().subList(0, 1) : columns),
                        request));
    return new Job(
        rows.spec(),
        rows.source(),
        Shape.of(
            rows.shape().source(),
            Origin.DATABASE,
            null,
            extract.columns(),
            rows.shape().columns(),
            List.of()),
        extract,
        "",
        "",
        false,
        false);
  }

  /** The sources that have been opened, by their connections' names. */
  Map<String, Source> opened() {
    return open;
  }

  @Override
  public void close() {
    open.values().forEach(Source::close);
  }

  private Job job(TableSpec spec, String name, String label, Shape known, Set<String> taken) {
    Extract extract = spec.isOfFiles() ? files(spec, name) : rows(spec, name);
    Table table = spec.isOfFiles() ? null : table(spec, name);
    if (table != null && source(name).isPacked()) {
      table = table.asRead(extract.columns());
    }
    if (table != null
        && spec.destination() != null
        && spec.order().isEmpty()
        && !source(name).order(table).isEmpty()) {
      audience
          .notes()
          .accept(
              spec.name()
                  + " will be restored in the order of its ids, which means nothing. Give it \"order: "
                  + source(name).order(table)
                  + "\".");
    }
    return job(
        spec,
        name,
        table,
        Shape.of(label, extract.origin(), table, extract.columns(), known.columns(), taken),
        extract,
        false);
  }

  private Extract rows(TableSpec spec, String name) {
    if (!source(name).isPacked()) {
      return asGiven(spec, name);
    }
    Intake packed = gathered.packed(spec, name);
    Extract plain =
        Job.reading(
            spec,
            name,
            () ->
                source(name)
                    .unpack(
                        requireNonNull(table(spec, name)),
                        request(spec, name, null),
                        gathered.rowsOf(packed)));
    return new Extract(
        plain.columns(),
        plain.estimatedRows(),
        false,
        packed.relation(),
        plain.rows(),
        plain.findings());
  }

  private Extract asGiven(TableSpec spec, String name) {
    Source source = source(name);
    Table table = table(spec, name);
    Parents parents =
        scope(spec, name)
            .map(
                reference -> {
                  List<String> columns = source.readBy(requireNonNull(table));
                  return gathered.parents(
                      spec,
                      project.table(reference.table()).orElseThrow(),
                      name,
                      columns.subList(0, columns.size() - 1),
                      reference.referred());
                })
            .orElse(null);
    Request request = request(spec, name, parents);
    return Job.reading(
        spec,
        name,
        () ->
            table != null
                ? source.extract(table, request)
                : source.extract(requireNonNull(spec.at(name).query()), request));
  }

  private Extract files(TableSpec spec, String name) {
    Attachments files = requireNonNull(spec.attachments());
    TableSpec owner = project.table(files.owner()).orElseThrow();
    FileRows rows =
        new FileRows(
            project,
            files,
            gathered.parents(
                spec, owner, name, Stream.ofNullable(files.from().get("by")).toList(), List.of()),
            audience,
            handling,
            threads);
    if (files.isInRows()) {
      return rows.listed(
          spec,
          rows(spec, name),
          Optional.ofNullable(table(spec, name))
              .filter(table -> !source(name).isPacked())
              .map(Table::key)
              .orElse(List.of()));
    }
    return files.from().isEmpty() ? rows.own(source(name), table(owner, name)) : rows.tree();
  }

  private Request request(TableSpec spec, String name, @Nullable Parents parents) {
    Supply supply = spec.supply();
    return new Request(
        supply.filter(),
        supply.limit(),
        project.chunkRows(),
        project.chunkBytes(),
        requireNonNull(supply.sources().get(name)),
        threads,
        parents);
  }

  /** Null for a query. A column that holds the records' files is left to the table of those. */
  private @Nullable Table table(TableSpec whole, String name) {
    TableSpec spec = whole.at(name);
    if (spec.query() != null) {
      return null;
    }
    Source source = source(name);
    Table table =
        source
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
    Attachments files = spec.attachments();
    List<Column> held =
        files == null || spec.isOfFiles()
            ? List.of()
            : files.ownColumns("blob", "base64").stream()
                .flatMap(column -> Names.find(column, table.columns(), Column::name).stream())
                .toList();
    return held.isEmpty()
        ? table
        : table.having(table.columns().stream().filter(column -> !held.contains(column)).toList());
  }

  /**
   * For a table that is read parent by parent, its reference to them: the project's, or else the
   * source's.
   */
  private Optional<TableSpec.Reference> scope(TableSpec spec, String name) {
    Table table = table(spec, name);
    List<String> columns = table == null ? List.of() : source(name).readBy(table);
    if (table == null || columns.isEmpty()) {
      return Optional.empty();
    }
    String column = columns.get(columns.size() - 1);
    List<String> homes =
        table.foreignKeys().stream()
            .filter(key -> key.columns().equals(List.of(column)))
            .map(Table.ForeignKey::table)
            .toList();
    return Optional.of(
        spec.references().stream()
            .filter(
                reference ->
                    !reference.table().equals(TableSpec.NONE)
                        && Names.find(column, reference.columns()).isPresent())
            .findFirst()
            .or(
                () ->
                    project.tables().stream()
                        .filter(
                            other ->
                                !other.isOfFiles()
                                    && other.at(name).query() == null
                                    && other.supply().sources().containsKey(name)
                                    && !homes.isEmpty()
                                    && source(name)
                                        .find(other.at(name).from())
                                        .filter(found -> homes.contains(found.fullName()))
                                        .isPresent())
                        .map(
                            other ->
                                new TableSpec.Reference(
                                    spec.place(), List.of(column), other.name(), List.of(), null))
                        .findFirst())
            .orElseThrow(
                () ->
                    spec.refuse(
                        "from",
                        "is read for each "
                            + column
                            + ". Add the table of those to the project, and name it: \"references: {"
                            + column
                            + ": TABLE}\".")));
  }

  private Job job(
      TableSpec spec,
      String name,
      @Nullable Table table,
      Shape shape,
      Extract extract,
      boolean isPacked) {
    String place = UrlSecrets.withoutCredentials(project.endpoint(name).url());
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
                    spec.at(name).from(),
                    spec.at(name).query(),
                    columns,
                    shape.key(),
                    spec.supply(),
                    extract.version())));
    return new Job(
        spec,
        name,
        shape,
        extract,
        fingerprint,
        table == null ? "" : source(name).address(table),
        table != null && source(name).neverReusesKeys(table),
        isPacked);
  }

  Source source(String name) {
    return open.computeIfAbsent(name, this::connect);
  }

  private Source connect(String name) {
    Source source = connectors.source(project.endpoint(name).before(audience));
    source.notes().forEach(audience.notes());
    return source;
  }
}
