package dev.layover.sheet;

import static dev.layover.sql.Quoting.quote;
import static java.util.stream.Collectors.joining;

import dev.layover.mapping.reference.StagedReference;
import dev.layover.mapping.reference.StagedReferences;
import dev.layover.profile.ColumnRoles;
import dev.layover.restore.plan.ReferenceKeys;
import dev.layover.review.Redactor;
import dev.layover.sql.Sql;
import dev.layover.staging.table.RowFingerprints;
import dev.layover.staging.table.SourceSchema;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Messages;
import dev.layover.value.ValueKind;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Describes one table's rows so that a client can recognise them, with no sensitive value. */
final class Records {
  private static final int LABEL_PARTS = 4;

  /**
   * One row.
   *
   * @param key empty if the table has no key, or the row has no value in it
   * @param values as text, by column
   */
  record Row(
      long id,
      Map<String, String> key,
      String label,
      Map<String, @Nullable String> values,
      String fingerprint) {
    /** Returns a question about the row. */
    Question question(SheetKind kind, String table, Map<String, String> facts) {
      Map<String, String> all = new HashMap<>(facts);
      all.put(Question.FINGERPRINT, fingerprint);
      return new Question(kind.name(), table, label, key, all);
    }
  }

  private final SheetContext context;
  private final StagedTable table;
  private final StagedReferences references;
  private final Set<String> sensitive;
  private final List<String> key;
  private final List<String> labelled;

  Records(SheetContext context, StagedReferences references, String name) {
    this.context = context;
    this.references = references;
    table = context.table(name);
    sensitive = context.sensitive(name);
    List<String> own = references.keyOf(name);
    key =
        own.isEmpty() || table.schema().sources().size() == 1
            ? own
            : Stream.concat(own.stream(), Stream.of("row_source")).toList();
    List<String> texts =
        table.columns().keySet().stream()
            .filter(
                column ->
                    !own.contains(column)
                        && !references.isDecided(name, column)
                        && !ColumnRoles.isBookkeeping(column))
            .filter(
                column ->
                    ValueKind.ofStaged(table.type(column)) == ValueKind.TEXT
                        || ValueKind.ofStaged(table.type(column)).hasDate())
            .sorted(
                Comparator.comparing(
                    column ->
                        ColumnRoles.isName(column) ? 0 : ColumnRoles.isHeading(column) ? 1 : 2))
            .toList();
    long telling =
        texts.stream()
            .filter(column -> ColumnRoles.isName(column) || ColumnRoles.isHeading(column))
            .count();
    labelled =
        Stream.concat(
                own.stream(), texts.stream().limit(Math.min(LABEL_PARTS - 1, Math.max(2, telling))))
            .filter(column -> !sensitive.contains(column))
            .toList();
  }

  static StagedReferences referencesOf(SheetContext context) {
    return new StagedReferences(context.project(), context.sql(), context.staged(), Map.of());
  }

  /** Returns whether an answer could name a row of the table, and tells the user if not. */
  boolean canBeAskedAbout() {
    if (key.isEmpty()) {
      context
          .notes()
          .accept(
              table.name()
                  + " is left out, as an answer could not name its rows. Give it a \"key:\" in layover.yml; layover profile shows the likely ones.");
    }
    return !key.isEmpty();
  }

  /** Returns a value as the client may see it. */
  String shown(String column, @Nullable String value) {
    return value == null
        ? ""
        : sensitive.contains(column) ? Redactor.MASK : Messages.brief(value, 500);
  }

  /** Returns the source's own name for a column. */
  String nameOf(String column) {
    return table.schema().column(column).map(SourceSchema.SourceColumn::sourceName).orElse(column);
  }

  /** Returns the rows with these ids, by id. */
  Map<Long, Row> byId(Collection<Long> ids) {
    Map<Long, String> fingerprints =
        new RowFingerprints(context.sql(), table.name())
            .of(ids, Stream.concat(key.stream(), sensitive.stream()).toList());
    List<String> columns =
        Stream.concat(
                table.columns().keySet().stream()
                    .filter(column -> !table.type(column).equals("bytea") || key.contains(column)),
                Stream.of("row_source"))
            .toList();
    String query =
        columns.stream()
            .map(column -> ", " + quote(column) + "::text")
            .collect(
                joining(
                    "",
                    "select row_id",
                    " from " + table.stage() + " where row_id = any (?::bigint[])"));
    return context
        .sql()
        .list(
            query,
            found -> {
              Map<String, @Nullable String> values = new HashMap<>();
              for (int i = 0; i < columns.size(); i++) {
                values.put(columns.get(i), found.getString(i + 2));
              }
              return rowOf(
                  found.getLong(1), values, fingerprints.getOrDefault(found.getLong(1), ""));
            },
            ids.stream().map(String::valueOf).toList())
        .stream()
        .collect(Collectors.toMap(Row::id, row -> row));
  }

  /**
   * Returns the label of the row that each of these rows belongs to, by the table's first
   * reference.
   */
  Map<Long, String> parentLabels(Collection<Long> ids) {
    return referredLabels(ids, reference -> true);
  }

  /**
   * Returns the label of the row that each of these rows refers to, by the first reference that
   * passes a test.
   */
  Map<Long, String> referredLabels(Collection<Long> ids, Predicate<StagedReference> test) {
    Map<Long, String> labels = new HashMap<>();
    references.declared().stream()
        .filter(each -> each.child().id() == table.id() && each.parent().id() != table.id())
        .filter(test)
        .findFirst()
        .ifPresent(
            reference -> {
              Sql sql = context.sql();
              String query =
                  "select * from ("
                      + ReferenceKeys.targets(sql, table, reference.asReference())
                      + ") t where target > 0 and row_id in (select unnest('{"
                      + StringUtils.join(ids, ',')
                      + "}'::bigint[]))";
              List<Map.Entry<Long, Long>> links =
                  sql.withoutPlannerMethod(
                      "nestloop",
                      () -> sql.list(query, row -> Map.entry(row.getLong(1), row.getLong(2))));
              Map<Long, Row> parents =
                  new Records(context, references, reference.parent().name())
                      .byId(links.stream().map(Map.Entry::getValue).toList());
              links.forEach(
                  link ->
                      Optional.ofNullable(parents.get(link.getValue()))
                          .ifPresent(parent -> labels.put(link.getKey(), parent.label())));
            });
    return labels;
  }

  private Row rowOf(long id, Map<String, @Nullable String> values, String fingerprint) {
    Map<String, String> own = new TreeMap<>();
    key.forEach(
        column ->
            Optional.ofNullable(values.get(column)).ifPresent(value -> own.put(column, value)));
    String label =
        labelled.stream()
            .map(values::get)
            .filter(StringUtils::isNotBlank)
            .map(value -> Messages.brief(StringUtils.normalizeSpace(value), 60))
            .collect(joining(" · "));
    return new Row(
        id,
        own.size() == key.size() ? own : Map.of(),
        label.isEmpty() ? "Row " + id : label,
        values,
        fingerprint);
  }
}
