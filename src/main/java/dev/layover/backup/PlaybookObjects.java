package dev.layover.backup;

import static dev.layover.postgres.Quoting.quote;

import dev.layover.postgres.Sql;
import dev.layover.postgres.SqlFailure;
import dev.layover.run.RefusedException;
import dev.layover.staging.StagedTable;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The views and functions of schema {@code stage}: those made by hand, which a playbook may use,
 * and those that it makes.
 */
final class PlaybookObjects {
  private static final String LISTED =
      """
      select case relkind when 'v' then 'view' when 'm' then 'materialized view' else 'table' end, relname::text, format('stage.%I', relname),
             case relkind when 'v' then format('create or replace view stage.%I as %s', relname, pg_get_viewdef(oid)) else '' end, oid
      from pg_class where relnamespace = 'stage'::regnamespace and relkind in ('r', 'p', 'v', 'm')
      union all
      select 'routine', proname, format('stage.%I(%s)', proname, pg_get_function_identity_arguments(oid)), pg_get_functiondef(oid), oid
      from pg_proc where pronamespace = 'stage'::regnamespace and prokind in ('f', 'p')
      order by oid""";

  private record Thing(String kind, String name, String qualified, String definition) {}

  private final Sql sql;
  private final List<Thing> lent;
  private List<Thing> made = List.of();

  PlaybookObjects(Sql sql, Playbook playbook, Collection<StagedTable> staged) {
    this.sql = sql;
    Set<String> notByHand = new HashSet<>(sql.texts("select name from layover.playbook_object"));
    Stream.concat(
            staged.stream().map(StagedTable::name),
            StagedTable.columnsIn(sql, StagedTable.SHAPED).keySet().stream())
        .forEach(
            name ->
                notByHand.add(sql.text("select format('stage.%I', ?::text)", name).orElseThrow()));
    lent =
        list().stream()
            .filter(
                thing ->
                    !notByHand.contains(thing.qualified())
                        && !playbook.creates(thing.name())
                        && (thing.kind().equals("routine") || playbook.mentions(thing.name())))
            .toList();
  }

  /**
   * Lets the playbook read, and only read, the tables and views that were made by hand, and call
   * the functions.
   */
  void lend(String liveSchema) {
    sql.execute("set local check_function_bodies = off");
    for (Thing thing : lent) {
      unless(
          "42",
          thing.kind().equals("routine")
              ? thing.definition()
              : "create view "
                  + thing.qualified()
                  + " as select * from "
                  + liveSchema
                  + "."
                  + quote(thing.name())
                  + " offset 0");
    }
  }

  /**
   * Notes what the playbook made, and leaves only tables of plain types with no constraints, which
   * depend on nothing that a replay drops.
   */
  void collect() {
    Set<String> borrowed = lent.stream().map(Thing::qualified).collect(Collectors.toSet());
    List<Thing> things = list().stream().filter(thing -> !thing.kind().equals("table")).toList();
    made = things.stream().filter(thing -> !borrowed.contains(thing.qualified())).toList();
    made.stream()
        .filter(thing -> thing.definition().isEmpty())
        .findFirst()
        .ifPresent(
            thing -> {
              throw new RefusedException(
                  "The playbook makes the materialized view "
                      + thing.name()
                      + ". Make it a table: create table "
                      + thing.name()
                      + " as select ...");
            });
    sql.texts(
            "select format('alter table %s alter %I drop expression', attrelid::regclass, attname) from pg_attribute join pg_class c on c.oid = attrelid where relnamespace = 'stage'::regnamespace and attgenerated = 's' and not attisdropped")
        .forEach(sql::execute);
    sql.texts(
            """
        select format('alter table %s drop constraint if exists %I cascade', conrelid::regclass, conname) from pg_constraint where connamespace = 'stage'::regnamespace and conrelid <> 0 and contype <> 'n'
        union all select format('drop index if exists %s', indexrelid::regclass) from pg_index join pg_class c on c.oid = indrelid where relnamespace = 'stage'::regnamespace and indisunique
        union all select format('alter table %s alter %I drop not null', attrelid::regclass, attname) from pg_attribute join pg_class c on c.oid = attrelid
        where relnamespace = 'stage'::regnamespace and relkind = 'r' and attnum > 0 and attnotnull and attidentity = '' and attname not in ('batch_number', 'batch_group')""")
        .forEach(sql::execute);
    things.forEach(
        thing ->
            sql.execute("drop " + thing.kind() + " if exists " + thing.qualified() + " cascade"));
    sql.texts(
            """
        select format('alter table %s alter %I drop default, alter %2$I type text', attrelid::regclass, attname)
        from pg_attribute join pg_class c on c.oid = attrelid join pg_type t on t.oid = atttypid
        where relnamespace = 'stage'::regnamespace and relkind = 'r' and typnamespace = relnamespace and not attisdropped""")
        .forEach(sql::execute);
  }

  /**
   * Takes the last replay's objects out of the way of changes to the tables, unless something made
   * by hand needs them.
   */
  void withdraw() {
    sql.texts(
            "select format('drop %s if exists %s', kind, name) from layover.playbook_object order by position desc")
        .forEach(drop -> unless("2BP01", drop));
    sql.execute("delete from layover.playbook_object");
  }

  void publish() {
    for (int i = 0; i < made.size(); i++) {
      sql.execute(made.get(i).definition());
      sql.execute(
          "insert into layover.playbook_object values (?, ?, ?)",
          i,
          made.get(i).kind(),
          made.get(i).qualified());
    }
  }

  /**
   * An extension goes to {@code public}, where both the copies and the staged tables can use it.
   */
  private List<Thing> list() {
    sql.texts(
            "select format('alter extension %I set schema public', extname) from pg_extension where extnamespace = 'stage'::regnamespace")
        .forEach(sql::execute);
    return sql.list(
        LISTED,
        row -> new Thing(row.getString(1), row.getString(2), row.getString(3), row.getString(4)));
  }

  private void unless(String expectedState, String statement) {
    try {
      sql.tentatively(() -> sql.execute(statement));
    } catch (SqlFailure e) {
      if (!e.is(expectedState)) {
        throw e;
      }
    }
  }
}
