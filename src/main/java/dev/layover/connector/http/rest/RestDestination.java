package dev.layover.connector.http.rest;

import dev.layover.connector.call.CallDestination;
import dev.layover.connector.call.Resource;
import dev.layover.connector.http.rest.table.RestApi;
import dev.layover.connector.http.rest.table.RestTable;
import dev.layover.spi.AttachmentHost;
import dev.layover.spi.Capability;
import dev.layover.spi.Destination;
import dev.layover.spi.app.Choices;
import dev.layover.spi.app.Operation;
import dev.layover.spi.file.FileStore;
import dev.layover.spi.file.FileTable;
import dev.layover.spi.schema.Catalog;
import dev.layover.spi.schema.Constraints;
import dev.layover.spi.schema.Table;
import dev.layover.spi.schema.Target;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Writes to a REST API. Its tables are those of its definition. With none, every path is a table
 * that accepts any column.
 */
final class RestDestination extends CallDestination implements AttachmentHost, Choices {
  private final RestApi api;
  private final Map<String, RestRecords> resources = new ConcurrentHashMap<>();

  RestDestination(RestApi api) {
    super(
        api.client().endpoint().name(),
        api.client().endpoint().userChannel(),
        api.client().site().canonical(),
        api.client()::limitCalls);
    this.api = api;
  }

  @Override
  protected Resource resource(Table table) {
    RestRecords records =
        resources.computeIfAbsent(table.name(), name -> new RestRecords(api.table(name)));
    records.addColumns(table);
    return records;
  }

  @Override
  public Set<Capability> capabilities() {
    return api.definition().isEmpty()
        ? Set.of(Capability.ANY_COLUMN)
        : Set.of(Capability.BLANK_IS_NULL, Capability.NATIVE_ATTACHMENTS, Capability.FULL_CATALOG);
  }

  /** A table that cannot be written is here too, since its records may refer to Layover's. */
  @Override
  public Catalog catalog() {
    return new Catalog(
        api.tables().stream()
            .filter(RestTable::isDescribed)
            .map(
                table ->
                    table.definition().can(Operation.CREATE)
                        ? table.forWriting()
                        : table.forReading())
            .toList());
  }

  @Override
  public Optional<Table> find(String name) {
    return api.find(name).map(RestTable::forWriting);
  }

  @Override
  public Optional<String> whyUnwritable(Target target) {
    List<String> names = target.fieldNames();
    if (api.table(target.table().name()).isDescribed() && names.contains("id")) {
      return Optional.of("the application gives its records their ids. Remove \"ids: keep\"");
    }
    return names.stream()
        .filter(name -> names.stream().anyMatch(other -> other.startsWith(name + ".")))
        .findFirst()
        .map(
            name ->
                "it gives a value both to " + name + " and to a member of it. Omit or rename one")
        .or(target::unfilled);
  }

  @Override
  public Map<String, List<Choice>> choices(Table table) {
    return api.table(table.name()).spellings().choices();
  }

  @Override
  public Constraints constraints(Table table) {
    Map<String, List<String>> allowed = new HashMap<>();
    choices(table)
        .forEach(
            (column, choices) -> allowed.put(column, choices.stream().map(Choice::value).toList()));
    return new Constraints(
        Map.of(), Map.of(), allowed, Constraints.unknown().others(), false, null);
  }

  @Override
  public boolean reusesKeys(Table table) {
    return true;
  }

  @Override
  public boolean updatesInSteps(Table table) {
    return api.table(table.name()).definition().callWithSteps(Operation.UPDATE).isPresent();
  }

  @Override
  public Optional<Destination> attachments(Table parent, @Nullable String upload, FileStore store) {
    return (upload == null ? api.table(parent.name()).files() : Optional.of(api.uploadsAt(upload)))
        .filter(files -> files.definition().can(Operation.CREATE))
        .map(
            files ->
                forResource(
                    upload == null ? "" : files.route().path(),
                    new RestUploads(files, FileTable.of(parent), store)));
  }

  @Override
  public void close() {
    api.close();
  }
}
