package dev.layover.mapping;

import static dev.layover.postgres.Quoting.literal;

import dev.layover.connector.Codes;
import dev.layover.connector.Flags;
import dev.layover.connector.Kind;
import dev.layover.connector.Numbers;
import dev.layover.project.ValueSpec;
import dev.layover.text.Json;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The terms of value maps. Like a staged table in {@link Lookups}, a map becomes one jsonb object.
 */
final class ValueMaps {

  private ValueMaps() {}

  static Term term(Terms terms, ValueSpec.Mapped map, Terms.Use use) {
    Term from = terms.of(map.from(), use);
    String key = Lookups.asText(from.inSql(), from.type());
    Map<String, @Nullable String> entries = new LinkedHashMap<>();
    map.entries().forEach((listed, value) -> entries.put(spelt(listed, from), value));
    String object = literal(Json.write(entries)) + "::jsonb";
    String unlisted = "(" + object + " -> " + key + ") is null and " + key + " is not null";
    if (map.otherwise() != null) {
      return terms.query(
          use,
          "(case when "
              + unlisted
              + " then "
              + literal(map.otherwise().text())
              + " else "
              + object
              + " ->> "
              + key
              + " end)",
          List.of(from));
    }
    Term miss =
        terms.query(
            use,
            "(case when "
                + unlisted
                + " then "
                + Lookups.about("has no entry in its map for", key)
                + " end)",
            List.of(from));
    return terms.query(
        use, "(" + object + " ->> " + key + ")", List.of(from), miss, Codes.NOT_MAPPED);
  }

  /** A value that a map lists, spelt as the column's own are. */
  private static String spelt(String listed, Term from) {
    Kind kind = Kind.ofStaged(from.type());
    BigDecimal number = kind.isNumber() ? Numbers.parse(listed) : null;
    return number != null
        ? number.stripTrailingZeros().toPlainString()
        : kind == Kind.BOOLEAN ? Flags.parse(listed).map(String::valueOf).orElse(listed) : listed;
  }
}
