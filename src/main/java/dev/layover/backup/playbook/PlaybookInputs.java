package dev.layover.backup.playbook;

import static java.util.stream.Collectors.toSet;

import dev.layover.project.Project;
import dev.layover.sql.Sql;
import dev.layover.staging.ledger.PlaybookState;
import dev.layover.text.Digest;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Works out what a replay's result depends on, so that a backup can leave out a replay that would
 * change nothing.
 *
 * <p>A playbook is <em>self-contained</em> if it is plain statements that name nothing but the
 * staged tables, its own tables and views, and fixed functions. Its result then depends only on the
 * backed-up rows of the tables that it names, and on what {@link #digest} covers. Every word counts
 * as a name, even in a literal or a comment, so a doubt always leads to a replay.
 */
final class PlaybookInputs {
  /** These statements can reach an object only by naming it. */
  private static final Pattern PLAIN_STATEMENT =
      Pattern.compile(
          "(?i)(select|with|insert|update|delete|merge|analyze|alter\\s+table|create\\s+extension\\s+if\\s+not\\s+exists"
              + "|(drop|create(\\s+(or\\s+replace|unique|unlogged))?)\\s+(table|view|index))\\b");

  /** The ways to reach the clock, chance or an escaped name without calling a function. */
  private static final String UNFIXED_WORDS =
      "\\b(now|today|tomorrow|yesterday|current_(date|time|timestamp)|localtime(stamp)?|timetz|time\\s+with|tablesample|[xc](min|max)|tableoid)\\b|\\bu&";

  /**
   * Built-in functions that are not immutable only because they read settings that Layover fixes.
   */
  private static final Pattern FIXED_BY_SETTINGS =
      Pattern.compile(
          "to_(char|date|timestamp|number|jsonb?)|concat(_ws)?|format|length|convert_(from|to)|quote_(literal|nullable)|numeric|generate_series"
              + "|date(_trunc|_part)?|extract|time(stamp|stamptz|zone)?|make_timestamptz|array_to_string|(row|array)_to_json|jsonb?_(agg|build_(object|array))");

  private static final String UNFIXED_BUILT_INS =
      "select distinct proname::text from pg_proc where pronamespace = 'pg_catalog'::regnamespace and provolatile <> 'i' and proname = any (?::name[])";

  /**
   * Lists the objects that may change between replays, each by the name that reaches it. Operators
   * and casts need no name. The offset of a time of day depends on today's date.
   */
  private static final String OUTSIDE_NAMES =
      """
      with own as (
        select oid, proname, provolatile = 'i' as is_immutable, pronamespace = 'layover'::regnamespace as is_layovers,
          prolang = (select oid from pg_language where lanname = 'c') as is_compiled
        from pg_proc where pronamespace not in ('pg_catalog'::regnamespace, 'information_schema'::regnamespace))
      select proname::text from own where not (is_immutable and (is_layovers or is_compiled))
      union select '' from own where not is_compiled and oid in (select oprcode from pg_operator union all select castfunc from pg_cast)
      union select typname from pg_type
        where typtype in ('d', 'e') and typnamespace not in ('information_schema'::regnamespace, 'layover'::regnamespace)
      union select attname from pg_attribute where atttypid = 'timetz'::regtype
      union select case when pg_table_is_visible(c.oid) then '' else nspname || '.' end || relname
        from pg_class c join pg_namespace n on n.oid = relnamespace
        where relkind in ('r', 'p', 'v', 'm', 'f', 'S', 'c') and nspname <> 'original'
          and not (nspname = 'stage' and (relname in (select name from layover.staged_table)
            or to_regclass(format('layover_shaped.%I', relname)) is not null
            or format('stage.%I', relname) in (select name from layover.playbook_object)))""";

  /** Describes the server, and the tables and views that a replay reads or would put right. */
  private static final String CATALOGUE =
      """
      select concat_ws(' ', version(), current_user,
        (select string_agg(extname || extversion, ' ' order by extname) from pg_extension),
        (select md5(string_agg(prosrc, ' ' order by oid)) from pg_proc where pronamespace = 'layover'::regnamespace),
        (select md5(string_agg(concat_ws(' ', nspname, relname, case relkind when 'v' then pg_get_viewdef(c.oid) end,
           (select string_agg(attname || ' ' || atttypid, ' ' order by attnum) from pg_attribute where attrelid = c.oid and attnum > 0)),
           ' ' order by nspname, relname))
         from pg_class c join pg_namespace n on n.oid = relnamespace
         where nspname in ('stage', 'original', 'layover_shaped') and relkind in ('r', 'v')))""";

  private static final Pattern BETWEEN_WORDS = Pattern.compile("\\W+");

  /** PostgreSQL cuts a name off at this length. */
  private static final int LONGEST_NAME = 63;

  private final Project project;
  private final Sql sql;
  private final Playbook playbook;
  private final Set<String> words;

  PlaybookInputs(Project project, Sql sql, Playbook playbook) {
    this.project = project;
    this.sql = sql;
    this.playbook = playbook;
    words =
        Stream.concat(
                playbook.steps().stream().map(step -> step.part().text()),
                playbook.answers().byTable().keySet().stream())
            .flatMap(PlaybookInputs::wordsOf)
            .collect(toSet());
  }

  /**
   * Returns a digest of all that the result depends on, other than the backed-up rows. Returns
   * empty unless the playbook is self-contained.
   */
  Optional<String> digest() {
    if (!isSelfContained()) {
      return Optional.empty();
    }
    List<String> keys =
        project.tables().stream()
            .map(table -> table.name() + table.key() + table.isMadeByPlaybook())
            .toList();
    return Optional.of(
        Digest.of(
            List.of(playbook.files(), keys, PlaybookState.zones(project, sql), sql.texts(CATALOGUE))
                .toString()));
  }

  /** Returns whether the playbook has every word of a name, as it must to refer to it. */
  boolean mayName(String name) {
    return wordsOf(name).allMatch(words::contains);
  }

  private boolean isSelfContained() {
    return playbook.steps().stream()
            .allMatch(step -> PLAIN_STATEMENT.matcher(step.part().text()).lookingAt())
        && !playbook.matches(UNFIXED_WORDS)
        && sql.texts(UNFIXED_BUILT_INS, playbook.calledNames()).stream()
            .allMatch(FIXED_BY_SETTINGS.asMatchPredicate())
        && sql.texts(OUTSIDE_NAMES).stream().noneMatch(this::mayName);
  }

  private static Stream<String> wordsOf(String text) {
    return BETWEEN_WORDS
        .splitAsStream(text)
        .filter(word -> !word.isEmpty())
        .map(
            word ->
                word.substring(0, Math.min(word.length(), LONGEST_NAME)).toLowerCase(Locale.ROOT));
  }
}
