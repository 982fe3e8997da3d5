package dev.layover.mapping;

import static dev.layover.sql.Quoting.literal;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.layover.mapping.column.ColumnLayout;
import dev.layover.mapping.model.Expression;
import dev.layover.mapping.model.Mapping;
import dev.layover.mapping.model.OpenQuestion;
import dev.layover.mapping.model.RowProgram;
import dev.layover.mapping.model.ZoneConversion;
import dev.layover.mapping.zone.NamedZones;
import dev.layover.project.Project;
import dev.layover.project.TextFormats;
import dev.layover.project.ZoneSetting;
import dev.layover.spi.file.FileTable;
import dev.layover.sql.DatabaseErrors;
import dev.layover.sql.SqlFailure;
import dev.layover.staging.table.StagedTableStore;
import dev.layover.text.Messages;
import dev.layover.text.Names;
import dev.layover.value.ColumnType;
import dev.layover.value.ValueKind;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Converts the fields whose times have a zone on one side only, using the zone that the project
 * names. Where it names none, this class raises an {@link OpenQuestion}. {@link ZoneShifts}
 * converts those with a zone on neither side.
 */
final class TimeZones {
  /** SQL for a zone that does not exist, which fails a row whose source has left the project. */
  static final String UNKNOWN = "'of an unknown source'";

  private final NamedZones named;
  private final ColumnLayout layout;
  private final ExpressionCompiler compiler;
  private final ZoneShifts shifts;
  private final boolean assumesUtc;

  /**
   * The fields for which no zone is named, each with the SQL condition for a row that needs one.
   */
  private final Map<Mapping.Field, String> withoutZone = new LinkedHashMap<>();

  /** The computed fields, before any conversion. */
  private final List<Mapping.Field> computed = new ArrayList<>();

  private final List<RowProgram.Rule> rules = new ArrayList<>();

  TimeZones(Project project, ColumnLayout layout, ExpressionCompiler compiler) {
    named = new NamedZones(project, layout.spec());
    this.layout = layout;
    this.compiler = compiler;
    shifts = new ZoneShifts(named, layout, compiler);
    assumesUtc =
        new StagedTableStore(compiler.sql).namesAssumingUtc().contains(layout.staged().name());
    layout.spec().textFormats().times().keySet().forEach(this::requireColumn);
  }

  /** Returns the field with SQL that converts its times, or unchanged if no conversion applies. */
  Mapping.Field converted(Mapping.Field field) {
    if (layout.computed().containsKey(field.name()) && !layout.spec().isAttachmentTable()) {
      computed.add(field);
    }
    return addOrDropZone(shifts.shifted(field));
  }

  private Mapping.Field addOrDropZone(Mapping.Field field) {
    ZoneConversion conversion = conversion(field);
    String to = field.destination().type().staged();
    boolean always =
        ZoneConversion.isNeeded(field.type(), to)
            || (field.destination().type().kind() == ValueKind.MEMBER
                && field.type().equals("timestamp"));
    if (conversion == null
        || field.isLate()
        || !(always || ZoneConversion.mayBeNeeded(field.type(), to))) {
      return field;
    }
    Map<String, ZoneSetting> settings = settings(field, conversion.direction());
    // Sessions run in UTC, so UTC needs no conversion unless an offset must be removed from text.
    if (ZoneOffset.UTC.equals(conversion.setting().zone())
        && to.matches(always ? "(?!json).*" : ".*tz.*")) {
      return field;
    }
    if (to.matches("time(tz)?")
        || hasMixedZones(field, conversion.direction())
        || settings.values().stream().anyMatch(setting -> setting.zone() == null)) {
      withoutZone.put(
          field, always ? field.planSql() + " is not null" : conversion.appliesTo(field.planSql()));
      return field;
    }
    String sql =
        conversion.inSql(
            field.planSql(),
            field.type(),
            NamedZones.bySource(
                settings, setting -> ZoneConversion.inSql(requireNonNull(setting.zone())), UNKNOWN),
            NamedZones.bySource(
                settings,
                setting -> literal(requireNonNullElse(setting.ambiguous(), "")),
                UNKNOWN));
    return Mapping.Field.of(
        field.destination(),
        compiler.query(
            new ExpressionCompiler.Use(layout.spec().location(), field.name()),
            sql,
            field.column() == null ? List.of(field.expression()) : List.of()));
  }

  /**
   * Attaches a conversion to a field that Python may set. The zone becomes part of the field's
   * definition, so that changing the zone counts as an edit.
   */
  Mapping.Field convertedLate(Mapping.Field field) {
    ZoneConversion conversion = field.isLate() ? conversion(field) : null;
    if (conversion == null) {
      return field;
    }
    ZoneId zone = conversion.setting().zone();
    Expression expression =
        zone == null
                || (zone.equals(ZoneOffset.UTC)
                    && field.destination().type().kind() != ValueKind.MEMBER)
            ? field.expression()
            : field
                .expression()
                .alsoDependingOn(
                    zone + " " + requireNonNullElse(conversion.setting().ambiguous(), ""));
    return new Mapping.Field(
        field.destination(), expression, field.role(), conversion, field.parsesText());
  }

