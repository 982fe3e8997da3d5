package dev.layover.connector.jdbc.sqlite;

import static dev.layover.postgres.Quoting.quote;

import dev.layover.connector.Constraints;
import dev.layover.connector.Table;
import dev.layover.postgres.Sql;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads what a table demands. Its checks are only in the text that made it. */
final class SqliteConstraints {
  private static final String PARTS =
      """
      select 'unique', l.name, i.name from pragma_index_list(?1) l, pragma_index_info(l.name) i where l."unique" and not l.partial
      union all select 'unique', 'its key', name from pragma_table_info(?1) where pk > 0 and not exists (select 1 from pragma_index_list(?1) where origin = 'pk')
      union all select 'other', name, 'the unique index' from pragma_index_list(?1) where "unique" and partial
      union all select 'other', name, 'the STRICT types of' from pragma_table_list(?1) where strict
      union all select 'other', name, 'the trigger' from sqlite_schema where type = 'trigger' and tbl_name = ?1""";

  private static final Pattern TOKEN =
      Pattern.compile(
          "(?is)'(?:[^']|'')*+'|\"[^\"]*+\"|--[^\\n]*+|/\\*.*?\\*/|(?:constraint\\s+(\\S+)\\s+)?(\\bcheck\\s*\\()|[()]");

  private SqliteConstraints() {}

  static Constraints of(Sql sql, Table table) {
    Constraints all = Constraints.read(sql, quote(table.name()), PARTS, table.name());
    String definition =
        sql.text("select sql from sqlite_schema where type = 'table' and name = ?", table.name())
            .orElse("");
    Matcher token = TOKEN.matcher(definition);
    while (token.find()) {
      if (token.group(2) != null) {
        String name = token.group(1);
        int start = token.end();
        int depth = 1;
        while (depth > 0 && token.find()) {
          depth += token.group().equals("(") ? 1 : token.group().equals(")") ? -1 : 0;
        }
        String condition = definition.substring(start, depth == 0 ? token.start() : start);
        all.checks()
            .put(
                name == null
                    ? "(" + condition.strip().replaceAll("\\s+", " ") + ")"
                    : name.replaceAll("[\"`\\[\\]]", ""),
                condition);
      }
    }
    // Division there depends on how each value happens to be stored.
    all.checks()
        .entrySet()
        .removeIf(
            check ->
                check.getValue().replaceAll("'[^']*'", "").matches("(?s).*[/%].*")
                    && all.others().add("the check " + check.getKey()));
    return all.respelt(
        code ->
            code.replaceAll("(?i)\\blike\\b", "ilike")
                .replace("==", "=")
                .replaceAll("[`\\[\\]]", "\""));
  }
}
