package dev.layover.mapping;

import static dev.layover.postgres.Quoting.literal;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.layover.connector.ColumnType;
import dev.layover.connector.Kind;
import dev.layover.postgres.ServerErrors;
import dev.layover.postgres.SqlFailure;
import dev.layover.project.ConnectionSpec;
import dev.layover.project.Project;
import dev.layover.project.Spellings;
import dev.layover.project.ZoneSetting;
import dev.layover.text.Names;
import dev.layover.text.Words;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the zone for each of a table's fields whose times have one on one side only, or else asks
 * for it.
 */
final class TimeZones {
  private static final String ASSUMES_UTC =
      """
      select from layover.staged_table t where t.id = ? and t.utc_until_run is not null
        and (exists (select from layover.journal where run_id <= t.utc_until_run and state <> 'archived')
          or exists (select from layover.call where run_id <= t.utc_until_run))""";

  private final Project project;
  private final Layout layout;
  private final Terms terms;
  private final boolean assumesUtc;

  /** By destination column, or by staged column. */
  private final Map<String, ZoneSetting> stated = new HashMap<>();

  /** The fields that have no zone, each with the condition for a row that needs one. */
  private final Map<Mapping.Field, String> open = new LinkedHashMap<>();

  /** The fields that the project computes, as it states them. */
  private final List<Mapping.Field> computed = new ArrayList<>();

  TimeZones(Project project, Layout layout, Terms terms) {
    this.project = project;
    this.layout = layout;
    this.terms = terms;
    assumesUtc = terms.sql.exists(ASSUMES_UTC, layout.staged.id());
    layout
        .spec
        .spellings()
        .times()
        .forEach((name, setting) -> stated.merge(resolve(name), setting, ZoneSetting::over));
  }

  /** The field, with SQL that converts its times if they need it. */
  Mapping.Field converted(Mapping.Field field) {
    if (layout.computed.containsKey(field.name()) && !layout.spec.isOfFiles()) {
      computed.add(field);
    }
    ZoneConversion conversion = conversion(field);
    String to = field.destination().type().staged();
    boolean always =
        ZoneConversion.isNeeded(field.type(), to)
            || (field.destination().type().kind() == Kind.MEMBER
                && field.type().equals("timestamp"));
    if (conversion == null
        || field.isLate()
        || !(always || ZoneConversion.mayBeNeeded(field.type(), to))) {
      return field;
    }
    Map<String, ZoneSetting> settings = settings(field, conversion.direction());
    // Every session is in UTC, so that zone needs no work but to take another offset off a text.
    if (ZoneOffset.UTC.equals(conversion.setting().zone())
        && to.matches(always ? "(?!json).*" : ".*tz.*")) {
      return field;
    }
    if (to.matches("time(tz)?")
        || settings.values().stream().anyMatch(setting -> setting.zone() == null)) {
      open.put(
          field,
          always ? field.expression() + " is not null" : conversion.appliesTo(field.expression()));
      return field;
    }
    String sql =
        conversion.inSql(
            field.expression(),
            field.type(),
            bySource(settings, setting -> ZoneConversion.inSql(requireNonNull(setting.zone()))),
            bySource(settings, setting -> literal(requireNonNullElse(setting.ambiguous(), ""))));
    return Mapping.Field.of(
        field.destination(),
        terms.query(
            new Terms.Use(layout.spec.place(), field.name()),
            sql,
            field.column() == null ? List.of(field.term()) : List.of()));
  }

  /**
   * The same for a field that Python may set. Its definition names the zone, so that another zone
   * counts as an edit.
   */
  Mapping.Field convertedLate(Mapping.Field field) {
    ZoneConversion conversion = field.isLate() ? conversion(field) : null;
    if (conversion == null) {
      return field;
    }
    ZoneId zone = conversion.setting().zone();
    Term term =
        zone == null
                || (zone.equals(ZoneOffset.UTC) && field.destination().type().kind() != Kind.MEMBER)
            ? field.term()
            : field
                .term()
                .alsoRestingOn(
                    zone + " " + requireNonNullElse(conversion.setting().ambiguous(), ""));
    return new Mapping.Field(field.destination(), term, field.role(), conversion);
  }

  List<Question> questions() {
    return Stream.concat(
            open.keySet().stream().filter(this::hasRowsInNeed).map(this::question),
            computed.stream().flatMap(field -> questionsOfSql(field, field.term()).limit(1)))
        .toList();
  }

  /**
   * SQL runs in UTC whatever the project names, so SQL that converts times has to name their zone
   * itself.
   */
  private Stream<Question> questionsOfSql(Mapping.Field field, Term term) {
    SessionZoneProbe probe = new SessionZoneProbe(terms.sql, layout.staged);
    Optional<Question> own =
        probe
            .direction(term)
            .filter(
                direction ->
                    !settings(field, direction).values().stream()
                        .allMatch(
                            setting ->
                                setting.zone() == null
                                    ? assumesUtc
                                    : setting.zone().equals(ZoneOffset.UTC)))
            .filter(direction -> probe.dependsOnZone(term))
            .map(direction -> questionOfSql(field, direction));
    // The SQL of any other term has those that it uses written out in it.
    return Stream.concat(
        own.stream(),
        term.isLate()
            ? term.uses().stream().flatMap(used -> questionsOfSql(field, used))
            : Stream.empty());
  }

