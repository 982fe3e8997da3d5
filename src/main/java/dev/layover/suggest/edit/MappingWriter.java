package dev.layover.suggest.edit;

import static dev.layover.project.yaml.YamlEditor.append;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.layover.project.TableSpec;
import dev.layover.project.yaml.Yaml;
import dev.layover.project.yaml.YamlEditor;
import dev.layover.project.yaml.YamlNode;
import dev.layover.project.yaml.YamlText;
import dev.layover.run.RefusedException;
import dev.layover.setup.DraftComments;
import dev.layover.staging.table.StagedTable;
import dev.layover.suggest.ReadWords;
import dev.layover.text.Names;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Applies a {@link MappingEdit} to the text of {@code layover.yml}. It rewrites only the keys that
 * change.
 */
public final class MappingWriter {
  private static final String FIELDS = "fields";
  private static final String OMIT = "omit";

  private final TableSpec spec;
  private final StagedTable staged;
  private final TableMapping mapping;
  private final YamlEditor editor;
  private final YamlNode entry;

  /** {@code mapping} must be that of the text. */
  public MappingWriter(String text, TableSpec spec, StagedTable staged, TableMapping mapping) {
    this.mapping = mapping;
    this.spec = spec;
    this.staged = staged;
    editor = new YamlEditor(text, DraftComments::isMark);
    entry = entryOf(text, spec);
  }

  /** Returns a table's own entry, which is empty for one that only a model names. */
  static YamlNode entryOf(String text, TableSpec spec) {
    return Yaml.read(text)
        .find("tables")
        .flatMap(tables -> tables.find(spec.name()))
        .orElse(YamlNode.ofEntries(spec.name(), spec.location(), List.of()));
  }

  /** Returns the text with the change made. */
  public String apply(MappingEdit edit) {
    switch (edit.kind()) {
      case FIELD -> setField(edit.subject(), edit.field());
      case OMIT -> omit(edit.subject());
      case UNOMIT -> setOmitted(List.of(), List.of(edit.subject()));
      case TO -> {
        editor.set(path("to"), YamlText.scalar(edit.subject()));
        editor.remove(path("restore"));
      }
      case RULE ->
          editor.setItem(path("rules"), Integer.parseInt(edit.subject()), rule(edit.rule()));
    }
    return editor.text();
  }

  /**
   * Returns the text with stand-ins for what is still to be decided, so that the rest can be
   * previewed.
   */
  public String withStandIns() {
    setOmitted(mapping.unplaced(), List.of());
    mapping.unfilled().forEach(column -> editor.set(path(FIELDS, column), "{constant: null}"));
    return editor.text();
  }

  private void setField(String column, @Nullable FieldForm form) {
    Optional<YamlNode> old = Names.find(column, entry.entriesOf(FIELDS), YamlNode::name);
    List<String> path = path(FIELDS, old.map(YamlNode::name).orElse(column));
    List<String> freed =
        old.map(FieldForm::of).stream()
            .filter(FieldForm::isPlain)
            .filter(
                was -> form == null || !form.isPlain() || !Objects.equals(form.text(), was.text()))
            .flatMap(was -> staged.resolveColumn(requireNonNull(was.text())).stream())
            .filter(source -> wouldReachNamesake(source, column))
            .toList();
    if (form == null) {
      editor.remove(path);
      setOmitted(freed, List.of());
      return;
    }
    YamlNode wanted = form.asEntry();
    if (wanted.entries().size() == 1 && form.origin().equals(FieldForm.FROM)) {
      editor.set(path, YamlText.inOneLine(wanted.get(FieldForm.FROM)));
    } else {
      change(path, old.orElse(null), wanted);
    }
    editor.clearProposals(path(), proposal -> proposal.startsWith(YamlText.scalar(column) + ": "));
    editor.clearProposals(
        path,
        proposal ->
            form.map().stream()
                .anyMatch(pair -> proposal.startsWith(YamlText.scalar(pair.from()) + ": ")));
    List<String> read =
        ReadWords.ofValue(wanted).flatMap(word -> staged.resolveColumn(word).stream()).toList();
    // A column that has a namesake stays omitted, or it would go there too.
    setOmitted(
        freed,
        mapping.sources().stream()
            .filter(source -> source.namesake() == null)
            .map(TableMapping.Source::name)
            .filter(read::contains)
            .toList());
    if (form.isPlain()) {
      keepNamesake(column, form.text());
    }
  }

