package dev.layover.connector.http.jira;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.http.PageSize;
import dev.layover.run.OrderedExecutor;
import dev.layover.run.RefusedException;
import dev.layover.spi.Document;
import dev.layover.spi.Extract;
import dev.layover.spi.ExtractRequest;
import dev.layover.spi.ParentRows;
import dev.layover.spi.Source;
import dev.layover.spi.TextOrigin;
import dev.layover.spi.filter.Filter;
import dev.layover.spi.filter.FilterPushdown;
import dev.layover.spi.schema.Catalog;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.JsonValues;
import dev.layover.spi.schema.Table;
import dev.layover.sql.CopyLine;
import dev.layover.text.Json;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a Jira site's issues, comments and attachments. */
record JiraSource(JiraClient jira) implements Source {
  private static final int LONGEST_PAGE = 100;

  /** Matches a project's key with the fields to read, as in {@code OPS(summary, status)}. */
  private static final Pattern CHOICE = Pattern.compile("(?s)\\s*(\\w+)\\s*\\((.*)\\)\\s*");

  /**
   * Matches JQL, optionally after the fields to read, as in {@code fields(summary) project = OPS}.
   */
  private static final Pattern QUERY =
      Pattern.compile("(?is)\\s*(?:fields\\s*\\(([^)]*)\\))?\\s*(.*)");

  private static final DateTimeFormatter MINUTES =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm", Locale.ROOT);

  @Override
  public List<String> nonTableNames() {
    return List.of("worklogs", "watchers", "votes", "history", "archived issues");
  }

  @Override
  public Catalog catalog() {
    return new Catalog(
        jira.projectKeys().stream()
            .flatMap(key -> Stream.of(key, key + JiraClient.COMMENTS))
            .flatMap(name -> find(name).stream())
            .toList());
  }

  @Override
  public Optional<Table> find(String name) {
    Matcher choice = CHOICE.matcher(name);
    boolean chooses = choice.matches();
    return jira.find(
        chooses ? choice.group(1) : name,
        key -> chosen(key, chooses ? choice.group(2) : null).columns());
  }

  @Override
  public String address(Table table) {
    return jira.client.site().canonical() + " " + table.fullName();
  }

  @Override
  public List<String> parentColumns(Table table) {
    return JiraClient.isComments(table) ? List.of("issue_id") : List.of();
  }

  @Override
  public Extract extract(Table table, ExtractRequest request) {
    if (JiraUsers.isNamedBy(table.name())) {
      return rows(
          table.name(),
          table.columns(),
          List.of(),
          false,
          request,
          (from, rowReceiver) -> JiraUsers.list(jira, rowReceiver));
    }
    String narrowed = pushedDownJql(request.filter(), table.columns());
    ParentRows parentRows = request.parents();
    if (parentRows != null) {
      return rows(
          table.name(),
          table.columns(),
          List.of(),
          false,
          request,
          (from, rowReceiver) -> {
            try (OrderedExecutor<List<ObjectNode>> reads =
                new OrderedExecutor<>(
                    request.threads(),
                    comments -> comments.stream().takeWhile(rowReceiver).forEach(taken -> {}))) {
              parentRows.eachPage(
                  page ->
                      page.forEach(issue -> reads.add(() -> JiraComments.of(jira, issue.get(0)))));
              reads.finish();
            }
          });
    }
    if (jira.project(table.name()).path("archived").asBoolean()) {
      throw new RefusedException(
          "The project "
              + table.name()
              + " is archived, and Jira's search does not show its issues.\nRestore it in Jira, and have it reindexed.");
    }
    IssueColumns fields = fieldsOf(table);
    return rows(
        table.name(),
        table.columns(),
        notes(fields),
        true,
        request,
        (from, rowReceiver) ->
            new ProjectSearch(
                    jira,
                    "project = " + JiraClient.quoted(table.name()) + narrowed,
                    fields.ids(),
                    pageSize(request))
                .readAfter(
                    from.rows() == 0 ? null : from.lastRow().get(1),
                    issue -> rowReceiver.test(fields.row(issue))));
  }

  /** Reads the issues that a JQL query finds. */
  @Override
  public Extract extract(String query, ExtractRequest request) {
    MatchResult parts = QUERY.matcher(query).results().findFirst().orElseThrow();
    IssueColumns fields = chosen("", parts.group(1));
    pushedDownJql(request.filter(), fields.columns());
    return rows(
        "the query",
        fields.columns(),
        notes(fields),
        false,
        request,
        (from, rowReceiver) ->
            IssueSearch.run(
                jira,
                parts.group(2),
                fields.ids(),
                pageSize(request),
                issue -> rowReceiver.test(fields.row(issue))));
  }

