package dev.layover.connector.http.rest.table;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.http.ApiRequest;
import dev.layover.connector.http.ApiResponse;
import dev.layover.connector.http.BaseUrl;
import dev.layover.spi.app.ApiDefinition;
import dev.layover.spi.app.Call;
import dev.layover.spi.app.Operation;
import dev.layover.spi.app.TableDefinition;
import dev.layover.spi.file.StoredFile;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.text.Json;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes the calls that create, update and delete one table's records, with their steps.
 * Thread-safe.
 */
public final class RecordWrites {
  /** A write whose preparatory steps have been made. */
  public final class Write {
    private final Call call;
    private final ObjectNode values;
    private final @Nullable ApiRequest request;

    private Write(Call call, ObjectNode values, @Nullable ApiRequest request) {
      this.call = call;
      this.values = values;
      this.request = request;
    }

    public Call call() {
      return call;
    }

    /** Returns the row's values, with the replies of the steps so far. */
    public ObjectNode values() {
      return values;
    }

    /** Returns the request, or empty if a Python function stands in for it. */
    public Optional<ApiRequest> request() {
      return Optional.ofNullable(request);
    }

    /**
     * Makes the write.
     *
     * @param inFlight is told when a hook's first write goes out; null if the write may be repeated
     */
    public ApiResponse send(
        Function<ApiRequest, ApiResponse> sender, @Nullable Consumer<Boolean> inFlight) {
      return request != null
          ? sender.apply(request)
          : table.api().hooks().run(requireNonNull(call.hook()), values, inFlight);
    }
  }

  private final RestTable table;
  private final Requests requests;

  RecordWrites(RestTable table, Requests requests) {
    this.table = table;
    this.requests = requests;
  }

  /**
   * Makes the steps before a write.
   *
   * @param values the row's values, which the steps' replies are added to
   * @param fields gives the body's members, once those replies are there; null for none
   */
  public Write prepare(
      Operation operation,
      ObjectNode values,
      Supplier<@Nullable ObjectNode> fields,
      @Nullable StoredFile file) {
    TableDefinition.Embedding embedding = table.definition().embedding();
    if (embedding != null && table.definition().rewritesList(operation)) {
      ApiRequest request =
          new EmbeddedList(table, embedding).rewrite(operation, values, fields.get());
      return new Write(
          Call.of(request.method(), request.uri().getRawPath(), Map.of()), values, request);
    }
    Call call = table.definition().call(operation).orElseThrow(() -> cannot(operation));
    requests.run(call.steps().before(), values, file).ifPresent(ApiResponse::orReject);
    return new Write(
        call,
        values,
        call.hook() != null ? null : requests.build(call, values, fields.get(), file));
  }

  /** Updates a record. {@code values} are all of its values, as they are to be. */
  public void update(String id, JsonNode values, Function<ObjectNode, ObjectNode> fields) {
    ObjectNode all = table.withId(id, values);
    Write write = prepare(Operation.UPDATE, all, () -> fields.apply(all), null);
    try {
      ApiResponse response = write.send(table.api().client()::write, null).orReject();
      Route route = table.routeOf(write.call);
      if (ApiResponse.reportsError(response.json())
          && route.idOf(route.recordIn(response.json())) == null) {
        throw response.refusal();
      }
      finish(write.call, all, null, () -> {});
    } finally {
      table.api().placeholders().forget(table, id);
    }
  }

  /** Deletes a record. A record that is not there counts as deleted. */
  public void delete(String id, JsonNode values) {
    ApiResponse response =
        prepare(Operation.DELETE, table.withId(id, values), () -> null, null)
            .send(table.api().client()::write, null);
    if (!response.isAbsent()) {
      response.orReject();
    }
    table.api().placeholders().forget(table, id);
  }

  /**
   * Makes the steps after a write.
   *
   * @param update makes the step "update"
   */
  public void finish(Call call, ObjectNode values, @Nullable StoredFile file, Runnable update) {
    for (Call step : call.steps().then()) {
      if (step.equals(Call.UPDATE)) {
        update.run();
      } else {
        requests.run(List.of(step), values, file).ifPresent(ApiResponse::orReject);
      }
    }
  }

  /** Throws a {@link RejectedException} if there is no create, or its path would lack a value. */
  public void requirePath(JsonNode values) {
    if (!table.definition().can(Operation.CREATE)) {
      throw cannot(Operation.CREATE);
    }
    table
        .columnsIn(table.definition().calls(Operation.CREATE))
        .forEach(column -> BaseUrl.segment(Json.text(values.get(column))));
  }

  /** Returns a URL at which the API answers if it is up. */
  public URI probeOf(JsonNode values) {
    return table.isDescribed()
        ? table.api().at("/")
        : BaseUrl.with(
            requests
                .build(
                    table.definition().calls(Operation.LIST).get(0),
                    (ObjectNode) values,
                    null,
                    null)
                .uri(),
            "limit",
            "1");
  }

  public RejectedException cannot(Operation operation) {
    return new RejectedException(
        new Rejection(
            StatusCodes.CANNOT_CHANGE,
            table.api().definition().map(ApiDefinition::title).orElse("the project")
                + " has no call to "
                + operation.word()
                + " "
                + table.route().path(),
            operation == Operation.UPDATE
                ? "Change it in the application, and take the edit back in staging."
                : ""));
  }
}
