package dev.layover.restore;

import static java.util.Objects.requireNonNull;

import dev.layover.connector.Codes;
import dev.layover.connector.Held;
import dev.layover.connector.Rejection;
import dev.layover.mapping.Mapping;
import dev.layover.postgres.Sql;
import dev.layover.restore.plan.Plan;
import dev.layover.restore.plan.Selection;
import dev.layover.run.RefusedException;
import dev.layover.staging.Conflicts;
import dev.layover.staging.Echo;
import dev.layover.staging.Entry;
import dev.layover.staging.Journal;
import dev.layover.staging.Run;
import dev.layover.staging.StagedTable;
import dev.layover.staging.Verb;
import dev.layover.text.Json;
import dev.layover.text.Template;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Takes one run back, by its journal entries, last first: children go before their parents, and
 * links before either.
 */
public final class Undo {
  /** What is to be done to one table, as far as staging can tell. */
  public record Planned(String table, long delete, long putBack, long release) {}

  /** {@code later} is what other runs have done to these rows since, and have not had undone. */
  private static final String ENTRY =
      """
      with entry as (select * from layover.journal where id = {entry}),
      done as (select v.row_id from layover.journal t, unnest(t.row_ids, t.verbs) v(row_id, verb) where t.undoes = {entry} and t.state = 'recorded' and v.verb not in ('left', 'detached')
               union all
               select v.row_id from layover.journal t, unnest(t.row_ids, t.verbs) v(row_id, verb)
               where t.id = any ('{overlapping}'::bigint[]) and t.id > {entry} and t.action = 'delete' and v.verb = 'deleted'),
      unlinked as (
        select v.row_id from entry j, layover.journal c, unnest(c.row_ids) v(row_id)
        where j.tally -> 'linked' is not null and c.run_id = j.run_id and c.table_id = j.table_id and c.tally -> 'unlinked' is not null and c.id = any ('{overlapping}'::bigint[])),
      staged as materialized (
        select row_id, result_id, result_entry, status_referencecode from {stage} where row_id = any ((select row_ids from entry)::bigint[])
        union all select row_id, (data ->> 'result_id'), (data ->> 'result_entry')::bigint, null from layover.deleted_row d
        where table_id = {id} and row_id = any ((select row_ids from entry)::bigint[]) and not exists (select from {stage} s where s.row_id = d.row_id)),
      since as (
        select l.id, l.run_id, l.action, l.undoes, v.* from layover.journal l, unnest(l.row_ids, l.verbs, l.result_ids, l.held, l.before) v(row_id, verb, result_id, held, before)
        where (l.id = any ('{overlapping}'::bigint[] || array(select distinct result_entry from staged))
          or l.undoes = any ('{overlapping}'::bigint[])) and l.id > {entry} and l.state = 'recorded'
        and v.held is not null and v.row_id in (select row_id from staged where result_entry > {entry})),
      later as (
        select row_id, max(run_id) as run_id, bool_or(action = 'create') as made_again from since a
        where action in ('create', 'update') and (action = 'create' or before is not null)
          and run_id not in (select id from layover.run where undoes is not null) and not exists (select from since b where b.undoes = a.id and b.row_id = a.row_id) group by 1)
      select u.row_id, u.before, coalesce(u.disputes, '[]') as disputes,
             case when u.verb = 'linked' and u.row_id in (select row_id from unlinked) then 'detached' else u.verb end as verb, coalesce(u.after, u.held, '') as after, u.sent, u.overwritten,
             coalesce(c.result_id, u.result_id) as result_id, coalesce(c.held, u.held) as held,
             case when not l.made_again or s.result_id = u.result_id then l.run_id end as later_run
      from entry j cross join unnest(j.row_ids, j.verbs, j.result_ids, j.held, j.before, j.after, j.sent, j.overwritten, j.disputes) with ordinality u(row_id, verb, result_id, held, before, after, sent, overwritten, disputes, n)
        left join staged s on s.row_id = u.row_id left join later l on l.row_id = u.row_id
        left join since c on c.id = s.result_entry and c.row_id = u.row_id and l.row_id is null
      where u.row_id not in (select row_id from done) and (u.before is not null or (j.action = 'create' and u.verb <> 'in doubt'))
        and (u.verb <> 'linked' or s.result_id <> '')
        and (u.held is not null or (coalesce(s.result_id, '') = '' and s.status_referencecode not in ('IN_DOUBT', 'CONFLICT')))
      order by u.n desc""";

