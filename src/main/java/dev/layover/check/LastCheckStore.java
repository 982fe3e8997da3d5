package dev.layover.check;

import dev.layover.sql.Sql;
import dev.layover.text.Json;
import java.util.List;
import java.util.Optional;

/** Stores what the last {@code layover check} found, in {@code layover.last_check}. */
public record LastCheckStore(Sql sql) {
  private static final String SET =
      "insert into layover.last_check (findings) values (?) on conflict (is_only) do update set findings = excluded.findings, checked_at = now()";
  private static final String READ =
      """
      select to_char(checked_at, 'YYYY-MM-DD"T"HH24:MI:SS"Z"'), exists (select from layover.run where started_at > checked_at), findings
      from layover.last_check""";

  public Optional<LastCheck> find() {
    return sql
        .list(
            READ,
            row ->
                new LastCheck(
                    row.getString(1),
                    row.getBoolean(2),
                    List.of(Json.read(row.getString(3), Finding[].class))))
        .stream()
        .findFirst();
  }

  void set(List<Finding> findings) {
    sql.execute(SET, Json.write(findings));
  }
}
