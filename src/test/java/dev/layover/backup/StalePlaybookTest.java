package dev.layover.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Nothing is sent from rows that the playbook's files have not shaped. */
class StalePlaybookTest {
  private static final String TABLE = "create table t (id integer primary key, title text)";
  private final Database destination = Database.sqlite(TABLE);
  private final TestProject project =
      TestProject.of(
              Database.sqlite(TABLE + "; insert into t values (1, 'a'), (2, 'sealed')"),
              destination,
              """
          tables: {t: {}}
          procedures:
            early: {steps: [backup: t, restore: t, playbook]}
            blind: {steps: [migrate: t]}
            proper: {steps: [backup: t, playbook, restore: t]}
          """)
          .write("playbook/10.sql", "update t set title = upper(title);");

  @Test
  void anAddedChangedOrRemovedFileStopsAllThatSendsUntilItIsReplayed() {
    project.backedUp().run("restore").refused("have not been run", "layover playbook");
    project.ok("playbook");
    project.write("playbook/20.sql", "update t set row_exclusion = 'wall' where id = 2;");

    for (String command :
        List.of("restore", "retry", "tweak", "check", "preview", "conflicts --take source")) {
      project.run(command.split(" ")).refused("playbook/20.sql was added", "layover playbook");
    }
    assertThat(project.ok("status").out())
        .contains("playbook/20.sql was added", "layover playbook");
    assertThat(destination.rows("select * from t")).isEmpty();

    project.ok("playbook");
    project.ok("restore");
    assertThat(destination.rows("select * from t")).containsExactly("1|A");

    project.write("playbook/10.sql", "");
    assertThat(project.folder.resolve("playbook/20.sql").toFile().delete()).isTrue();
    project.ok("playbook", "--dry-run");
    project.run("tweak").refused("10.sql was changed", "20.sql was removed");
    project.ok("verify");
    project.ok("undo", "--yes");
    project.ok("playbook");
    project.ok("restore");
    assertThat(destination.rows("select title from t order by 1")).containsExactly("a", "sealed");
  }

  @Test
  void aProcedureIsRefusedBeforeItsFirstStepIfItWouldSendBeforeTheReplay() {
    project.run("run", "early").refused("would send stale rows", "layover playbook");
    project.run("run", "blind").refused("would send stale rows", "layover playbook");
    assertThat(project.staging().number("select count(*) from layover.staged_table")).isZero();

    project.ok("run", "proper");
    project.write("playbook/10.sql", "update t set title = title || '!';").ok("run", "blind");

    assertThat(destination.rows("select title from t order by id"))
        .containsExactly("a!", "sealed!");
  }

  @Test
  void aReplayWhoseFilesWereNotRecordedIsRepeatedOnce() {
    project.backedUp().ok("playbook");
    project.staging().run("delete from layover.playbook_file");

    project.run("check").refused("did not record", "layover playbook");
    assertThat(project.ok("restore").err()).contains("Replaying the playbook");
    assertThat(project.ok("tweak").err()).doesNotContain("Replaying");
  }
}
