package dev.layover.sheet;

import static dev.layover.sql.Quoting.quote;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.layover.mapping.Mapper;
import dev.layover.mapping.column.ColumnLayout;
import dev.layover.mapping.column.ColumnPairing;
import dev.layover.mapping.reference.StagedReferences;
import dev.layover.profile.ColumnProfile;
import dev.layover.project.TableSpec;
import dev.layover.project.ValueSpec;
import dev.layover.project.yaml.YamlEditor;
import dev.layover.project.yaml.YamlText;
import dev.layover.spi.Capability;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Table;
import dev.layover.staging.table.RowConditions;
import dev.layover.staging.table.StagedTable;
import dev.layover.suggest.AllowedValues;
import dev.layover.suggest.DestinationReader;
import dev.layover.suggest.Suggestion;
import dev.layover.suggest.ValueMatcher;
import dev.layover.suggest.name.NameReader;
import dev.layover.text.Messages;
import dev.layover.text.Names;
import dev.layover.text.Spreadsheet;
import dev.layover.value.ValueKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Asks what each value of a column becomes, where the destination takes only some. The answers go
 * into the field's {@code map:}.
 */
final class ValuesSheet implements Sheet {
  private static final String NO_VALUE = "(no value)";
  private static final int MOST_VALUES = 500;

  /** The prefixes of the shared facts that hold a choice, and what a value becomes now. */
  private static final String CHOICE = "choice ";

  private static final String NOW = "now ";

  /**
   * A destination column that takes its values from one staged column. {@code field} is null if it
   * goes by its name.
   */
  private record Mapped(
      TableSpec spec,
      Column column,
      String from,
      TableSpec.@Nullable Field field,
      @Nullable AllowedValues allowed) {
    Optional<ValueSpec.Mapped> map() {
      ValueSpec value =
          field == null
              ? null
              : field.value() instanceof ValueSpec.Lookup lookup ? lookup.from() : field.value();
      return value instanceof ValueSpec.Mapped mapped ? Optional.of(mapped) : Optional.empty();
    }

    /** Returns what each choice is called, with the value that the map gives for it. */
    Map<String, String> choices() {
      Map<String, String> choices = new LinkedHashMap<>();
      if (allowed != null) {
        allowed
            .labels()
            .forEach(
                (value, label) ->
                    choices.put(
                        choices.containsKey(label) ? label + " (" + value + ")" : label, value));
      }
      map().stream()
          .flatMap(mapped -> mapped.entries().values().stream())
          .filter(value -> value != null && allowed == null)
          .forEach(value -> choices.put(value, value));
      if (column.nullable() || column.filled() == Column.Filled.BY_DEFAULT) {
        choices.put(NO_VALUE, NO_VALUE);
      }
      return choices;
    }

    /** Returns what a value becomes as the project stands, or empty if its rows would fail. */
    Optional<String> now(String value) {
      ValueSpec.Mapped mapped = map().orElse(null);
      if (mapped == null) {
        return Optional.of(value).filter(choices()::containsValue);
      }
      ValueSpec.Constant otherwise = mapped.otherwise();
      return mapped.entries().containsKey(value)
          ? Optional.of(requireNonNullElse(mapped.entries().get(value), NO_VALUE))
          : Optional.ofNullable(otherwise)
              .map(constant -> requireNonNullElse(constant.text(), NO_VALUE));
    }
  }

  @Override
  public void ask(SheetContext context, List<TableSpec> tables, Questionnaire workbook) {
    StagedReferences references = Records.referencesOf(context);
    for (TableSpec spec : context.restored(tables)) {
      if (!spec.isAttachmentTable()) {
        Records records = new Records(context, references, spec.name());
        mappedColumns(context, spec, references)
            .forEach(mapped -> addColumn(context, mapped, records, workbook));
      }
    }
  }