  /**
   * Returns whether a staged column would start to go to its namesake, once the field of {@code
   * edited} no longer sends it as it is.
   */
  private boolean wouldReachNamesake(String source, String edited) {
    Set<TableMapping.Filling> open =
        Set.of(
            TableMapping.Filling.EMPTY, TableMapping.Filling.DEFAULT, TableMapping.Filling.MISSING);
    boolean hasOpenNamesake =
        mapping.sources().stream()
            .filter(each -> each.name().equals(source))
            .flatMap(each -> Stream.ofNullable(each.namesake()))
            .anyMatch(
                namesake ->
                    mapping.targets().stream()
                        .noneMatch(
                            target ->
                                target.name().equals(namesake)
                                    && !open.contains(target.filling())));
    return hasOpenNamesake
        && takers(source)
            .allMatch(
                target ->
                    target.name().equals(edited) || !requireNonNull(target.field()).isPlain());
  }

  /** Returns the columns whose fields start from a staged column. */
  private Stream<TableMapping.Target> takers(String source) {
    return mapping.targets().stream()
        .filter(target -> target.filling() != TableMapping.Filling.NAMESAKE)
        .filter(
            target ->
                Optional.ofNullable(target.field())
                    .filter(field -> field.origin().equals(FieldForm.FROM))
                    .map(FieldForm::text)
                    .flatMap(staged::resolveColumn)
                    .equals(Optional.of(source)));
  }

  /**
   * A staged column that a field sends as it is no longer goes to its namesake, unless a field says
   * that too.
   */
  private void keepNamesake(String filled, @Nullable String source) {
    mapping.targets().stream()
        .filter(
            target ->
                target.filling() == TableMapping.Filling.NAMESAKE && !target.name().equals(filled))
        .filter(target -> source != null && FieldForm.ofColumn(source).equals(target.field()))
        .forEach(
            target ->
                editor.set(path(FIELDS, target.name()), YamlText.scalar(requireNonNull(source))));
  }

  private void omit(String column) {
    if (takers(column).anyMatch(target -> requireNonNull(target.field()).isPlain())) {
      throw new RefusedException(
          "A field takes "
              + column
              + ", and would still send it. Change or remove that field first.");
    }
    setOmitted(List.of(column), List.of());
  }

  /** A map that has a line for each key keeps those lines, and so their comments. */
  private void change(List<String> path, @Nullable YamlNode old, YamlNode wanted) {
    if (old == null || !old.isMap() || !wanted.isMap() || !editor.isBlock(path)) {
      if (old == null || !isSame(old, wanted)) {
        editor.set(path, YamlText.inOneLine(wanted));
      }
      return;
    }
    old.entries().stream()
        .filter(key -> wanted.find(key.name()).isEmpty())
        .forEach(key -> editor.remove(append(path, key.name())));
    wanted
        .entries()
        .forEach(key -> change(append(path, key.name()), old.find(key.name()).orElse(null), key));
  }

  /** A form gives every scalar as text, and 5 means what "5" does. */
  private static boolean isSame(YamlNode one, YamlNode other) {
    return (one.json().isValueNode() && other.json().isValueNode())
        ? Objects.equals(one.textOrNull(), other.textOrNull())
        : one.json().equals(other.json());
  }

  private void setOmitted(List<String> added, List<String> removed) {
    Function<String, String> resolved = name -> staged.resolveColumn(name).orElse(name);
    List<String> before = entry.namesOf(OMIT);
    List<String> after =
        Stream.concat(
                before.stream()
                    .filter(
                        name ->
                            removed.stream().map(resolved).noneMatch(resolved.apply(name)::equals)),
                added.stream())
            .distinct()
            .toList();
    if (after.isEmpty() && !before.isEmpty()) {
      editor.remove(path(OMIT));
    } else if (!after.equals(before)) {
      editor.set(path(OMIT), YamlText.list(after));
    }
  }

  private static String rule(@Nullable Map<String, String> keys) {
    return keys == null
        ? ""
        : keys.entrySet().stream()
            .filter(key -> !key.getValue().isBlank())
            .map(key -> YamlText.scalar(key.getKey()) + ": " + YamlText.scalar(key.getValue()))
            .collect(joining(", ", "{", "}"));
  }

  private List<String> path(String... keys) {
    return Stream.concat(Stream.of("tables", spec.name()), Stream.of(keys)).toList();
  }
}
