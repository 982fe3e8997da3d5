package dev.layover.testing;

import static java.util.Objects.requireNonNullElse;

import dev.layover.text.ServerUrl;
import java.nio.file.Path;

/** PgBouncer before the server of a database. */
public final class PgBouncer {
  public static final int POOL_SIZE = 6;

  private final PostgresProgram program = new PostgresProgram();

  /** The mode is {@code transaction} or {@code session}. */
  public PgBouncer(Database behind, String mode) {
    String pgbouncer = PostgresProgram.installed(Path.of("/usr/sbin/pgbouncer"));
    ServerUrl url = ServerUrl.parse(behind.url());
    new TestProject(program.folder)
        .write(
            "pgbouncer.ini",
            """
        [databases]
        * = host=127.0.0.1 port=%s user=%s password=%s
        [pgbouncer]
        listen_addr = 127.0.0.1
        listen_port = %d
        unix_socket_dir =
        auth_type = any
        pool_mode = %s
        default_pool_size = %d
        server_round_robin = 1
        """
                .formatted(
                    url.hosts().replaceFirst(".*:", ""),
                    url.user(),
                    requireNonNullElse(url.password(), "none"),
                    program.port,
                    mode,
                    mode.equals("session") ? 20 : POOL_SIZE));
    program.start("process up", pgbouncer, "pgbouncer.ini");
  }

  /** The URL of a database by way of the pooler. */
  public String before(Database database) {
    return "postgresql://app@127.0.0.1:"
        + program.port
        + "/"
        + ServerUrl.parse(database.url()).database();
  }
}
