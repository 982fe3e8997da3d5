package dev.layover.review;

import static java.util.Objects.requireNonNull;

import dev.layover.postgres.Sql;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.staging.Census;
import dev.layover.staging.StagedTable;
import dev.layover.staging.State;
import dev.layover.staging.Verification;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that the sign-off report shows, with nothing in it that it may not. Every list is cut, so its
 * size does not grow with the rows.
 */
public record Report(
    String project,
    String madeAt,
    Verdict verdict,
    List<Table> tables,
    Diagram diagram,
    Some<Cause> errors,
    Some<Exclusion> exclusions,
    List<Verification.Stored> verifications,
    Some<RunStory> runs,
    Map<String, String> checksums,
    List<String> notes) {
  public static final int MOST_CAUSES = 100;
  private static final int MOST_RUNS = 100;

  /** The first of a list, and how many more it has. */
  public record Some<T>(List<T> shown, long more) {}

  /** A table's rows by state. They add up to those read and those added in staging. */
  public record Table(
      String name, @Nullable String destination, long read, long added, Map<String, Long> states) {}

  /** The rows that went wrong for one cause; {@code blocks} is null where it is not known. */
  public record Cause(
      String table,
      String state,
      String code,
      String cause,
      long rows,
      @Nullable Long blocks,
      String exampleKey,
      @Nullable String example) {}

  /** The rows that were left out for one reason. */
  public record Exclusion(String table, String state, String reason, long rows) {}

  /**
   * What only the mappings can say: the references, how many rows each of the first causes blocks,
   * and how many wait for a tweak.
   */
  public record Relations(List<Diagram.Link> links, List<Long> blocks, long unsent) {}

  /**
   * The caller holds one snapshot. {@code relate} gives nothing if the destination's catalogue
   * cannot be had.
   */
  public static Report of(
      Project project,
      Sql sql,
      Map<String, String> checksums,
      Function<List<ErrorGroup>, Optional<Relations>> relate) {
    Map<String, StagedTable> staged = StagedTable.all(sql);
    Discretion discretion = new Discretion(project, sql, staged);
    Map<String, TableSpec> specs = new LinkedHashMap<>();
    project.tables().forEach(spec -> specs.put(spec.name(), spec));
    List<Census> counted =
        Stream.concat(specs.keySet().stream(), staged.keySet().stream())
            .distinct()
            .filter(staged::containsKey)
            .map(name -> Census.of(sql, requireNonNull(staged.get(name))))
            .toList();
    Function<Census, Optional<TableSpec>> restored =
        census ->
            Optional.ofNullable(specs.get(census.table().name()))
                .filter(spec -> spec.destination() != null);
    Map<String, Verification.Stored> verified = Verification.all(sql);
    List<ErrorGroup> groups = ErrorGroup.of(sql, staged.values());
    List<ErrorGroup> shown = groups.stream().limit(MOST_CAUSES).toList();
    discretion.learn(shown.stream().map(ErrorGroup::cause));
    Optional<Relations> relations = relate.apply(shown);
    Map<String, Long> rows = new LinkedHashMap<>();
    counted.forEach(census -> rows.put(census.table().name(), census.rows()));
    List<RunRecord> runs = RunRecord.all(sql);
    List<String> notes = new ArrayList<>();
    if (discretion.hidesSomething()) {
      notes.add(
          "Sensitive values are shown as "
              + Discretion.MASK
              + ", and messages that might quote one are left out.");
    }
    if (relations.isEmpty()) {
      notes.add(
          "The destination's catalogue could not be read, so references, what each error blocks and edits that wait for a tweak are not shown.");
    }
    return new Report(
        String.valueOf(project.folder().toAbsolutePath().normalize().getFileName()),
        sql.text("select to_char(now() at time zone 'UTC', 'YYYY-MM-DD HH24:MI \"UTC\"')")
            .orElseThrow(),
        Verdict.of(
            new Status(
                counted.stream().filter(census -> restored.apply(census).isPresent()).toList()),
            specs.values().stream()
                .filter(spec -> spec.destination() != null && !staged.containsKey(spec.name()))
                .map(TableSpec::name)
                .toList(),
            relations.map(Relations::unsent).orElse(0L),
            verified),
        counted.stream()
            .filter(census -> restored.apply(census).isPresent() || census.rows() > 0)
            .map(census -> table(census, restored.apply(census).map(TableSpec::to).orElse(null)))
            .toList(),
        Diagram.of(
            only(rows, counted.stream().filter(census -> restored.apply(census).isPresent())),
            relations.map(Relations::links).orElse(List.of())),
        new Some<>(
            IntStream.range(0, shown.size())
                .mapToObj(
                    i ->
                        error(
                            shown.get(i),
                            requireNonNull(staged.get(shown.get(i).table())),
                            relations.map(each -> each.blocks().get(i)).orElse(null),
                            discretion))
                .toList(),
            groups.size() - shown.size()),
        Exclusions.of(sql, staged.values(), discretion),
        rows.keySet().stream()
            .filter(verified::containsKey)
            .map(name -> requireNonNull(verified.get(name)))
            .map(
                each ->
                    new Verification.Stored(discretion.of(each.found()), each.at(), each.isStale()))
            .toList(),
        new Some<>(
            runs.stream()
                .skip(Math.max(0, runs.size() - MOST_RUNS))
                .map(run -> RunStory.of(project, sql, run, discretion))
                .toList(),
            Math.max(0, runs.size() - MOST_RUNS)),
        checksums,
        notes);
  }

  private static Map<String, Long> only(Map<String, Long> rows, Stream<Census> tables) {
    Map<String, Long> some = new LinkedHashMap<>();
    tables.forEach(
        census -> some.put(census.table().name(), requireNonNull(rows.get(census.table().name()))));
    return some;
  }

  private static Table table(Census census, @Nullable String destination) {
    Map<String, Long> states = new LinkedHashMap<>();
    Arrays.stream(State.values())
        .filter(state -> census.rows(state) > 0)
        .forEach(
            state ->
                states.put(
                    state == State.PENDING && destination == null ? "staged only" : state.word(),
                    census.rows(state)));
    return new Table(
        census.table().name(), destination, census.table().rowsRead(), census.added(), states);
  }

  private static Cause error(
      ErrorGroup group, StagedTable table, @Nullable Long blocks, Discretion discretion) {
    return new Cause(
        group.table(),
        group.state().word(),
        discretion.plain(group.code()),
        discretion.cause(table, group),
        group.rows(),
        blocks,
        discretion.key(table, group.exampleRow()),
        group.example().equals(group.cause()) ? null : discretion.message(group.example()));
  }
}
