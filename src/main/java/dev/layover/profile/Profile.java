package dev.layover.profile;

import static dev.layover.text.Messages.count;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.layover.text.Messages;
import java.util.List;

/**
 * What the staged data is like. It holds no value of a sensitive column.
 *
 * @param documents one item for each table of attachments
 */
public record Profile(
    String project,
    @JsonProperty("made_at") String madeAt,
    List<TableProfile> tables,
    List<Documents> documents) {
  /**
   * One table.
   *
   * @param rows the rows that were profiled
   * @param leftOut the rows that were not, as they are excluded, merged or gone
   */
  public record TableProfile(
      String table,
      long rows,
      @JsonProperty("left_out") long leftOut,
      List<Key> keys,
      List<Link> references,
      Duplicates duplicates,
      List<ColumnProfile> columns) {
    /** Returns how many values are dirty. One with two problems counts twice. */
    public long dirtyValues() {
      return columns.stream()
          .flatMap(column -> column.dirty().stream())
          .mapToLong(ColumnProfile.Dirt::rows)
          .sum();
    }

    public long orphans() {
      return references.stream().mapToLong(Link::orphans).sum();
    }

    public String keysInWords() {
      return keys.isEmpty() ? "none found" : keys.stream().map(Key::inWords).collect(joining("; "));
    }
  }

  /**
   * Columns that identify the rows, or should.
   *
   * @param repeated how many rows lack the key or share it
   */
  public record Key(List<String> columns, boolean declared, long repeated) {
    String inWords() {
      return String.join(" + ", columns)
          + (declared ? "" : " (likely)")
          + (repeated == 0 ? "" : ", but missing or repeated in " + count(repeated, "row"));
    }
  }

  /**
   * A reference to another table.
   *
   * @param certainty declared, clear or likely
   * @param evidence why an undeclared one is taken for a reference
   * @param orphans how many rows refer to no staged row
   * @param examples some of the values that those rows have
   */
  public record Link(
      List<String> columns,
      String table,
      String certainty,
      String evidence,
      long orphans,
      List<String> examples) {
    public String verb() {
      return certainty.equals("likely") ? "may refer to" : "refers to";
    }
  }

  /**
   * The likely duplicates.
   *
   * @param surplus how many rows would go if every group were merged
   * @param examples the {@code row_id}s of the first groups
   */
  public record Duplicates(long groups, long surplus, List<List<Long>> examples) {}

  /**
   * The files of one table's rows.
   *
   * @param missing how many the backup could not read, or the file store no longer has
   * @param unclaimed how many files in the source's folder belong to no row
   * @param types the commonest content types
   */
  public record Documents(
      String table,
      String of,
      long files,
      long bytes,
      long largest,
      long missing,
      long unclaimed,
      List<ColumnProfile.Value> types) {
    public String typesInWords() {
      return types.stream()
          .map(type -> type.value() + " (" + Messages.number(type.rows()) + ")")
          .collect(joining(", "));
    }
  }
}
