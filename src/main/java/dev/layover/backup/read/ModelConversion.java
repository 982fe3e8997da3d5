package dev.layover.backup.read;

import static dev.layover.sql.Quoting.quote;

import dev.layover.backup.layer.Layer;
import dev.layover.mapping.convert.TextParsing;
import dev.layover.sql.Sql;
import dev.layover.staging.table.SourceSchema;
import dev.layover.text.SqlTemplate;
import dev.layover.value.ValueKind;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * How a source's column is converted for a column of a universal model. If some value does not fit
 * the model's type, the column gets a wider type, and in the last resort text.
 *
 * @param type the type that the column is staged with
 * @param expression SQL for the converted value
 */
record ModelConversion(String type, String expression) {
  /** Returns SQL for a column's value, without the mark that a mixed column gives its texts. */
  static String plain(SourceSchema.SourceColumn source) {
    String column = quote(source.name());
    return source.type().equals("mixed") ? "regexp_replace(" + column + ", '^''', '')" : column;
  }

  /** Returns the conversion to the first type that holds every value of the column unchanged. */
  static ModelConversion of(
      Sql sql,
      LoadedTable read,
      TextParsing textParsing,
      SourceSchema.SourceColumn source,
      String type) {
    String column = quote(source.name());
    String text = plain(source);
    if (source.type().equals(type) || type.equals("text")) {
      return new ModelConversion(source.type().equals("bytea") ? "bytea" : type, text);
    }
    if (source.type().equals("timestamptz") && type.equals("timestamp")) {
      return new ModelConversion(source.type(), column);
    }
    TextParsing.Wanted wanted = new TextParsing.Wanted(source.name(), ValueKind.ofStaged(type));
    String plain =
        source.type().equals("text") && textParsing.reads(wanted)
            ? textParsing.of(List.of(wanted)).get(wanted)
            : "(" + text + "::text)";
    String zoned = plain + " ~* '\\d:\\d\\d.*(z|utc|[-+]\\d\\d(:?\\d\\d)?)$'";
    String exact = plain + " !~ '\\.\\d{6}0*[1-9]'";
    String moment =
        "(case when "
            + exact
            + " and not "
            + zoned
            + " then layover.moment_in("
            + plain
            + ") end at time zone 'UTC')";
    Map<String, String> candidates = new LinkedHashMap<>();
    switch (type) {
      // A value with leading zeros is a code, and must not become a number.
      case "numeric" ->
          candidates.put(
              type, "layover.number_in(substring(" + plain + " from '^(?![-+]?0\\d).*'))");
      case "bool" ->
          candidates.put(type, "substring(layover.plain_flag(" + plain + ") from '^[01]$')");
      default -> {
        if (type.equals("date")) {
          candidates.put(
              type, "(case when " + moment + "::time = '00:00' then " + moment + " end)");
        }
        candidates.put("timestamp", moment);
        candidates.put(
            "timestamptz",
            "(case when "
                + exact
                + " and "
                + zoned
                + " then layover.moment_in("
                + plain
                + ") end)");
      }
    }
    // In a text column, values that fit the type are spelt as the type would spell them. One new
    // bad value then does not change the other rows.
    String asText =
        "coalesce("
            + Layer.cast(candidates.get(type) + "::" + type, type, "text")
            + ", "
            + text
            + "::text)";
    for (Map.Entry<String, String> candidate : candidates.entrySet()) {
      if (!sql.exists(
          SqlTemplate.fill(
              "select from {read} where {plain} is not null and {value} is null",
              Map.of("read", read.relation(), "plain", plain, "value", candidate.getValue())))) {
        return new ModelConversion(candidate.getKey(), candidate.getValue());
      }
    }
    return new ModelConversion("text", asText);
  }
}