  private static List<Mapped> mappedColumns(
      SheetContext context, TableSpec spec, StagedReferences references) {
    DestinationReader reader = context.destinations().apply(requireNonNull(spec.destination()));
    StagedTable staged = context.table(spec.name());
    Table table = Mapper.destinationTable(spec, reader.destination());
    ColumnLayout layout =
        new ColumnLayout(
            spec,
            staged,
            reader.destination().has(Capability.ANY_COLUMN)
                ? ColumnPairing.withSentColumns(spec, staged, table)
                : table);
    List<Mapped> all = new ArrayList<>();
    for (Column column : layout.table().columns()) {
      TableSpec.Field field =
          Names.find(column.name(), spec.fields(), TableSpec.Field::name).orElse(null);
      Optional<String> from =
          field == null
              ? Optional.ofNullable(layout.sent().get(column.name()))
              : field.value().column().flatMap(staged::resolveColumn);
      boolean isReference =
          from.filter(
                      name ->
                          references.declared().stream()
                              .anyMatch(
                                  each ->
                                      each.child().id() == staged.id()
                                          && each.columns().contains(name)))
                  .isPresent()
              && layout.sent().containsKey(column.name());
      ValueSpec.Lookup lookup =
          field != null && field.value() instanceof ValueSpec.Lookup given ? given : null;
      if (from.isPresent() && staged.columns().containsKey(from.get()) && !isReference) {
        AllowedValues allowed =
            lookup != null
                ? reader.allowed(lookup).orElse(null)
                : reader
                    .allowed(layout.table(), column)
                    .filter(values -> values.lookup() == null)
                    .orElse(null);
        all.add(new Mapped(spec, column, from.get(), field, allowed));
      }
    }
    return all.stream()
        .filter(
            mapped ->
                mapped.map().isPresent()
                    || (mapped.allowed() != null && !mapped.allowed().isFlag()))
        .toList();
  }

  private static void addColumn(
      SheetContext context, Mapped mapped, Records records, Questionnaire workbook) {
    String table = mapped.spec().name();
    String name = table + "." + mapped.from();
    StagedTable staged = context.table(table);
    record Used(ColumnProfile.Value value, long example) {}
    String text =
        ValueKind.ofStaged(staged.type(mapped.from())) == ValueKind.DECIMAL
            ? "trim_scale(" + quote(mapped.from()) + ")::text"
            : quote(mapped.from()) + "::text";
    List<Used> values =
        context
            .sql()
            .list(
                "select "
                    + text
                    + ", count(*), min(row_id) from "
                    + staged.stage()
                    + " where "
                    + RowConditions.WANTED
                    + " and "
                    + text
                    + " is not null group by 1 order by 2 desc, 1 limit "
                    + (MOST_VALUES + 1),
                row ->
                    new Used(
                        new ColumnProfile.Value(row.getString(1), row.getLong(2)), row.getLong(3)));
    boolean isSettled =
        values.stream().allMatch(used -> mapped.now(used.value().value()).isPresent());
    if (isSettled
        && (mapped.map().isEmpty() || (mapped.allowed() != null && mapped.allowed().isFlag()))) {
      return;
    }
    if (values.size() > MOST_VALUES || context.sensitive(table).contains(mapped.from())) {
      context
          .notes()
          .accept(
              name
                  + " is left out, as it "
                  + (values.size() > MOST_VALUES
                      ? "has more than " + MOST_VALUES + " values."
                      : "is sensitive."));
      return;
    }
    Map<String, String> choices = mapped.choices();
    Map<String, String> facts =
        new HashMap<>(
            Map.of(
                "field",
                mapped.field() == null ? mapped.column().name() : mapped.field().name(),
                "from",
                mapped.from(),
                "closed",
                Boolean.toString(mapped.allowed() != null),
                "nullable",
                Boolean.toString(mapped.column().nullable())));
    choices.forEach((label, value) -> facts.put(CHOICE + label, value));
    values.forEach(
        used ->
            mapped
                .now(used.value().value())
                .ifPresent(now -> facts.put(NOW + used.value().value(), now)));
    String shared = workbook.remember(new Question("", table, "", Map.of(), facts));
    UnaryOperator<String> labelOf =
        value ->
            choices.entrySet().stream()
                .filter(choice -> choice.getValue().equals(value))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(value);
    Map<Long, Records.Row> examples = records.byId(values.stream().map(Used::example).toList());
    Map<Long, String> meanings =
        records.referredLabels(
            examples.keySet(), reference -> reference.columns().equals(List.of(mapped.from())));
    List<Suggestion.Value> proposals =
        mapped.allowed() == null
            ? List.of()
            : new ValueMatcher(new NameReader(choices.keySet()))
                .match(
                    values.stream().map(Used::value).toList(), Map.of(), mapped.allowed(), false);
    List<Questionnaire.Row> lines = new ArrayList<>();
    for (int i = 0; i < values.size(); i++) {
      String value = values.get(i).value().value();
      Optional<String> now = mapped.now(value).map(labelOf);
      String proposal = proposals.isEmpty() || now.isPresent() ? null : proposals.get(i).to();
      lines.add(
          new Questionnaire.Row(
              new Question(
                  SheetKind.VALUES.name(),
                  table,
                  value.isBlank()
                      ? "(blank)"
                      : meanings.getOrDefault(values.get(i).example(), Messages.brief(value, 200)),
                  Map.of(),
                  Map.of("value", value, "shared", shared)),
              List.of(
                  values.get(i).value().rows(),
                  requireNonNull(examples.get(values.get(i).example())).label(),
                  now.orElse("UNDECIDED"),
                  proposal == null ? "" : labelOf.apply(proposal),
                  "")));
    }
    workbook.add(
        name,
        List.of(
            "The values of " + records.nameOf(mapped.from()) + " in " + table,
            "Choose what each becomes in the new system's "
                + mapped.spec().to()
                + "."
                + mapped.column().name()
                + ". Where \"Becomes now\" is right, no answer is needed."),
        List.of(
            Spreadsheet.Column.shown("Records", 10),
            Spreadsheet.Column.shown("For example", 40),
            Spreadsheet.Column.shown("Becomes now", 22),
            Spreadsheet.Column.shown("Perhaps", 22),
            new Spreadsheet.Column(Questionnaire.ANSWER, 26, List.copyOf(choices.keySet()))),
        lines);
  }

