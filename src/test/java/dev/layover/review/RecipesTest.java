package dev.layover.review;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import dev.layover.testing.app.Projects;
import dev.layover.text.Json;
import dev.layover.text.Resources;
import java.io.File;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RecipesTest {
  private final TestProject project =
      TestProject.reading(
              Database.postgres(
                      """
      create table users (id int, email text, active bool);
      create table contacts (id int, name text, email text);
      create table matters (id int, contact_id int, status text);
      create table tasks (id int, matter_id int, done bool);
      insert into users values (1, 'boss@firm.example', true), (2, 'gone@firm.example', false);
      insert into contacts values (1, 'Harbour Trading Ltd', 'a@x.example'), (2, 'Harbour Trading Ltd.', 'A@x.example '), (3, 'Zoe Quist', 'a@x.example'), (4, 'Other', null);
      insert into matters values (1, 1, 'Closed'), (2, 1, 'open'), (3, 9, 'open');
      insert into tasks values (1, 1, false), (2, 2, false)""")
                  .url(),
              "users: {}\n  contacts: {}\n  matters: {}\n  tasks: {}")
          .set("model: practice")
          .backedUp();
  private final Set<String> tried = new HashSet<>();

  private String cook(String recipe, String... variables) {
    tried.add(recipe);
    return project
        .ok(
            Stream.concat(
                    Stream.of("sql", "--format", "csv", "--recipe", recipe),
                    Arrays.stream(variables).flatMap(each -> Stream.of("--var", each)))
                .toArray(String[]::new))
        .out()
        .replace("\r", "");
  }

  private List<String> after(String query, String recipe, String... variables) {
    tried.add(recipe);
    project.ok(
        Stream.concat(
                Stream.of("sql", "--recipe", recipe),
                Arrays.stream(variables).flatMap(each -> Stream.of("--var", each)))
            .toArray(String[]::new));
    return project.staging().rows(query + " order by row_id");
  }

  @Test
  void eachRecipeDoesWhatItSays() {
    assertThat(cook("counts", "table=contacts")).endsWith("rows\n0,pending,4\n");
    assertThat(cook("orphans", "table=matters", "column=contact_id", "parent=contacts", "key=id"))
        .endsWith("contact_id\n3,9\n");
    assertThat(cook("lopsided-parents", "table=matters", "column=contact_id"))
        .contains("percent\n1,2,66.7\n");
    assertThat(cook("duplicate-contacts").lines().skip(1).map(line -> line.substring(0, 3)))
        .containsExactly("1,2", "1,3", "2,3");
    assertThat(after("select row_merged_into from contacts", "merge-contacts"))
        .containsExactly("∅", "1", "∅", "∅");
    assertThat(cook("merge-shared", "table=contacts")).hasLineCount(1);
    assertThat(after("select batch_group from tasks", "open-matters-first"))
        .containsExactly("1", "0");
    assertThat(after("select done::text from tasks", "complete-closed-tasks"))
        .containsExactly("true", "false");
    assertThat(cook("changes", "table=tasks")).endsWith("staged\n1,done,false,true\n");
    assertThat(after("select row_merged_into from users", "leavers", "email=Boss@firm.example"))
        .containsExactly("∅", "1");
    assertThat(
            after(
                "select batch_number from matters",
                "park",
                "table=matters",
                "column=status",
                "value=Closed"))
        .containsExactly("1000", "0", "0");
    project
        .staging()
        .run(
            "update contacts set batch_number = 1, status_referencecode = case row_id when 3 then '23502' else '23505' end where row_id > 2");
    assertThat(
            after(
                "select batch_number, status_referencecode from contacts where row_id > 2",
                "requeue",
                "table=contacts",
                "code=23502",
                "batch=0"))
        .containsExactly("0|∅", "1|23505");

    assertThat(membersAfter("authors-as-members")).containsExactly("2|2", "2|3");

    assertThat(Arrays.stream(new File("sql").list()).map(name -> name.replace(".sql", "")))
        .containsExactlyInAnyOrderElementsOf(tried);
    assertThat(project.ok("sql", "--recipes").out()).contains(tried);
    project.run("sql", "--recipe", "counts").refused("--var table=");
  }

  /**
   * Runs a recipe on the sample service desk, in which two people outside the project have written
   * to incident 5.
   */
  private List<String> membersAfter(String recipe) {
    Database desk =
        Database.sqlite(
            Resources.read("apps/service-desk.sql")
                + "update incidents set caller_id = 2 where id = 5; insert into comments values (11, 5, 3, 'Me too', false);");
    TestProject other = Projects.connected(Json.write(desk.url()), null);
    other.ok("init", "--source", "old", "--model", "service-desk");
    other.backedUp().ok("sql", "--recipe", recipe);
    tried.add(recipe);
    return other
        .staging()
        .rows("select project_id, user_id from memberships where id like 'temporary%' order by 2");
  }
}
