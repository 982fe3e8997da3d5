package dev.layover.setup.app;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The names that APIs commonly give a model's tables and columns. */
final class UsualNames {
  private static final Map<String, List<String>> OTHER_NAMES =
      Map.ofEntries(
          Map.entry("incidents", List.of("issues", "tickets", "cases", "requests")),
          Map.entry("organisations", List.of("organizations", "orgs", "companies")),
          Map.entry("groups", List.of("teams")),
          Map.entry("projects", List.of("repos", "repositories", "queues")),
          Map.entry("tags", List.of("labels")),
          Map.entry("milestones", List.of("versions")),
          Map.entry("comments", List.of("replies")),
          Map.entry("time_entries", List.of("activities", "worklogs")),
          Map.entry("contacts", List.of("clients", "people")),
          Map.entry("matters", List.of("cases")),
          Map.entry("invoices", List.of("bills")),
          Map.entry("invoice_lines", List.of("line_items")),
          Map.entry("calendar_entries", List.of("events", "appointments")),
          Map.entry("user_name", List.of("login")),
          Map.entry("name", List.of("full_name", "display_name", "title")),
          Map.entry("email", List.of("mail", "email_address")),
          Map.entry("active", List.of("enabled")),
          Map.entry("title", List.of("subject", "summary", "name")),
          Map.entry("subject", List.of("title", "summary", "name")),
          Map.entry("description", List.of("body", "details", "note")),
          Map.entry("body", List.of("text", "content", "detail", "message")),
          Map.entry("status", List.of("state")),
          Map.entry("colour", List.of("color")),
          Map.entry("due_on", List.of("due_date")),
          Map.entry("opened_at", List.of("created_at", "created_on")),
          Map.entry("created_at", List.of("created_on", "created")),
          Map.entry("updated_at", List.of("updated_on", "updated")),
          Map.entry("resolved_at", List.of("closed_at")),
          Map.entry("incident_id", List.of("issue_id", "ticket_id")),
          Map.entry("contact_id", List.of("client_id")),
          Map.entry("caller_id", List.of("requester_id", "reporter_id", "author_id", "user_id")),
          Map.entry("author_id", List.of("user_id")),
          Map.entry("assignee_id", List.of("assigned_to_id")));

  private UsualNames() {}

  /** Returns the model's name, followed by the others in the order of their likelihood. */
  static List<String> of(String name) {
    return Stream.concat(Stream.of(name), OTHER_NAMES.getOrDefault(name, List.of()).stream())
        .toList();
  }
}
