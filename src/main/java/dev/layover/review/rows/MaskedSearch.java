package dev.layover.review.rows;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.layover.sql.CopyText;
import dev.layover.text.SecretMask;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Filters and sorts rows without giving away one of the project's secrets, as a series of filters
 * otherwise would. It leaves out each row that has a secret in a value that is filtered or sorted
 * by.
 *
 * <p>Such values are found here and not in SQL, which would send the secret to the server.
 *
 * @param checked the columns that the query uses, and that could hold a secret
 */
record MaskedSearch(RowBrowser browser, RowQuery query, List<GridColumn> checked) {
  RowBrowser.Ids ids(long offset) {
    if (checked.isEmpty()) {
      return browser.ids(query, offset);
    }
    long first = Math.max(0, Math.min(offset, Integer.MAX_VALUE));
    long end = first + RowBrowser.IDS_IN_A_SCAN + 1;
    for (long limit = end + RowBrowser.IDS_IN_A_SCAN; ; limit *= 8) {
      List<Long> ids = new ArrayList<>();
      AtomicLong kept = new AtomicLong();
      long read =
          scan(
              browser.rowsOf(query) + " limit " + limit,
              id -> {
                if (kept.incrementAndGet() > first && kept.get() <= end) {
                  ids.add(id);
                }
              });
      if (kept.get() >= end || read < limit) {
        return browser.idsOf(query, ids);
      }
    }
  }

  RowBrowser.Count count() {
    if (checked.isEmpty()) {
      return browser.count(query, false);
    }
    AtomicLong kept = new AtomicLong();
    scan(browser.table().fromWhere(query), id -> kept.incrementAndGet());
    return new RowBrowser.Count(kept.get(), 0, browser.table().condition(query));
  }

  /**
   * Passes on the id of each of these rows that has no secret, and returns how many rows were read.
   */
  private long scan(String rows, LongConsumer receiver) {
    // The cast alone would keep the column's name, and ORDER BY would then sort by the text.
    String texts =
        IntStream.range(0, checked.size())
            .mapToObj(i -> ", " + checked.get(i).sql() + "::text as \"text " + i + "\"")
            .collect(joining());
    SecretMask secrets = SecretMask.current();
    AtomicLong read = new AtomicLong();
    Consumer<byte[]> reader =
        line -> {
          read.incrementAndGet();
          @Nullable String[] values = CopyText.decode(line, checked.size() + 1);
          if (Arrays.stream(values, 1, values.length)
              .allMatch(value -> value == null || secrets.apply(value).equals(value))) {
            receiver.accept(Long.parseLong(requireNonNull(values[0])));
          }
        };
    browser.select(
        query, "select row_id" + texts + rows, text -> browser.sql().copyOut(text, reader));
    return read.get();
  }
}
