package dev.layover.restore;

import static dev.layover.text.Messages.count;

import dev.layover.mapping.Mapper;
import dev.layover.mapping.column.ColumnLayout;
import dev.layover.mapping.model.Mapping;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.restore.destination.DestinationGuard;
import dev.layover.restore.destination.Destinations;
import dev.layover.restore.order.TableGroup;
import dev.layover.restore.transform.ChunkProcessor;
import dev.layover.restore.transform.ProcessingContext;
import dev.layover.run.Problems;
import dev.layover.run.RefusedException;
import dev.layover.script.RunContext;
import dev.layover.spi.Capability;
import dev.layover.spi.Destination;
import dev.layover.sql.DatabaseErrors;
import dev.layover.sql.SqlFailure;
import dev.layover.staging.Staging;
import dev.layover.staging.ledger.PlaybookState;
import dev.layover.staging.table.RowWidth;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Messages;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Turns the table names that a command is given into mappings, checked against staging and the
 * destinations.
 */
public final class TableResolver {
  private final Project project;
  private final Staging staging;
  private final Destinations destinations;
  private final RunContext context;
  private final DestinationGuard guard;
  private final boolean holdsLock;

  /**
   * Creates a resolver. Only with {@code holdsLock} does it store the records of rows that were
   * linked by hand.
   */
  public TableResolver(
      Project project,
      Staging staging,
      Destinations destinations,
      RunContext context,
      DestinationGuard guard,
      boolean holdsLock) {
    this.project = project;
    this.staging = staging;
    this.destinations = destinations;
    this.context = context;
    this.guard = guard;
    this.holdsLock = holdsLock;
  }

  /**
   * Resolves the named tables, or for an empty list every staged table that has a destination.
   * Refuses a destination that the results in staging do not belong to.
   */
  public MappedTables forWriting(List<String> names) {
    return tables(mappings(names, true));
  }

  /**
   * Like {@link #forWriting}, but accepts a destination whose records are missing, so that the
   * caller can report them.
   */
  public MappedTables forVerifying(List<String> names) {
    return tables(mappings(names, false));
  }

  /** Refuses the destination tables and columns that do not exist. This needs no staged row. */
  public void requireKnownNames(List<TableSpec> specs) {
    Problems problems = new Problems();
    for (TableSpec spec : specs) {
      if (spec.destination() != null && !spec.isAttachmentTable()) {
        Destination destination = destinations.get(spec.destination());
        problems
            .attempt(() -> Mapper.destinationTable(spec, destination))
            .filter(table -> !destination.has(Capability.ANY_COLUMN))
            .ifPresent(
                table ->
                    problems.map(
                        spec.fields(), field -> ColumnLayout.writtenColumn(spec, field, table)));
      }
    }
    problems.throwIfAny();
  }

  /**
   * Checks that the staged rows may be sent, and stages the rows that lookups with "on_miss:
   * create" do not find.
   *
   * @throws RefusedException if the playbook has changed since it last ran, the project leaves a
   *     question open, or a row has no room for its result
   */
  public void prepareToSend(MappedTables tables) {
    List<Mapping> mappings = tables.mappings();
    PlaybookState.requireCurrent(project, staging.sql());
    Mapping.requireNoOpenQuestions(mappings);
    mappings.forEach(mapping -> RowWidth.requireRoomToSend(staging.sql(), mapping.staged()));
    for (Mapping mapping : mappings) {
      for (String statement : mapping.program().seeds()) {
        try {
          long rows = staging.sql().execute(statement);
          if (rows > 0) {
            context.log(
                "A lookup of "
                    + mapping.name()
                    + " adds "
                    + count(rows, "row")
                    + " to the staged table that it looks in.");
          }
        } catch (SqlFailure e) {
          throw DatabaseErrors.isTransient(e.reason())
              ? e
              : mapping
                  .spec()
                  .refuse(
                      "fields",
                      "has a lookup that cannot add the rows it misses: "
                          + DatabaseErrors.inFull(e.reason()));
        }
      }
    }
  }

  /**
   * Returns the mappings of all staged tables, or just {@code chosen} if another table cannot be
   * mapped yet.
   */
  public List<Mapping> allOr(List<Mapping> chosen) {
    List<String> staged =
        project.tables().stream()
            .filter(spec -> spec.destination() != null)
            .map(TableSpec::name)
            .filter(StagedTable.all(staging.sql())::containsKey)
            .toList();
    try {
      return staged.size() <= chosen.size() ? chosen : mappings(staged, false);
    } catch (RefusedException anotherTableIsNotReady) {
      return chosen;
    }
  }

  private MappedTables tables(List<Mapping> unordered) {
    List<TableGroup> groups = TableGroup.of(unordered);
    List<Mapping> mappings = groups.stream().flatMap(group -> group.tables().stream()).toList();
    return new MappedTables(
        groups,
        mappings,
        new ChunkProcessor(
            new ProcessingContext(project, staging, context, destinations::withRetry), mappings));
  }

  private List<Mapping> mappings(List<String> names, boolean guarded) {
    Set<String> staged = StagedTable.all(staging.sql()).keySet();
    List<TableSpec> specs = new ArrayList<>();
    List<String> unstaged = new ArrayList<>();
    for (TableSpec spec : project.select(names)) {
      // A table of attachments is selected with its owner, and is skipped if it has no
      // destination.
      boolean named =
          names.stream().anyMatch(name -> project.table(name).filter(spec::equals).isPresent());
      if (spec.destination() == null && named) {
        throw spec.refuse(
            "restore",
            "has no destination. Give it a \"to:\" and no \"restore: false\", and name a \"destination:\".");
      }
      if (spec.destination() != null && !named && !staged.contains(spec.name())) {
        unstaged.add(spec.name());
      } else if (spec.destination() != null) {
        specs.add(spec);
      }
    }
    if (specs.isEmpty()) {
      throw unstaged.isEmpty()
          ? new RefusedException(
              "No table in layover.yml has a destination.\nAdd one under \"connections:\", and name it with \"destination:\".")
          : RefusedException.nothingStaged();
    }
    if (!unstaged.isEmpty()) {
      context
          .progress()
          .note("Left out, as they have not been backed up: " + Messages.list(unstaged) + ".");
    }
    Mapper mapper = new Mapper(project, staging.sql(), context, destinations::get);
    if (guarded) {
      guard.check();
    }
    List<Mapping> mappings = mapper.mapAll(specs);
    Map<String, StagedTable> involved = new HashMap<>();
    for (Mapping mapping : mappings) {
      involved.put(mapping.name(), mapping.staged());
      mapping
          .references()
          .forEach(reference -> involved.put(reference.table().name(), reference.table()));
    }
    involved.values().forEach(table -> MergedRows.check(staging.sql(), table));
    if (holdsLock) {
      involved.values().forEach(new ManualLinks(project, staging.sql(), destinations)::observe);
    }
    return mappings;
  }
}
