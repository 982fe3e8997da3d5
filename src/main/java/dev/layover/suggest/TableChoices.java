package dev.layover.suggest;

import dev.layover.project.TableSpec;
import dev.layover.project.yaml.YamlEditor;
import dev.layover.project.yaml.YamlNode;
import dev.layover.setup.DraftComments;
import dev.layover.staging.table.StagedTable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What {@code layover.yml} has decided about one table. What {@code init} or an earlier {@code
 * suggest} wrote for want of better, and marked so with a comment, is no decision.
 *
 * @param connection the destination that the table would go to; null if the project has none
 * @param isKeptBack whether the user has said {@code restore: false}
 * @param placedColumns the staged columns that a field reads, or that the user has omitted
 * @param filledColumns the destination columns that have a field
 * @param omitted the entries of {@code omit:} that stay, whatever is proposed
 */
record TableChoices(
    YamlNode entry,
    @Nullable String connection,
    boolean isKeptBack,
    Set<String> placedColumns,
    List<String> filledColumns,
    List<String> omitted) {
  static TableChoices of(TableSpec spec, StagedTable staged, YamlNode root, YamlEditor editor) {
    YamlNode entry =
        root.find("tables")
            .flatMap(tables -> tables.find(spec.name()))
            .orElse(YamlNode.ofEntries(spec.name(), spec.location(), List.of()));
    Predicate<String> isMarked =
        key -> DraftComments.isMark(editor.commentOf(List.of("tables", spec.name(), key)));
    List<String> omitted =
        isMarked.test("omit")
            ? spec.omit().stream().filter(name -> staged.resolveColumn(name).isEmpty()).toList()
            : spec.omit();

    Set<String> placed =
        Stream.of(
                ReadWords.of(entry),
                omitted.stream(),
                spec.fields().stream().flatMap(field -> field.value().column().stream()),
                Stream.ofNullable(spec.attachments())
                    .flatMap(
                        files ->
                            files
                                .ownColumns("blob", "base64", "path", "name", "content_type")
                                .stream()))
            .flatMap(names -> names)
            .flatMap(name -> staged.resolveColumn(name).stream())
            .collect(Collectors.toSet());
    return new TableChoices(
        entry,
        Optional.ofNullable(entry.textOf("destination")).orElse(root.textOf("destination")),
        entry
            .find("restore")
            .filter(restore -> !restore.flag() && !isMarked.test("restore"))
            .isPresent(),
        placed,
        spec.fields().stream().map(TableSpec.Field::name).toList(),
        omitted);
  }

  /**
   * Returns the choices for filling a model's table, which the table's own fields do not concern.
   */
  TableChoices withoutFields() {
    return new TableChoices(entry, connection, isKeptBack, Set.of(), List.of(), List.of());
  }

  boolean has(String key) {
    return entry.find(key).isPresent();
  }
}
