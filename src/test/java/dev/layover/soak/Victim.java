package dev.layover.soak;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.staging.embedded.EmbeddedServer;
import dev.layover.testing.Database;
import dev.layover.testing.Engine;
import dev.layover.testing.MariaDbServer;
import dev.layover.testing.OtherServers;
import dev.layover.testing.Scratch;
import dev.layover.testing.api.RestSimulator;
import dev.layover.testing.api.Simulator;
import dev.layover.text.Json;
import dev.layover.text.ServerUrl;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/**
 * A destination that the soak starts, restarts and looks into.
 *
 * @param connection its entry of layover.yml, when reached through a given port
 * @param records each record of a table as {@code id|name|version|note|up}
 * @param writesPerChunk how many commits or calls ten rows take
 */
record Victim(
    String name,
    int port,
    IntFunction<String> connection,
    Runnable restart,
    Function<String, List<String>> records,
    int writesPerChunk) {
  static Victim postgres() {
    Path folder = Scratch.folder();
    EmbeddedServer server = new EmbeddedServer(folder);
    return of(
        "PostgreSQL",
        Database.at(server.start(note -> {}).url().inFull()).run(Rounds.TABLES),
        () -> {
          Saboteur.killServer(folder);
          server.start(note -> {});
        });
  }

  static Victim mariaDb() {
    MariaDbServer server = new MariaDbServer();
    return of(
        "MariaDB",
        OtherServers.onMySql(server.url()).run(Engine.MARIADB.spell(Rounds.TABLES)),
        () -> {
          server.kill();
          server.start();
        });
  }

  static Victim rest() {
    RestSimulator api = new RestSimulator();
    api.honoursKeys = true;
    int port = URI.create(api.origin()).getPort();
    return new Victim(
        "REST",
        port,
        through -> api.connection("idempotency_keys: true").replace(":" + port, ":" + through),
        () -> Simulator.takeTime(500),
        table ->
            api.all("/" + table).stream()
                .map(
                    record ->
                        Stream.of("id", "name", "version", "note", "up")
                            .map(record::path)
                            .map(Victim::text)
                            .collect(joining("|")))
                .toList(),
        8);
  }

  private static Victim of(String name, Database database, Runnable restart) {
    String hosts = ServerUrl.parse(database.url()).hosts();
    return new Victim(
        name,
        Integer.parseInt(hosts.substring(hosts.indexOf(':') + 1)),
        through -> Json.write(database.url().replace(hosts, "127.0.0.1:" + through)),
        restart,
        table -> database.rows(Rounds.RECORDS + table),
        1);
  }

  private static String text(JsonNode value) {
    return value.isNull() || value.isMissingNode() ? "∅" : value.asText();
  }
}
