package dev.layover.connector.http.jira;

import dev.layover.connector.Destination;
import dev.layover.connector.Endpoint;
import dev.layover.connector.Source;
import dev.layover.connector.http.HttpConnector;

/**
 * Jira Cloud through version 3 of its API, and Server and Data Center, as sources only, through
 * version 2.
 */
public final class JiraConnector extends HttpConnector {
  public JiraConnector() {
    super("jira");
  }

  @Override
  public Source source(Endpoint endpoint) {
    return new JiraSource(new Jira(endpoint));
  }

  @Override
  public Destination destination(Endpoint endpoint) {
    return new JiraDestination(new Jira(endpoint));
  }
}
