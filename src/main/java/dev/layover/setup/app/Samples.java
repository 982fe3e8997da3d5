package dev.layover.setup.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.layover.spi.Extract;
import dev.layover.spi.ExtractRequest;
import dev.layover.spi.FileOptions;
import dev.layover.spi.Source;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Table;
import dev.layover.sql.CopyText;
import dev.layover.text.Names;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a table of any source straight into memory, with no staging. */
public final class Samples {
  /** A table's columns and some of its rows, whose values are text. */
  public record Sample(List<String> columns, List<@Nullable String[]> rows) {
    public static final Sample NONE = new Sample(List.of(), List.of());

    /** Returns a column's value in each row, with "" for null and for a column that is missing. */
    public List<String> values(String column) {
      int at = Names.find(column, columns).map(columns::indexOf).orElse(-1);
      return rows.stream().map(row -> at < 0 ? "" : requireNonNullElse(row[at], "")).toList();
    }
  }

  private static final int PAGE_ROWS = 1_000;

  private Samples() {}

  /** Returns a request for a table's first rows. */
  public static ExtractRequest request(long limit, Charset encoding) {
    return new ExtractRequest(null, limit, PAGE_ROWS, 16 << 20, FileOptions.in(encoding), 1, null);
  }

  /**
   * Returns an extract with a table's real columns. If only the rows show those, it reads the rows
   * now, unless they can be listed only parent by parent.
   */
  public static Extract extract(Source source, Table table, ExtractRequest request) {
    Extract extract = source.extract(table, request);
    if (!source.hasUnknownColumns()) {
      return extract;
    }
    List<byte[]> packed = new ArrayList<>();
    if (source.parentColumns(table).isEmpty()) {
      extract.rows().read(Extract.Bookmark.START, packed::add);
    }
    return source.unpack(table, request, (from, receiver) -> packed.forEach(receiver));
  }

  public static Sample read(Source source, Table table, long limit) {
    Extract extract = extract(source, table, request(limit, UTF_8));
    List<@Nullable String[]> rows = new ArrayList<>();
    extract
        .rows()
        .read(
            Extract.Bookmark.START,
            line -> rows.add(CopyText.decode(line, extract.columns().size())));
    return new Sample(extract.columns().stream().map(Column::name).toList(), rows);
  }
}
