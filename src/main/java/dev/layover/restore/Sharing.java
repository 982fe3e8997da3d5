package dev.layover.restore;

import dev.layover.connector.Codes;
import dev.layover.connector.Rejection;
import dev.layover.mapping.Mapping;
import dev.layover.staging.Entry;
import java.util.HashSet;
import java.util.Set;

/** Finds the records that more than one staged row stands for. */
final class Sharing {
  static final Rejection SHARED =
      new Rejection(Codes.SHARED, "another staged row shares its record");

  private Sharing() {}

  /**
   * Those of some result ids that a row which did not create the record has too.
   *
   * @param resultIds a query for the ids in question
   * @param counts the condition that such a row {@code s} counts
   */
  static Set<String> among(Tables tables, Entry.Heading heading, String resultIds, String counts) {
    Set<String> shared = new HashSet<>();
    for (Mapping mapping : tables.mappings) {
      if (mapping.destination().equals(heading.destination())
          && mapping.target().table().fullName().equals(heading.destinationTable())) {
        String rows = "select result_id, result_action, result_entry, row_gone from ";
        shared.addAll(
            tables
                .migration
                .sql()
                .texts(
                    "select result_id from ("
                        + rows
                        + mapping.staged().stage()
                        + " union all "
                        + rows
                        + mapping.staged().deleted()
                        + " d) s where result_id <> '' and coalesce(result_action, '') not in ('created', 'unlinked')"
                        + " and "
                        + counts
                        + " and result_id in ("
                        + resultIds
                        + ")"));
      }
    }
    return shared;
  }
}
