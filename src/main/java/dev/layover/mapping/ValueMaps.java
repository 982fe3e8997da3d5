package dev.layover.mapping;

import static dev.layover.sql.Quoting.literal;

import dev.layover.mapping.model.Expression;
import dev.layover.project.ValueSpec;
import dev.layover.spi.record.StatusCodes;
import dev.layover.text.Json;
import dev.layover.value.Booleans;
import dev.layover.value.Numbers;
import dev.layover.value.ValueKind;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Compiles a {@code map:} into an expression. The map becomes one jsonb object, as a staged table
 * does in {@link StagedLookups}.
 *
 * <p>The generated SQL becomes an {@link Expression#definition}, so its exact text must not change.
 */
final class ValueMaps {

  private ValueMaps() {}

  static Expression compile(
      ExpressionCompiler compiler, ValueSpec.Mapped map, ExpressionCompiler.Use use) {
    Expression from = compiler.compile(map.from(), use);
    String key = StagedLookups.asText(from.inSql(), from.type());
    Map<String, @Nullable String> entries = new LinkedHashMap<>();
    map.entries().forEach((listed, value) -> entries.put(normalizedKey(listed, from), value));
    String object = literal(Json.write(entries)) + "::jsonb";
    String unlisted = "(" + object + " -> " + key + ") is null and " + key + " is not null";
    if (map.otherwise() != null) {
      return compiler.query(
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
    Expression miss =
        compiler.query(
            use,
            "(case when "
                + unlisted
                + " then "
                + StagedLookups.messageSql(ValueSpec.Mapped.NO_ENTRY, key)
                + " end)",
            List.of(from));
    return compiler.query(
        use, "(" + object + " ->> " + key + ")", List.of(from), miss, StatusCodes.NOT_MAPPED);
  }

  /** Normalizes a key of the map to the text that staging prints for the column's type. */
  private static String normalizedKey(String listed, Expression from) {
    ValueKind kind = ValueKind.ofStaged(from.type());
    BigDecimal number = kind.isNumber() ? Numbers.parse(listed) : null;
    return number != null
        ? number.stripTrailingZeros().toPlainString()
        : kind == ValueKind.BOOLEAN
            ? Booleans.parse(listed).map(String::valueOf).orElse(listed)
            : listed;
  }
}
