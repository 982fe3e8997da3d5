package dev.layover.history;

import java.util.List;
import java.util.Locale;

/**
 * The tables of a history, parents first. Every entity has a tag, such as {@code c17}, which starts
 * with its table's letter, never changes and is never given to another.
 */
@SuppressWarnings("ImmutableEnumChecker")
enum Table {
  /** Linked by {@code match} where the destination has the tag already. */
  STAFF("", List.of("name", "note")),
  CLIENTS("staff_id", List.of("name", "note", "staff_id")),
  /** Filtered by status, with a total of the amounts. */
  INVOICES("client_id", List.of("name", "note", "client_id", "amount", "status"));

  /** Empty for the first table. */
  final String reference;

  final List<String> fields;

  Table(String reference, List<String> fields) {
    this.reference = reference;
    this.fields = fields;
  }

  static Table of(String tag) {
    return values()["sci".indexOf(tag.charAt(0))];
  }

  Table parent() {
    return this == INVOICES ? CLIENTS : STAFF;
  }

  /** SQL for a field's value. A reference is given as its parent's tag. */
  String sql(String field, String value) {
    if (value.isEmpty()) {
      return "null";
    }
    if (field.equals(reference)) {
      return "(select id from " + parent() + " where tag = '" + value + "')";
    }
    return field.equals("amount") ? value : "'" + value + "'";
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
