package dev.layover.project;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.layover.project.app.Application;
import dev.layover.project.app.TableDefaults;
import dev.layover.project.yaml.YamlLocation;
import dev.layover.project.yaml.YamlNode;
import dev.layover.spi.ApiSettings;
import java.nio.charset.Charset;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An entry of {@code connections:}, in which each {@code ${NAME}} is not yet filled in. */
public record ConnectionSpec(
    String name,
    YamlLocation location,
    String url,
    @Nullable String user,
    @Nullable String password,
    @Nullable String driver,
    Charset encoding,
    ApiSettings api,
    ZoneSetting times,
    @Nullable Application application) {
  /** Returns the connection as one side of a migration between applications, if it is one. */
  public Optional<TableDefaults.Side> side() {
    return Optional.ofNullable(application)
        .map(described -> new TableDefaults.Side(name, described, api.definition()));
  }

  /** Returns a stand-in for a faulty entry, while the rest of the file is searched for errors. */
  static ConnectionSpec unreadable(YamlNode node) {
    return new ConnectionSpec(
        node.name(),
        node.place(),
        "",
        null,
        null,
        null,
        UTF_8,
        ApiSettings.UNSTATED,
        ZoneSetting.UNSTATED,
        null);
  }

  @Override
  public String toString() {
    return name;
  }
}
