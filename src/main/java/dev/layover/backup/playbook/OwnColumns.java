package dev.layover.backup.playbook;

import static dev.layover.sql.Quoting.quote;
import static java.util.stream.Collectors.joining;

import dev.layover.project.Project;
import dev.layover.project.StagedNames;
import dev.layover.project.TableSpec;
import dev.layover.sql.Sql;
import dev.layover.staging.table.StagedTable;
import dev.layover.staging.table.StagedTableCreator;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Gives Layover's columns to the project's tables that the playbook makes. Within the playbook a
 * table gets them just before the first statement that may use one. Until then {@code select *} and
 * an {@code insert} with no list of columns see only the playbook's own.
 */
final class OwnColumns {
  private static final Pattern USE =
      Pattern.compile(
          "(?i)\\b("
              + String.join("|", StagedNames.OWN_COLUMNS)
              + "|layover\\.(state|is_to_send))\\b");

  private static final String IS_NUMBERED =
      """
      select from pg_sequence where seqstart = ? and seqrelid = (
        select pg_get_serial_sequence(attrelid::regclass::text, attname)::regclass
        from pg_attribute where attrelid = ?::regclass and attname = 'row_id' and attidentity <> '')""";

  private static final String ROW_ID =
      "row_id bigint generated always as identity (start with " + PlaybookRows.FIRST_ADDED + ")";

  private final Sql sql;
  private final List<String> tables;

  OwnColumns(Project project, Sql sql) {
    this.sql = sql;
    tables =
        project.tables().stream().filter(TableSpec::isMadeByPlaybook).map(TableSpec::name).toList();
  }

  /** Adds the columns to each table that a statement names together with one of them. */
  void prepareFor(String statement) {
    if (tables.isEmpty() || !USE.matcher(statement).find()) {
      return;
    }
    for (String table : tables) {
      String name = "\\b" + Pattern.quote(table) + "\\b";
      String relation = "stage." + quote(table);
      if (Pattern.compile("(?i)" + name).matcher(statement).find()
          && !statement.matches("(?is)alter\\s+table\\s+\\S*" + name + ".*")
          && sql.exists(
              "select from pg_class where oid = to_regclass(?) and relkind = 'r'", relation)) {
        addMissing(relation);
      }
    }
  }

  /** Completes a table after the playbook has run, and numbers its rows as added rows. */
  void complete(String made) {
    // Any other row_id was copied from another table.
    if (!sql.exists(IS_NUMBERED, PlaybookRows.FIRST_ADDED, made)) {
      sql.execute("alter table " + made + " drop if exists row_id cascade");
    }
    addMissing(made);
  }

  private void addMissing(String relation) {
    Set<String> present = StagedTable.columnsOf(sql, relation).keySet();
    String additions =
        Stream.concat(
                Stream.of(ROW_ID),
                Arrays.stream(StagedTableCreator.OWN_COLUMNS.split(",", -1)).skip(1))
            .map(String::strip)
            .filter(column -> !present.contains(column.substring(0, column.indexOf(' '))))
            .map("add "::concat)
            .collect(joining(", "));
    if (!additions.isEmpty()) {
      sql.execute("alter table " + relation + " " + additions);
    }
  }
}
