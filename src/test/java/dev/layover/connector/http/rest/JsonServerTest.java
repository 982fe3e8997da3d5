package dev.layover.connector.http.rest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Chinook;
import dev.layover.testing.Database;
import dev.layover.testing.Engine;
import dev.layover.testing.Extended;
import dev.layover.testing.TestProject;
import dev.layover.testing.app.JsonServer;
import dev.layover.text.Json;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Against a REST server that others wrote. */
@Extended
class JsonServerTest {
  private static final String TRACKS =
      "select t.name, t.milliseconds, t.unit_price::numeric(9, 2), t.composer, a.title, r.name from track t join album a on a.%s = t.album_id join artist r on r.%s = a.artist_id";

  @Test
  void chinooksMusicGoesInAndComesBackWithItsLinks() throws IOException {
    Database chinook = Chinook.filled(Engine.POSTGRESQL);
    try (JsonServer server =
        new JsonServer("{artists: [{id: 900, name: 'there before'}], albums: [], tracks: []}")) {
      String url = Json.write(server.url);
      TestProject.between(
              Json.write(chinook.url()),
              url,
              """
          tables:
            artist: {to: /artists}
            album: {to: /albums, fields: {artistId: artist_id}}
            track: {to: /tracks, fields: {albumId: album_id}, omit: [genre_id, media_type_id]}
          """)
          .backedUp()
          .ok("restore");

      Database back =
          TestProject.between(
                  url,
                  url,
                  """
          tables:
            artist: {from: /artists}
            album: {from: "/albums?_page=1&_limit=50"}
            track: {from: "/tracks?_page=1&_limit=1000"}
          """)
              .backedUp()
              .staging();

      assertThat(back.rows(TRACKS.formatted("id", "id")).stream().sorted())
          .hasSize(3_503)
          .isEqualTo(
              chinook.rows(TRACKS.formatted("album_id", "artist_id")).stream().sorted().toList());
      assertThat(back.one("select count(*), min(id) from artist")).isEqualTo("276|900");
    }
  }
}
