package dev.layover.connector.http.rest;

import dev.layover.connector.http.ApiClient;
import dev.layover.connector.http.HttpConnector;
import dev.layover.connector.http.rest.table.RestApi;
import dev.layover.spi.ApiSettings;
import dev.layover.spi.Destination;
import dev.layover.spi.Endpoint;
import dev.layover.spi.Source;

/** Opens any web API that takes and gives JSON, with or without an application's definition. */
public final class RestConnector extends HttpConnector {
  public RestConnector() {
    super(REST, ApiSettings.REST_KEYS.toArray(String[]::new));
  }

  @Override
  public Source source(Endpoint endpoint) {
    return new RestSource(new RestApi(client(endpoint)));
  }

  @Override
  public Destination destination(Endpoint endpoint) {
    return new RestDestination(new RestApi(client(endpoint)));
  }

  @Override
  protected ApiClient client(Endpoint endpoint) {
    return new ApiClient(endpoint, "", "");
  }
}
