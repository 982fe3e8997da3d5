package dev.layover.connector.http.jira;

import dev.layover.connector.call.CallDestination;
import dev.layover.connector.call.Resource;
import dev.layover.run.RefusedException;
import dev.layover.spi.AttachmentHost;
import dev.layover.spi.Capability;
import dev.layover.spi.Destination;
import dev.layover.spi.file.FileStore;
import dev.layover.spi.schema.Catalog;
import dev.layover.spi.schema.Constraints;
import dev.layover.spi.schema.Table;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Writes issues, comments and attachments to the projects of a Jira Cloud site. */
final class JiraDestination extends CallDestination implements AttachmentHost {
  private final JiraClient jiraClient;
  private final JiraUsers users;
  private final Map<String, JiraIssues> projects = new ConcurrentHashMap<>();
  private final Map<String, JiraComments> comments = new ConcurrentHashMap<>();

  JiraDestination(JiraClient jiraClient) {
    super(
        jiraClient.client.endpoint().name(),
        jiraClient.client.endpoint().userChannel(),
        jiraClient.client.site().canonical(),
        jiraClient.client::limitCalls);
    this.jiraClient = jiraClient;
    users = new JiraUsers(jiraClient);
  }

  @Override
  protected Resource resource(Table table) {
    if (JiraUsers.isNamedBy(table.name())) {
      return users;
    }
    return JiraClient.isComments(table)
        ? comments.computeIfAbsent(table.name(), name -> new JiraComments(jiraClient, table))
        : issues(table.name());
  }

  @Override
  public Set<Capability> capabilities() {
    return Set.of(Capability.BLANK_IS_NULL, Capability.NATIVE_ATTACHMENTS);
  }

  @Override
  public Catalog catalog() {
    return new Catalog(projects.values().stream().map(JiraIssues::table).toList());
  }

  @Override
  public Optional<Table> find(String name) {
    if (!jiraClient.isCloud()) {
      throw new RefusedException(
          "\""
              + jiraClient.client.endpoint().name()
              + "\" is Jira Server or Data Center, which Layover can read. It writes only to Jira Cloud.\nName another destination.");
    }
    return jiraClient
        .find(name, key -> issues(key).table().columns())
        .map(table -> JiraClient.isComments(table) ? JiraComments.forWriting(table) : table);
  }

  /**
   * Also warns of the notifications that writes would send, so that {@code layover check} reports
   * them.
   */
  @Override
  public Constraints constraints(Table table) {
    if (!JiraUsers.isNamedBy(table.name())) {
      jiraClient.notifications(JiraClient.projectOf(table)).warnOnce();
    }
    return Constraints.unknown();
  }

  @Override
  public boolean updatesInSteps(Table table) {
    return !JiraClient.isComments(table);
  }

  @Override
  public String identity(Table table) {
    return JiraUsers.isNamedBy(table.name())
        ? address(table)
        : address(table)
            + " "
            + jiraClient.project(JiraClient.projectOf(table)).path("id").asText();
  }

  @Override
  public Optional<String> referenceCode(Table table) {
    return Optional.of("key").filter(table.columnNames()::contains);
  }

  @Override
  public Optional<Destination> attachments(Table parent, @Nullable String upload, FileStore store) {

    return upload != null || JiraClient.isComments(parent) || JiraUsers.isNamedBy(parent.name())
        ? Optional.empty()
        : Optional.of(forResource("", new JiraAttachments(jiraClient, parent, store)));
  }

  private JiraIssues issues(String key) {
    return projects.computeIfAbsent(
        key, same -> new JiraIssues(jiraClient, new CreateScreens(jiraClient, key)));
  }
}
