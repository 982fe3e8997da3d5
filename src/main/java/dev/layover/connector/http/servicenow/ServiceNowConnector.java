package dev.layover.connector.http.servicenow;

import dev.layover.connector.Destination;
import dev.layover.connector.Endpoint;
import dev.layover.connector.Source;
import dev.layover.connector.http.HttpConnector;

/** A ServiceNow instance, through its Table, Batch and Attachment APIs. */
public final class ServiceNowConnector extends HttpConnector {
  public ServiceNowConnector() {
    super("servicenow");
  }

  @Override
  public Source source(Endpoint endpoint) {
    return new NowSource(new Instance(endpoint, true));
  }

  @Override
  public Destination destination(Endpoint endpoint) {
    return new NowDestination(new Instance(endpoint, false));
  }
}
