package dev.layover.history;

import java.util.Locale;
import java.util.function.UnaryOperator;

/** The statements that a history's playbook may have, each beside its meaning. */
@SuppressWarnings("ImmutableEnumChecker")
enum PlaybookStatement {
  CAPITALS(
      "update clients set name = upper(name)",
      Table.CLIENTS,
      row -> row.with("name", row.get("name").toUpperCase(Locale.ROOT))),
  SUFFIX(
      "update staff set note = note || '!'",
      Table.STAFF,
      row -> row.get("note").isEmpty() ? row : row.with("note", row.get("note") + "!")),
  FEE(
      "update invoices set amount = amount + 1",
      Table.INVOICES,
      row -> row.with("amount", Integer.toString(Integer.parseInt(row.get("amount")) + 1))),
  EXCLUSION(
      "update invoices set row_exclusion = 'test data' where name like '%7.'",
      Table.INVOICES,
      row -> row.get("name").endsWith("7.") ? row.with(Oracle.EXCLUSION, "test data") : row);

  final String sql;
  private final Table table;
  private final UnaryOperator<Row> meaning;

  PlaybookStatement(String sql, Table table, UnaryOperator<Row> meaning) {
    this.sql = sql;
    this.table = table;
    this.meaning = meaning;
  }

  Row apply(Row row) {
    return row.table() == table ? meaning.apply(row) : row;
  }
}
