package dev.layover.backup.merge;

import static dev.layover.sql.Quoting.quote;
import static java.util.stream.Collectors.joining;

import dev.layover.backup.read.LoadedTable;
import dev.layover.connector.tree.TreeTables;
import dev.layover.sql.Quoting;
import dev.layover.sql.Sql;
import dev.layover.staging.table.SourceSchema;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.SqlTemplate;
import dev.layover.value.ValueKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a changed row is an edit, or another row that has taken over the key between two
 * backups. It counts how many distinctive values the row has kept and lost. The changed rows come
 * from {@code layover_diff}.
 */
final class ReuseEvidence {

  /** The names of columns that say when a row was created. */
  static final Pattern CREATION =
      Pattern.compile(
          "(.*_)?(created?|creation|inserted)(_?(at|on|date|time|datetime|dt|ts|timestamp|utc))*");

  /**
   * The names of columns that change with every edit, and so say nothing about a row's identity.
   */
  static final Pattern STAMP =
      Pattern.compile(
          ".*(modif|updat|version|revision|checksum).*|(.*_)?(last|date|row|sys)?(changed?|edit|edited|touched|sync|synced|seen|mod|upd|rev|ver|etag|hash)(at|on|by|date|time|stamp|dt|ts)?(_.*)?");

  /** The names of columns that hold a whole name, such as a first and a last one. */
  private static final Pattern WHOLE_NAME =
      Pattern.compile(
          "((full|display|customer|client|contact|person|company|employee)_?)?name|company");

  /**
   * Lists the changed rows that may be different rows. {@code is_certain} is enough evidence
   * anywhere, and {@code is_likely} is enough where the key can have been given out again.
   *
   * <p>For each kept value that another row could share by chance, one more value must differ,
   * unless the rare values decide the matter.
   */
  private static final String WEIGH_EVIDENCE =
      """
      drop table if exists pg_temp.layover_weighed;
      create temp table layover_weighed as
      select * from (
        select old_id, new_id, kept,
          rare_kept = 0 and (differing >= 2 + kept or names_differing > 0 and (rare_differing + rare_emptied >= 2 or is_renamed)
            or differing > 0 and has_lower_version) as is_likely,
          has_other_guid or is_newest or rare_kept = 0 and has_other_creation and differing >= 2
            or rare_kept = 0 and (differing >= 3 + kept or rare_differing >= 3) and texts_differing > 0
            or names_kept = 0 and (names_differing >= 3 or names_differing > 0 and is_recreated) as is_certain
        from (select c.*, {counts}
              from (select d.old_id, d.new_id, {compared} from layover_diff d
                    join {original} o on o.row_id = d.old_id join {incoming} i on i.row_id = d.new_id offset 0) c) n) w
      where kept = 0 or is_likely or is_certain;
      analyze layover_weighed""";

  /**
   * Confirms the likely rows that have the highest keys. A counter gives a key out again only if no
   * row with a higher key remains.
   */
  private static final String CONFIRM_HIGHEST_KEYS =
      """
      update layover_weighed w set is_certain = true from {original} o left join (
        select row_source, max({number}) as highest from {original} o
        where row_gone is null and not exists (select from layover_weighed w where w.old_id = o.row_id)
          and not exists (select from layover_diff d where d.old_id = o.row_id and d.new_id is null)
        group by 1) h using (row_source)
      where o.row_id = w.old_id and w.is_likely and {number} > coalesce(h.highest, -1)""";

  private final Sql sql;
  private final StagedTable table;
  private final LoadedTable loaded;
  private final List<SourceSchema.SourceColumn> data;

  /**
   * Takes as {@code data} the columns outside the key that both the backup and the new read have.
   */
  ReuseEvidence(
      Sql sql, StagedTable table, LoadedTable loaded, List<SourceSchema.SourceColumn> data) {
    this.sql = sql;
    this.table = table;
    this.loaded = loaded;
    this.data = data;
  }

