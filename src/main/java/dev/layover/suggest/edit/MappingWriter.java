package dev.layover.suggest.edit;

import static dev.layover.project.yaml.YamlEditor.append;
import static java.util.stream.Collectors.joining;

import dev.layover.project.TableSpec;
import dev.layover.project.yaml.Yaml;
import dev.layover.project.yaml.YamlEditor;
import dev.layover.project.yaml.YamlNode;
import dev.layover.project.yaml.YamlText;
import dev.layover.setup.DraftComments;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Names;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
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
  private final YamlEditor editor;
  private final YamlNode entry;

  public MappingWriter(String text, TableSpec spec, StagedTable staged) {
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
      case OMIT -> setOmitted(List.of(edit.subject()), List.of());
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
  public String withStandIns(List<String> unplaced, List<String> unfilled) {
    setOmitted(unplaced, List.of());
    unfilled.forEach(column -> editor.set(path(FIELDS, column), "{constant: null}"));
    return editor.text();
  }

  private void setField(String column, @Nullable FieldForm form) {
    Optional<YamlNode> old = Names.find(column, entry.entriesOf(FIELDS), YamlNode::name);
    List<String> path = path(FIELDS, old.map(YamlNode::name).orElse(column));
    if (form == null) {
      editor.remove(path);
      return;
    }
    YamlNode wanted = form.asEntry();
    if (wanted.entries().size() == 1 && form.origin().equals(FieldForm.FROM)) {
      editor.set(path, YamlText.inOneLine(wanted.get(FieldForm.FROM)));
    } else {
      change(path, old.orElse(null), wanted);
    }
    editor.clearProposals(path(), proposal -> proposal.startsWith(YamlText.scalar(column) + ": "));
    if (form.origin().equals(FieldForm.FROM)) {
      setOmitted(List.of(), Stream.ofNullable(form.text()).toList());
    }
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
    return (one.json().isValueNode() && other.json().isValueNode()) ? Objects.equals(one.textOrNull(), other.textOrNull())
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
