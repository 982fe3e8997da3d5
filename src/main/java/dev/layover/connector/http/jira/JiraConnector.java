package dev.layover.connector.http.jira;

import dev.layover.connector.http.ApiClient;
import dev.layover.connector.http.HttpConnector;
import dev.layover.spi.Destination;
import dev.layover.spi.Endpoint;
import dev.layover.spi.Source;

/**
 * Opens Jira. Cloud uses version 3 of the API. Server and Data Center use version 2, and can only
 * be sources.
 */
public final class JiraConnector extends HttpConnector {
  public JiraConnector() {
    super("jira", "fields", "marker");
  }

  @Override
  protected ApiClient client(Endpoint endpoint) {
    return new JiraClient(endpoint).client;
  }

  @Override
  public Source source(Endpoint endpoint) {
    return new JiraSource(new JiraClient(endpoint));
  }

  @Override
  public Destination destination(Endpoint endpoint) {
    return new JiraDestination(new JiraClient(endpoint));
  }
}
