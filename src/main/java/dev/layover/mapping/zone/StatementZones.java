package dev.layover.mapping.zone;

import static dev.layover.sql.Quoting.quote;
import static java.util.Objects.requireNonNull;

import dev.layover.mapping.model.ZoneConversion;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.project.TextFormats;
import dev.layover.project.ZoneSetting;
import dev.layover.run.RefusedException;
import dev.layover.sql.Epochs;
import dev.layover.sql.Sql;
import dev.layover.sql.UserCondition;
import dev.layover.sql.ZoneTrial;
import dev.layover.sql.ZoneUse;
import dev.layover.staging.table.StagedTable;
import dev.layover.staging.table.StagedTableStore;
import dev.layover.text.SqlTemplate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Runs a user's statements and conditions on staging in the time zone that the project names for
 * their tables. If it names none, a statement whose result depends on the zone is refused.
 */
public final class StatementZones {
  static final String EXAMPLES =
      "\"COLUMN at time zone 'Europe/Berlin'\", or an offset in a literal, as in '2024-12-31 18:00+01'.";

  /**
   * Lists the user's columns, views and functions through which a statement may depend on the zone.
   */
  private static final String ZONED_NAMES =
      """
      select attname::text from pg_attribute join pg_class c on c.oid = attrelid join pg_type t on t.oid = atttypid
      where relnamespace in ({schemas}) and relkind in ('r', 'p', 'v', 'm') and not attisdropped and attname <> 'row_gone'
        and array[atttypid, typbasetype] && '{types}'
      union select relname from pg_class where relnamespace in ({schemas}) and relkind = 'v'
      union select proname from pg_proc p join pg_language l on l.oid = prolang
      where pronamespace in ({schemas}) and lanname not in ('c', 'internal')""";

  /**
   * Lists the tables with such columns, because an insert or a {@code *} uses columns without
   * naming them.
   */
  private static final String ZONED_TABLES =
      """
      select distinct relname::text from pg_attribute join pg_class c on c.oid = attrelid
      where relnamespace in ({schemas}) and not attisdropped and attname <> 'row_gone' and atttypid = any ('{types}')""";

  private static final Pattern WORDS = Pattern.compile("(?i)" + ZoneUse.WORDS);
  private static final Pattern SETS_ZONE =
      Pattern.compile(
          "(?is)set\\s+((local|session)\\s+)?time\\s*zone\\b.*|select\\s+set_config\\s*\\(\\s*'timezone'.*");
  private static final Pattern RESETS_ZONE =
      Pattern.compile(
          "(?is)(reset\\s+(all|time\\s*zone)|set\\s+((local|session)\\s+)?time\\s*zone\\s*(to\\b|=)?\\s*(default|local))\\b.*");
  private static final Pattern WORKS_OUT_VALUES =
      Pattern.compile(
          "(?is)(\\(|(select|with|insert|update|delete|merge|do|call|execute|values|refresh|explain\\W+analy[sz]e)\\b|create\\s+(\\w+\\s+){0,3}(table|view)\\b.*\\b(as|default)\\b|alter\\s+table\\b.*\\b(type|default)\\b).*");

  private static final Pattern CLOCK_DEFAULT =
      Pattern.compile(
          "(?i)(timestamptz|with\\s+time\\s+zone)(\\s+not\\s+null)?\\s+default\\s+(now\\(\\)|current_timestamp)(?=\\s*($|[,)]|not\\b))");
  private static final Pattern ROUTINE =
      Pattern.compile("(?is)create\\s+(or\\s+replace\\s+)?(function|procedure)\\b.*");

  private static final Pattern READS =
      Pattern.compile(
          "(?is)(?!.*\\b(insert|update|delete|merge|into)\\b)(\\(|(select|with|values|table)\\b).*");

  private final Project project;
  private final Sql sql;
  private final Map<String, StagedTable> staged;
  private boolean zoneSetByUser;
  private boolean used;

  public StatementZones(Project project, Sql sql) {
    this.project = project;
    this.sql = sql;
    staged = StagedTable.all(sql);
  }

  /** Returns false for a query that names no routine of the user's that could write. */
  public static boolean mayWrite(Sql sql, String statement) {
    return !READS.matcher(statement.replaceAll("'[^']*'", "''")).matches()
        || StatementTrial.callsWritingRoutine(sql, statement);
  }

  /**
   * Returns whether any statement so far could have had a different result under other zone
   * settings.
   */
  public boolean wereUsed() {
    return used;
  }

  /**
   * Runs a statement whose result is shown to the user. If it only reads, and the project names no
   * single zone for it, it runs in UTC.
   */
  public void runAndShow(
      String statement, Consumer<String> execute, Function<String, RefusedException> refusal) {
    run(
        statement,
        UnaryOperator.identity(),
        text -> {
          execute.accept(text);
          return true;
        },
        refusal,
        true);
  }

