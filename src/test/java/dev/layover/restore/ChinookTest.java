package dev.layover.restore;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.testing.Chinook;
import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import dev.layover.testing.Watched;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ChinookTest {
  @ParameterizedTest
  @EnumSource
  void arrivesWholeUnderNewKeysWithNoHandEdits(Database.Engine from) {
    Database source = from == Database.Engine.SQLITE ? Chinook.sqlite() : Chinook.postgres();
    Database destination = Chinook.emptyPostgres();
    TestProject project = TestProject.init(source, destination).backedUp();

    JsonNode first = project.ok("restore", "--json").json();

    assertThat(first.at("/total/created").asInt()).isEqualTo(15_607);
    assertThat(Chinook.contents(destination)).hasSize(15_607).isEqualTo(Chinook.contents(source));
    assertThat(destination.number("select min(track_id) from track")).isEqualTo(5000);
    assertThat(Set.copyOf(project.staging().rows("select result_id from playlist_track")))
        .isEqualTo(
            Set.copyOf(
                destination.rows(
                    "select format('[%s,%s]', playlist_id, track_id) from playlist_track")));

    project.through(
        Watched.connectors(
            (method, arguments, call) -> {
              assertThat(method).isIn("read", "rollback", "close");
              return call.get();
            }));
    assertThat(project.ok("restore").out()).contains("nothing to send");
  }

  @Test
  void arrivesWholeInSqlite() {
    Database source = Chinook.postgres();
    Database destination =
        Database.sqlite(
            String.join(
                ";", Chinook.sqlite().rows("select sql from sqlite_schema where type = 'table'")));

    TestProject.init(source, destination).backedUp().ok("restore");

    assertThat(Chinook.contents(destination)).isEqualTo(Chinook.contents(source));
  }
}
