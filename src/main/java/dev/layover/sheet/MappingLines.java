package dev.layover.sheet;

import static dev.layover.sql.Quoting.quote;
import static dev.layover.text.Messages.count;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.layover.mapping.model.Mapping;
import dev.layover.project.RowLogicSpec;
import dev.layover.project.TableSpec;
import dev.layover.project.ValueSpec;
import dev.layover.project.yaml.TextFiles;
import dev.layover.review.Redactor;
import dev.layover.spi.filter.Filter;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Table;
import dev.layover.staging.ledger.PlaybookState;
import dev.layover.staging.table.RowConditions;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Digest;
import dev.layover.text.Json;
import dev.layover.text.Messages;
import dev.layover.text.Names;
import dev.layover.text.UrlSecrets;
import dev.layover.value.ValueKind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Describes a project's mapping in words, a line for each table, column, rule and playbook file.
 */
final class MappingLines {
  /**
   * One line of the specification.
   *
   * @param table the staged table that it is about; empty for the playbook
   * @param name unique among the lines
   * @param example some staged values, which are no part of what is approved
   */
  record Line(String table, String name, String from, String how, String type, String example) {
    /** Returns a digest that changes with what the line says. */
    String version() {
      return Digest.of(Json.write(List.of(from, how, type))).substring(0, 12);
    }
  }

  private final SheetContext context;
  private final List<Line> lines = new ArrayList<>();

  private MappingLines(SheetContext context) {
    this.context = context;
  }

  static List<Line> of(SheetContext context, List<TableSpec> tables) {
    MappingLines all = new MappingLines(context);
    context
        .mappings()
        .apply(context.restored(tables).stream().map(TableSpec::name).toList())
        .forEach(all::addTable);
    tables.stream()
        .filter(spec -> spec.destination() == null && (spec.isRead() || spec.isMadeByPlaybook()))
        .forEach(
            spec ->
                all.lines.add(
                    new Line(
                        spec.name(),
                        spec.name() + " (whole table)",
                        sourceOf(spec),
                        "Not migrated",
                        "",
                        all.rowsOf(spec.name()))));
    Map<String, String> files = PlaybookState.fileChecksums(context.project());
    for (String file : PlaybookState.scriptsAmong(files)) {
      all.lines.add(
          new Line(
              "",
              file,
              "",
              "Changes the data first:\n"
                  + all.withoutValues(
                      TextFiles.read(context.project().folder().resolve(file)).strip(),
                      files.getOrDefault(file, "")),
              "",
              ""));
    }
    return all.lines;
  }

  private void addTable(Mapping mapping) {
    TableSpec spec = mapping.spec();
    Table table = mapping.target().table();
    // Two staged tables may fill one table of the destination.
    String prefix =
        (spec.isAttachmentTable() || spec.name().equals(table.name()) ? "" : spec.name() + " → ")
            + (spec.isAttachmentTable() ? spec.name() : table.shortName());
    lines.add(
        new Line(spec.name(), prefix, sourceOf(spec), tableInWords(spec), "", rowsOf(spec.name())));
    if (spec.isAttachmentTable()) {
      return;
    }
    Records records = new Records(context, Records.referencesOf(context), spec.name());
    for (Column column : table.columns()) {
      int at = mapping.target().fieldNames().indexOf(column.name());
      String type = column.type().declared() + (column.nullable() ? "" : ", required");
      List<String> inputs = at < 0 ? List.of() : mapping.fields().get(at).inputs();
      String how =
          at >= 0 && mapping.fields().get(at).role() != Mapping.Field.Role.OPTIONAL
              ? fieldInWords(mapping, at)
              : mapping.target().generated().contains(column.name())
                  ? "A new key"
                  : column.filled() == Column.Filled.NEVER
                      ? "Left empty"
                      : "Left to the new system";
      lines.add(
          new Line(
              spec.name(),
              prefix + "." + column.name(),
              inputs.stream().map(records::nameOf).collect(joining(", ")),
              how,
              type,
              examples(mapping.staged(), inputs, records)));
    }
    for (String column : mapping.leftBehind()) {
      lines.add(
          new Line(
              spec.name(),
              spec.name() + "." + column + " (left behind)",
              records.nameOf(column),
              "Not migrated",
              "",
              examples(mapping.staged(), List.of(column), records)));
    }
    for (RowLogicSpec.Rule rule : spec.logic().rules()) {
      String fate =
          switch (rule.otherwise()) {
            case ERROR -> "fails";
            case SKIP -> "is not migrated";
            case WARN -> "is migrated with a warning";
          };
      lines.add(
          new Line(
              spec.name(),
              spec.name() + ": " + rule.label(),
              "",
              "A record " + fate + " unless this holds. " + inWords(rule.test(), true),
              "",
              ""));
    }
  }

