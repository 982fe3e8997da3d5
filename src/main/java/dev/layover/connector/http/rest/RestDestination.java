package dev.layover.connector.http.rest;

import dev.layover.connector.Api;
import dev.layover.connector.Catalog;
import dev.layover.connector.Destination;
import dev.layover.connector.FileStore;
import dev.layover.connector.FileTable;
import dev.layover.connector.Table;
import dev.layover.connector.Target;
import dev.layover.connector.call.CallDestination;
import dev.layover.connector.call.Resource;
import dev.layover.connector.http.Http;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Every path of an API is a table, and takes any column. */
final class RestDestination extends CallDestination {
  private final Http http;
  private final Map<String, RestRecords> resources = new ConcurrentHashMap<>();

  /**
   * Whether the API has been seen to give a number as a text for an id, and so wants references the
   * same way.
   */
  private final AtomicBoolean quotesIds = new AtomicBoolean();

  RestDestination(Http http) {
    super(
        http.endpoint().name(), http.endpoint().audience(), http.site().place(), http::limitCalls);
    this.http = http;
  }

  @Override
  protected Resource resource(Table table) {
    RestRecords records =
        resources.computeIfAbsent(
            table.name(), path -> new RestRecords(http, Route.of(http, path), quotesIds));
    records.know(table);
    return records;
  }

  @Override
  public Catalog catalog() {
    return new Catalog(List.of());
  }

  @Override
  public Optional<Table> find(String name) {
    return Optional.of(Route.of(http, name).table());
  }

  @Override
  public boolean takesAnyColumn() {
    return true;
  }

  @Override
  public Optional<String> obstacle(Target target) {
    List<String> names = target.fieldNames();
    return names.stream()
        .filter(name -> names.stream().anyMatch(other -> other.startsWith(name + ".")))
        .findFirst()
        .map(
            name ->
                "it gives a value both to " + name + " and to a member of it. Omit or rename one")
        .or(target::unfilled);
  }

  @Override
  public boolean reusesKeys(Table table) {
    return true;
  }

  @Override
  public Optional<Destination> attachments(Table parent, @Nullable String upload, FileStore store) {
    return Optional.ofNullable(upload)
        .map(
            path ->
                only(
                    Api.plain(path),
                    new RestUploads(http, Route.of(http, path), FileTable.of(parent), store)));
  }
}
