package dev.layover.testing;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.layover.postgres.SqlScript;
import dev.layover.project.TextFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The Chinook sample, from the folder of public data beside the checkout. */
public final class Chinook {
  private static final Path FOLDER = Path.of("../shared/data/chinook").toAbsolutePath().normalize();
  private static final String TRACK =
      " join track t on t.track_id = x.track_id left join album a on a.album_id = t.album_id";

  /** Every row with what identifies each of its parents, and no key. */
  private static final List<String> CONTENTS =
      List.of(
          "select name from artist",
          "select name from genre",
          "select name from media_type",
          "select name from playlist",
          "select a.title, r.name from album a join artist r on r.artist_id = a.artist_id",
          "select t.name, t.composer, t.milliseconds, t.bytes, t.unit_price, a.title, g.name, m.name from track t left join album a on a.album_id = t.album_id left join genre g on g.genre_id = t.genre_id join media_type m on m.media_type_id = t.media_type_id",
          "select e.email, e.birth_date, e.hire_date, e.title, b.email from employee e left join employee b on b.employee_id = e.reports_to",
          "select c.email, c.first_name, c.company, c.address, e.email from customer c left join employee e on e.employee_id = c.support_rep_id",
          "select i.invoice_date, i.total, i.billing_city, c.email from invoice i join customer c on c.customer_id = i.customer_id",
          "select x.unit_price, x.quantity, i.invoice_date, i.billing_address, t.name, t.bytes, a.title from invoice_line x join invoice i on i.invoice_id = x.invoice_id"
              + TRACK,
          "select p.name, t.name, t.bytes, a.title from playlist_track x join playlist p on p.playlist_id = x.playlist_id"
              + TRACK);

  private Chinook() {}

  public static Database sqlite() {
    try {
      return Database.sqliteAt(
          Files.copy(file("Chinook_Sqlite.sqlite"), Scratch.folder().resolve("chinook.sqlite")));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static Database postgres() {
    return Database.postgres(script());
  }

  /** The schema alone, its keys GENERATED ALWAYS from 5000. */
  public static Database emptyPostgres() {
    return Database.postgres(
        SqlScript.split(script()).stream()
            .map(SqlScript.Part::text)
            .filter(text -> !text.startsWith("INSERT"))
            .collect(joining(";\n"))
            .replace("AS IDENTITY", "AS IDENTITY (START WITH 5000)"));
  }

  /** What a PostgreSQL or SQLite copy holds, whatever its keys. */
  public static List<String> contents(Database database) {
    boolean sqlite = database.url().startsWith("sqlite");
    return CONTENTS.stream()
        .flatMap(query -> database.rows(sqlite ? query.replace("_", "") : query).stream().sorted())
        .toList();
  }

  private static String script() {
    String script = TextFiles.read(file("Chinook_PostgreSql_AutoIncrementPKs.sql"));
    return script.substring(script.indexOf("CREATE TABLE"));
  }

  private static Path file(String name) {
    assumeTrue(Files.isDirectory(FOLDER), "The Chinook sample is not in " + FOLDER);
    return FOLDER.resolve(name);
  }
}
