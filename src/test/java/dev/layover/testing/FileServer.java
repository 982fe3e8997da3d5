package dev.layover.testing;

import static org.awaitility.Awaitility.await;

import dev.layover.text.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A real server of files on loopback, from conda-forge. Tests put files there and read them back
 * with rclone's own client.
 */
public final class FileServer implements AutoCloseable {
  public static final String USER = "layover-test";
  public static final String PASSWORD = "se/cret+of the@sérver";

  /** The systems that keep a tree. */
  public enum Kind {
    FOLDER,
    RCLONE_S3,
    MINIO,
    WEBDAV
  }

  /** The folder that the server keeps its files in. Except in MinIO, they are ordinary files. */
  public final Path disk = Scratch.folder();

  public final Kind kind;
  public final int port;
  private final Process process;

  /** Starts the server, with any further options of its own. */
  public FileServer(Kind kind, String... options) throws IOException {
    this.kind = kind;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    Files.createDirectories(disk.resolve("bucket"));
    String address = "127.0.0.1:" + port;
    ProcessBuilder server =
        new ProcessBuilder(
            new ArrayList<>(
                switch (kind) {
                  case FOLDER -> List.of("true");
                  case MINIO ->
                      List.of(
                          Programs.installed("minio-2025", "minio"),
                          "server",
                          "--quiet",
                          "--address",
                          address,
                          "--console-address",
                          "127.0.0.1:0",
                          disk.toString());
                  case RCLONE_S3 ->
                      List.of(
                          rclone(),
                          "serve",
                          "s3",
                          disk.toString(),
                          "--addr",
                          address,
                          "--dir-cache-time",
                          "1h",
                          "--auth-key",
                          USER + "," + PASSWORD);
                  case WEBDAV ->
                      List.of(
                          rclone(),
                          "serve",
                          "webdav",
                          disk.toString(),
                          "--addr",
                          address,
                          "--user",
                          USER,
                          "--pass",
                          PASSWORD);
                }));
    server.command().addAll(List.of(options));
    server
        .environment()
        .putAll(
            Map.of(
                "RCLONE_CONFIG",
                "/dev/null",
                "MINIO_ROOT_USER",
                USER,
                "MINIO_ROOT_PASSWORD",
                PASSWORD,
                "MINIO_BROWSER",
                "off",
                "MINIO_UPDATE",
                "off",
                "HOME",
                Scratch.folder().toString()));
    process =
        server
            .redirectErrorStream(true)
            .redirectOutput(Scratch.folder().resolve("log").toFile())
            .start();
    if (kind != Kind.FOLDER) {
      await()
          .atMost(Duration.ofMinutes(1))
          .ignoreExceptions()
          .until(
              () -> {
                new Socket(InetAddress.getLoopbackAddress(), port).close();
                return true;
              });
    }
    if (kind == Kind.MINIO) {
      client("mkdir", remote(""));
    }
  }

  /** Returns the URL of a folder of the bucket, with the login. */
  public String url(String folder) {
    return kind == Kind.FOLDER
        ? "folder:" + disk.resolve("bucket").resolve(folder)
        : (kind == Kind.WEBDAV ? "webdav" : "s3")
            + "+http://"
            + USER
            + ":"
            + PASSWORD.replace(" ", "%20")
            + "@127.0.0.1:"
            + port
            + "/bucket/"
            + folder;
  }

  public FileServer put(String path, String text) throws IOException {
    client(
        "copyto",
        "--ignore-times",
        Files.writeString(Scratch.folder().resolve("file"), text).toString(),
        remote(path));
    return this;
  }

  public String text(String path) {
    return client("cat", remote(path));
  }

  /** Returns the SHA-256 of each file under a folder, by its path. */
  public Map<String, String> hashes(String folder) {
    client("mkdir", remote(folder));
    return hashesAt(remote(folder));
  }

  public static Map<String, String> hashesOf(Path folder) {
    return hashesAt(folder.toString());
  }

  /** Returns a file's date in UTC, to the second. */
  public String date(String path) {
    return OffsetDateTime.parse(
            Json.read(client("lsjson", "--stat", remote(path))).path("ModTime").asText())
        .toInstant()
        .truncatedTo(ChronoUnit.SECONDS)
        .toString();
  }

  /** Returns rclone's name for a path in the bucket. */
  public String remote(String path) {
    String server = "'http://127.0.0.1:" + port + "'";
    return switch (kind) {
      case FOLDER -> disk.resolve("bucket").resolve(path).toString();
      case WEBDAV ->
          ":webdav,vendor=rclone,url="
              + server
              + ",user="
              + USER
              + ",pass="
              + client("obscure", PASSWORD).strip()
              + ":bucket/"
              + path;
      default ->
          ":s3,provider="
              + (kind == Kind.MINIO ? "Minio" : "Rclone")
              + ",endpoint="
              + server
              + ",access_key_id="
              + USER
              + ",secret_access_key='"
              + PASSWORD
              + "':bucket/"
              + path;
    };
  }

  /** Runs rclone's client. */
  public static String client(String... arguments) {
    return Programs.output(
        Stream.concat(
                Stream.of("env", "-u", "AWS_CA_BUNDLE", rclone(), "--config", "/dev/null"),
                Stream.of(arguments))
            .toArray(String[]::new));
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private static Map<String, String> hashesAt(String place) {
    return client("hashsum", "sha256", "--download", place)
        .lines()
        .collect(Collectors.toMap(line -> line.substring(66), line -> line.substring(0, 64)));
  }

  private static String rclone() {
    return Programs.installed("rclone-1.73", "rclone");
  }
}
