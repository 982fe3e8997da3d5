package dev.layover.backup;

import static dev.layover.postgres.Quoting.literal;
import static dev.layover.postgres.Quoting.quote;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.layover.connector.Extract;
import dev.layover.connector.Kind;
import dev.layover.postgres.Quoting;
import dev.layover.postgres.Sql;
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
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Brings {@code original} up to date with what the source holds now. It compares every row. */
final class SourceMerge {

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
            + Comparison.INCOMING
            + " ("
            + TableMaker.definitions(read.columns())
            + "row_id bigint)");
    long total = TableMaker.load(sql, Comparison.INCOMING, read.names(), rows);
    evolve();
    Comparison comparison = new Comparison(sql, table, read, types);
    boolean keyed = !key.isEmpty() && comparison.byKey(key, total, complete);
    if (!keyed) {
      if (!key.isEmpty()) {
        progress.note(
            table.name()
                + ": its key ("
                + String.join(", ", key)
                + ") is null or repeated in some rows, so whole rows were compared. Give it a \"key:\" that identifies every row.");
      }
      comparison.asMultisets(complete);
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
                Comparison.INCOMING,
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
      retype(Comparison.INCOMING, part, type);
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