  /**
   * Returns a query for the {@code old_id} and {@code new_id} of each reused key. Returns empty for
   * a table of files.
   *
   * @param counter the key's only column, if the source may give out its highest values again;
   *     otherwise null
   */
  Optional<String> pairs(@Nullable String counter) {
    if (loaded.spec().isAttachmentTable() || TreeTables.isOfSource(loaded.schema().names())) {
      return Optional.empty();
    }
    List<DistinctiveColumn> columns = DistinctiveColumn.among(sql, table, data);
    IdentityColumns identityColumns = new IdentityColumns(sql, table, loaded, data);
    IdentityColumns.Recreation recreation = identityColumns.recreation();
    List<String> compared = new ArrayList<>();
    columns.forEach(column -> compared.add(differs(column) + " as c" + compared.size()));
    compared.addAll(
        List.of(
            recreated() + " as is_recreated",
            identityColumns.otherGuid() + " as has_other_guid",
            recreation.isOther() + " as has_other_creation",
            recreation.isNewest() + " as is_newest",
            identityColumns.lowerVersion() + " as has_lower_version",
            emptied(columns) + " as rare_emptied",
            renamed(columns) + " as is_renamed"));
    String counts =
        String.join(
            ", ",
            count(columns, column -> true, true) + " as differing",
            count(columns, column -> true, false) + " as kept",
            count(columns, DistinctiveColumn::isRare, false) + " as rare_kept",
            count(columns, DistinctiveColumn::isRare, true) + " as rare_differing",
            count(columns, DistinctiveColumn::isText, true) + " as texts_differing",
            count(columns, DistinctiveColumn::isName, true) + " as names_differing",
            count(columns, DistinctiveColumn::isName, false) + " as names_kept");
    sql.execute(
        SqlTemplate.fill(
            WEIGH_EVIDENCE,
            Map.of(
                "original",
                table.original(),
                "incoming",
                loaded.relation(),
                "counts",
                counts,
                "compared",
                String.join(", ", compared))));
    if (counter != null
        && sql.exists("select from layover_weighed where is_likely and not is_certain")) {
      String key = "o." + quote(counter) + "::text";
      sql.execute(
          SqlTemplate.fill(
              CONFIRM_HIGHEST_KEYS,
              Map.of(
                  "original",
                  table.original(),
                  "number",
                  "case when " + key + " ~ '^[0-9]+$' then " + key + "::numeric end")));
    }
    return Optional.of("select old_id, new_id from layover_weighed where is_certain");
  }

  /**
   * Returns SQL that counts the chosen columns whose values differ, or those whose values are kept.
   */
  private static String count(
      List<DistinctiveColumn> columns, Predicate<DistinctiveColumn> chosen, boolean differing) {
    return IntStream.range(0, columns.size())
        .filter(i -> chosen.test(columns.get(i)))
        .mapToObj(i -> " + (c" + i + " is " + differing + ")::int")
        .collect(joining("", "0", ""));
  }

  /** Returns SQL that counts the rare values that have been emptied. */
  private static String emptied(List<DistinctiveColumn> columns) {
    return columns.stream()
        .filter(DistinctiveColumn::isRare)
        .map(
            column ->
                " + ("
                    + normalised("o", column)
                    + " is not null and "
                    + normalised("i", column)
                    + " is null)::int")
        .collect(joining("", "0", ""));
  }

  /**
   * Returns the condition that a name of several words has kept none of them. That weighs as much
   * as two changed names.
   */
  private static String renamed(List<DistinctiveColumn> columns) {
    return columns.stream()
        .filter(column -> column.isName() && WHOLE_NAME.matcher(column.column().name()).matches())
        .map(
            column ->
                SqlTemplate.fill(
                    " or cardinality({old}) > 1 and cardinality({now}) > 1 and not {old} && {now}",
                    Map.of("old", words("o", column), "now", words("i", column))))
        .collect(joining("", "((false", ") is true)"));
  }

  private static String words(String alias, DistinctiveColumn column) {
    return "array_remove(regexp_split_to_array("
        + normalised(alias, column)
        + ", '[\\s,.-]+'), '')";
  }

  private static String normalised(String alias, DistinctiveColumn column) {
    return "nullif(lower(btrim(" + alias + "." + quote(column.column().name()) + "::text)), '')";
  }

  private String recreated() {
    return data.stream()
        .map(SourceSchema.SourceColumn::name)
        .filter(name -> CREATION.matcher(name).matches())
        .map(
            name ->
                SqlTemplate.fill(
                    " or left(o.{column}::text, 19) <> left(i.{column}::text, 19)",
                    Map.of("column", quote(name))))
        .collect(joining("", "(false", ")"));
  }

  /**
   * Returns SQL that is true if a column's value differs and false if it is kept. It is null where
   * neither is evidence: a side has no value, a usual value is kept, or one text contains the
   * other. Numbers are exempt from the last rule, also as a file's texts, since 50 is not a part of
   * 500.
   */
  private static String differs(DistinctiveColumn column) {
    String name = quote(column.column().name());
    ValueKind kind = ValueKind.ofStaged(column.column().type());
    boolean isExact = kind.isNumber() || kind.hasDate();
    String template =
        isExact
            ?
"""
case when {old} = {now} then case when btrim({column}::text) <> all (array[{usual}]::text[]) then false end
     when {old} <> {now} then true end"""
            :
"""
case when {old} = {now} then case when btrim({column}::text) <> all (array[{usual}]::text[]) then false end
     when strpos({old}, {now}) + strpos({now}, {old}) = 0 or {old} || {now} ~ '^[-0-9.,]+$' then true end""";
    return SqlTemplate.fill(
        template,
        Map.of(
            "old",
            isExact ? "o." + name : normalised("o", column),
            "now",
            isExact ? "i." + name : normalised("i", column),
            "column",
            "o." + name,
            "usual",
            column.usual().stream().map(Quoting::literal).collect(joining(", "))));
  }
}
