package dev.layover.backup;

import static dev.layover.postgres.Quoting.literal;
import static dev.layover.postgres.Quoting.quote;
import static dev.layover.postgres.Quoting.quoted;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.layover.connector.Extract;
import dev.layover.connector.Kind;
import dev.layover.postgres.Quoting;
import dev.layover.postgres.Sql;
import dev.layover.project.StagedNames;
import dev.layover.run.Progress;
import dev.layover.staging.Echo;
import dev.layover.staging.Shape;
import dev.layover.staging.StagedTable;
import dev.layover.staging.TableMaker;
import dev.layover.text.Json;
import dev.layover.text.Template;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Brings {@code original} up to date with what the source holds now. It compares every row. */
final class SourceMerge {
  private static final String INCOMING = "pg_temp.layover_incoming";

  /**
   * All unchanged pairs fall into one group, so one pass finds the differences and counts the rest.
   */
  private static final String COMPARE =
      """
      drop table if exists pg_temp.layover_diff;
      create temp table layover_diff as
      select case when differs then old_id end as old_id, case when differs then new_id end as new_id,
             count(old_id) as olds, count(new_id) as news, bool_or(keyless) as keyless
      from (select o.row_id as old_id, i.row_id as new_id, {keyless} as keyless,
                   case when i.row_id is null then o.row_gone is null and {complete}
                        else o.row_id is null or o.row_gone is not null or not record_image_eq(row({olds}), row({news})) end as differs
            from {incoming} i full join {original} o on {same} offset 0) pairs
      group by 1, 2""";

  private static final String APPLY =
      """
      create temp table {before} on commit drop as select * from {original} where row_id = any (array(select old_id from layover_diff where old_id is not null));
      analyze {before} (row_id);
      insert into layover.first_version select {id}, row_id, to_json(b.*) from {before} b on conflict do nothing;
      update {original} o set {settings} row_gone = null from layover_diff d join {incoming} i on i.row_id = d.new_id where o.row_id = d.old_id;
      update {original} o set row_gone = now() from layover_diff d where o.row_id = d.old_id and d.new_id is null;
      create temp table {added} on commit drop as
      select nextval({sequence}) as row_id, new_id from (select new_id from layover_diff where old_id is null and new_id is not null order by 1) d;
      insert into {original} ({columns} row_id, row_source) select {values} a.row_id, {source} from {added} a join {incoming} i on i.row_id = a.new_id;
      drop table {incoming}""";

  private final Sql sql;
  private final StagedTable table;
  private final Shape read;
  private final Map<String, String> types = new LinkedHashMap<>();
  private final Progress progress;

  SourceMerge(Sql sql, StagedTable table, Shape read, Progress progress) {
    this.sql = sql;
    this.table = table;
    this.read = read;
    this.progress = progress;
    read.columns()
        .forEach(
            part ->
                types.put(
                    part.name(),
                    table
                        .shape()
                        .column(part.name())
                        .map(old -> common(old.type(), part.type()))
                        .orElse(part.type())));
  }

  /** Whether a column needs a wider type than it was staged with. */
  boolean widens() {
    return table.shape().columns().stream()
        .anyMatch(old -> !types.getOrDefault(old.name(), old.type()).equals(old.type()));
  }

  /** The changed rows as they were. */
  Layer before() {
    Map<String, String> columns = new LinkedHashMap<>(StagedTable.columnsOf(sql, table.original()));
    columns
        .keySet()
        .removeIf(name -> types.containsKey(name) && table.shape().column(name).isEmpty());
    return new Layer(beforeName(), columns);
  }

  /** The changed and the new rows as they are. */
  Layer after() {
    return new Layer(
        "(select * from "
            + table.original()
            + " where row_id = any (array(select row_id from "
            + beforeName()
            + " union all select row_id from "
            + addedName()
            + ")))",
        StagedTable.columnsOf(sql, table.original()));
  }

