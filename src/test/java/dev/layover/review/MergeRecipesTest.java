package dev.layover.review;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import org.junit.jupiter.api.Test;

class MergeRecipesTest {
  private final TestProject project =
      TestProject.reading(
              Database.postgres(
                      """
      create table contacts (id int, name text, email text, phone text, fax text);
      insert into contacts values (1, 'Mark Henderson', 'home@x.test', '1', null), (2, 'Mary Henderson', 'home@x.test', null, null),
        (3, 'Bob Ray', 'b@x.test', null, null), (4, 'RAY, Bob', 'B@x.test ', '555', '556'),
        (5, 'Al Fox', 'fox@x.test', '7', null), (6, 'Al Fox', 'fox@x.test', '8', null), (7, null, 'n@x.test', null, null), (8, null, 'n@x.test', null, null)""")
                  .url(),
              "contacts: {}")
          .set("model: practice")
          .backedUp();

  @Test
  void onlyTrueDuplicatesAreMergedAndTheirValuesAreKept() {
    JsonNode shown = project.ok("sql", "--json", "--recipe", "merge-contacts").json();

    assertThat(shown.findValuesAsText("row_id")).containsExactly("4", "6");
    assertThat(shown.findValuesAsText("outcome"))
        .containsExactly("merged", "not merged: another phone");
    assertThat(
            project
                .staging()
                .rows("select id, row_merged_into from contacts where row_merged_into is not null"))
        .containsExactly("4|3");
    assertThat(
            project
                .staging()
                .one("select name, phone, extra ->> 'fax' from contacts where id = '3'"))
        .isEqualTo("Bob Ray|555|556");
  }

  @Test
  void rowsThatShareARecordAreMergedIntoTheRowThatHasIt() {
    project
        .staging()
        .run(
            "update contacts set status_referencecode = 'MATCH_SHARED', status_subject = 'its record is taken: \"row_id 5\"' where id = '6'");

    JsonNode shown =
        project.ok("sql", "--json", "--recipe", "merge-shared", "--var", "table=contacts").json();

    assertThat(shown.get(0).at("/not_sent/phone").asText()).isEqualTo("8");
    assertThat(
            project
                .staging()
                .rows("select id, row_merged_into from contacts where row_merged_into is not null"))
        .containsExactly("6|5");
  }
}
