package dev.layover.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.SmallMigration;
import org.junit.jupiter.api.Test;

class ErrorHeadingsTest {
  @Test
  void conflictsAreNotCountedAsFailures() {
    SmallMigration migration =
        SmallMigration.of(
            "create table t(id integer primary key, name text); insert into t values (1, 'a'), (2, 'b'), (3, null)",
            "create table t(id integer primary key, name text not null)",
            "{t: {}}");
    migration.project().run("restore").expect(1);
    migration.destination().run("update t set name = 'theirs'");
    migration.edit("update t set name = 'ours' where id < 3");
    migration.project().run("tweak").expect(1);

    assertThat(migration.project().ok("errors").out())
        .containsSubsequence("Failed: 1 row", "In conflict: 2 rows", "layover conflicts");
  }
}
