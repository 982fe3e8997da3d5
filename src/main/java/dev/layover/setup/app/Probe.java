package dev.layover.setup.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.layover.spi.Destination;
import dev.layover.spi.app.ApiDefinition;
import dev.layover.spi.app.Choices;
import dev.layover.spi.app.FieldDefinition;
import dev.layover.spi.app.Operation;
import dev.layover.spi.app.TableDefinition;
import dev.layover.spi.file.FileStore;
import dev.layover.spi.file.FileTable;
import dev.layover.spi.record.NewRecord;
import dev.layover.spi.record.RecordChange;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.record.WriteOutcome;
import dev.layover.spi.schema.Table;
import dev.layover.spi.schema.Target;
import dev.layover.text.Json;
import dev.layover.text.Messages;
import dev.layover.value.ValueKind;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Tries a definition on a live application: it creates, reads, finds and updates one record of each
 * kind, and at the end deletes them. It touches no record that it did not create.
 */
public final class Probe {
  private final ApiDefinition definition;
  private final Destination destination;
  private final FileStore store;
  private final ProbeValues values = new ProbeValues();
  private final Map<String, List<String>> idsByTable = new HashMap<>();
  private final Deque<Runnable> deletions = new ArrayDeque<>();
  private final List<ProbeResult> results = new ArrayList<>();

  /** {@code store} takes the bytes of the probe's file. */
  public Probe(ApiDefinition definition, Destination destination, FileStore store) {
    this.definition = definition;
    this.destination = destination;
    this.store = store;
  }

  public static List<TableDefinition> tablesOf(ApiDefinition definition) {
    return definition.tables().values().stream()
        .filter(table -> table.can(Operation.CREATE))
        .toList();
  }

  public List<ProbeResult> run() {
    try {
      List<TableDefinition> waiting = new ArrayList<>(tablesOf(definition));
      while (!waiting.isEmpty()) {
        TableDefinition next =
            waiting.stream()
                .filter(table -> waiting.stream().noneMatch(other -> needs(table, other)))
                .findFirst()
                .orElse(waiting.get(0));
        waiting.remove(next);
        probe(next);
      }
    } finally {
      deletions.forEach(Runnable::run);
    }
    return results;
  }

  private static boolean needs(TableDefinition table, TableDefinition other) {
    return !table.equals(other)
        && table.fields().stream()
            .anyMatch(
                field ->
                    field.is(FieldDefinition.Trait.REQUIRED)
                        && other.name().equals(field.references()));
  }

  private void probe(TableDefinition described) {
    ProbeResult result = ProbeResult.of(described.name());
    results.add(result);
    Map<String, String> row = rowOf(described, result);
    Table table = destination.find(described.name()).orElseThrow();
    StoredRecord created = row == null ? null : create(destination, table, row, result);
    if (row == null || created == null) {
      return;
    }
    idsByTable.computeIfAbsent(described.name(), name -> new ArrayList<>()).add(created.resultId());
    StoredRecord read =
        result.attempt(
            destination, "read", session -> session.read(table, List.of(created), true).get(0));
    result.compare(targetOf(table, row.keySet()), row, requireNonNullElse(read, created));
    find(described, table, row, created, result);
    update(described, table, requireNonNullElse(read, created), result);
    if (described.files() != null && described.files().can(Operation.CREATE)) {
      probeFile(table, created);
    }
  }

  /** Returns a row's values, or null if a required one cannot be made up. */
  private @Nullable Map<String, String> rowOf(TableDefinition table, ProbeResult result) {
    Map<String, List<Choices.Choice>> choices =
        destination instanceof Choices lists
            ? lists.choices(destination.find(table.name()).orElseThrow())
            : Map.of();
    Map<String, String> row = new LinkedHashMap<>();
    Set<String> members = new HashSet<>();
    Map<String, Integer> uses = new HashMap<>();
    for (FieldDefinition field : table.fields()) {
      boolean isRequired = field.is(FieldDefinition.Trait.REQUIRED);
      String referred = field.references();
      if (!field.is(FieldDefinition.Trait.SENT)
          || (field.write() != null && !members.add(field.write()))) {
        continue;
      }
      String value =
          referred != null
              ? idOf(referred, isRequired ? uses.merge(referred, 1, Integer::sum) - 1 : 0)
              : choices.containsKey(field.name())
                  ? choices.getOrDefault(field.name(), List.of()).stream()
                      .map(Choices.Choice::value)
                      .findFirst()
                      .orElse(null)
                  : values.of(field);
      if (value != null) {
        row.put(field.name(), value);
      } else if (isRequired) {
        result.notTried("create", "there is no value for " + field.name());
        return null;
      } else if (!result.untried().contains(field.name()) && result.steps().isEmpty()) {
        result.untried().add(field.name());
      }
    }
    return row;
  }

  /** A link needs two records of one table, so a second is created when it is asked for. */
  private @Nullable String idOf(String table, int position) {
    List<String> ids = idsByTable.getOrDefault(table, List.of());
    if (!ids.isEmpty() && position == ids.size()) {
      ProbeResult result =
          results.stream().filter(other -> other.table().equals(table)).findFirst().orElseThrow();
      Map<String, String> row =
          requireNonNull(rowOf(requireNonNull(definition.tables().get(table)), result));
      row.remove("parent_id");
      Optional.ofNullable(create(destination, destination.find(table).orElseThrow(), row, result))
          .ifPresent(second -> ids.add(second.resultId()));
    }
    return position < ids.size() ? ids.get(position) : null;
  }

