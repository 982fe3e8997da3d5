package dev.layover.suggest;

import static dev.layover.project.yaml.YamlEditor.append;
import static java.util.Objects.requireNonNull;

import dev.layover.mapping.column.ColumnPairing;
import dev.layover.mapping.convert.TextFormatSurvey;
import dev.layover.profile.ColumnProfile;
import dev.layover.profile.Content;
import dev.layover.project.ModelSpec;
import dev.layover.project.ProjectFile;
import dev.layover.project.yaml.YamlEditor;
import dev.layover.project.yaml.YamlText;
import dev.layover.setup.DraftComments;
import dev.layover.spi.schema.Column;
import dev.layover.text.Names;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes suggestions into {@code layover.yml}. Those that are sure enough become entries. The
 * others become comments that a user can turn into entries, and that the next run replaces.
 */
final class SuggestionWriter {
  /** The keys of a table that say what to read, and so move with it into a model. */
  private static final List<String> READ_KEYS =
      Stream.concat(
              Stream.of("source", "filter", "limit", "first_year", "currency"),
              ProjectFile.FILE_KEYS.stream())
          .toList();

  /** Finds the remark that each proposal has. A line without it has been rewritten by the user. */
  private static final Pattern OWN_PROPOSAL =
      Pattern.compile(
          "# ((sure|likely|possible|required): |[\\d,]+ rows?; |.* is required: |its values do not decide|Nothing is proposed)");

  private final YamlEditor editor;
  private final Confidence least;

  SuggestionWriter(YamlEditor editor, Confidence least) {
    this.editor = editor;
    this.least = least;
  }

  /**
   * Writes a table's references, and where it goes in the destination. {@code target} is null if
   * nowhere.
   */
  void write(
      Suggestion suggestion,
      SourceTable table,
      TableChoices choices,
      @Nullable TargetTable target) {
    List<String> path = List.of("tables", table.name());
    editor.clearProposals(path, OWN_PROPOSAL.asPredicate());
    if (table.staged().key(table.spec()).isEmpty()
        && !table.key().isEmpty()
        && table.spec().model() == null) {
      editor.set(append(path, "key"), YamlText.list(table.key()));
    }
    suggestion
        .references()
        .forEach(reference -> writeReference(append(path, "references"), reference));
    if (target == null || !isTaken(suggestion.confidence())) {
      if (choices.connection() != null && !choices.has("restore")) {
        editor.set(append(path, "restore"), "false  " + DraftComments.NO_TABLE);
      }
      if (target != null) {
        editor.propose(
            path,
            "to: "
                + YamlText.scalar(target.name())
                + "  # "
                + requireNonNull(suggestion.confidence()).word()
                + ": "
                + suggestion.reason()
                + ". To take it: layover suggest "
                + table.name()
                + " --to "
                + target.name()
                + " --accept");
      }
      return;
    }
    if (choices.has("restore") && table.spec().destination() == null) {
      editor.remove(append(path, "restore"));
    }
    if (!choices.has("to")
        && (suggestion.confidence() != Confidence.STATED
            || table.spec().destination() == null
            || Names.find(table.spec().to(), List.of(target.name())).isEmpty())) {
      editor.set(append(path, "to"), YamlText.scalar(target.name()));
    }
    if (!suggestion.match().isEmpty() && table.spec().match() == null) {
      String match = "{by: " + YamlText.list(suggestion.match()) + ", ignore_case: true}  # ";
      // Two people may share an email, unless the destination forbids that.
      if (target.columns().stream()
          .anyMatch(column -> column.isUnique() && suggestion.match().contains(column.name()))) {
        editor.set(append(path, "match"), match + "the destination has some of these records");
      } else {
        editor.propose(
            path,
            "match: "
                + match
                + "possible: the destination has some of these values, but they need not be unique");
      }
    }
    writeFields(path, suggestion, table, target);
    writeOmit(path, suggestion, table, choices);
    writeFormats(path, suggestion, table, choices, target);
  }

