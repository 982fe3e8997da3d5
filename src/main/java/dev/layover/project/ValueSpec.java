package dev.layover.project;

import dev.layover.project.yaml.YamlLocation;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where the value of a field, a variable or a rule comes from. Names are as the user typed them.
 */
public sealed interface ValueSpec {
  /** Returns the name that the value starts from, before any map or lookup. */
  default Optional<String> column() {
    if (this instanceof Mapped mapped) {
      return mapped.from().column();
    }
    if (this instanceof File file) {
      return file.from().column();
    }
    if (this instanceof Lookup lookup) {
      return lookup.from().column();
    }
    return this instanceof Name name ? Optional.of(name.name()) : Optional.empty();
  }

  /** A staged column or, if there is none of this name, a variable. */
  record Name(String name) implements ValueSpec {}

  /** A value that is the same for every row. */
  record Constant(@Nullable String text) implements ValueSpec {}

  /** A variable of the table, or else of the procedure. */
  record Variable(String name) implements ValueSpec {}

  /** A PostgreSQL expression over the staged row. */
  record Expression(String sql) implements ValueSpec {}

  /** A Python expression. */
  record Formula(String text) implements ValueSpec {}

  /**
   * A table of replacements. Unlisted values become {@code otherwise}, or fail the row if that is
   * null.
   */
  record Mapped(ValueSpec from, Map<String, @Nullable String> entries, @Nullable Constant otherwise)
      implements ValueSpec {
    /** What a row's message says of a field whose map lacks the row's value. */
    public static final String NO_ENTRY = "has no entry in its map";
  }

  /**
   * A value taken from the row of another table that matches this row's value.
   *
   * @param take the column to take; null for that row's key in the destination
   * @param list whether the value is a list of keys, each of which is looked up
   * @param with the values of further columns, for a row that is created on a miss
   */
  record Lookup(
      ValueSpec from,
      boolean staged,
      String table,
      String by,
      @Nullable String take,
      boolean list,
      boolean ignoreCase,
      OnMiss onMiss,
      Map<String, String> with)
      implements ValueSpec {}

  /** What a lookup does with a value that it does not find. */
  enum OnMiss {
    REJECT,
    IGNORE,
    CREATE
  }

  /** The bytes of the file in the store whose SHA-256 is the value of {@code from}. */
  record File(ValueSpec from) implements ValueSpec {}

  /** A named value, with the line that declares it. */
  record Named(YamlLocation location, String name, ValueSpec value) {}
}