  /**
   * Reads the rows and merges them.
   *
   * @param key what identifies a row; if it is empty or does not, the rows are compared as
   *     multisets
   * @param complete whether a row that was not read is gone
   */
  Changes run(Extract.Rows rows, List<String> key, boolean complete) {
    sql.execute(
        "create temp table "
            + INCOMING
            + " ("
            + TableMaker.definitions(read.columns())
            + "row_id bigint)");
    long total = TableMaker.load(sql, INCOMING, read.names(), rows);
    evolve();
    boolean keyed = !key.isEmpty() && compareByKey(key, total, complete);
    if (!keyed) {
      if (!key.isEmpty()) {
        progress.note(
            table.name()
                + ": its key ("
                + String.join(", ", key)
                + ") is null or repeated in some rows, so whole rows were compared. Give it a \"key:\" that identifies every row.");
      }
      compareAsMultisets(complete);
    }
    long[] found =
        sql.list(
                "select count(new_id) filter (where old_id is null), count(*) filter (where old_id + new_id > 0), count(old_id) filter (where new_id is null) from layover_diff",
                row -> new long[] {row.getLong(1), row.getLong(2), row.getLong(3)})
            .get(0);
    boolean lostRestored =
        !keyed
            && sql.exists(
                "select from layover_diff d join "
                    + table.stage()
                    + " s on s.row_id = d.old_id where d.new_id is null and s.result_id <> ''");
    sql.execute(
        Template.fill(
            APPLY,
            Map.of(
                "before",
                beforeName(),
                "added",
                addedName(),
                "original",
                table.original(),
                "incoming",
                INCOMING,
                "id",
                table.id(),
                "source",
                literal(read.source()),
                "sequence",
                literal(table.sequence(sql)),
                "settings",
                each(name -> quote(name) + " = i." + quote(name)),
                "columns",
                each(Quoting::quote),
                "values",
                each(name -> "i." + quote(name)))));
    if (lostRestored) {
      sql.execute(
          "insert into layover.conflict (table_id, row_id, side, name) select "
              + table.id()
              + ", row_id, 'held', '' from "
              + addedName());
    }
    sql.execute(
        "update layover.staged_table set shape = ?::jsonb, rows_read = rows_read + ? where id = ?",
        Json.write(shape()),
        found[0],
        table.id());
    return new Changes(
        table.name(), total, found[0], found[1], found[2], lostRestored ? found[0] : 0);
  }

  /**
   * The source's columns with their types in staging; one that the source has dropped keeps its
   * data.
   */
  private Shape shape() {
    Stream<Shape.Part> present =
        read.columns().stream()
            .map(
                part ->
                    new Shape.Part(
                        part.name(),
                        part.sourceName(),
                        part.declared(),
                        requireNonNull(types.get(part.name())),
                        part.caseBlind()));
    Stream<Shape.Part> dropped =
        table.shape().columns().stream().filter(part -> !types.containsKey(part.name()));
    return new Shape(
        read.source(),
        read.sourceTable(),
        Stream.concat(present, dropped).toList(),
        read.key(),
        read.foreignKeys());
  }

  private void evolve() {
    if (widens()) {
      Echo.expand(sql, "table_id = " + table.id());
    }
    for (Shape.Part part : read.columns()) {
      String type = requireNonNull(types.get(part.name()));
      Optional<Shape.Part> old = table.shape().column(part.name());
      retype(INCOMING, part, type);
      if (old.isPresent()) {
        retype(table.original(), old.get(), type);
      } else {
        sql.execute("alter table " + table.original() + " add " + quote(part.name()) + " " + type);
        progress.note(table.name() + ": the source has a new column, " + part.name() + ".");
      }
    }
  }

  private void retype(String relation, Shape.Part part, String type) {
    if (!part.type().equals(type)) {
      sql.execute(
          "alter table "
              + relation
              + " alter "
              + quote(part.name())
              + " type "
              + type
              + " using "
              + Layer.cast(quote(part.name()), part.type(), type));
    }
  }

