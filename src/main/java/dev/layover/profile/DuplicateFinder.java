package dev.layover.profile;

import static dev.layover.sql.Quoting.quote;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.layover.mapping.column.ReferenceName;
import dev.layover.mapping.reference.StagedReferences;
import dev.layover.project.Project;
import dev.layover.project.StagedNames;
import dev.layover.project.answer.RowAnswer;
import dev.layover.project.answer.RowAnswers;
import dev.layover.run.RefusedException;
import dev.layover.sql.Sql;
import dev.layover.staging.table.RowConditions;
import dev.layover.staging.table.RowFinder;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Names;
import dev.layover.text.SqlTemplate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows of any table that may be duplicates. By its own rules those are the rows that
 * {@link NameMatcher} joins, and the rows that are equal in all but their keys and bookkeeping.
 * Excluded, merged and gone rows are left out.
 */
public final class DuplicateFinder {
  private static final String EQUAL_ROWS =
      """
      select array_agg(row_id order by row_id)::text from {stage} where {wanted} and {hasValues}
      group by {values} having count(*) > 1""";

  private static final String MEMBERS =
      "select row_id, coalesce(result_id, '') <> '' or status_referencecode = 'IN_DOUBT', {values} from {stage} where row_id = any (?::bigint[])";

  private static final int GROUPS_IN_A_READ = 2_000;

  private final RowAnswers answers;
  private final Sql sql;
  private final StagedReferences references;

  public DuplicateFinder(Project project, Sql sql, Map<String, StagedTable> staged) {
    this(project, sql, new StagedReferences(project, sql, staged, Map.of()));
  }

  DuplicateFinder(Project project, Sql sql, StagedReferences references) {
    answers = RowAnswers.read(project);
    this.sql = sql;
    this.references = references;
  }

  /**
   * Returns a table's groups, in the order of their first rows.
   *
   * @param by the columns that duplicates have equal, but for case, spaces and punctuation; empty
   *     for this class's own rules
   */
  public List<DuplicateGroup> find(StagedTable table, List<String> by) {
    List<String> columns =
        table.resolve(by, problem -> new RefusedException("--by: " + table.name() + " " + problem));
    List<List<Long>> ids =
        columns.isEmpty()
            ? likelyIds(table, name -> false)
            : undecided(table, equalRows(table, columns, true));
    List<DuplicateGroup> groups = new ArrayList<>();
    for (int from = 0; from < ids.size(); from += GROUPS_IN_A_READ) {
      List<List<Long>> some = ids.subList(from, Math.min(ids.size(), from + GROUPS_IN_A_READ));
      Map<Long, DuplicateGroup.Row> rows = members(table, some);
      some.forEach(
          group ->
              groups.add(
                  describe(
                      table,
                      columns,
                      group.stream().map(id -> requireNonNull(rows.get(id))).toList())));
    }
    return groups;
  }

  /**
   * Returns the groups by this class's own rules. {@code isUnique} tells columns that no two rows
   * share.
   */
  List<List<Long>> likelyIds(StagedTable table, Predicate<String> isUnique) {
    List<String> compared = compared(table);
    List<String> names = texts(table).filter(ColumnRoles::isName).toList();
    List<String> details = compared.stream().filter(ColumnRoles::isContactDetail).toList();
    List<List<Long>> groups = new ArrayList<>();
    if (!names.isEmpty()) {
      // With no contact details, a name such as that of a document repeats under other parents.
      List<String> parents =
          details.isEmpty()
              ? compared.stream().filter(column -> isReference(table, column)).toList()
              : List.of();
      groups.addAll(new NameMatcher(sql, table, names, details, parents).groups());
    }
    if (compared.stream().noneMatch(isUnique)
        && (texts(table).findAny().isPresent() || references.keyOf(table.name()).isEmpty())
        && !compared.isEmpty()) {
      groups.addAll(equalRows(table, compared, false));
    }
    return undecided(table, joined(groups));
  }

