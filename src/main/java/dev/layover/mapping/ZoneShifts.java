package dev.layover.mapping;

import static dev.layover.sql.Quoting.literal;
import static dev.layover.sql.Quoting.quote;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.layover.mapping.column.ColumnLayout;
import dev.layover.mapping.model.Expression;
import dev.layover.mapping.model.Mapping;
import dev.layover.mapping.model.OpenQuestion;
import dev.layover.mapping.model.ZoneConversion;
import dev.layover.mapping.zone.NamedZones;
import dev.layover.project.ZoneSetting;
import dev.layover.spi.file.FileTable;
import dev.layover.text.Names;
import dev.layover.text.SqlTemplate;
import dev.layover.value.ColumnType;
import dev.layover.value.ValueKind;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Converts a time without a zone for a column without one, if the project names different zones for
 * the two. A table's or a staged column's setting names the source's zone here. The destination's
 * zone is that of its connection, or a setting under a name that only the destination's column has.
 */
final class ZoneShifts {
  /** Matches a user's SQL or formula that handles zones itself. */
  private static final Pattern HANDLES_ZONES =
      Pattern.compile(
          "(?i)\\bat\\s+time\\s+zone\\b|\\b(timezone|astimezone|with_zone)\\s*\\(|\\btzinfo\\b");

  private static final String TIMESTAMP =
      "(layover.with_zone({value}, {from}, {choice}) at time zone {to})";

  private static final String EACH_TIME =
      "layover.convert_times(layover.convert_times({value}::text, {from}, {choice}, true), {to}, '', false)";

  /** Leaves alone a text that is only a date, or that has an offset. */
  private static final String TEXT =
      "(case when {value}::text ~ '[0-9]:[0-9][0-9]' and {value}::text !~* {withZone} then "
          + EACH_TIME
          + " else {value}::text end)";

  private final NamedZones named;
  private final ColumnLayout layout;
  private final ExpressionCompiler compiler;
  private final List<OpenQuestion> questions = new ArrayList<>();

  ZoneShifts(NamedZones named, ColumnLayout layout, ExpressionCompiler compiler) {
    this.named = named;
    this.layout = layout;
    this.compiler = compiler;
  }

  /** Returns the field with SQL that converts its times, or unchanged if no conversion applies. */
  Mapping.Field shifted(Mapping.Field field) {
    ZoneId to = destinationZone(field);
    String template = to == null ? null : template(field);
    if (to == null || template == null || !givesSourceTime(field)) {
      return field;
    }
    if (named.areMixed(layout.staged(), null, field.inputs(), ZoneConversion.Direction.ADD_ZONE)) {
      questions.add(
          new OpenQuestion(
              ZoneSetting.ZONE,
              layout.spec().name()
                  + "."
                  + field.name()
                  + " has times with no time zone, and goes to a column in "
                  + ZoneSetting.nameOf(to)
                  + ".",
              NamedZones.MIXED_ADVICE));
      return field;
    }
    Map<String, ZoneSetting> sources =
        named.settings(
            named.settingOf(layout.staged(), field.inputs()), ZoneConversion.Direction.ADD_ZONE);
    if (sources.values().stream().noneMatch(source -> differs(source, to))) {
      return field;
    }
    String value = field.expression().inSql();
    String choice = named.settingOf(layout.staged(), List.of(field.name())).ambiguous();
    String unchanged = template.equals(TIMESTAMP) ? value : value + "::text";
    String sql =
        NamedZones.bySource(
            sources,
            source ->
                differs(source, to)
                    ? fill(
                        template,
                        value,
                        ZoneConversion.inSql(requireNonNull(source.zone())),
                        choice == null ? source.ambiguous() : choice,
                        to)
                    : unchanged,
            fill(template, value, TimeZones.UNKNOWN, null, to));
    Expression shifted =
        compiler.query(
            new ExpressionCompiler.Use(layout.spec().location(), field.name()),
            ValueKind.ofStaged(field.type()) == ValueKind.MIXED
                ? sql + "::" + quote(field.type())
                : sql,
            field.column() == null ? List.of(field.expression()) : List.of());
    return new Mapping.Field(field.destination(), shifted, field.role(), null, field.parsesText());
  }

  /** Returns a question for each field that combines times from different zones. */
  List<OpenQuestion> questions() {
    return questions;
  }

  private static boolean differs(ZoneSetting source, ZoneId destination) {
    return source.zone() != null && !source.zone().normalized().equals(destination.normalized());
  }

  private static String fill(
      String template, String value, String from, @Nullable String choice, ZoneId to) {
    return SqlTemplate.fill(
        template,
        Map.of(
            "value", "(" + value + ")",
            "from", from,
            "choice", literal(requireNonNullElse(choice, "")),
            "to", ZoneConversion.inSql(to),
            "withZone", literal(ZoneConversion.TIME_WITH_ZONE)));
  }

  /** Returns the zone of the field's destination column, or null if the project names none. */
  private @Nullable ZoneId destinationZone(Mapping.Field field) {
    ZoneSetting ofColumn =
        layout.staged().resolveColumn(field.name()).isPresent()
            ? ZoneSetting.UNSTATED
            : layout.spec().textFormats().times().entrySet().stream()
                .filter(entry -> Names.find(entry.getKey(), List.of(field.name())).isPresent())
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(ZoneSetting.UNSTATED);
    return named
        .settings(ofColumn, ZoneConversion.Direction.DROP_ZONE)
        .values()
        .iterator()
        .next()
        .zone();
  }

  /**
   * Returns the SQL template for the field's types, or null if they are not both times without a
   * zone.
   */
  private @Nullable String template(Mapping.Field field) {
    ColumnType column = field.destination().type();
    boolean toTimestamp = column.intended() == ValueKind.TIMESTAMP;
    boolean toText = column.intended() == ValueKind.TEXT;
    if (field.type().equals("timestamp")) {
      return toTimestamp || toText ? TIMESTAMP : null;
    }
    if (field.type().matches("_timestamp|_?tsrange")) {
      return column.staged().equals(field.type()) ? EACH_TIME : null;
    }
    return isText(field.type()) && (toTimestamp || (toText && isDeclaredTimestamp(field)))
        ? TEXT
        : null;
  }

  /**
   * Returns whether the field is a column that the source declares as a timestamp. SQLite's may be
   * staged as text.
   */
  private boolean isDeclaredTimestamp(Mapping.Field field) {
    return Optional.ofNullable(field.column())
        .flatMap(layout.staged().schema()::column)
        .filter(column -> column.declared().matches("(?i)(datetime|timestamp).*"))
        .isPresent();
  }

  /**
   * Returns whether the field's times are in the source's zone. Those of a computed field are if it
   * reads a time without a zone and none with one, and does not handle zones itself.
   */
  private boolean givesSourceTime(Mapping.Field field) {
    if ((layout.spec().isAttachmentTable() && !field.name().equals(FileTable.MODIFIED_AT))
        || field.expression().computation() instanceof Expression.DestinationSearch) {
      return false;
    }
    if (field.column() != null
        || field.parsesText()
        || !layout.computed().containsKey(field.name())) {
      return true;
    }
    List<String> types =
        field.inputs().stream()
            .map(input -> layout.staged().columns().getOrDefault(input, ""))
            .toList();
    return types.stream().anyMatch(type -> type.matches("_?(timestamp|tsrange)"))
        && !types.contains("timestamptz")
        && !HANDLES_ZONES.matcher(field.expression().definition()).find();
  }

  private static boolean isText(String type) {
    return Set.of(ValueKind.TEXT, ValueKind.MIXED).contains(ValueKind.ofStaged(type));
  }
}