  /**
   * Runs work on a query that holds a user's condition on a table, and words its failures.
   *
   * @param subject what to call the condition, such as "--where"
   * @param advice follows the database's message
   */
  public <T> T select(
      String subject, StagedTable table, String advice, String query, Function<String, T> work) {
    return UserCondition.explainingFailure(
        subject,
        table.name(),
        advice,
        () ->
            run(
                query,
                UnaryOperator.identity(),
                work,
                problem ->
                    new RefusedException(
                        subject + " cannot choose rows of " + table.name() + ": " + problem)));
  }

  /**
   * Runs one statement.
   *
   * @param values replaces the variables in a statement with their values
   * @param execute runs the statement, which may have been rewritten
   */
  public <T> T run(
      String statement,
      UnaryOperator<String> values,
      Function<String, T> execute,
      Function<String, RefusedException> refusal) {
    return run(statement, values, execute, refusal, false);
  }

  private <T> T run(
      String statement,
      UnaryOperator<String> values,
      Function<String, T> execute,
      Function<String, RefusedException> refusal,
      boolean isShown) {
    if (RESETS_ZONE.matcher(statement).matches()) {
      zoneSetByUser = false;
      T result = execute.apply(statement);
      // The session's default is the zone that the driver sent, which need not be UTC.
      sql.execute("set timezone = 'UTC'");
      return result;
    }
    zoneSetByUser |= SETS_ZONE.matcher(statement).matches();
    if (ROUTINE.matcher(statement).matches()) {
      return execute.apply(Epochs.inSessionZone(statement));
    }
    if (!WORKS_OUT_VALUES.matcher(CLOCK_DEFAULT.matcher(statement).replaceAll("")).matches()
        || SETS_ZONE.matcher(statement).matches()) {
      return execute.apply(statement);
    }
    String plain = values.apply(statement);
    Set<ZoneUse> uses = mentionsZoned(plain) ? ZoneUse.in(sql, parsable(plain)) : Set.of();
    if (uses.isEmpty()) {
      return execute.apply(statement);
    }
    // PostgreSQL allows nothing that depends on the session in a generated column.
    boolean generated = mentions(statement, "generated");
    String text =
        uses.contains(ZoneUse.EPOCH) && !generated ? Epochs.inSessionZone(statement) : statement;
    if (zoneSetByUser) {
      return execute.apply(text);
    }
    used = true;
    List<TableSpec> tables = tablesOf(statement);
    Set<ZoneSetting> settings = settings(statement, tables, ZoneUse.addsZone(uses));
    List<String> utcTables = new StagedTableStore(sql).namesAssumingUtc();
    if (NamedZones.areUtc(
        settings, tables.stream().anyMatch(table -> utcTables.contains(table.name())))) {
      return execute.apply(statement);
    }
    boolean onlyShows = isShown && !mayWrite(sql, statement);
    if (NamedZones.areNamed(settings)
        && settings.stream().map(ZoneSetting::zone).distinct().count() == 1) {
      ZoneSetting setting =
          settings.stream().reduce(ZoneSetting.UNSTATED, ZoneSetting::withDefaults);
      if (!onlyShows && (uses.contains(ZoneUse.CAST) || uses.contains(ZoneUse.EPOCH))) {
        requireUnambiguous(statement, tables, setting, refusal);
      }
      String zone = ZoneConversion.nameInSql(requireNonNull(setting.zone()));
      return sql.inTransaction(() -> ZoneTrial.inZone(sql, zone, () -> execute.apply(text)));
    }
    if (onlyShows || !ZoneUse.mayNeedZone(uses)) {
      return execute.apply(statement);
    }
    String advice =
        ", and the project names "
            + (settings.stream().anyMatch(setting -> setting.zone() != null)
                ? "no single one for its rows.\nName it in the SQL: "
                : "none.\nName it, as in \"time_zone: Europe/Berlin\" or \"time_zone: UTC\", on the source's connection or on the table. Or name it in the SQL: ")
            + EXAMPLES;
    return sql.inTransaction(
        () ->
            new StatementTrial(sql, values.apply(text))
                .run(
                    uses,
                    () -> execute.apply(statement),
                    problem -> refusal.apply(problem + advice)));
  }

  /**
   * Returns the query inside a CREATE or ALTER statement, because PostgreSQL gives a parse tree
   * only for that.
   */
  private String parsable(String statement) {
    return statement.matches("(?is)(create|alter)\\b.*")
        ? new StatementQuery(sql, statement).query().orElse(statement)
        : statement;
  }

  private boolean mentionsZoned(String statement) {
    return WORDS.matcher(statement).find()
        || mentions(statement, "row_gone")
        || sql
            .texts(
                SqlTemplate.fill(
                    ZONED_NAMES
                        + (mentions(statement, "insert") || statement.contains("*")
                            ? " union " + ZONED_TABLES
                            : ""),
                    Map.of(
                        "schemas",
                        StatementTrial.SCHEMAS,
                        "types",
                        "{" + ZoneUse.ZONED_TYPES + "}")))
            .stream()
            .anyMatch(name -> mentions(statement, name));
  }

