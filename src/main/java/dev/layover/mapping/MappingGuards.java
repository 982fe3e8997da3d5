package dev.layover.mapping;

import static java.util.Objects.requireNonNull;

import dev.layover.mapping.column.ColumnLayout;
import dev.layover.mapping.column.ExtraMembers;
import dev.layover.mapping.model.Mapping;
import dev.layover.project.ConnectionSpec;
import dev.layover.project.ModelSpec;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.spi.Capability;
import dev.layover.spi.Destination;
import dev.layover.spi.schema.Target;
import dev.layover.spi.tree.TreePaths;
import dev.layover.sql.Sql;
import dev.layover.staging.table.SourceSchema;
import dev.layover.staging.table.StagedTableStore;
import dev.layover.text.Messages;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Refuses a mapping that would write into its own source, write to a table that cannot take its
 * rows, or silently drop a column.
 */
record MappingGuards(Project project, Sql sql, Function<String, Destination> destinations) {
  void requireOtherThanSource(ColumnLayout layout) {
    SourceSchema schema = layout.staged().schema();
    String url =
        Optional.ofNullable(project.connections().get(layout.spec().destination()))
            .map(ConnectionSpec::url)
            .orElse("");
    boolean sameUrl =
        schema.sourceTable().equals(layout.table().fullName())
            && layout.spec().extract().sources().keySet().stream()
                .anyMatch(
                    source -> requireNonNull(project.connections().get(source)).url().equals(url));
    String address =
        destinations.apply(requireNonNull(layout.spec().destination())).address(layout.table());
    if (destinations.apply(requireNonNull(layout.spec().destination())).has(Capability.FILE_TREE)
        && TreePaths.foldersAbove(address).stream()
            .anyMatch(
                above ->
                    new StagedTableStore(sql)
                        .wasReadFrom(layout.staged(), above + " " + layout.table().fullName()))) {
      throw layout
          .spec()
          .refuse(
              "to",
              "would be restored into a folder of its own source, and be backed up again from there. Name a destination outside it.");
    }
    if (sameUrl || new StagedTableStore(sql).wasReadFrom(layout.staged(), address)) {
      throw layout
          .spec()
          .refuse(
              "to",
              "would be restored into "
                  + schema.sourceTable()
                  + ", the very table that it was backed up from. Check the destination's URL.");
    }
  }

  void requireWritable(TableSpec spec, Target target) {
    destinations
        .apply(requireNonNull(spec.destination()))
        .writeRules()
        .whyUnwritable(target)
        .ifPresent(
            obstacle -> {
              throw spec.refuse(
                  "to",
                  "cannot be written to " + target.table().fullName() + ": " + obstacle + ".");
            });
  }

  /** Returns the columns that have nowhere to go because the application has no place for them. */
  static List<String> requireNothingLost(
      ColumnLayout layout, List<Mapping.Field> fields, ExtraMembers extra) {
    List<String> unplaced =
        layout.lost(
            Stream.concat(
                    fields.stream().flatMap(field -> field.inputs().stream()),
                    Stream.of(ModelSpec.EXTRA).filter(name -> extra.isTakenApart()))
                .toList());
    List<String> lost =
        unplaced.stream()
            .filter(column -> !ApplicationLosses.excuses(layout.spec(), column))
            .toList();
    if (!lost.isEmpty()) {
      String first = lost.get(0);
      throw layout
          .spec()
          .refuse(
              "omit",
              "has nowhere to send "
                  + Messages.list(lost)
                  + ": "
                  + layout.table().fullName()
                  + " has no column of that name to fill.\nSend it somewhere under \"fields:\" (destination_column: "
                  + first
                  + "), or leave it behind with \"omit: ["
                  + String.join(", ", lost)
                  + "]\".");
    }
    return unplaced;
  }
}