  @Override
  public void read(SheetContext context, List<Reply> replies, AnswerChanges changes) {
    replies.stream()
        .collect(
            Collectors.groupingBy(
                reply -> reply.question.fact("shared"), LinkedHashMap::new, Collectors.toList()))
        .forEach(
            (ref, ofColumn) -> readColumn(context, changes.shared(ref), ofColumn, changes.project));
  }

  private static void readColumn(
      SheetContext context, Question shared, List<Reply> replies, YamlEditor editor) {
    TableSpec.Field field =
        Names.find(
                shared.fact("field"),
                context.project().table(shared.table()).orElseThrow().fields(),
                TableSpec.Field::name)
            .orElse(null);
    if (field != null
        && !field
            .value()
            .column()
            .flatMap(context.table(shared.table())::resolveColumn)
            .equals(Optional.of(shared.fact("from")))) {
      replies.forEach(
          reply ->
              reply.reject(
                  Questionnaire.ANSWER,
                  "the field "
                      + field.name()
                      + " no longer comes from "
                      + shared.fact("from")
                      + ". Write the sheet again."));
      return;
    }
    Map<String, String> choices = shared.factsUnder(CHOICE);
    Map<String, String> answers = new LinkedHashMap<>();
    for (Reply reply : replies) {
      String typed = reply.text(Questionnaire.ANSWER);
      Optional<String> answer =
          shared.fact("closed").equals("false") || choices.containsValue(typed)
              ? Optional.of(choices.getOrDefault(typed, typed))
              : reply.choice(choices.keySet()).map(choices::get);
      answer.ifPresent(value -> answers.put(reply.question.fact("value"), value));
    }
    if (answers.isEmpty()) {
      return;
    }
    List<String> path =
        List.of(
            "tables",
            shared.table(),
            "fields",
            field == null ? shared.fact("field") : field.name());
    Function<String, List<String>> under =
        key -> Stream.concat(path.stream(), Stream.of(key)).toList();
    // A map fails every value that it does not list, so a new one also lists those that went as
    // they were.
    if (!editor.has(under.apply("map"))) {
      editor.set(under.apply("from"), YamlText.scalar(shared.fact("from")));
      shared.factsUnder(NOW).forEach(answers::putIfAbsent);
    }
    answers.forEach(
        (value, answer) ->
            editor.set(
                Stream.concat(under.apply("map").stream(), Stream.of(value)).toList(),
                answer.equals(NO_VALUE) ? "null" : YamlText.scalar(answer)));
    if (answers.containsValue(NO_VALUE) && shared.fact("nullable").equals("false")) {
      editor.set(under.apply("on_null"), "default");
    }
    editor.clearProposals(
        under.apply("map"),
        line ->
            answers.keySet().stream()
                .anyMatch(value -> line.startsWith(YamlText.scalar(value) + ": ")));
  }
}