  /** Returns the project's tables that the statement names, or all of them if it names none. */
  private List<TableSpec> tablesOf(String statement) {
    List<TableSpec> named =
        project.tables().stream().filter(table -> mentions(statement, table.name())).toList();
    return named.isEmpty() ? project.tables() : named;
  }

  /**
   * Returns the settings that apply to a statement. A column's own setting counts if the statement
   * names that column. A table with no zone is ignored unless the statement names one of its local
   * times.
   */
  private Set<ZoneSetting> settings(String statement, List<TableSpec> tables, boolean addsZone) {
    Set<ZoneSetting> settings = new HashSet<>();
    for (TableSpec table : tables) {
      NamedZones named = new NamedZones(project, table);
      Map<String, ZoneSetting> stated = table.textFormats().times();
      ZoneSetting tableSetting =
          stated.getOrDefault(TextFormats.EVERY_COLUMN, ZoneSetting.UNSTATED);
      StagedTable stagedTable = staged.get(table.name());
      List<ZoneSetting> ownSettings =
          stated.entrySet().stream()
              .filter(
                  entry ->
                      !entry.getKey().equals(TextFormats.EVERY_COLUMN)
                          && mentions(
                              statement,
                              Optional.ofNullable(stagedTable)
                                  .flatMap(present -> present.resolveColumn(entry.getKey()))
                                  .orElse(entry.getKey())))
              .map(entry -> entry.getValue().withDefaults(tableSetting))
              .collect(Collectors.toCollection(ArrayList::new));
      if (ownSettings.isEmpty()
          || localTimes(statement, table).stream()
              .anyMatch(
                  column ->
                      stagedTable != null
                          && named.settingOf(stagedTable, List.of(column)).equals(tableSetting))) {
        ownSettings.add(tableSetting);
      }
      List<ZoneSetting> resolved =
          ownSettings.stream()
              .flatMap(entry -> named.ofSql(entry, addsZone).values().stream())
              .toList();
      if (resolved.stream().anyMatch(entry -> entry.zone() != null)
          || !localTimes(statement, table).isEmpty()) {
        settings.addAll(resolved);
      }
    }
    return settings.isEmpty() ? Set.of(ZoneSetting.UNSTATED) : settings;
  }

  /**
   * Refuses a statement that reads a local time which the zone skips or repeats, because PostgreSQL
   * would silently take the later instant.
   */
  private void requireUnambiguous(
      String statement,
      List<TableSpec> tables,
      ZoneSetting setting,
      Function<String, RefusedException> refusal) {
    ZoneId zone = requireNonNull(setting.zone());
    if ("later".equals(setting.ambiguous())
        || zone.getRules().isFixedOffset()
        || mentions(statement, "with_zone")) {
      return;
    }
    for (TableSpec table : tables) {
      for (String column : localTimes(statement, table)) {
        Optional<String> time =
            sql.text(
                SqlTemplate.fill(
                    """
            select {c}::text from stage.{table} t
            where case when ({c} - interval '24 hours') at time zone {zone} + interval '48 hours' <> ({c} + interval '24 hours') at time zone {zone}
              then layover.with_zone({c}, {zone}, 'earlier') <> layover.with_zone({c}, {zone}, 'later')
                and coalesce(to_jsonb(t) ->> 'row_exclusion', '') = '' end limit 1""",
                    Map.of(
                        "c",
                        quote(column),
                        "table",
                        quote(table.name()),
                        "zone",
                        ZoneConversion.inSql(zone))));
        if (time.isPresent()) {
          throw refusal.apply(
              table.name()
                  + "."
                  + column
                  + " has a time that "
                  + zone
                  + " skips or repeats, "
                  + time.get()
                  + ", and a cast takes the later instant.\nSay \"ambiguous_time: later\" beside \"time_zone:\", or write: layover.with_zone("
                  + column
                  + ", "
                  + ZoneConversion.inSql(zone)
                  + ", 'earlier')");
        }
      }
    }
  }

  /** Returns the table's {@code timestamp} columns that the statement names. */
  private List<String> localTimes(String statement, TableSpec table) {
    return StagedTable.columnsOf(sql, "stage." + quote(table.name())).entrySet().stream()
        .filter(
            column -> column.getValue().equals("timestamp") && mentions(statement, column.getKey()))
        .map(Map.Entry::getKey)
        .toList();
  }

  static boolean mentions(String statement, String name) {
    return Pattern.compile("(?iU)(?<!\\w)" + Pattern.quote(name) + "(?!\\w)")
        .matcher(statement)
        .find();
  }
}