  /** Returns some rows as one group, and refuses any that is absent or left out. */
  public DuplicateGroup groupOf(StagedTable table, List<Long> rowIds) {
    List<Long> ids = rowIds.stream().distinct().sorted().toList();
    long wanted =
        sql.number(
            "select count(*) from "
                + table.stage()
                + " where row_id = any (?::bigint[]) and "
                + RowConditions.WANTED,
            ids.stream().map(String::valueOf).toList());
    if (ids.size() < 2 || wanted < ids.size()) {
      throw new RefusedException(
          "Name two or more rows of "
              + table.name()
              + " by row_id, none of which is excluded, merged or gone.");
    }
    Map<Long, DuplicateGroup.Row> rows = members(table, List.of(ids));
    return describe(
        table, List.of(), ids.stream().map(id -> requireNonNull(rows.get(id))).toList());
  }

  /** Returns the ids of the rows that the client has said stay. */
  public Set<Long> keptIds(StagedTable table) {
    return Set.copyOf(
        RowFinder.find(
                sql,
                table.stage(),
                answers.all().stream()
                    .filter(
                        answer ->
                            answer.table().equals(table.name())
                                && answer.decision() instanceof RowAnswer.Keep)
                    .map(RowAnswer::row)
                    .filter(
                        key ->
                            key.keySet().stream()
                                .allMatch(
                                    column ->
                                        table.columns().containsKey(column)
                                            || StagedNames.OWN_COLUMNS.contains(column)))
                    .toList())
            .values());
  }

  private List<List<Long>> undecided(StagedTable table, List<List<Long>> groups) {
    Set<Long> kept = keptIds(table);
    return groups.stream().filter(group -> !kept.containsAll(group)).toList();
  }

  private List<List<Long>> equalRows(StagedTable table, List<String> columns, boolean isStated) {
    List<String> values =
        columns.stream().map(column -> comparable(table, column, isStated)).toList();
    String hasValues =
        values.stream()
            .map(value -> value + " <> ''")
            .collect(joining(isStated ? " and " : " or ", "(", ")"));
    // A key means something only within its source.
    String source =
        columns.stream().anyMatch(column -> isReference(table, column)) ? ", row_source" : "";
    return joined(
        sql.list(
            SqlTemplate.fill(
                EQUAL_ROWS,
                Map.of(
                    "stage",
                    table.stage(),
                    "wanted",
                    RowConditions.WANTED,
                    "hasValues",
                    hasValues,
                    "values",
                    String.join(", ", values) + source)),
            row ->
                Arrays.stream(StringUtils.split(row.getString(1), "{,}"))
                    .map(Long::valueOf)
                    .toList()));
  }

  /**
   * Punctuation is ignored only in names and phone numbers. In an amount or an email it matters.
   */
  private static String comparable(StagedTable table, String column, boolean isStated) {
    String text = quote(column) + "::text";
    if (Content.ofType(table.type(column)) != Content.TEXT) {
      return text;
    }
    return isStated && ignoresPunctuation(column)
        ? "regexp_replace(lower(" + text + "), '[^\\w+#]+', '', 'g')"
        : "coalesce(lower(btrim(" + text + ")), '')";
  }

  private static boolean ignoresPunctuation(String column) {
    return ColumnRoles.isName(column)
        || (ColumnRoles.isContactDetail(column) && !column.matches(".*(mail|eml).*"));
  }

  /** Joins the groups that share a row, and sorts them by their first rows. */
  private static List<List<Long>> joined(List<List<Long>> groups) {
    Map<Long, Long> leaders = new HashMap<>();
    UnaryOperator<Long> leaderOf =
        id -> {
          Long leader = id;
          while (leaders.containsKey(leader)) {
            leader = requireNonNull(leaders.get(leader));
          }
          return leader;
        };
    for (List<Long> group : groups) {
      long lowest = group.stream().map(leaderOf).min(Long::compare).orElseThrow();
      group.stream()
          .map(leaderOf)
          .filter(leader -> leader != lowest)
          .toList()
          .forEach(leader -> leaders.put(leader, lowest));
    }
    return List.copyOf(
        groups.stream()
            .flatMap(List::stream)
            .distinct()
            .sorted()
            .collect(Collectors.groupingBy(leaderOf, TreeMap::new, Collectors.toList()))
            .values());
  }