  /** Registers the table's rules, whose SQL may depend on a zone too. */
  void consider(List<RowProgram.Rule> all) {
    rules.addAll(all);
  }

  List<OpenQuestion> questions() {
    String table = layout.spec().name();
    return Stream.of(
            shifts.questions().stream(),
            withoutZone.keySet().stream().filter(this::hasRowsNeedingZone).map(this::question),
            computed.stream()
                .flatMap(
                    field ->
                        compiler
                            .zones
                            .question(
                                field.expression(),
                                field.destination(),
                                "fields",
                                table + "." + field.name())
                            .stream()),
            rules.stream()
                .flatMap(
                    rule ->
                        compiler
                            .zones
                            .question(
                                rule.test(),
                                null,
                                "rules",
                                "In " + table + ", " + rule.spec().label())
                            .stream()))
        .flatMap(questions -> questions)
        .toList();
  }

  /** Returns the field's conversion, or null if its times are sent unchanged. */
  private @Nullable ZoneConversion conversion(Mapping.Field field) {
    ZoneConversion.Direction direction =
        ZoneConversion.Direction.into(field.destination().type().staged()).orElse(null);
    if (direction == null
        || (layout.spec().isAttachmentTable() && !field.name().equals(FileTable.MODIFIED_AT))) {
      return null;
    }
    Set<ZoneSetting> settings = Set.copyOf(settings(field, direction).values());
    boolean unstated = settings.stream().allMatch(setting -> setting.zone() == null);
    boolean utc =
        settings.stream()
            .allMatch(setting -> setting.zone() == null || setting.zone().equals(ZoneOffset.UTC));
    if (hasMixedZones(field, direction)) {
      return new ZoneConversion(field.destination(), direction, ZoneSetting.UNSTATED);
    }
    if ((assumesUtc && utc)
        || (unstated && field.destination().type().kind() == ValueKind.MEMBER)) {
      return null;
    }
    return new ZoneConversion(
        field.destination(),
        direction,
        settings.size() == 1 ? settings.iterator().next() : ZoneSetting.UNSTATED);
  }

  /**
   * Returns the setting for each connection on the side without a zone. A column's setting
   * overrides the table's, which overrides the connection's.
   */
  private Map<String, ZoneSetting> settings(
      Mapping.Field field, ZoneConversion.Direction direction) {
    return named.settings(
        named.settingOf(
            layout.staged(),
            Stream.concat(Stream.of(field.name()), field.inputs().stream()).toList()),
        direction);
  }

  private boolean hasMixedZones(Mapping.Field field, ZoneConversion.Direction direction) {
    return named.areMixed(layout.staged(), field.name(), field.inputs(), direction);
  }

  private boolean hasRowsNeedingZone(Mapping.Field field) {
    try {
      return compiler.sql.withSavepoint(
          () ->
              compiler.sql.exists(
                  "select from "
                      + layout.staged().stage()
                      + " where coalesce(row_exclusion, '') = '' and "
                      + withoutZone.get(field)));
    } catch (SqlFailure e) {
      if (DatabaseErrors.isTransient(e.reason())) {
        throw e;
      }
      // The field's SQL fails on some row, so the other rows cannot be checked.
      return true;
    }
  }

  private OpenQuestion question(Mapping.Field field) {
    ColumnType type = field.destination().type();
    ZoneConversion.Direction direction = ZoneConversion.Direction.into(type.staged()).orElseThrow();
    boolean adds = direction == ZoneConversion.Direction.ADD_ZONE;
    String name = field.inputs().size() == 1 ? field.inputs().get(0) : field.name();
    return new OpenQuestion(
        ZoneSetting.ZONE,
        layout.spec().name()
            + "."
            + name
            + " has times "
            + (adds ? "with no time zone" : "with a time zone")
            + ", and goes to "
            + layout.table().fullName()
            + "."
            + field.name()
            + ", which "
            + (adds ? "needs one." : "keeps none."),
        type.kind() == ValueKind.TIME
            ? "A time of day has no date to find a zone's offset by. Convert it in a field with \"sql:\", or say \"time_zone: UTC\"."
            : hasMixedZones(field, direction)
                ? NamedZones.MIXED_ADVICE
                : "Name the zone that the "
                    + (adds ? "source's" : "destination's")
                    + " times are in, as in \"time_zone: Europe/Berlin\" or \"time_zone: UTC\": on the connection "
                    + Messages.list(named.connections(direction))
                    + ", on a table, or for one column as time_zone: {COLUMN: ZONE}.");
  }

  private void requireColumn(String name) {
    if (!name.equals(TextFormats.EVERY_COLUMN)
        && layout
            .staged()
            .resolveColumn(name)
            .or(() -> Names.find(name, layout.table().columnNames()))
            .isEmpty()) {
      throw layout
          .spec()
          .refuse(
              ZoneSetting.ZONE,
              "has no column \""
                  + name
                  + "\". "
                  + Messages.suggest(name, layout.staged().columns().keySet()));
    }
  }
}
