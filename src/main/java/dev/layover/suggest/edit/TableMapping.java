package dev.layover.suggest.edit;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One table's staged columns beside its destination's. Unlike a {@code Mapping}, it can be made of
 * a project that is unfinished or wrong.
 *
 * @param version that of {@code layover.yml}, for a {@link MappingEdit}
 * @param to the destination's table; null if there is none yet
 * @param choices the tables that the destination lists
 * @param rules those of the table's own entry, each with its keys
 * @param problem why there are no destination columns to show, or null
 */
public record TableMapping(
    String table,
    String version,
    @Nullable String to,
    List<String> choices,
    List<Target> targets,
    List<Source> sources,
    List<Map<String, String>> rules,
    @Nullable String problem) {

  /** What gives a destination column its value. */
  public enum Filling {
    /** A field of the table's own entry. */
    FIELD,
    /** A field that an application's definition or a model gives. */
    INHERITED,
    NAMESAKE,
    /** The destination generates or computes it. */
    GENERATED,
    DEFAULT,
    EMPTY,
    /** It is required, and nothing fills it. */
    MISSING
  }

  /**
   * A column of the destination.
   *
   * @param field null unless a field or a namesake fills it
   * @param allowed the values that it takes, if it has a list
   */
  public record Target(
      String name,
      String type,
      boolean isRequired,
      Filling filling,
      @Nullable FieldForm field,
      List<String> allowed) {}

  /** What becomes of a staged column. */
  public enum Use {
    /** It goes to its namesake. */
    SENT,
    /** Only a field takes it. */
    IN_FIELD,
    /** The destination makes a value of its own in its place. */
    REPLACED,
    OMITTED,
    /** A model's column that has no place in the destination, or that a definition omits. */
    LEFT_BEHIND,
    /** It has nowhere to go, and so the project is refused. */
    UNPLACED
  }

  /**
   * A staged column.
   *
   * @param isRead whether a field names it, whatever else becomes of it
   * @param namesake the column that it goes to unless the project says otherwise; null for none
   */
  public record Source(
      String name, String type, Use use, boolean isRead, @Nullable String namesake) {}

  public List<String> unplaced() {
    return sources.stream()
        .filter(source -> source.use() == Use.UNPLACED)
        .map(Source::name)
        .toList();
  }

  public List<String> unfilled() {
    return targets.stream()
        .filter(target -> target.filling() == Filling.MISSING)
        .map(Target::name)
        .toList();
  }
}
