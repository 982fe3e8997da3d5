package dev.layover.review.report;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.layover.project.TableSpec;
import dev.layover.review.Redactor;
import dev.layover.review.report.DispositionCounts.Count;
import dev.layover.spi.file.FileTable;
import dev.layover.sql.Sql;
import dev.layover.staging.source.SourceReadStore;
import dev.layover.staging.source.UnclaimedFileStore;
import dev.layover.staging.table.Dispositions;
import dev.layover.staging.table.SourceSchema;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Messages;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Accounts for one table's rows or files, from the source to the destination: source = left out +
 * merged + changed + open + arrived + left over.
 *
 * @param source how many rows the source had at the last backup, as far as they were counted
 * @param changed how many rows staging took away; negative if it added rows
 * @param open the rows that are still to be sent or need attention, by state
 * @param arrived the rows whose records are in the destination, by state
 * @param surplus the records in the destination whose rows the source no longer has. They are not
 *     part of the equation
 * @param selection the filter or query that the table was read with, or null
 * @param isCounted false if it is unknown how many rows that selection left out
 * @param emptied the cells of its files that show an error and were staged as null
 * @param bytes null unless the table lists files
 */
public record RowAccount(
    String name,
    String origin,
    String destination,
    boolean isOfFiles,
    long source,
    Report.Excerpt<Reason> reasons,
    long leftOut,
    long merged,
    long changed,
    Map<String, Long> open,
    Map<String, Long> arrived,
    long surplus,
    @Nullable String selection,
    boolean isCounted,
    List<SourceSchema.Emptied> emptied,
    @Nullable ByteAccount bytes) {
  /** The rows that were left out for one reason. */
  public record Reason(String state, String reason, long rows) {}

  /**
   * Builds a table's account. {@code share} says what other tables read from the same source table.
   */
  static RowAccount of(
      Sql sql,
      StagedTable table,
      TableSpec spec,
      DispositionCounts dispositions,
      SplitTables.Share share,
      Redactor redactor) {
    List<Count> counts =
        dispositions.counts().stream().filter(count -> !count.disposition().isEmpty()).toList();
    SourceReadStore.Scope read = new SourceReadStore(sql).scopeOf(table);
    long unselected =
        share.isFirst()
            ? Math.max(0, requireNonNullElse(read.unselected(), 0L) - share.rowsOfOthers())
            : 0;
    long unclaimed = new UnclaimedFileStore(sql).count(table);
    List<Count> leftOut =
        counts.stream().filter(count -> count.disposition().equals(Dispositions.LEFT_OUT)).toList();
    redactor.findQuotedValues(leftOut.stream().flatMap(count -> Stream.ofNullable(count.reason())));
    Map<List<String>, Long> reasons = new LinkedHashMap<>();
    leftOut.stream()
        .filter(count -> count.reason() != null)
        .forEach(
            count ->
                reasons.merge(
                    List.of(
                        count.state(),
                        redactor.maskRowValues(
                            table, count.example(), requireNonNull(count.reason()))),
                    count.rows(),
                    Long::sum));
    reasons.put(
        List.of(
            "not read",
            read.isLimited()
                ? "beyond the table's limit, or outside its filter"
                : share.others().isEmpty()
                    ? "outside the table's filter"
                    : "in "
                        + spec.from()
                        + ", and outside the filters of all of "
                        + table.name()
                        + ", "
                        + Messages.list(share.others())),
        unselected);
    reasons.put(List.of("unclaimed", "in a folder or under a name that no record has"), unclaimed);
    return new RowAccount(
        table.name(),
        spec.query() == null && spec.isRead() ? spec.from() : table.name(),
        spec.to(),
        spec.isAttachmentTable() || FileTable.listsFiles(table.schema().names()),
        dispositions.inSource() + unselected + unclaimed,
        new Report.Excerpt<>(
            reasons.entrySet().stream()
                .filter(reason -> reason.getValue() > 0)
                .map(
                    reason ->
                        new Reason(
                            reason.getKey().get(0), reason.getKey().get(1), reason.getValue()))
                .toList(),
            leftOut.stream()
                .filter(count -> count.reason() == null)
                .mapToLong(Count::reasons)
                .sum()),
        sum(leftOut.stream()) + unselected + unclaimed,
        sum(withDisposition(counts, Dispositions.MERGED)),
        -sum(
            counts.stream()
                .filter(
                    count ->
                        !count.inSource() && !count.disposition().equals(Dispositions.SURPLUS))),
        byState(
            withDisposition(counts, Dispositions.OPEN),
            state -> state.equals("merged") ? "merged into a row that is gone" : state),
        byState(
            withDisposition(counts, Dispositions.ARRIVED),
            state -> state.matches("excluded|merged") ? state + ", but still there" : state),
        sum(withDisposition(counts, Dispositions.SURPLUS)),
        read.selection() == null ? null : redactor.selection(table, spec, read.selection()),
        read.unselected() != null || (read.selection() == null && !read.isLimited()),
        table.schema().emptied(),
        ByteAccount.of(sql, table));
  }

  public long openRows() {
    return open.values().stream().mapToLong(Long::longValue).sum();
  }

  public long arrivedRows() {
    return arrived.values().stream().mapToLong(Long::longValue).sum();
  }

  /** Returns how many rows the equation does not account for. */
  public long leftOver() {
    return source - leftOut - merged - changed - openRows() - arrivedRows();
  }

  private static Stream<Count> withDisposition(List<Count> counts, String disposition) {
    return counts.stream().filter(count -> count.disposition().equals(disposition));
  }

  private static long sum(Stream<Count> counts) {
    return counts.mapToLong(Count::rows).sum();
  }

  private static Map<String, Long> byState(Stream<Count> counts, UnaryOperator<String> word) {
    return counts.collect(
        Collectors.groupingBy(
            count -> word.apply(count.state()), TreeMap::new, Collectors.summingLong(Count::rows)));
  }
}
