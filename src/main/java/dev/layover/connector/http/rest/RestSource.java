package dev.layover.connector.http.rest;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.http.ApiResponse;
import dev.layover.connector.http.rest.table.NoListException;
import dev.layover.connector.http.rest.table.RecordReads;
import dev.layover.connector.http.rest.table.RestApi;
import dev.layover.connector.http.rest.table.RestTable;
import dev.layover.connector.http.rest.table.Route;
import dev.layover.run.OrderedExecutor;
import dev.layover.run.RefusedException;
import dev.layover.run.StoppedException;
import dev.layover.spi.Document;
import dev.layover.spi.Extract;
import dev.layover.spi.ExtractRequest;
import dev.layover.spi.ParentRows;
import dev.layover.spi.Source;
import dev.layover.spi.app.ApiDefinition;
import dev.layover.spi.app.Call;
import dev.layover.spi.app.Choices;
import dev.layover.spi.app.Operation;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.StatusCodes;
import dev.layover.spi.schema.Catalog;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Table;
import dev.layover.sql.CopyLine;
import dev.layover.sql.CopyText;
import dev.layover.text.Digest;
import dev.layover.text.Json;
import dev.layover.value.ColumnType;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the lists of a REST API. Any record may bring a new member, so records are first read
 * packed, as page, position and JSON. {@link RecordFlattener} then gives them columns.
 */
record RestSource(RestApi api) implements Source, Choices {
  private static final List<Column> PACKED =
      Stream.of("page", "position", "record")
          .map(name -> Column.of(name, ColumnType.of("text", "text")))
          .toList();

  @Override
  public Catalog catalog() {
    return new Catalog(
        api.tables().stream()
            .filter(table -> table.definition().can(Operation.LIST))
            .map(RestTable::forReading)
            .toList());
  }

  @Override
  public Optional<Table> find(String name) {
    return api.find(name)
        .filter(table -> table.definition().can(Operation.LIST))
        .map(RestTable::forReading);
  }

  @Override
  public String address(Table table) {
    return api.client().site().canonical() + " " + table.fullName();
  }

  @Override
  public List<String> nonTableNames() {
    return api.definition().map(ApiDefinition::unread).orElse(List.of());
  }

  @Override
  public Map<String, List<Choice>> choices(Table table) {
    return api.table(table.name()).spellings().choices();
  }

  @Override
  public List<String> parentColumns(Table table) {
    RestTable listed = api.table(table.name());
    return listed.columnsIn(listed.definition().calls(Operation.LIST));
  }

  @Override
  public Optional<BiConsumer<List<String>, Consumer<Document>>> attachments(
      @Nullable Table table, int threads) {
    return Optional.ofNullable(table)
        .flatMap(parent -> api.table(parent.name()).files())
        .filter(files -> files.definition().can(Operation.DOWNLOAD))
        .map(files -> new RestDocuments(files, threads)::read);
  }

  @Override
  public boolean hasUnknownColumns() {
    return true;
  }

  @Override
  public Extract extract(Table table, ExtractRequest request) {
    RestTable listed = api.table(table.name());
    long limit = request.limitBeforeFilter();
    ParentRows parentRows = request.parents();
    return new Extract(
        PACKED,
        0,
        parentRows == null && onlyCall(listed).isPresent(),
        listed.isDescribed()
            ? Digest.of(
                listed.definition().fields().stream()
                    .map(field -> field.name() + field.read())
                    .toList()
                    .toString())
            : listed.route().settings().toString(),
        (from, receiver) -> {
          try {
            if (parentRows != null) {
              readChildren(listed, parentRows, request.threads(), receiver);
            } else if (onlyCall(listed).isPresent()) {
              read(listed, from, limit, receiver);
            } else {
              list(listed, Json.object(), limit, receiver);
            }
          } catch (NoListException e) {
            throw refusal(listed, e);
          }
        },
        null);
  }

  @Override
  public Extract extract(String query, ExtractRequest request) {
    throw new RefusedException(
        "a REST API takes no query.\nName its path, with any parameters, as in \"from: /contacts?status=open\", or use \"filter:\".");
  }

  @Override
  public Extract unpack(Table table, ExtractRequest request, Extract.Rows packed) {
    return RecordFlattener.of(
        api.table(table.name()),
        request,
        receiver ->
            packed.read(
                Extract.Bookmark.START,
                line -> receiver.accept(Json.read(requireNonNull(CopyText.decode(line, 3)[2])))));
  }

  @Override
  public void close() {
    api.close();
  }

  /** Returns the list's call if its pages hold the rows themselves, so that a read can resume. */
  private static Optional<Call> onlyCall(RestTable table) {
    List<Call> calls = table.definition().calls(Operation.LIST);
    return Optional.of(calls.get(0))
        .filter(
            call ->
                calls.size() == 1
                    && call.each() == null
                    && call.hook() == null
                    && !call.settings().containsKey(Call.EMPTY_ON)
                    && call.steps().equals(Call.Steps.NONE));
  }

