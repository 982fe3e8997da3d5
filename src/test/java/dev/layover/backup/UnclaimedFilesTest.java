package dev.layover.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Files in a folder of attachments that belong to no record. */
class UnclaimedFilesTest {
  private static final String TABLE =
      "create table matter (id integer primary key, dir text, file text)";

  private static TestProject project(String from) {
    return TestProject.of(
            Database.sqlite(
                TABLE
                    + "; insert into matter values (1, 'Acme/0001', 'Acme\\0001\\Drafts\\will.pdf')"),
            Database.sqlite(TABLE),
            "tables: {matter: {attachments: {from: " + from + ", to: {folder: out}}}}")
        .write("docs/Acme/0001/Drafts/will.pdf", "draft")
        .write("docs/Acme/0001/Signed/will.pdf", "signed")
        .write("docs/Acme/0002 old name/deed.pdf", "deed")
        .write("docs/Unfiled/x.pdf", "x");
  }

  @Test
  void everyOneIsListedAtAnyDepthAndNamesakesBothArrive() {
    TestProject project = project("{folder: docs, by: dir}");

    assertThat(project.ok("delta").err()).contains("no record claims them: 2 files");

    assertThat(project.staging().rows("select path from layover.unclaimed_file order by 1"))
        .containsExactly("Acme/0002 old name/deed.pdf", "Unfiled/x.pdf");
    assertThat(List.of(project.read("out/1/will.pdf"), project.read("out/1/will (2).pdf")))
        .containsExactlyInAnyOrder("draft", "signed");
  }

  @Test
  void soAreThoseThatNoPathNames() {
    TestProject project = project("{path: file, folder: docs}").backedUp().backedUp();

    assertThat(project.staging().rows("select path from layover.unclaimed_file order by 1"))
        .containsExactly(
            "Acme/0001/Signed/will.pdf", "Acme/0002 old name/deed.pdf", "Unfiled/x.pdf");
  }
}