  /**
   * Returns false if the key does not identify the rows: a repeated one joins more often than there
   * are rows. Rows that were held for want of a key are read afresh, as the corrections or new rows
   * that they are, and a gone row gives way to a later one with its key.
   */
  private boolean compareByKey(List<String> key, long incoming, boolean complete) {
    UnaryOperator<String> side =
        alias ->
            key.stream()
                .map(
                    name ->
                        alias
                            + "."
                            + quote(name)
                            + (Set.of(Kind.JSON, Kind.OTHER)
                                    .contains(Kind.ofStaged(requireNonNull(types.get(name))))
                                ? "::text"
                                : ""))
                .collect(joining(", ", "(", ")"));
    String held = literal(uneditedHeldRows()) + "::bigint[]";
    String known = "(select * from " + table.original() + " where not row_id = any (" + held + "))";
    String superseded =
        literal(
                sql.text(
                        "select array(select g.row_id from "
                            + known
                            + " g where g.row_gone is not null and exists (select from "
                            + known
                            + " o where "
                            + side.apply("o")
                            + " = "
                            + side.apply("g")
                            + " and (o.row_gone is null or o.row_id > g.row_id)))")
                    .orElseThrow())
            + "::bigint[]";
    compare(
        INCOMING,
        "(select * from " + known + " k where not row_id = any (" + superseded + "))",
        side.apply("i") + " = " + side.apply("o"),
        "i.row_id is not null and num_nulls(" + quoted("i", key) + ") > 0",
        complete);
    boolean identifies =
        sql.exists(
            "select from layover_diff having coalesce(sum(news), 0) = "
                + incoming
                + " and bool_or(keyless) is not true and coalesce(sum(olds), 0) + cardinality("
                + held
                + " || "
                + superseded
                + ") = (select rows_read from layover.staged_table where id = "
                + table.id()
                + ")");
    if (identifies) {
      Stream.of(table.original(), table.stage(), table.layer(sql))
          .forEach(
              relation ->
                  sql.execute("delete from " + relation + " where row_id = any (" + held + ")"));
      sql.execute(
          "delete from layover.conflict where table_id = "
              + table.id()
              + " and row_id = any ("
              + held
              + "); update layover.staged_table set rows_read = rows_read - cardinality("
              + held
              + ") where id = "
              + table.id());
    }
    return identifies;
  }

  /** As an array. A held row that someone has edited stays, and stays held. */
  private String uneditedHeldRows() {
    String rows =
        "select s.row_id from (select * from "
            + table.stage()
            + " where row_id = any (array(select row_id from layover.conflict where side = 'held' and table_id = "
            + table.id()
            + "))) s join "
            + table.layer(sql)
            + " l using (row_id)";
    String own =
        literal(
                "{"
                    + String.join(
                        ",",
                        StagedNames.OWN_COLUMNS.stream()
                            .filter(name -> !LayerMerge.SETTABLE.contains(name))
                            .toList())
                    + "}")
            + "::text[]";
    String defaults = "'{\"batch_number\": 0, \"batch_group\": 0}'::jsonb";
    return sql.text(
            "select array("
                + rows
                + " where jsonb_strip_nulls(to_jsonb(s.*) - "
                + own
                + ") = "
                + defaults
                + " || jsonb_strip_nulls(to_jsonb(l.*) - "
                + own
                + "))")
        .orElseThrow();
  }

  /** Equal rows pair off in order, those that are not gone first. */
  private void compareAsMultisets(boolean complete) {
    String contents =
        "md5(row("
            + quoted(
                read.names().stream()
                    .filter(name -> table.shape().column(name).isPresent())
                    .toList())
            + ")::text)";
    BinaryOperator<String> numbered =
        (relation, order) ->
            "(select *, "
                + contents
                + " as layover_hash, row_number() over (partition by "
                + contents
                + " order by "
                + order
                + ") as layover_nth from "
                + relation
                + ")";
    compare(
        numbered.apply(INCOMING, "row_id"),
        numbered.apply(table.original(), "row_gone is not null, row_id"),
        "(i.layover_hash, i.layover_nth) = (o.layover_hash, o.layover_nth)",
        "false",
        complete);
  }

  private void compare(
      String incoming, String original, String same, String keyless, boolean complete) {
    sql.execute(
        Template.fill(
            COMPARE,
            Map.of(
                "incoming",
                incoming,
                "original",
                original,
                "same",
                same,
                "keyless",
                keyless,
                "complete",
                complete,
                "olds",
                quoted("o", read.names()),
                "news",
                quoted("i", read.names()))));
    sql.execute("analyze layover_diff");
  }

  /** The narrowest staging type that holds the values of both. */
  private static String common(String staged, String now) {
    if (staged.equals(now)) {
      return staged;
    }
    List<String> both = List.of(staged, now);
    List<String> whole = List.of("bool", "int2", "int4", "int8");
    if (whole.containsAll(both)) {
      return whole.get(Math.max(whole.indexOf(staged), whole.indexOf(now)));
    }
    if (both.stream().allMatch(type -> whole.contains(type) || Kind.ofStaged(type).isNumber())) {
      return "numeric";
    }
    return both.contains("bytea") ? "bytea" : "text";
  }

  private String each(UnaryOperator<String> item) {
    return read.names().stream().map(name -> item.apply(name) + ", ").collect(joining());
  }

  private String beforeName() {
    return "layover_before_" + table.id();
  }

  private String addedName() {
    return "layover_added_" + table.id();
  }
}