  private Question questionOfSql(Mapping.Field field, ZoneConversion.Direction direction) {
    boolean adds = direction == ZoneConversion.Direction.ADD_ZONE;
    String zone =
        settings(field, direction).values().stream()
            .map(ZoneSetting::zone)
            .filter(Objects::nonNull)
            .findFirst()
            .map(ZoneConversion::inSql)
            .orElse("'Europe/Berlin'");
    return new Question(
        "fields",
        layout.spec.name()
            + "."
            + field.name()
            + " has SQL that "
            + (adds
                ? "takes times with no time zone to be in UTC."
                : "takes the zone off times as the clocks show them in UTC."),
        "Name the zone in the SQL, as in "
            + (adds
                ? "\"COLUMN::timestamp at time zone "
                    + zone
                    + "\" or \"to_timestamp(COLUMN, 'FORMAT')::timestamp at time zone "
                    + zone
                    + "\""
                : "\"(COLUMN at time zone "
                    + zone
                    + ")::date\" or \"to_char(COLUMN at time zone "
                    + zone
                    + ", 'FORMAT')\"")
            + ". If UTC is right, say \"time_zone: {FIELD: UTC}\" on the table.");
  }

  /** Null where its times go as they are. */
  private @Nullable ZoneConversion conversion(Mapping.Field field) {
    ZoneConversion.Direction direction =
        ZoneConversion.Direction.into(field.destination().type().staged()).orElse(null);
    if (direction == null || layout.spec.isOfFiles()) {
      return null;
    }
    Set<ZoneSetting> settings = Set.copyOf(settings(field, direction).values());
    boolean unstated = settings.stream().allMatch(setting -> setting.zone() == null);
    boolean utc =
        settings.stream()
            .allMatch(setting -> setting.zone() == null || setting.zone().equals(ZoneOffset.UTC));
    if ((assumesUtc && utc) || (unstated && field.destination().type().kind() == Kind.MEMBER)) {
      return null;
    }
    return new ZoneConversion(
        field.destination(),
        direction,
        settings.size() == 1 ? settings.iterator().next() : ZoneSetting.UNSTATED);
  }

  /**
   * For each connection on the side that has no zone: what the column says, or else the table, or
   * else that connection.
   */
  private Map<String, ZoneSetting> settings(
      Mapping.Field field, ZoneConversion.Direction direction) {
    ZoneSetting own =
        Stream.of(List.of(field.name()), field.inputs(), List.of(Spellings.EVERY_COLUMN))
            .flatMap(List::stream)
            .map(name -> stated.getOrDefault(name, ZoneSetting.UNSTATED))
            .reduce(ZoneSetting.UNSTATED, ZoneSetting::over);
    Map<String, ZoneSetting> settings = new TreeMap<>();
    for (String name : connections(direction)) {
      ConnectionSpec connection = project.connections().get(name);
      settings.put(name, own.over(connection == null ? ZoneSetting.UNSTATED : connection.times()));
    }
    return settings.isEmpty() ? Map.of("", own) : settings;
  }

  /** A table that the playbook makes has its rows from any source. */
  private List<String> connections(ZoneConversion.Direction direction) {
    if (direction == ZoneConversion.Direction.DROP_ZONE) {
      return List.of(requireNonNull(layout.spec.destination()));
    }
    return (layout.spec.isMadeByPlaybook() ? project.tables() : List.of(layout.spec))
        .stream().flatMap(table -> table.supply().sources().keySet().stream()).distinct().toList();
  }

  private static String bySource(
      Map<String, ZoneSetting> settings, Function<ZoneSetting, String> value) {
    List<String> values = settings.values().stream().map(value).distinct().toList();
    return values.size() == 1
        ? values.get(0)
        : settings.entrySet().stream()
            .map(
                each -> " when " + literal(each.getKey()) + " then " + value.apply(each.getValue()))
            .collect(joining("", "(case row_source", " else 'of an unknown source' end)"));
  }

  private boolean hasRowsInNeed(Mapping.Field field) {
    try {
      return terms.sql.tentatively(
          () ->
              terms.sql.exists(
                  "select from "
                      + layout.staged.stage()
                      + " where coalesce(row_exclusion, '') = '' and "
                      + open.get(field)));
    } catch (SqlFailure e) {
      if (ServerErrors.isPassing(e.reason())) {
        throw e;
      }
      // The field's own SQL fails on some row, so the others cannot be seen.
      return true;
    }
  }

  private Question question(Mapping.Field field) {
    ColumnType type = field.destination().type();
    ZoneConversion.Direction direction = ZoneConversion.Direction.into(type.staged()).orElseThrow();
    boolean adds = direction == ZoneConversion.Direction.ADD_ZONE;
    String name = field.inputs().size() == 1 ? field.inputs().get(0) : field.name();
    return new Question(
        ZoneSetting.ZONE,
        layout.spec.name()
            + "."
            + name
            + " has times "
            + (adds ? "with no time zone" : "with a time zone")
            + ", and goes to "
            + layout.table.fullName()
            + "."
            + field.name()
            + ", which "
            + (adds ? "needs one." : "keeps none."),
        type.kind() == Kind.TIME
            ? "A time of day has no date to find a zone's offset by. Convert it in a field with \"sql:\", or say \"time_zone: UTC\"."
            : "Name the zone that the "
                + (adds ? "source's" : "destination's")
                + " times are in, as in \"time_zone: Europe/Berlin\" or \"time_zone: UTC\": on the connection "
                + Words.list(connections(direction))
                + ", on a table, or for one column as time_zone: {COLUMN: ZONE}.");
  }

  private String resolve(String name) {
    return name.equals(Spellings.EVERY_COLUMN)
        ? name
        : layout
            .staged
            .readable(name)
            .or(() -> Names.find(name, layout.table.columnNames()))
            .orElseThrow(
                () ->
                    layout.spec.refuse(
                        ZoneSetting.ZONE,
                        "has no column \""
                            + name
                            + "\". "
                            + Words.suggest(name, layout.staged.columns().keySet())));
  }
}