  private String tableInWords(TableSpec spec) {
    TableSpec.Match match = spec.match();
    Filter filter = spec.extract().filter();
    return Stream.of(
            spec.isAttachmentTable()
                ? "Each file goes with its record."
                : spec.create() ? "Each row becomes a record." : "No record is created.",
            filter == null
                ? ""
                : "Only where " + withoutValues(filter.words(), Digest.of(filter.words())) + ".",
            match == null
                ? ""
                : "If a record has the same "
                    + String.join(" and ", match.by())
                    + " already: "
                    + match.then().name().toLowerCase(Locale.ROOT)
                    + ".",
            match == null
                ? ""
                : match.pairs().entrySet().stream()
                    .map(pair -> "\n" + pair.getKey() + " → " + pair.getValue())
                    .sorted()
                    .collect(joining()),
            match == null || match.otherwise() == null ? "" : "\nAny other → " + match.otherwise(),
            Stream.of(spec.logic().script(), spec.logic().preInsert())
                .filter(Objects::nonNull)
                .map(
                    script ->
                        "The script "
                            + script
                            + " may change it (version "
                            + versionOf(TextFiles.read(context.project().folder().resolve(script)))
                            + ").")
                .collect(joining(" ")))
        .filter(part -> !part.isEmpty())
        .collect(joining(" "));
  }

  private String fieldInWords(Mapping mapping, int at) {
    Mapping.Field field = mapping.fields().get(at);
    boolean showsValues = Collections.disjoint(field.inputs(), context.sensitive(mapping.name()));
    String value =
        Names.find(field.name(), mapping.spec().fields(), TableSpec.Field::name)
            .map(stated -> inWords(stated.value(), showsValues))
            .orElse("");
    String reference =
        mapping.references().stream()
            .filter(each -> each.slots().stream().anyMatch(slot -> slot.field() == at))
            .map(each -> each.table().name())
            .distinct()
            .collect(joining(" or "));
    ValueKind kind = field.destination().type().intended();
    boolean isParsed =
        value.isEmpty()
            && field.column() != null
            && reference.isEmpty()
            && (kind.hasDate() || kind == ValueKind.DECIMAL)
            && ValueKind.ofStaged(mapping.staged().type(field.column())) == ValueKind.TEXT;
    String words =
        Stream.of(
                value,
                isParsed ? "The text is read as a " + (kind.hasDate() ? "date." : "number.") : "",
                reference.isEmpty() ? "" : "The new key of its record in " + reference + ".",
                mapping.defaulted().contains(at) ? "If empty, the new system's default." : "")
            .filter(part -> !part.isEmpty())
            .collect(joining("\n"));
    return words.isEmpty() ? "As it is" : words;
  }

