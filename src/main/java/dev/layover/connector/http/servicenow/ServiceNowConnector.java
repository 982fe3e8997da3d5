package dev.layover.connector.http.servicenow;

import dev.layover.connector.http.ApiClient;
import dev.layover.connector.http.HttpConnector;
import dev.layover.spi.Destination;
import dev.layover.spi.Endpoint;
import dev.layover.spi.Source;

/** Opens a ServiceNow instance through its Table, Batch and Attachment APIs. */
public final class ServiceNowConnector extends HttpConnector {
  public ServiceNowConnector() {
    super("servicenow", "fields");
  }

  @Override
  protected ApiClient client(Endpoint endpoint) {
    return new NowClient(endpoint, true).client;
  }

  @Override
  public Source source(Endpoint endpoint) {
    return new NowSource(new NowClient(endpoint, true));
  }

  @Override
  public Destination destination(Endpoint endpoint) {
    return new NowDestination(new NowClient(endpoint, false));
  }
}