  private Map<Long, DuplicateGroup.Row> members(StagedTable table, List<List<Long>> groups) {
    List<String> columns = List.copyOf(table.columns().keySet());
    String values =
        columns.stream()
            .map(
                column ->
                    table.type(column).equals("bytea")
                        ? "md5(" + quote(column) + ")"
                        : quote(column) + "::text")
            .collect(joining(", "));
    return sql
        .list(
            SqlTemplate.fill(MEMBERS, Map.of("values", values, "stage", table.stage())),
            row -> {
              Map<String, @Nullable String> byColumn = new LinkedHashMap<>();
              for (int i = 0; i < columns.size(); i++) {
                byColumn.put(columns.get(i), row.getString(i + 3));
              }
              return new DuplicateGroup.Row(row.getLong(1), row.getBoolean(2), byColumn);
            },
            groups.stream().flatMap(List::stream).map(String::valueOf).toList())
        .stream()
        .collect(Collectors.toMap(DuplicateGroup.Row::rowId, row -> row));
  }

  private DuplicateGroup describe(
      StagedTable table, List<String> by, List<DuplicateGroup.Row> rows) {
    BiFunction<String, Function<@Nullable String, String>, List<String>> values =
        (column, form) ->
            rows.stream()
                .map(row -> form.apply(row.values().get(column)))
                .filter(value -> !value.isEmpty())
                .toList();
    List<String> same =
        compared(table).stream()
            .filter(column -> ColumnRoles.isName(column) || ColumnRoles.isContactDetail(column))
            .filter(
                column -> {
                  List<String> found = values.apply(column, value -> essence(column, value));
                  return found.size() > 1 && Set.copyOf(found).size() == 1;
                })
            .toList();
    // Only a name with a contact detail shows that rows are one record. Without that, any
    // difference may matter, even in when they were written.
    boolean isConfirmed =
        same.stream().anyMatch(ColumnRoles::isName)
            && same.stream()
                .anyMatch(
                    column ->
                        ColumnRoles.isContactDetail(column)
                            && values.apply(column, value -> essence(column, value)).size()
                                == rows.size());
    List<String> different =
        Stream.concat(
                compared(table).stream(),
                table.columns().keySet().stream()
                    .filter(
                        column ->
                            !isConfirmed
                                && ColumnRoles.isBookkeeping(column)
                                && !references.keyOf(table.name()).contains(column)))
            .filter(
                column ->
                    Set.copyOf(
                                    values.apply(
                                        column,
                                        value ->
                                            isConfirmed
                                                ? essence(column, value)
                                                : StringUtils.normalizeSpace(
                                                        requireNonNullElse(value, ""))
                                                    .toLowerCase(Locale.ROOT)))
                                .size()
                            > 1
                        || (ColumnRoles.isName(column)
                            && Set.copyOf(values.apply(column, NameMatcher::titles)).size() > 1))
            .toList();
    List<String> reasons = by.isEmpty() ? same : by;
    ToLongFunction<DuplicateGroup.Row> blanks =
        row -> row.values().values().stream().filter(StringUtils::isBlank).count();
    return new DuplicateGroup(
        table.name(),
        reasons.isEmpty() ? "the same values" : "the same " + String.join(", ", reasons),
        rows.stream()
            .sorted(
                Comparator.comparing((DuplicateGroup.Row row) -> !row.restored())
                    .thenComparingLong(blanks))
            .toList(),
        different);
  }

  private static String essence(String column, @Nullable String value) {
    if (ColumnRoles.isName(column)) {
      return NameMatcher.plain(value);
    }
    String text = requireNonNullElse(value, "").strip().toLowerCase(Locale.ROOT);
    return ignoresPunctuation(column) ? Names.loose(text) : text;
  }

  /** Returns the columns in which duplicates are expected to agree. */
  private List<String> compared(StagedTable table) {
    List<String> key = references.keyOf(table.name());
    return table.columns().keySet().stream()
        .filter(column -> !key.equals(List.of(column)) || isReference(table, column))
        .filter(column -> !ColumnRoles.isBookkeeping(column))
        .toList();
  }

  private Stream<String> texts(StagedTable table) {
    return compared(table).stream()
        .filter(
            column ->
                Content.ofType(table.type(column)) == Content.TEXT && !isReference(table, column));
  }

  private boolean isReference(StagedTable table, String column) {
    return references.isDecided(table.name(), column)
        || (new ReferenceName(column).saysId()
            && !references.keyOf(table.name()).equals(List.of(column)));
  }
}
