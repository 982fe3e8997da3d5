package dev.layover.connector.jdbc.sqlserver;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.microsoft.sqlserver.jdbc.SQLServerDriver;
import dev.layover.connector.Endpoint;
import dev.layover.postgres.Sql;
import dev.layover.postgres.SqlFailure;
import dev.layover.run.RefusedException;
import dev.layover.text.ServerUrl;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How to reach one SQL Server database. The driver's own defaults encrypt, and check the
 * certificate.
 */
final class SqlServerLogin {
  /** The driver's own form: {@code sqlserver://host\instance:port;name=value;name={val;ue}}. */
  private static final Pattern WITH_SEMICOLONS =
      Pattern.compile("(?s)[\\w:]+://([\\w.\\-]*)(?:\\\\([\\w$\\-]+))?(:\\d+)?(;.*)?");

  private static final Pattern PROPERTY =
      Pattern.compile(";\\s*([^=;]+?)\\s*=\\s*(?:\\{((?:[^}]|}})*+)}|([^;]*))");
  private static final Pattern INSTANCE =
      Pattern.compile("(?s)(.*[/@][\\w.\\-]+)\\\\([\\w$\\-]+)((?::\\d+)?/[^@]*)");

  final ServerUrl url;
  private final String name;

  SqlServerLogin(Endpoint endpoint) {
    name = endpoint.name();
    url = parse(endpoint.url().strip()).withLogin(endpoint.user(), endpoint.password());
  }

  /** Connects, or refuses with what to put right. */
  Sql connect() {
    try {
      return open();
    } catch (SQLException e) {
      throw new RefusedException(
          "Cannot connect to \"" + name + "\" (" + url + "): " + explain(e), e);
    }
  }

  Sql open() throws SQLException {
    Sql sql =
        new Sql(
            requireNonNull(
                new SQLServerDriver().connect("jdbc:sqlserver://" + url.hosts(), properties())));
    try {
      // With warnings off, a text that is too long would be cut instead of refused.
      sql.execute(
          "set ansi_warnings on; set arithabort on; set xact_abort off; set nocount off; set dateformat ymd; set textsize -1");
      return sql;
    } catch (SqlFailure e) {
      sql.close();
      throw e.reason();
    }
  }

  Properties properties() {
    Properties properties = new Properties();
    properties.setProperty("applicationName", "layover");
    properties.setProperty("loginTimeout", "20");
    properties.putAll(url.options());
    // A connection that came back by itself would have lost its transaction.
    properties.setProperty("connectRetryCount", "0");
    properties.setProperty("sendStringParametersAsUnicode", "true");
    properties.setProperty("responseBuffering", "adaptive");
    Optional.of(url.database())
        .filter(database -> !database.isEmpty())
        .ifPresent(database -> properties.setProperty("databaseName", database));
    Optional.ofNullable(url.user()).ifPresent(user -> properties.setProperty("user", user));
    Optional.ofNullable(url.password())
        .ifPresent(password -> properties.setProperty("password", password));
    return properties;
  }

  static String explain(SQLException failure) {
    String message =
        String.valueOf(failure.getMessage()).replaceFirst("\\s*ClientConnectionId:.*", "");
    if (message.matches("(?s).*(PKIX|certification path|validate the server name).*")) {
      return "its certificate is self-signed, or is not one that Java trusts for that host.\nAdd ?serverCertificate=PATH to the URL with a copy of the certificate or, on a network that you trust, ?trustServerCertificate=true.";
    }
    if (message.contains("TCP/IP connection to the host")) {
      return "nothing answers there.\nCheck the host and port, and that the server is running with TCP/IP enabled.";
    }
    return message
        + "\n"
        + switch (failure.getErrorCode()) {
          case 18456 -> "Check the user and the password (a project keeps its passwords in .env).";
          case 4060 -> "Check the database name in the URL, and that the user has rights on it.";
          default -> "Check the URL, and that the server is running.";
        };
  }

  private static ServerUrl parse(String address) {
    Matcher parts = WITH_SEMICOLONS.matcher(address);
    if (!parts.matches()) {
      Matcher instance = INSTANCE.matcher(address);
      return ServerUrl.parse(
          !instance.matches()
              ? address
              : instance.group(1)
                  + instance.group(3)
                  + (instance.group(3).contains("?") ? "&" : "?")
                  + "instanceName="
                  + instance.group(2));
    }
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    PROPERTY
        .matcher(requireNonNullElse(parts.group(4), ""))
        .results()
        .forEach(
            found ->
                options.put(
                    found.group(1),
                    found.group(2) != null
                        ? found.group(2).replace("}}", "}")
                        : found.group(3).strip()));
    Optional.ofNullable(parts.group(2))
        .ifPresent(instance -> options.put("instanceName", instance));
    String host =
        parts.group(1).isEmpty()
            ? requireNonNullElse(take(options, "serverName", "server"), "localhost")
            : parts.group(1);
    return new ServerUrl(
        "sqlserver",
        take(options, "user", "userName"),
        take(options, "password", "pwd"),
        host + requireNonNullElse(parts.group(3), ""),
        requireNonNullElse(take(options, "databaseName", "database"), ""),
        options);
  }

  private static @Nullable String take(Map<String, String> options, String key, String synonym) {
    String other = options.remove(synonym);
    return Optional.ofNullable(options.remove(key)).orElse(other);
  }
}
