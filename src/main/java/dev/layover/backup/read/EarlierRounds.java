package dev.layover.backup.read;

import static dev.layover.sql.Quoting.literal;
import static dev.layover.sql.Quoting.quote;
import static dev.layover.sql.Quoting.quoted;
import static java.util.stream.Collectors.joining;

import dev.layover.backup.attachment.ParentKeys;
import dev.layover.project.ModelSpec;
import dev.layover.project.TableSpec;
import dev.layover.run.RefusedException;
import dev.layover.spi.Extract;
import dev.layover.sql.Sql;
import dev.layover.staging.Staging;
import dev.layover.staging.table.SourceSchema;
import dev.layover.staging.table.StagedTable;
import dev.layover.staging.table.StagedTableStore;
import dev.layover.text.SqlTemplate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives a read job what it needs from the earlier rounds of the same backup: the keys of its parent
 * rows, or packed rows to unpack.
 */
final class EarlierRounds implements AutoCloseable {
  private final Staging staging;

  private final Map<String, StagedTable> staged;
  private final Map<String, TableRead> reads;
  private final List<LandingTable> packed = new ArrayList<>();
  private @Nullable Sql scratch;
  private int listCount;

  EarlierRounds(Staging staging, Map<String, StagedTable> staged, Map<String, TableRead> reads) {
    this.staging = staging;
    this.staged = staged;
    this.reads = reads;
  }

  void addPacked(List<LandingTable> landingTables) {
    packed.addAll(0, landingTables);
  }

  LandingTable packed(TableSpec spec, String source) {
    return packed.stream()
        .filter(
            landing ->
                landing.job().spec().name().equals(spec.name())
                    && landing.job().source().equals(source))
        .findFirst()
        .orElseThrow();
  }

  Extract.Rows rowsOf(LandingTable landing) {
    return (from, receiver) -> {
      try (Sql sql = staging.connect()) {
        sql.copyOut(
            SqlTemplate.fill(
                "select {columns} from {relation} order by row_id",
                Map.of(
                    "columns",
                    quoted(landing.job().schema().names()),
                    "relation",
                    landing.relation())),
            receiver);
      }
    };
  }

  /**
   * Returns the keys of a table's parents. These are the parents that were just read and, if that
   * read was partial, the staged ones that this backup will not find gone. So the children of an
   * unchanged parent are still kept up to date.
   *
   * @param extraColumns further columns of the parent, to come before its key
   * @param referred the column to use as the key; empty for the parent's own key
   */
  ParentKeys parents(
      TableSpec child,
      TableSpec parentSpec,
      String source,
      List<String> extraColumns,
      List<String> referred) {
    TableRead parentRead = reads.get(parentSpec.name());
    TableSpec parent = parentRead == null ? parentSpec : parentRead.scope().table();
    StagedTable table = staged.get(parent.name());
    List<LandingTable> parentLandings = parentRead == null ? List.of() : parentRead.landingTables();
    Optional<LandingTable> read =
        parentLandings.stream()
            .filter(landing -> parentLandings.size() == 1 || landing.job().source().equals(source))
            .findFirst();
    if (scratch == null) {
      scratch = staging.connect();
    }
    Sql sql = scratch;
    SourceSchema schema =
        read.map(landing -> landing.schema(sql))
            .or(() -> Optional.ofNullable(table).map(StagedTable::schema))
            .orElseThrow(
                () ->
                    child.refuse(
                        "from",
                        "is read for each row of \""
                            + parent.name()
                            + "\", which is not in staging. Run: layover backup "
                            + parent.name()
                            + " "
                            + child.name()));
    Function<String, RefusedException> refusal =
        message ->
            child.refuse(
                "from", "is read for each row of \"" + parent.name() + "\", which " + message);
    List<String> key;
    if (!referred.isEmpty()) {
      key = schema.resolve(referred, schema.names(), refusal);
    } else if (parent.model() != null && read.isPresent()) {
      TableSpec atSource = parent.forSource(read.get().job().source());
      key = List.of(ModelProjection.sourceOf(atSource, schema, ModelSpec.KEY).orElseThrow().name());
    } else {
      key = LoadedTable.key(parent, schema, table);
    }
    if (key.isEmpty() || (key.size() > 1 && !child.isAttachmentTable())) {
      throw refusal.apply(
          "needs a \"key:\"" + (child.isAttachmentTable() ? "" : " of one column") + " for that.");
    }
    List<String> columns =
        Stream.concat(schema.resolve(extraColumns, schema.names(), refusal).stream(), key.stream())
            .toList();
    String relation = "layover_parents_" + ++listCount;

    List<String> inStaging =
        parent.model() != null && columns.size() == 1 && referred.isEmpty()
            ? List.of(ModelSpec.KEY)
            : columns;
    sql.execute("create temp table " + relation + "_all (parts text[])");
    read.ifPresent(
        landing -> {
          String insert = insertKeys(relation, columns, landing.relation());
          if (LoadedTable.needsFilterInStaging(landing)) {
            FileFilter.run(sql, landing, insert);
          } else {
            sql.execute(insert);
          }
        });
    boolean partial = parent.extract().isPartial() || ReadScope.isSelectedAtSource(parent);
    if (table != null
        && (read.isEmpty() || partial)
        && table.schema().names().containsAll(inStaging)) {
      String mayStay = parentRead == null || read.isEmpty() ? "true" : parentRead.mayStay(table);
      String isOfSource =
          table.schema().sources().size() > 1 ? "row_source = " + literal(source) : "true";
      String stagedParents =
          SqlTemplate.fill(
              "{original} o where row_gone is null and {mayStay} and {isOfSource}",
              Map.of("original", table.original(), "mayStay", mayStay, "isOfSource", isOfSource));
      KeyList.withoutNestedLoops(
          sql, () -> sql.execute(insertKeys(relation, inStaging, stagedParents)));
    }
    sql.execute(
        SqlTemplate.fill(
"""
create temp table {relation} as
select row_number() over (order by parts) as n, parts
from (select distinct parts from {relation}_all where array_position(parts, null) is null) p;
create index on {relation} (n);
create index on {relation} ({all});
            create index on {relation} ({key});
analyze {relation}""",
            Map.of(
                "relation",
                relation,
                "all",
                String.join(", ", ParentKeys.folded(0, columns.size())),
                "key",
                String.join(", ", ParentKeys.folded(extraColumns.size(), key.size())))));
    List<SourceSchema.SourceColumn> described =
        columns.stream().map(name -> schema.column(name).orElseThrow()).toList();
    return new ParentKeys(
        sql,
        relation,
        described.subList(0, extraColumns.size()),
        described.subList(extraColumns.size(), described.size()),
        partial);
  }

  /** Returns the statement that adds the columns of some rows to a list of parents. */
  private static String insertKeys(String list, List<String> columns, String from) {
    String values = columns.stream().map(name -> quote(name) + "::text").collect(joining(", "));
    return SqlTemplate.fill(
        "insert into {list}_all select array[{values}] from {from}",
        Map.of("list", list, "values", values, "from", from));
  }

  @Override
  public void close() {
    if (scratch != null) {
      scratch.close();
    }
  }

  /** Returns whether a table's times without a zone mean UTC, as staging format 1 assumed. */
  boolean keepsUtc(TableSpec spec) {
    return staging
        .borrow(sql -> new StagedTableStore(sql).namesAssumingUtc())
        .contains(spec.name());
  }
}