  /**
   * Adds a model's table that reads what a staged table reads. That table stays, and is only backed
   * up.
   */
  void writeModelTable(
      Suggestion suggestion,
      SourceTable table,
      TableChoices choices,
      @Nullable TargetTable target,
      boolean needsDestinationTable) {
    List<String> own = List.of("tables", table.name());
    editor.clearProposals(own, OWN_PROPOSAL.asPredicate());
    if (choices.connection() != null && !choices.has("restore")) {
      editor.set(append(own, "restore"), "false");
    }
    if (target == null) {
      return;
    }
    if (!isTaken(suggestion.confidence()) || table.key().size() != 1) {
      editor.propose(
          own,
          "# "
              + requireNonNull(suggestion.confidence()).word()
              + ": it fills the model's "
              + target.name()
              + " ("
              + suggestion.reason()
              + "). "
              + (table.key().size() == 1
                  ? "To take that: layover suggest "
                      + table.name()
                      + " --to "
                      + target.name()
                      + " --accept"
                  : "A model's table needs a key of one column."));
      return;
    }
    List<String> path = List.of("tables", target.name());
    editor.set(
        append(path, "from"),
        choices
            .entry()
            .find("from")
            .map(from -> from.json().toString())
            .orElse(YamlText.scalar(table.name())));
    READ_KEYS.forEach(
        key ->
            choices
                .entry()
                .find(key)
                .ifPresent(value -> editor.set(append(path, key), value.json().toString())));
    if (needsDestinationTable) {
      editor.set(append(path, "restore"), "false  " + DraftComments.NO_TABLE);
    }
    editor.set(append(append(path, "columns"), ModelSpec.KEY), YamlText.scalar(table.key().get(0)));
    FieldEntries entries = new FieldEntries(editor, append(path, "columns"), least);
    for (Suggestion.Field field : suggestion.fields()) {
      Map<String, String> keys = new HashMap<>(field.keys());
      keys.keySet().retainAll(Set.of("sql"));
      entries.write(
          new Suggestion.Field(
              field.field(),
              field.from(),
              field.confidence(),
              field.reason(),
              field.values(),
              keys),
          allowed(target, field));
    }
    writeFormats(path, suggestion, table, choices, target);
    // The model renames a sensitive column, or keeps it in "extra". It must stay masked under
    // either name.
    List<String> sensitive =
        table.columns().stream()
            .filter(SourceTable.Source::isSensitive)
            .flatMap(
                column ->
                    Stream.concat(
                        suggestion.fields().stream()
                            .filter(field -> field.from().contains(column.name()))
                            .map(Suggestion.Field::field),
                        Stream.of(column.isKey() ? ModelSpec.KEY : ModelSpec.EXTRA)))
            .distinct()
            .toList();
    if (!sensitive.isEmpty()) {
      editor.set(append(path, "sensitive"), YamlText.list(sensitive));
    }
  }

  private void writeReference(List<String> path, Suggestion.Reference reference) {
    String columns = String.join(", ", reference.columns());
    String value =
        reference.none().isEmpty()
            ? reference.table()
            : "{table: " + reference.table() + ", none: " + YamlText.list(reference.none()) + "}";
    if (isTaken(reference.confidence())) {
      editor.set(
          append(path, columns), value + "  # no foreign key says so: " + reference.reason());
    } else {
      editor.propose(
          path,
          YamlText.scalar(columns)
              + ": "
              + value
              + "  # "
              + reference.confidence().word()
              + ": "
              + reference.reason());
    }
  }

  private void writeFields(
      List<String> path, Suggestion suggestion, SourceTable table, TargetTable target) {
    FieldEntries entries = new FieldEntries(editor, append(path, "fields"), least);
    Map<String, Column> namesakes =
        ColumnPairing.namesakes(
            table.staged().schema(), table.staged().columns().keySet(), target.table().columns());
    for (Suggestion.Field field : suggestion.fields()) {
      boolean goesByItself =
          FieldEntries.isPlain(field)
              && Optional.ofNullable(namesakes.get(field.from().get(0)))
                  .filter(column -> column.name().equals(field.field()))
                  .isPresent();
      if (!goesByItself) {
        entries.write(field, allowed(target, field));
      }
    }
    for (Suggestion.Required column : suggestion.unfilled()) {
      if (suggestion.fields().stream()
          .noneMatch(
              field -> field.field().equals(column.column()) && isTaken(field.confidence()))) {
        boolean hasProposal =
            suggestion.fields().stream().anyMatch(field -> field.field().equals(column.column()));
        editor.propose(
            append(path, "fields"),
            (hasProposal
                    ? "# " + column.column() + " is required: "
                    : YamlText.scalar(column.column()) + ": COLUMN  # required: ")
                + column.inWords());
      }
    }
  }

