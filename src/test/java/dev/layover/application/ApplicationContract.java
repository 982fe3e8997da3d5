package dev.layover.application;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.layover.project.model.Model;
import dev.layover.project.model.ModelTable;
import dev.layover.spi.schema.JsonValues;
import dev.layover.testing.Database;
import dev.layover.testing.Extended;
import dev.layover.testing.TestProject;
import dev.layover.testing.api.Simulator;
import dev.layover.testing.app.Kills;
import dev.layover.testing.app.Projects;
import dev.layover.text.Json;
import dev.layover.text.Resources;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/**
 * What every application must do with its model's sample: take it through kills, give it back the
 * same but for the losses that check lists, follow a tweak and a delta, and be empty after undo.
 */
@Extended
abstract class ApplicationContract {
  private static final Map<String, String> FILES =
      Map.of(
          "files/1/plan.txt",
          "First floor",
          "files/1/same size.txt",
          "Other floor",
          "files/2/plan.txt",
          "First floor");

  private Simulator server;
  private Model model;
  private TestProject project;

  /** Starts the application, with the sample's users if it cannot be given any. */
  abstract Simulator start() throws IOException;

  String model() {
    return "service-desk";
  }

  /** Returns further keys of its connection, each after a comma. */
  String keys() {
    return "";
  }

  /**
   * Returns the tables and columns that must be among those compared, so that no loss can grow
   * unseen.
   */
  abstract List<String> carried();

  @Test
  void takesTheSampleAndGivesItBack() throws IOException {
    model = Model.named(model());
    String main = model().equals("practice") ? "matters" : "incidents";
    Database sample = Database.sqlite(Resources.read("apps/" + model() + ".sql"));
    try (Simulator started = start()) {
      server = started;
      Map<String, Long> atFirst = counts(readBack());
      project = Projects.connected(Json.write(sample.url()), connection());
      Projects.init(project, "--model", model());
      FILES.forEach(project::write);
      project.write(
          "layover.yml",
          project
              .read("layover.yml")
              .replaceFirst(
                  "(?m)^  " + main + ":.*\n",
                  "  " + main + ":\n    attachments: {from: {folder: files}}\n"));
      project.ok("backup");
      JsonNode checked = project.ok("check", "--json").json();
      List<String> leftBehind =
          checked.get("left_behind").valueStream().map(JsonNode::asText).toList();

      Kills.duringRestore(
          project,
          server,
          4,
          (int)
                  checked.at("/tables").findValues("to_send").stream()
                      .mapToLong(JsonNode::asLong)
                      .sum()
              / 6);
      project.ok("restore");
      Database back = readBack();
      assertThat(compare(back, leftBehind)).containsAll(carried());
      assertThat(back.rows("select name, sha256 from " + main + "_attachments order by 1"))
          .hasSize(FILES.size())
          .isEqualTo(
              project
                  .staging()
                  .rows("select name, sha256 from " + main + "_attachments order by 1"));
      counts(back)
          .forEach(
              (table, rows) ->
                  assertThat(rows - atFirst.get(table))
                      .as(table)
                      .isBetween(created(table), created(table) + impliedRows(table)));
      project.ok("verify");

      project.staging().run("update " + main + " set title = 'Edited in staging' where id = '2'");
      project.ok("tweak");
      sample.run("update " + main + " set title = 'Edited in the source' where id = '1'");
      sample.run(
          main.equals("matters")
              ? "insert into tasks (id, matter_id, assignee_id, subject) values (3, 2, 2, 'Late')"
              : "insert into comments values (11, 1, 2, 'Late', false)");
      project.ok("delta");
      back = readBack();
      compare(back, leftBehind);
      assertThat(back.rows("select title from " + main))
          .contains("Edited in staging", "Edited in the source");
      project.ok("verify", "--source");
      project.ok("report", "-o", "report.html");
      assertThat(project.read("report.html")).contains("Complete and verified");

      for (long runs =
              project.staging().number("select count(distinct run_id) from layover.journal");
          runs > 0 && anyCreated();
          runs--) {
        project.ok("undo", "--yes");
      }
      assertThat(counts(readBack())).isEqualTo(atFirst);
    }
  }

  /** Returns how many records of a table the application lists without having been sent them. */
  long impliedRows(String table) {
    return 0;
  }

  private String connection() {
    return server.connection(Projects.SETTLE_TIME + keys());
  }

  private Database readBack() {
    TestProject reader = Projects.connected(connection(), null);
    reader.ok("init", "--source", "old", "--model", model());
    return reader.backedUp().staging();
  }

  private Map<String, Long> counts(Database staging) {
    return model.tables().keySet().stream()
        .collect(
            Collectors.toMap(
                table -> table, table -> staging.number("select count(*) from " + table)));
  }

  private long created(String table) {
    return project
        .staging()
        .number(
            "select count(*) from "
                + table
                + " where result_action = 'created' and result_id <> ''");
  }

  private boolean anyCreated() {
    return model.tables().keySet().stream().anyMatch(table -> created(table) > 0);
  }

  /**
   * Compares each restored row with its record's, and returns the tables and columns that were
   * compared.
   */
  private Set<String> compare(Database back, List<String> leftBehind) {
    Set<String> compared = new TreeSet<>();
    List<String> differences = new ArrayList<>();
    for (ModelTable table : model.tables().values()) {
      Predicate<String> isLost =
          what ->
              leftBehind.stream()
                  .anyMatch(loss -> loss.startsWith(table.name() + ": " + what + " ("));
      Map<String, JsonNode> records =
          rows(back, table.name()).stream()
              .collect(Collectors.toMap(row -> row.get("id").asText(), row -> row));
      for (JsonNode row :
          isLost.test("every row") ? List.<JsonNode>of() : rows(project.staging(), table.name())) {
        JsonNode record = records.get(row.get("result_id").asText());
        assertThat(record).as("the record of %s %s", table.name(), row.get("id")).isNotNull();
        boolean isOurs = row.get("result_action").asText().equals("created");
        for (String column : table.types().keySet()) {
          if (isOurs && !column.equals("id") && row.hasNonNull(column) && !isLost.test(column)) {
            compared.add(table.name() + "." + column);
            JsonNode expected = expected(table, column, row);
            boolean isUnsetFlag =
                expected.equals(BooleanNode.FALSE)
                    && record.get(column).isNull()
                    && !column.equals("active");
            if (!isUnsetFlag && !JsonValues.same(expected, record.get(column))) {
              differences.add(
                  table.name()
                      + " "
                      + row.get("id")
                      + " "
                      + column
                      + ": "
                      + expected
                      + " came back as "
                      + record.get(column));
            }
          }
        }
      }
    }
    assertThat(differences).isEmpty();
    return compared;
  }

  private JsonNode expected(ModelTable table, String column, JsonNode row) {
    Optional<String> referred =
        column.equals("owner_id") && row.has("owner_type")
            ? Optional.of(row.get("owner_type").asText() + "s")
            : table.referredBy(column);
    return referred
        .<JsonNode>map(
            other ->
                TextNode.valueOf(
                    project
                        .staging()
                        .one(
                            "select result_id from "
                                + other
                                + " where id = '"
                                + row.get(column).asText()
                                + "'")))
        .orElse(row.get(column));
  }

  private static List<JsonNode> rows(Database staging, String table) {
    return staging.rows("select to_jsonb(t) from " + table + " t").stream()
        .map(Json::read)
        .toList();
  }
}