  @Override
  public Optional<BiConsumer<List<String>, Consumer<Document>>> attachments(
      @Nullable Table table, int threads) {
    return table != null && (JiraClient.isComments(table) || JiraUsers.isNamedBy(table.name()))
        ? Optional.empty()
        : Optional.of(
            (issues, receiver) -> {
              try (OrderedExecutor<List<Document>> reads =
                  new OrderedExecutor<>(threads, documents -> documents.forEach(receiver))) {
                issues.forEach(
                    issue ->
                        reads.add(
                            () ->
                                jira.attachmentsOf(issue).stream()
                                    .map(file -> document(issue, file))
                                    .toList()));
                reads.finish();
              }
            });
  }

  @Override
  public void close() {}

  private Document document(String issue, JsonNode file) {
    String id = file.path("id").asText();
    long size = file.path("size").asLong(-1);
    return new Document(
        id,
        issue,
        file.path("filename").asText(),
        Json.text(file.get("mimeType")),
        size,
        null,
        List.of(
                jira.client.site().canonical(),
                id,
                size,
                file.path("created").asText(),
                file.path("filename").asText())
            .toString(),
        () -> jira.client.download(jira.bytesOf(id, file.path("filename").asText())));
  }

  /**
   * Returns the fields in a comma-separated list or, if that is null, those of the connection's
   * {@code fields:}.
   */
  private IssueColumns chosen(String project, @Nullable String list) {
    return IssueColumns.chosen(
        jira.fields().all(),
        list == null
            ? jira.client.endpoint().api().fieldsOf(project)
            : List.of(list.split(",", -1)));
  }

  /** Returns the fields behind a table's columns. */
  private IssueColumns fieldsOf(Table table) {
    Set<String> names = Set.copyOf(table.columnNames());
    Map<Boolean, List<IssueField>> byHasColumn =
        jira.fields().all().stream()
            .collect(Collectors.partitioningBy(field -> names.contains(field.column())));
    return new IssueColumns(
        requireNonNull(byHasColumn.get(true)),
        names.contains(IssueColumns.OTHERS) ? requireNonNull(byHasColumn.get(false)) : List.of());
  }

  private List<String> notes(IssueColumns fields) {
    return Stream.concat(fields.note().stream(), jira.fields().clashes(fields.fields()).stream())
        .toList();
  }

  private static PageSize pageSize(ExtractRequest request) {
    return new PageSize(Math.min(LONGEST_PAGE, request.pageRows()), request.pageBytes());
  }

  private static Extract rows(
      String name,
      List<Column> columns,
      List<String> notes,
      boolean resumes,
      ExtractRequest request,
      BiConsumer<Extract.Bookmark, Predicate<ObjectNode>> read) {
    long limit = request.limitBeforeFilter();
    return new Extract(
        columns,
        0,
        resumes,
        "",
        (from, receiver) -> {
          CopyLine line = new CopyLine();
          long[] count = {from.rows()};
          read.accept(
              from,
              row -> {
                if (count[0]++ < limit) {
                  columns.forEach(
                      column -> line.add(JsonValues.staged(column, row.path(column.name()))));
                  receiver.accept(line.end());
                }
                return count[0] < limit;
              });
        },
        new Extract.Findings(Map.of("from", name), notes, TextOrigin.API));
  }

  /**
   * Returns the part of a filter that JQL can apply, which is only conditions on created and
   * updated. JQL fails on unknown names, and compares texts loosely.
   */
  private static String pushedDownJql(@Nullable Filter filter, List<Column> columns) {
    return FilterPushdown.of(
            filter,
            columns,
            (column, test) -> {
              if (!column.name().matches("created|updated")) {
                return List.of();
              }
              return test.operator().equals(Filter.NO_TIME)
                  ? List.of(column.name() + " is EMPTY")
                  : FilterPushdown.bound(test)
                      .map(
                          time ->
                              column.name()
                                  + " "
                                  + test.operator().charAt(0)
                                  + "= "
                                  + JiraClient.quoted(MINUTES.format(time)))
                      .stream()
                      .toList();
            })
        .stream()
        .map(alternatives -> " AND (" + String.join(" OR ", alternatives) + ")")
        .collect(joining());
  }
}
