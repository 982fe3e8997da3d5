package dev.layover.connector.http.rest.table;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.http.ApiClient;
import dev.layover.connector.http.ApiRequest;
import dev.layover.connector.http.ApiResponse;
import dev.layover.connector.http.BaseUrl;
import dev.layover.spi.app.Call;
import dev.layover.spi.app.Template;
import dev.layover.spi.file.StoredFile;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.text.Json;
import dev.layover.text.JsonPaths;
import java.net.URI;
import java.net.http.HttpRequest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Builds the requests of one table's calls, and makes those that are safe to repeat. The values of
 * a call are a row's columns, to which each named step adds its reply. Thread-safe.
 */
record Requests(RestTable table, RestApi api) {
  /**
   * Builds a request. Throws a {@link RejectedException} if its path lacks a value.
   *
   * @param fields the members that the body gets besides the call's own, or null
   */
  ApiRequest build(
      Call call, ObjectNode values, @Nullable ObjectNode fields, @Nullable StoredFile file) {
    return FieldSpellings.evaluating(call.path(), () -> filled(call, values, fields, file));
  }

  private ApiRequest filled(
      Call call, ObjectNode values, @Nullable ObjectNode fields, @Nullable StoredFile file) {
    Template template = api.placeholders().of(table, values);
    URI uri = withQuery(uriOf(call, template), template.json(call.query()));
    String upload = call.settings().get(Call.FILE);
    JsonNode body = template.json(call.body());
    if (fields != null && (!fields.isEmpty() || !table.isDescribed())) {
      body = JsonPaths.merged(body, table.routeOf(call).wrapped(fields));
    }
    ApiRequest request;
    if (upload != null && file != null) {
      request =
          upload.equals("raw")
              ? ApiRequest.raw(uri, file)
              : ApiRequest.multipart(uri, table.routeOf(call).get("part", "file"), file);
    } else {
      request =
          body.isMissingNode() ? ApiRequest.get(uri) : ApiRequest.json(call.method(), uri, body);
    }
    return withHeaders(request.to(call.method(), uri), template.json(call.headers()));
  }

  /** Makes a call that only reads. */
  ApiResponse read(Call call, ObjectNode values) {
    if (call.hook() != null) {
      return api.hooks().run(call.hook(), values, null);
    }
    ApiRequest request = build(call, values, null, null);
    ApiClient client = api.client();
    return call.is(UsualCalls.ANY_REPLY)
        ? client.withRetries(() -> client.sendRepeatable(request))
        : client.read(request);
  }

  /** Makes steps in their order, and returns the first refusal, if any. */
  Optional<ApiResponse> run(List<Call> steps, ObjectNode values, @Nullable StoredFile file) {
    for (Call step : steps) {
      Optional<ApiResponse> refusal = run(step.steps().before(), values, file);
      if (refusal.isPresent()) {
        return refusal;
      }
      ApiResponse response =
          step.hook() != null
              ? read(step, values)
              : api.client().write(build(step, values, null, file));
      if (!response.isOk()) {
        return Optional.of(response);
      }
      if (!step.name().isEmpty()) {
        values.set(
            step.name(),
            response.json().isMissingNode() ? NullNode.getInstance() : response.json());
      }
    }
    return Optional.empty();
  }

  static URI withQuery(URI uri, JsonNode query) {
    URI extended = uri;
    for (Map.Entry<String, JsonNode> parameter : query.properties()) {
      extended =
          BaseUrl.with(
              extended, parameter.getKey(), String.valueOf(Json.text(parameter.getValue())));
    }
    return extended;
  }

  static ApiRequest withHeaders(ApiRequest request, JsonNode headers) {
    ApiRequest extended = request;
    for (Map.Entry<String, JsonNode> header : headers.properties()) {
      String value = header.getValue().asText();
      try {
        HttpRequest.newBuilder().header(header.getKey(), value);
      } catch (IllegalArgumentException e) {
        throw new RejectedException(
            new Rejection(
                StatusCodes.VALUE_WOULD_CHANGE,
                "the header " + header.getKey() + " cannot hold its value"));
      }
      extended = extended.with(header.getKey(), value);
    }
    return extended;
  }

  /**
   * A path that is one placeholder is a whole URL from an earlier reply. Credentials go to it only
   * if it is the API's own, and it may not be less secure than the API.
   */
  private URI uriOf(Call call, Template template) {
    if (!table.isDescribed() || Template.onlyNameIn(call.path()).isEmpty()) {
      return api.at(template.text(call.path(), BaseUrl::segment));
    }
    BaseUrl site = api.client().site();
    URI base = site.at("/");
    return site.resolveLink(
            base, template.text(call.path(), link -> requireNonNullElse(link, "none:")))
        .filter(uri -> uri.getScheme().equalsIgnoreCase("https") || base.getScheme().equals("http"))
        .orElseThrow(
            () ->
                new RejectedException(
                    new Rejection(
                        StatusCodes.NOT_STORED,
                        "the application gave no secure URL as " + call.path())));
  }
}
