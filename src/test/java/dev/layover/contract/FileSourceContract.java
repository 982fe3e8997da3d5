package dev.layover.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.cli.Main;
import dev.layover.testing.Reads;
import dev.layover.testing.Rows;
import dev.layover.testing.Scratch;
import dev.layover.testing.TestProject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A source that is one file. */
interface FileSourceContract extends SourceContract {

  /** Writes the rows as {@code t} with the format's ending. */
  void save(Rows rows, Path folder) throws IOException;

  @Override
  default String sourceWith(String columns, Rows rows) {
    Path folder = Scratch.folder();
    try {
      save(rows, folder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return folder.toString();
  }

  @Override
  default boolean isDatabase() {
    return false;
  }

  @Override
  default boolean isDestinationToo() {
    return false;
  }

  @Test
  default void aFileThatWasSavedAgainIsReadFromItsStart() throws IOException {
    String folder =
        sourceWith("", new Rows(List.of("n"), List.of(List.of(1), List.of(2), List.of(3))));
    TestProject project = TestProject.reading(folder, "t: {}").set("chunk_rows: 1");
    project.through(new Reads(2).connectors()).run("backup").expect(3);
    save(new Rows(List.of("n"), List.of(List.of(70), List.of(80), List.of(90))), Path.of(folder));

    project.through(Main.standardConnectors()).ok("backup");

    assertThat(project.staging().rows("select n from t order by row_id"))
        .containsExactly("70", "80", "90");
  }
}
