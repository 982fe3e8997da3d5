package dev.layover.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.Extended;
import dev.layover.testing.TestProject;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Chunks are bounded in rows and in bytes, so neither many rows nor large ones need a large heap.
 */
@Extended
class MemoryTest {
  /** As {@code scripts/bench memory} runs it. */
  private static final boolean FULL_SIZE = Boolean.getBoolean("layover.fullSize");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "2000000|300000|48|text|i::text",
        "200|30|128|text|repeat(md5(i::text), 163840)",
        "6|6|128|bytea|decode(repeat(md5(i::text), 327680), 'hex')"
      })
  void finishesInASmallHeap(int all, int some, int megabytes, String type, String value) {
    int rows = FULL_SIZE ? all : some;
    String schema = "create table t (id serial primary key, v " + type + ");";
    Database source =
        Database.postgres(
            schema
                + "insert into t select i, "
                + value
                + " from generate_series(1, "
                + rows
                + ") i");
    Database destination = Database.postgres(schema);
    TestProject project = TestProject.init(source, destination);

    for (String command : List.of("backup", "restore", "verify")) {
      project
          .spawn(List.of("-Xmx" + (FULL_SIZE ? 128 : megabytes) + "m"), command)
          .finish()
          .expect(0);
    }

    String contents = "select count(*), sum(hashtext(md5(v))) from t";
    assertThat(destination.one(contents)).isEqualTo(source.one(contents));
  }
}