  private static String inWords(ValueSpec value, boolean showsValues) {
    if (value instanceof ValueSpec.Mapped mapped) {
      UnaryOperator<@Nullable String> shown = result -> requireNonNullElse(result, "(no value)");
      Stream<String> entries =
          !showsValues
              ? Stream.of(
                  "Translated by a list of "
                      + count(mapped.entries().size(), "value")
                      + " (version "
                      + versionOf(mapped.entries().toString())
                      + ").")
              : mapped.entries().entrySet().stream()
                  .map(entry -> entry.getKey() + " → " + shown.apply(entry.getValue()));
      return Stream.of(
              Stream.of(inWords(mapped.from(), showsValues)),
              entries,
              Stream.ofNullable(mapped.otherwise())
                  .map(other -> "Any other → " + shown.apply(other.text())))
          .flatMap(part -> part)
          .collect(joining("\n"))
          .strip();
    }
    if (value instanceof ValueSpec.Lookup lookup) {
      return (inWords(lookup.from(), showsValues)
              + "\nLooked up by "
              + lookup.by()
              + " in "
              + (lookup.staged() ? "" : "the new system's ")
              + lookup.table()
              + (lookup.take() == null ? "" : ", to take its " + lookup.take())
              + (lookup.onMiss() == ValueSpec.OnMiss.REJECT
                  ? "."
                  : ". If not found: " + lookup.onMiss().name().toLowerCase(Locale.ROOT) + "."))
          .strip();
    }
    if (value instanceof ValueSpec.File) {
      return "The file itself";
    }
    if (value instanceof ValueSpec.Constant constant) {
      return "Always " + requireNonNullElse(constant.text(), "empty");
    }
    if (value instanceof ValueSpec.Variable variable) {
      return "The variable " + variable.name();
    }
    String code =
        value instanceof ValueSpec.Expression expression
            ? expression.sql()
            : value instanceof ValueSpec.Formula formula ? formula.text() : "";
    return code.isEmpty()
        ? ""
        : "Computed: "
            + (showsValues
                ? code
                : code.replaceAll("'[^']*'|\"[^\"]*\"", Redactor.MASK)
                    + " (version "
                    + versionOf(code)
                    + ")");
  }

  /** Stands for a text that is not shown, so that an approval lapses when it changes. */
  private static String versionOf(String text) {
    return Digest.of(text).substring(0, 6);
  }

  /**
   * SQL may quote sensitive values. A digest then stands for its text, so that a change still
   * shows.
   */
  private String withoutValues(String sql, String digest) {
    boolean namesSensitive =
        context.staged().keySet().stream()
            .flatMap(table -> context.sensitive(table).stream())
            .anyMatch(column -> Names.loose(sql).contains(Names.loose(column)));
    return namesSensitive
        ? "(withheld, as it names a sensitive column; version " + digest.substring(0, 8) + ")"
        : Messages.withoutPasswords(sql);
  }

  private String examples(StagedTable table, List<String> inputs, Records records) {
    return inputs.stream()
        .filter(
            column ->
                table.columns().containsKey(column)
                    && !Set.of(ValueKind.BYTES, ValueKind.JSON)
                        .contains(ValueKind.ofStaged(table.type(column))))
        .limit(1)
        .flatMap(
            column ->
                context
                    .sql()
                    .texts(
                        "select distinct v from (select left("
                            + quote(column)
                            + "::text, 40) as v from "
                            + table.stage()
                            + " where "
                            + RowConditions.WANTED
                            + " and "
                            + quote(column)
                            + "::text <> '' limit 50) s order by 1 limit 3")
                    .stream()
                    .map(value -> records.shown(column, value)))
        .distinct()
        .collect(joining("; "));
  }

  private String rowsOf(String table) {
    return count(
        context
            .sql()
            .number(
                "select count(*) from "
                    + context.table(table).stage()
                    + " where "
                    + RowConditions.WANTED),
        "row");
  }

  private static String sourceOf(TableSpec spec) {
    return spec.isMadeByPlaybook()
        ? "the playbook"
        : spec.query() != null ? "a query" : UrlSecrets.masked(spec.from());
  }
}