  private @Nullable StoredRecord create(
      Destination host, Table table, Map<String, String> row, ProbeResult result) {
    NewRecord record =
        new NewRecord(targetOf(table, row.keySet()), row.values().toArray(String[]::new), 0);
    StoredRecord created =
        result.attempt(host, "create", session -> recordOf(session.create(List.of(record))));
    TableDefinition described = definition.tables().get(table.name());
    if (created != null && (described == null || !described.goesWithParent())) {
      deletions.push(() -> delete(host, table, created, result));
    }
    return created;
  }

  private void find(
      TableDefinition described,
      Table table,
      Map<String, String> row,
      StoredRecord created,
      ProbeResult result) {
    List<String> by =
        described.id().isEmpty() || !row.keySet().containsAll(described.id())
            ? described.identify()
            : described.id();
    if (by.isEmpty()) {
      result.notTried(
          "find", "with no \"identify:\", a create whose reply is lost leaves its row in doubt");
      return;
    }
    Target sought =
        targetOf(
            table,
            row.keySet().stream()
                .filter(
                    column ->
                        by.contains(column)
                            || described
                                .field(column)
                                .filter(field -> field.references() != null)
                                .isPresent())
                .toList());
    List<String> key =
        sought.fieldNames().stream().map(column -> requireNonNull(row.get(column))).toList();
    result.attempt(
        destination,
        "find",
        session ->
            session.find(table, sought.fields(), false, List.of(key)).get(0).stream()
                .filter(found -> found.resultId().equals(created.resultId()))
                .findFirst()
                .orElse(null));
  }

  private void update(
      TableDefinition described, Table table, StoredRecord record, ProbeResult result) {
    Optional<FieldDefinition> text =
        described.fields().stream()
            .filter(
                field ->
                    field.type().equals("text")
                        && field.write() != null
                        && field.read() != null
                        && field.references() == null)
            .filter(
                field ->
                    field.choices() == null
                        && field.values().isEmpty()
                        && !field.is(FieldDefinition.Trait.NOT_IN_UPDATE)
                        && !described.id().contains(field.name()))
            .findFirst();
    if (text.isEmpty() || !described.can(Operation.UPDATE)) {
      result.notTried("update", "");
      return;
    }
    String column = text.get().name();
    String value = values.of(text.get());
    result.attempt(
        destination,
        "update",
        session -> {
          StoredRecord after =
              recordOf(
                  session.update(
                      targetOf(table, List.of(column)),
                      List.of(new RecordChange(record, Map.of(0, value)))));
          if (!Json.read(after.json()).path(column).asText().equals(value)) {
            throw new RejectedException(
                new Rejection(StatusCodes.NOT_STORED, column + " did not change"));
          }
          List<String> erased =
              StoredRecord.differences(record.json(), after.json()).stream()
                  .filter(other -> !other.equals(column) && table.columnNames().contains(other))
                  .toList();
          if (!erased.isEmpty()) {
            throw new RejectedException(
                new Rejection(
                    StatusCodes.NOT_STORED,
                    "it also changed " + Messages.list(erased),
                    "If the API replaces whole records, say \"whole: true\"."));
          }
          return after;
        });
  }

  private void probeFile(Table parent, StoredRecord owner) {
    ProbeResult result = ProbeResult.of(parent.name() + " files");
    results.add(result);
    byte[] bytes = "A file from layover app probe.\n".getBytes(UTF_8);
    try (Destination files =
        destination.attachmentHost().attachments(parent, null, store).orElseThrow()) {
      FileStore.StoredBytes stored =
          store.put(new ByteArrayInputStream(bytes), bytes.length, () -> {});
      Table table = FileTable.of(parent);
      Map<String, String> row =
          new TreeMap<>(
              Map.of(
                  FileTable.PARENT,
                  owner.resultId(),
                  FileTable.NAME,
                  "probe.txt",
                  FileTable.SHA256,
                  stored.sha256()));
      StoredRecord created = create(files, table, row, result);
      StoredRecord read =
          created == null
              ? null
              : result.attempt(
                  files, "read", session -> session.read(table, List.of(created), true).get(0));
      if (read != null) {
        result.compare(targetOf(table, row.keySet()), row, read);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void delete(Destination host, Table table, StoredRecord record, ProbeResult result) {
    result.attempt(
        host,
        "delete",
        session -> {
          StoredRecord now = session.read(table, List.of(record), false).get(0);
          if (now == null) {
            throw new RejectedException(
                new Rejection(
                    StatusCodes.CANNOT_CHANGE,
                    "it cannot be read, so it was left. Delete record "
                        + record.resultId()
                        + " by hand"));
          }
          WriteOutcome outcome = session.delete(table, List.of(now), List.of()).get(0);
          if (outcome instanceof Rejection
              || session.read(table, List.of(now), false).get(0) != null) {
            String reason =
                outcome instanceof Rejection rejection
                    ? rejection.subject()
                    : "it can still be read";
            throw new RejectedException(
                new Rejection(
                    StatusCodes.CANNOT_CHANGE,
                    reason + ". Delete record " + record.resultId() + " by hand"));
          }
          return now;
        });
  }

  private static StoredRecord recordOf(List<WriteOutcome> outcomes) {
    if (outcomes.get(0) instanceof Rejection rejection) {
      throw new RejectedException(rejection);
    }
    return (StoredRecord) outcomes.get(0);
  }

  private static Target targetOf(Table table, Collection<String> columns) {
    return new Target(
        table,
        columns.stream()
            .map(table::column)
            .map(
                column ->
                    new Target.Field(
                        column,
                        table.foreignKeys().stream()
                                .anyMatch(key -> key.columns().contains(column.name()))
                            ? ValueKind.KEY
                            : column.type().kind()))
            .toList(),
        table.key());
  }
}
