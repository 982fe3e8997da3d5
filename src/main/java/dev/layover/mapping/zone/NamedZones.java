package dev.layover.mapping.zone;

import static dev.layover.sql.Quoting.literal;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.layover.mapping.model.ZoneConversion;
import dev.layover.project.ConnectionSpec;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.project.TextFormats;
import dev.layover.project.ZoneSetting;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Names;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Resolves the time zones that a project names for one table. */
public record NamedZones(Project project, TableSpec spec) {
  /** The advice for a field whose columns are in different zones. */
  public static final String MIXED_ADVICE =
      "Its columns are in different zones, so name each one's zone in the field's SQL, as in \"COLUMN at time zone 'Europe/Berlin'\".";

  /**
   * Returns the setting of the first of these columns that has one, or else the table's setting.
   */
  public ZoneSetting settingOf(StagedTable staged, List<String> columns) {
    Map<String, ZoneSetting> stated = spec.textFormats().times();
    return columns.stream()
        .flatMap(
            column ->
                stated.keySet().stream()
                    .filter(
                        name ->
                            !name.equals(TextFormats.EVERY_COLUMN)
                                && staged
                                    .resolveColumn(name)
                                    .filter(column::equals)
                                    .or(() -> Names.find(name, List.of(column)))
                                    .isPresent()))
        .map(name -> requireNonNull(stated.get(name)))
        .reduce(ZoneSetting.UNSTATED, ZoneSetting::withDefaults)
        .withDefaults(stated.getOrDefault(TextFormats.EVERY_COLUMN, ZoneSetting.UNSTATED));
  }

  /**
   * Returns whether a field reads columns that are in different zones, and has no setting of its
   * own to decide between them.
   *
   * @param field the field's name, or null for a variable or a rule
   */
  public boolean areMixed(
      StagedTable staged,
      @Nullable String field,
      List<String> inputs,
      ZoneConversion.Direction direction) {
    ZoneSetting tableSetting = settingOf(staged, List.of());
    if (field != null
        && Names.find(field, inputs).isEmpty()
        && !Objects.equals(settingOf(staged, List.of(field)).zone(), tableSetting.zone())) {
      return false;
    }
    Set<List<Optional<ZoneId>>> zones = new HashSet<>();
    for (String input : inputs) {
      ZoneSetting setting = settingOf(staged, List.of(input));
      boolean needsZone =
          direction == ZoneConversion.Direction.ADD_ZONE
              && "timestamp".equals(staged.columns().get(input));
      if (needsZone || !setting.equals(tableSetting)) {
        zones.add(
            settings(setting, direction).values().stream()
                .map(resolved -> Optional.ofNullable(resolved.zone()))
                .toList());
      }
    }
    return zones.size() > 1;
  }

  /**
   * Returns the setting for each connection on the side without a zone. The column's or table's
   * setting overrides the connection's.
   */
  public Map<String, ZoneSetting> settings(
      ZoneSetting ownSetting, ZoneConversion.Direction direction) {
    Map<String, ZoneSetting> settings = new TreeMap<>();
    for (String name : connections(direction)) {
      ConnectionSpec connection = project.connections().get(name);
      settings.put(
          name,
          ownSetting.withDefaults(connection == null ? ZoneSetting.UNSTATED : connection.times()));
    }
    return settings.isEmpty() ? Map.of("", ownSetting) : settings;
  }

  /**
   * Returns the settings that a user's SQL runs under. SQL that only displays instants uses the
   * destination's zone, if one is named. Other SQL uses the source's.
   */
  Map<String, ZoneSetting> ofSql(ZoneSetting ownSetting, boolean addsZone) {
    Map<String, ZoneSetting> destinationZones =
        settings(ownSetting, ZoneConversion.Direction.DROP_ZONE);
    return addsZone || !areNamed(destinationZones.values())
        ? settings(ownSetting, ZoneConversion.Direction.ADD_ZONE)
        : destinationZones;
  }

  /**
   * Returns the connections on the side without a zone. A table that the playbook makes may have
   * rows from any source.
   */
  public List<String> connections(ZoneConversion.Direction direction) {
    if (direction == ZoneConversion.Direction.DROP_ZONE) {
      return Stream.ofNullable(
              spec.isAttachmentTable()
                  ? requireNonNull(spec.attachments()).connection()
                  : spec.destination())
          .toList();
    }
    return (spec.isMadeByPlaybook() ? project.tables() : List.of(spec))
        .stream().flatMap(table -> table.extract().sources().keySet().stream()).distinct().toList();
  }

  static boolean areNamed(Collection<ZoneSetting> settings) {
    return settings.stream().allMatch(setting -> setting.zone() != null);
  }

  /**
   * Returns whether all settings mean UTC. With {@code assumesUtc}, a setting that names no zone
   * does too.
   */
  static boolean areUtc(Collection<ZoneSetting> settings, boolean assumesUtc) {
    return settings.stream()
        .allMatch(
            setting -> setting.zone() == null ? assumesUtc : setting.zone().equals(ZoneOffset.UTC));
  }

  /** Returns SQL that picks for each row the value that belongs to its source. */
  public static String bySource(
      Map<String, ZoneSetting> settings, Function<ZoneSetting, String> value, String otherwise) {
    List<String> values = settings.values().stream().map(value).distinct().toList();
    return values.size() == 1
        ? values.get(0)
        : settings.entrySet().stream()
            .map(
                entry ->
                    " when " + literal(entry.getKey()) + " then " + value.apply(entry.getValue()))
            .collect(joining("", "(case row_source", " else " + otherwise + " end)"));
  }
}
