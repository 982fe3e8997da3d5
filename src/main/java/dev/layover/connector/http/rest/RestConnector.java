package dev.layover.connector.http.rest;

import dev.layover.connector.Destination;
import dev.layover.connector.Endpoint;
import dev.layover.connector.Source;
import dev.layover.connector.http.Http;
import dev.layover.connector.http.HttpConnector;

/** Any API that takes and gives JSON. */
public final class RestConnector extends HttpConnector {
  public RestConnector() {
    super("rest");
  }

  @Override
  public Source source(Endpoint endpoint) {
    return new RestSource(new Http(endpoint, "", ""));
  }

  @Override
  public Destination destination(Endpoint endpoint) {
    return new RestDestination(new Http(endpoint, "", ""));
  }
}
