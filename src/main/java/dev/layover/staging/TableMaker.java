package dev.layover.staging;

import static dev.layover.postgres.Quoting.literal;
import static dev.layover.postgres.Quoting.quote;
import static dev.layover.postgres.Quoting.quoted;
import static java.util.stream.Collectors.joining;

import dev.layover.postgres.Sql;
import dev.layover.project.StagedNames;
import dev.layover.run.RefusedException;
import dev.layover.text.Json;
import dev.layover.text.Template;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Makes a staged table and its original, in the caller's transaction. */
public final class TableMaker {
  /** Layover's columns, as they follow the data in {@code create table}. */
  public static final String OWN_COLUMNS =
      """
      row_id bigint not null, batch_number integer not null default 0, batch_group integer not null default 0,
      result_id text, result_referencecode text, result_raw_content json,
      status_referencecode text, status_subject text, status_description text,
      row_exclusion text, row_gone timestamptz, row_merged_into bigint,
      row_source text, row_stamp xid, result_action text, result_entry bigint, batch_first integer, batch_last integer""";

  private static final String GUARDS =
      """
      alter table {stage} add primary key (row_id) , alter row_stamp drop default,
        alter row_id add generated always as identity (start with {next});
      alter table {original} add primary key (row_id);
      create index layover_merged_{id} on {stage} (row_merged_into) where row_merged_into is not null;
      create trigger layover_count after update or delete on {stage}
        for each statement when (layover.by_hand()) execute function layover.count_edit();
      create trigger layover_truncate before truncate on {stage} execute function layover.refuse_truncate();
      create trigger layover_delete after delete on {stage} referencing old table as deleted
        for each statement when (layover.by_hand()) execute function layover.remember_deleted({id});
      create trigger layover_link after update of result_id on {stage} for each row
        when (layover.by_hand() and coalesce(old.result_id, '') <> coalesce(new.result_id, ''))
        execute function layover.remember_link({id});
      create trigger layover_insert after insert on {stage} for each row
        when (layover.by_hand() and new.result_id <> '') execute function layover.remember_link({id});
      create trigger layover_edit before insert or update or delete or truncate on {original}
        for each statement when (layover.by_hand()) execute function layover.refuse_edit();
      create view layover.keeps_results_{id} as select {own} from {stage};
      comment on view layover.keeps_results_{id} is 'Keeps a DROP from taking the results with it.';
      set local default_statistics_target = 10;
      analyze {stage}, {original};
      set local default_statistics_target = default""";

  private TableMaker() {}

  /**
   * Makes an empty table with the layout of an original. One that is not lasting is emptied by a
   * crash.
   */
  public static void createBare(Sql sql, String relation, Shape shape, boolean lasting) {
    sql.execute(
        "create "
            + (lasting ? "" : "unlogged ")
            + "table "
            + relation
            + " ("
            + definitions(shape.columns())
            + "row_id bigint, row_source text default "
            + literal(shape.source())
            + ", row_gone timestamptz)");
  }

  /** Takes a bare table, whose rows are numbered from 1, for the original, and stages its rows. */
  public static void adopt(Sql sql, String name, Shape shape, String bare) {
    String stage = "stage." + quote(name);
    String original = "original." + quote(name);
    if (sql.exists(
        "select where to_regclass(?) is not null or to_regclass(?) is not null", stage, original)) {
      throw new RefusedException(
          "Staging already has a table or view \""
              + name
              + "\" that no backup made. Rename or drop it, or give the table another name in layover.yml.");
    }
    String data = definitions(shape.columns());
    // A restore gives every row a second version, over twice as long. With room for it on the
    // same page, writing it touches no index and logs only what is new.
    sql.execute("create table " + stage + " (" + data + OWN_COLUMNS + ") with (fillfactor = 28)");
    sql.execute(
        "alter table "
            + stage
            + " alter row_source set default "
            + literal(shape.source())
            + ", alter row_stamp set default "
            + literal(sql.text("select pg_current_xact_id()::xid").orElseThrow()));
    sql.execute("alter table " + bare + " set schema original");
    sql.execute(
        "alter table original" + bare.substring(bare.indexOf('.')) + " rename to " + quote(name));
    String copied =
        quoted(Stream.concat(shape.names().stream(), Stream.of("row_id", "row_source")).toList());
    long read =
        sql.execute(
            "insert into " + stage + " (" + copied + ") select " + copied + " from " + original);
    long id =
        sql.number(
            "insert into layover.staged_table (name, shape, rows_read) values (?, ?::jsonb, ?) returning id",
            name,
            Json.write(shape),
            read);
    sql.execute(
        Template.fill(
            GUARDS,
            Map.of(
                "stage",
                stage,
                "original",
                original,
                "id",
                id,
                "next",
                read + 1,
                "own",
                quoted(StagedNames.OWN_COLUMNS))));
  }

  /** {@code "a" int8, "b" text, } with no length or precision: staging takes dirty data. */
  public static String definitions(List<Shape.Part> columns) {
    return columns.stream()
        .map(column -> quote(column.name()) + " " + column.type() + ", ")
        .collect(joining());
  }
}