  /**
   * For each of a run's entries, those that wrote any of its rows later, or left their references
   * out. Asking for each in turn would take quadratic time.
   */
  private static final String OVERLAPPING =
      """
    select j.id, array_agg(distinct l.id)::text
    from (select id, unnest(row_ids) as row_id from layover.journal where run_id = {run} and table_id = {id}) j
      join (select id, run_id = {run} and tally -> 'unlinked' is not null as unlinked, unnest(row_ids) as row_id from layover.journal
        where table_id = {id} and state = 'recorded' and held is not null
          and (run_id <> {run} or action <> 'create' or tally -> 'unlinked' is not null)) l on l.row_id = j.row_id and (l.id > j.id or l.unlinked)
    group by 1""";

  private record Part(
      long entry, int tableId, String action, String mapping, long rows, long bytes) {}

  private final Migration migration;
  private final Sql sql;
  private final Tables tables;
  private final int target;
  private final Map<Integer, Map<Long, String>> overlappingByTable = new HashMap<>();

  /** By default the last run that wrote, is no undo, and has not been undone. */
  public Undo(Migration migration, @Nullable Integer run) {
    this.migration = migration;
    sql = migration.sql();
    String wrote =
        "select id from layover.run r where undoes is null and exists (select from layover.journal where run_id = r.id and state = 'recorded' and (before is not null and action <> 'delete' or action = 'create' and held is not null))";
    target =
        sql.text(
                run != null
                    ? wrote + " and id = " + run
                    : wrote
                        + " and not exists (select from layover.run where undoes = r.id and state = 'done') order by id desc")
            .map(Integer::valueOf)
            .orElseThrow(
                () ->
                    new RefusedException(
                        (run == null
                                ? "There is no run left to undo."
                                : "Run "
                                    + run
                                    + " has nothing to undo: it wrote nothing, only deleted, is an undo itself, or was reset.")
                            + " See: layover runs"));
    tables = new Tables(migration, List.of());
  }

  public List<String> tables() {
    return tables.names();
  }

  public int target() {
    return target;
  }

  public String command() {
    return sql.text("select command from layover.run where id = ?", target).orElseThrow();
  }

  /** How many records the run deleted, which nothing brings back. */
  public long irreversible() {
    return new Run(target).tally(sql).getOrDefault(Verb.DELETED.word(), 0L);
  }

  public List<Planned> plan() {
    return sql.list(
        """
        select t.name, count(*) filter (where u.verb in ('created', 'unlinked')), count(u.before), count(*) filter (where u.verb not in ('created', 'unlinked') and u.before is null)
        from layover.journal j join layover.staged_table t on t.id = j.table_id, unnest(j.row_ids, j.verbs, j.before) u(row_id, verb, before)
        where j.run_id = ? and j.state = 'recorded' and j.action <> 'delete' and (u.before is not null or (j.action = 'create' and u.verb <> 'in doubt'))
          and not exists (select from layover.journal d, unnest(d.row_ids, d.verbs) v(row_id, verb) where d.undoes is not null and d.state = 'recorded' and v.verb <> 'left' and (d.undoes, v.row_id) = (j.id, u.row_id))
          and not exists (select from layover.journal d, unnest(d.row_ids, d.verbs) v(row_id, verb)
                          where d.action = 'delete' and d.state = 'recorded' and v.verb = 'deleted' and d.id > j.id
                            and (d.table_id, v.row_id) = (j.table_id, u.row_id))
        group by 1 order by max(j.id) desc""",
        row -> new Planned(row.getString(1), row.getLong(2), row.getLong(3), row.getLong(4)),
        target);
  }

  public void run(Run run, int threads) {
    sql.execute("update layover.run set undoes = ? where id = ?", target, run.id());
    List<Part> parts =
        sql.list(
            "select id, table_id, action, mapping, cardinality(row_ids), coalesce(pg_column_size(held), 0) from layover.journal where run_id = ? and state = 'recorded' and (action = 'create' or (action = 'update' and before is not null)) order by id desc",
            row ->
                new Part(
                    row.getLong(1),
                    row.getInt(2),
                    row.getString(3),
                    row.getString(4),
                    row.getLong(5),
                    row.getLong(6)),
            target);
    Map<Integer, StagedTable> staged =
        StagedTable.all(sql).values().stream()
            .collect(Collectors.toMap(StagedTable::id, table -> table));
    Pass pass = new Pass(tables, run, threads);
    for (int from = 0, to = 0; from < parts.size(); from = to) {
      Part first = parts.get(from);
      while (to < parts.size()
          && parts.get(to).tableId() == first.tableId()
          && parts.get(to).action().equals(first.action())
          && parts.get(to).mapping().equals(first.mapping())) {
        to++;
      }
      takeBack(pass, requireNonNull(staged.get(first.tableId())), parts.subList(from, to));
    }
    // A record that had to stay gets back the references that were taken out for its deletion.
    for (Mapping mapping : tables.mappings) {
      String detached =
          "select u.row_id from layover.journal j, unnest(j.row_ids, j.verbs) u(row_id, verb) where j.run_id = "
              + run.id()
              + " and j.table_id = "
              + mapping.staged().id()
              + " and j.tally -> 'detached' is not null and u.verb = 'detached'";
      if (sql.exists(detached)) {
        pass.link(
            new Plan(
                sql,
                mapping,
                Selection.of(
                    sql,
                    mapping.staged(),
                    "result_action = 'unlinked' and row_id in (" + detached + ")")));
      }
    }
    sql.execute(
        "update layover.staged_table set open_batch = null, open_tweak_batch = null where id in (select table_id from layover.journal where run_id = ?)",
        target);
    Conflicts.refreshAll(sql);
  }