  /**
   * A column with an open proposal is not omitted, so that nothing is restored until someone
   * decides.
   */
  private void writeOmit(
      List<String> path, Suggestion suggestion, SourceTable table, TableChoices choices) {
    List<String> unplaced =
        suggestion.unplaced().stream()
            .filter(
                column ->
                    table.spec().model() == null
                        || table.columns().stream()
                            .anyMatch(
                                own -> own.name().equals(column) && own.content() != Content.EMPTY))
            .toList();
    boolean isUsers =
        choices.has("omit") && !DraftComments.isMark(editor.commentOf(append(path, "omit")));
    if (isUsers && !unplaced.isEmpty()) {
      editor.propose(
          path,
          "# Nothing is proposed for "
              + YamlText.list(unplaced)
              + ". Give each a field, or add it to \"omit:\".");
    } else if (!isUsers) {
      List<String> omitted = Stream.concat(choices.omitted().stream(), unplaced.stream()).toList();
      if (omitted.isEmpty()) {
        editor.remove(append(path, "omit"));
      } else {
        editor.set(append(path, "omit"), YamlText.list(omitted) + "  " + DraftComments.NO_COLUMN);
      }
    }
  }

  /** A database's text is parsed only if the project states its format. */
  private void writeFormats(
      List<String> path,
      Suggestion suggestion,
      SourceTable table,
      TableChoices choices,
      TargetTable target) {
    for (SourceTable.Source column : table.columns()) {
      boolean isParsed =
          suggestion.fields().stream()
              .anyMatch(
                  field ->
                      field.from().equals(List.of(column.name()))
                          && field.values().isEmpty()
                          && target.columns().stream()
                              .anyMatch(
                                  own ->
                                      own.name().equals(field.field())
                                          && (own.content() == Content.DATE
                                              || own.content().isNumber())
                                          && own.parent() == null));
      Map<String, String> format = new TreeMap<>(isParsed ? column.profile().format() : Map.of());
      if (format.containsKey(TextFormatSurvey.CURRENCY)) {
        format.putIfAbsent(TextFormatSurvey.DECIMAL_MARK, ".");
      }
      if (isParsed
          && format.isEmpty()
          && column.content() == Content.DATE
          && column.profile().commonest().stream()
              .anyMatch(value -> value.value().matches("\\d{8}|.*\\p{Alpha}{3}.*"))) {
        format.put(TextFormatSurvey.DATE_ORDER, "ymd");
      }
      format.forEach(
          (key, value) -> {
            if (choices
                .entry()
                .find(key)
                .filter(
                    stated ->
                        !stated.isMap()
                            || stated.entries().stream()
                                .anyMatch(
                                    each ->
                                        table
                                            .staged()
                                            .resolveColumn(each.name())
                                            .equals(Optional.of(column.name()))))
                .isPresent()) {
              return;
            }
            if (value.equals(ColumnProfile.UNDECIDED)) {
              editor.propose(
                  append(path, key),
                  YamlText.scalar(column.name())
                      + ": "
                      + Map.of(
                              TextFormatSurvey.DATE_ORDER,
                              "dmy",
                              TextFormatSurvey.FIRST_YEAR,
                              "1950")
                          .getOrDefault(key, "\".\"")
                      + "  # its values do not decide this");
            } else {
              editor.set(append(append(path, key), column.name()), YamlText.scalar(value));
            }
          });
    }
  }

  private static List<String> allowed(TargetTable target, Suggestion.Field field) {
    return target.columns().stream()
        .filter(column -> column.name().equals(field.field()))
        .flatMap(column -> Stream.ofNullable(column.allowed()))
        .flatMap(allowed -> allowed.labels().keySet().stream())
        .toList();
  }

  private boolean isTaken(@Nullable Confidence confidence) {
    return confidence != null && confidence.isAtLeast(least);
  }
}
