package dev.layover.profile;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.layover.review.Redactor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Rows of one table that may stand for one record.
 *
 * @param why what they have in common
 * @param rows the one that should stay comes first: a restored one, or else the fullest
 * @param differences the columns in which two of the rows have different values
 */
public record DuplicateGroup(String table, String why, List<Row> rows, List<String> differences) {
  /** One row, with its values as text by column. */
  public record Row(
      @JsonProperty("row_id") long rowId, boolean restored, Map<String, @Nullable String> values) {}

  /** Returns a copy in which the values of some columns are withheld. */
  public DuplicateGroup masking(Set<String> columns) {
    return new DuplicateGroup(
        table,
        why,
        rows.stream()
            .map(
                row -> {
                  Map<String, @Nullable String> values = new LinkedHashMap<>(row.values());
                  values.replaceAll(
                      (column, value) ->
                          value != null && columns.contains(column) ? Redactor.MASK : value);
                  return new Row(row.rowId(), row.restored(), values);
                })
            .toList(),
        differences);
  }
}