  private static void read(
      RestTable table, Extract.Bookmark from, long limit, Consumer<byte[]> receiver) {
    URI start = from.rows() > 0 ? URI.create(requireNonNull(from.lastRow().get(0))) : null;
    long[] rows = {from.rows()};
    table
        .reads()
        .walk(
            onlyCall(table).orElseThrow(),
            RecordReads.Listing.of(Json.object()),
            start,
            from.rows() - (start != null ? Long.parseLong(from.lastRow().get(1)) : 0),
            (page, records) -> {
              int first = page.equals(start) ? after(table.route(), records, from) : 0;
              for (int i = first; i < records.size() && rows[0] < limit; i++, rows[0]++) {
                receiver.accept(pack(page.toString(), i + 1, records.get(i)));
              }
              return rows[0] < limit;
            });
  }

  /** Reads a table's lists from the start. Each row gets the parent's values that it lacks. */
  private static void list(
      RestTable table, ObjectNode parent, long limit, Consumer<byte[]> receiver) {
    AtomicLong rows = new AtomicLong();
    table
        .reads()
        .list(
            table.definition().calls(Operation.LIST),
            RecordReads.Listing.of(parent),
            row -> {
              parent.forEachEntry(row::putIfAbsent);
              receiver.accept(pack("", 0, row));
              return rows.incrementAndGet() < limit;
            });
  }

  /** Returns the position at which to resume, within the page that was being read. */
  private static int after(Route route, List<ObjectNode> records, Extract.Bookmark from) {
    JsonNode last = Json.read(requireNonNull(from.lastRow().get(2)));
    String id = route.idOf(last);
    int position = Integer.parseInt(from.lastRow().get(1));
    if (id == null && position <= records.size() && records.get(position - 1).equals(last)) {
      return position;
    }
    return 1
        + IntStream.range(0, records.size())
            .filter(i -> id != null && id.equals(route.idOf(records.get(i))))
            .findFirst()
            .orElseThrow(
                () ->
                    new StoppedException(
                            "The pages of "
                                + route.path()
                                + " have moved since the backup was interrupted.")
                        .resumedBy("layover backup --restart"));
  }

  /**
   * Reads the list under each parent. A parent that the API no longer has counts as having no
   * children. If the API has none of the parents, the path must be wrong.
   */
  private void readChildren(
      RestTable table, ParentRows parentRows, int threads, Consumer<byte[]> receiver) {
    AtomicReference<NoListException> absent = new AtomicReference<>();
    AtomicBoolean anyList = new AtomicBoolean();
    try (OrderedExecutor<List<byte[]>> reads =
        new OrderedExecutor<>(threads, lines -> lines.forEach(receiver))) {
      parentRows.eachPage(
          page ->
              page.forEach(values -> reads.add(() -> childrenOf(table, values, anyList, absent))));
      reads.finish();
    }
    NoListException last = absent.get();
    if (last != null && !anyList.get()) {
      throw last;
    }
  }

  /**
   * Reads one parent's list. Sets {@code anyList} if the API has the list, and {@code absent} if it
   * does not.
   */
  private List<byte[]> childrenOf(
      RestTable table,
      List<String> parentKey,
      AtomicBoolean anyList,
      AtomicReference<NoListException> absent) {
    ObjectNode parent = Json.object();
    List<String> columns = table.columnsIn(table.definition().calls(Operation.LIST));
    for (int i = 0; i < parentKey.size(); i++) {
      parent.put(columns.get(i), parentKey.get(i));
    }
    List<byte[]> lines = new ArrayList<>();
    try {
      list(table, parent, ExtractRequest.ALL, lines::add);
      anyList.set(true);
    } catch (NoListException e) {
      if (!e.response().isAbsent()) {
        throw e;
      }
      absent.set(e);
    } catch (RejectedException e) {
      if (e.rejection().code().equals(StatusCodes.PARENT_MISSING)) {
        // The parent has been deleted since it was listed.
        return List.of();
      }
      throw new RefusedException(
          "a parent's key is empty or only dots, which no path can hold.\nLeave that parent out with a \"filter:\".",
          e);
    }
    return lines;
  }

  static RuntimeException refusal(RestTable table, NoListException e) {
    ApiResponse response = e.response();
    return response.status() == 403 && !table.isDescribed()
        ? table.api().client().refusedSignIn(response)
        : new RefusedException(
            (table.isDescribed() ? response.request().uri().getRawPath() : table.route().path())
                + " answers "
                + response.summary());
  }

  private static byte[] pack(String page, int position, JsonNode record) {
    CopyLine line = new CopyLine();
    line.add(page);
    line.add(Integer.toString(position));
    // An unpaired surrogate cannot be encoded in UTF-8, so it is written as a JSON escape.
    line.add(
        Pattern.compile("\\p{Cs}")
            .matcher(Json.write(record))
            .replaceAll(half -> "\\\\u" + Integer.toHexString(half.group().charAt(0))));
    return line.end();
  }
}
