package dev.layover.mapping.reference;

import static java.util.Objects.requireNonNull;

import dev.layover.connector.tree.TreeTables;
import dev.layover.mapping.column.ColumnLayout;
import dev.layover.mapping.column.DeclaredReferences;
import dev.layover.mapping.model.Mapping;
import dev.layover.mapping.model.OpenQuestion;
import dev.layover.mapping.reference.ReferenceTargets.Parent;
import dev.layover.project.TableSpec;
import dev.layover.text.Messages;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds undeclared references: columns with no foreign key and no {@code references:} entry that
 * seem to hold keys of a table whose keys change in the destination. It searches by name, by value
 * and for composite keys, by looking up samples of values among the keys.
 */
public final class LikelyReferences {
  /**
   * The fraction of values that must be keys when the name is weak evidence. It is below 1 because
   * old data has orphans.
   */
  static final double NEARLY_ALL = 0.9;

  private final Map<String, ColumnLayout> layouts;
  private final KeyValues values;
  private final ReferenceTargets targets;

  /** The strength of the evidence for a reference, weakest first. */
  public enum Strength {
    /**
     * The values are keys, but any small numbers would be. The column is sent unchanged, and the
     * report mentions it.
     */
    WEAK,
    /** The project must say whether the column is a reference. */
    LIKELY,
    /** Names and values leave no real doubt about the table. */
    CLEAR
  }

  /**
   * A possible reference.
   *
   * @param column the staged column, several as {@code a, b}, or the field if {@code isField}
   * @param parents the tables that it may refer to, the likeliest first
   * @param evidence the end of a sentence about the first parent
   * @param missingKey the column that the first parent must declare as its key; null if it has a
   *     key
   * @param listAdvice how to translate the column if it holds lists of keys; otherwise null
   */
  public record Finding(
      String table,
      String column,
      boolean isField,
      List<String> parents,
      String evidence,
      Strength strength,
      @Nullable String missingKey,
      @Nullable String listAdvice) {

    static String evidence(long keys, int sampled, String what, String parent) {
      return keys
          + " of "
          + Messages.count(sampled, what)
          + " sampled "
          + (keys == 1 ? "is a key" : "are keys")
          + " of "
          + parent;
    }

    public boolean isClear() {
      return strength == Strength.CLEAR;
    }

    public List<String> columns() {
      return isField ? List.of(column) : List.of(column.split(", "));
    }

    /** Returns the columns as they are written under {@code references:}. */
    public String entry() {
      return columns().size() > 1 ? "\"" + column + "\"" : column;
    }

    public OpenQuestion question() {
      String parent = parents.get(0);
      UnaryOperator<String> saying =
          answer ->
              isField
                  ? "in that field, \"references: " + answer + "\""
                  : "under " + table + ", \"references: {" + entry() + ": " + answer + "}\"";
      return new OpenQuestion(
          isField ? "fields" : "references",
          table
              + "."
              + (columns().size() > 1 ? "(" + column + ")" : column)
              + (listAdvice == null ? " seems to refer to " : " seems to list keys of ")
              + String.join(" or ", parents)
              + ", whose records get other keys in the destination: "
              + evidence
              + ".",
          "To translate it, "
              + (listAdvice == null ? "say " + saying.apply(parent) : listAdvice)
              + (parents.size() > 1 ? " (or whichever table it means)" : "")
              + (missingKey == null
                  ? ""
                  : " and under " + parent + " \"key: [" + missingKey + "]\"")
              + ". To send its values as they are, say "
              + (listAdvice == null ? "none in place of " + parent : saying.apply(TableSpec.NONE))
              + ".");
    }
  }

  public LikelyReferences(
      Collection<DeclaredReferences.ProjectTable> tables,
      Map<String, ColumnLayout> layouts,
      DeclaredReferences declaredReferences,
      KeyValues values) {
    this.layouts = layouts;
    this.values = values;
    targets = new ReferenceTargets(tables, layouts, declaredReferences, values);
  }

  private boolean isOfTree(String table) {
    return layouts.containsKey(table)
        && TreeTables.isOfSource(requireNonNull(layouts.get(table)).staged().schema().names());
  }

  /** Searches these tables, each given with the fields that are known so far. */
  public List<Finding> find(Map<String, List<Mapping.Field>> tables) {
    List<SentValue> sent = new ArrayList<>();
    for (Parent table : targets.all) {
      if (tables.containsKey(table.name())) {
        ColumnLayout layout = requireNonNull(layouts.get(table.name()));
        sent.addAll(
            SentValue.of(
                layout, requireNonNull(tables.get(table.name())), targets.declared(layout)));
      }
    }
    ReferencesByName byName = new ReferencesByName(targets, values);
    List<Finding> named = byName.find(sent);
    List<Finding> single = new ArrayList<>(named);
    for (Finding finding : new ReferencesByValue(targets, values).find(sent, byName::hasSettled)) {
      if (finding.listAdvice() != null && finding.strength() != Strength.WEAK) {
        single.removeIf(other -> overlap(finding, other));
      }
      if (single.stream().noneMatch(other -> overlap(finding, other))) {
        single.add(finding);
      }
    }
    // A file's name in the root is also its path.
    single.removeIf(
        finding ->
            isOfTree(finding.table()) && finding.parents().stream().allMatch(this::isOfTree));
    return withComposites(
        single, new CompositeReferences(targets, layouts, values, single).find(sent));
  }

  /**
   * Merges in the composite findings. Each replaces the uncertain findings about its columns, and
   * is itself no longer clear if another composite competes with it.
   */
  private static List<Finding> withComposites(List<Finding> single, List<Finding> composites) {
    List<Finding> all = new ArrayList<>(single);
    List<Finding> taken = new ArrayList<>();
    for (Finding finding :
        composites.stream().sorted(Comparator.comparing(Finding::strength).reversed()).toList()) {
      Predicate<Finding> isUncertain =
          other -> overlap(finding, other) && !other.isClear() && other.listAdvice() == null;
      if (taken.stream()
              .anyMatch(
                  other ->
                      other.table().equals(finding.table())
                          && other.columns().containsAll(finding.columns()))
          || (finding.strength() == Strength.WEAK
              && Stream.concat(all.stream(), taken.stream())
                  .anyMatch(other -> overlap(finding, other)))) {
        continue;
      }
      all.removeIf(isUncertain);
      boolean hasRival =
          composites.stream()
              .anyMatch(
                  other ->
                      !other.equals(finding)
                          && other.isClear()
                          && other.table().equals(finding.table())
                          && other.columns().containsAll(finding.columns()));
      taken.add(
          finding.isClear() && hasRival
              ? new Finding(
                  finding.table(),
                  finding.column(),
                  false,
                  finding.parents(),
                  finding.evidence(),
                  Strength.LIKELY,
                  null,
                  null)
              : finding);
    }
    all.addAll(taken);
    return all;
  }

  private static boolean overlap(Finding one, Finding other) {
    return one.table().equals(other.table())
        && !Collections.disjoint(one.columns(), other.columns());
  }
}
