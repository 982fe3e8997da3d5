package dev.layover.spi.app;

import dev.layover.spi.schema.Table;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An optional part of a source or a destination whose columns take values from lists. */
public interface Choices {
  /**
   * An allowed value.
   *
   * @param value as staging spells it
   * @param label as the application's users know it
   * @param like the standard value that is nearest to it, or null if that is not known
   */
  record Choice(String value, String label, @Nullable String like) {}

  /** Returns the allowed values of each of the table's columns that has a list of them. */
  Map<String, List<Choice>> choices(Table table);
}