  private void takeBack(Pass pass, StagedTable table, List<Part> parts) {
    Entry.Heading heading = Journal.heading(sql, parts.get(0).entry());
    DestinationGuard.requireSame(migration, List.of(table), heading);
    TakeBack operation = new TakeBack(tables, heading, Entry.Action.UNDO);
    Map<String, Rejection> shared =
        Sharing.among(
            tables,
            heading,
            "select unnest(result_ids) from layover.journal where run_id = "
                + target
                + " and table_id = "
                + table.id(),
            "not exists (select from layover.journal j where j.id = s.result_entry and j.action = 'create' and j.run_id = "
                + target
                + ")");
    Map<Long, String> overlapping =
        overlappingByTable.computeIfAbsent(
            table.id(),
            id ->
                sql
                    .without(
                        "nestloop",
                        () ->
                            sql.list(
                                Template.fill(OVERLAPPING, Map.of("id", id, "run", target)),
                                row -> Map.entry(row.getLong(1), row.getString(2))))
                    .stream()
                    .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    boolean inOrder =
        operation.refersToItself()
            || sql.exists(
                "select from layover.journal where run_id = ? and table_id = ? and (before is not null or tally -> 'matched' is not null)",
                target,
                table.id());
    pass.run(
        table.name(),
        parts.stream().mapToLong(Part::rows).sum(),
        heading,
        operation,
        receiver ->
            parts.forEach(
                part ->
                    receiver.accept(
                        new Pass.Work<>(
                            inOrder ? part.entry() : 0L,
                            10 * Math.max(part.bytes(), migration.project.chunkBytes()),
                            List.of(
                                () ->
                                    read(
                                        table,
                                        heading,
                                        part,
                                        overlapping.getOrDefault(part.entry(), "{}"),
                                        shared))))));
  }

  private List<Written> read(
      StagedTable table,
      Entry.Heading heading,
      Part part,
      String overlapping,
      Map<String, Rejection> shared) {
    long entry = part.entry();
    if (part.action().equals("update") && !overlapping.equals("{}")) {
      // The run may have updated a row twice, and the second has to be seen as undone.
      migration.writeBack.flush();
    }
    migration.staging.borrow(
        borrowed -> {
          Echo.expand(borrowed, "id = " + entry);
          return entry;
        });
    return migration.staging.borrow(
        borrowed ->
            borrowed.without(
                "nestloop",
                () -> {
                  return borrowed.list(
                      Template.fill(
                          ENTRY,
                          Map.of(
                              "entry",
                              entry,
                              "overlapping",
                              overlapping,
                              "stage",
                              table.stage(),
                              "id",
                              table.id())),
                      row -> {
                        Verb verb = Verb.of(row.getString("verb"));
                        String held = row.getString("held");
                        Held record =
                            held == null ? null : new Held(row.getString("result_id"), held);
                        Rejection obstacle = null;
                        if (record != null && row.getString("later_run") != null) {
                          obstacle =
                              new Rejection(
                                  Codes.EDITED_SINCE,
                                  "a later run has written it; undo that first: \"run "
                                      + row.getString("later_run")
                                      + "\"");
                        } else if (record != null && verb.creates()) {
                          obstacle = shared.get(record.resultId());
                        }
                        return new Written(
                            row.getLong("row_id"),
                            heading,
                            entry,
                            verb,
                            record,
                            row.getString("before"),
                            row.getString("after"),
                            row.getString("sent"),
                            row.getString("overwritten"),
                            List.of(Json.read(row.getString("disputes"), String[].class)),
                            obstacle);
                      });
                }));
  }
}
