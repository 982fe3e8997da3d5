package dev.layover.web;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class MappingScreenTest extends ScreenTestBase {
  private static final String YAML =
      """
      tables:
        # The firm's people
        person:
          to: contact  # agreed with the client
          fields:
            kind:
              from: code  # from the old pick list
              map:
                P: person  # the usual one
          rules:
            # Test rows
            - {sql: "id > 0", otherwise: skip}
      """;

  private void servePeople() {
    serve(
        "create table person (id int primary key, full_name text, code text, fax text); insert into person values (1, 'Ann', 'P', '1'), (2, 'Bo', '007', null), (3, 'Cy', 'X', null)",
        "create table contact (id serial primary key, name text not null, kind text check (kind in ('person', 'company')), origin text)",
        YAML);
  }

  @Test
  void aTableIsMappedWithALivePreviewAndEveryCommentStays() {
    servePeople();

    open("mapping")
        .shows("needs a value", "unplaced", "P person")
        .isAccessible()
        .press("Suggest")
        .press("Use the suggestion for name")
        .showsIn("dialog", "1 Ann Ann")
        .press("Save")
        .lacks("dialog");
    window
        .press("Edit kind")
        .showsIn("dialog", "has no entry in its map", "It takes: person, company")
        .press("Map its values")
        .showsIn("dialog", "007 1")
        .fill("[aria-label='What 007 becomes']", "company")
        .choose("Becomes null")
        .showsIn("dialog", "2 007 company insert", "3 X null insert")
        .isAccessible();
    assertThat(project.read("layover.yml")).doesNotContain("company");
    window
        .press("Save")
        .lacks("dialog")
        .press("Edit origin")
        .choose("A constant")
        .fill("dialog textarea", "1.50: #old")
        .press("Save")
        .lacks("dialog");
    window
        .press("Omit fax")
        .shows("omitted")
        .press("Add a rule")
        .fill("dialog textarea", "id <> 3")
        .choose("Is skipped")
        .showsIn("dialog", "3 skip")
        .press("Save")
        .lacks("dialog")
        .settled()
        .lacks("#problem > *");

    assertThat(project.read("layover.yml"))
        .contains(
            "  # The firm's people\n",
            "to: contact  # agreed with the client\n",
            "from: code  # from the old pick list\n",
            "P: person  # the usual one\n",
            "      # Test rows\n      - {sql: \"id > 0\", otherwise: skip}\n");
    project.ok("restore");
    assertThat(
            destination.rows("select concat_ws('/', name, kind, origin) from contact order by 1"))
        .containsExactly("Ann/person/1.50: #old", "Bo/company/1.50: #old");
    window.press("Remove rule 1").lacks("[aria-label='Remove rule 2']");
    assertThat(project.read("layover.yml"))
        .contains("# Test rows", "id <> 3")
        .doesNotContain("id > 0");
  }

  @Test
  void aChangeMadeOutsideIsNeverOverwritten() {
    servePeople();
    open("mapping").press("Edit name").choose("full_name");
    String outside = project.edit("P: person", "P: company").read("layover.yml");

    window.press("Save").showsIn("dialog", "has been changed since this page read it");
    window.press("Save").showsIn("dialog", "has been changed since this page read it");

    assertThat(project.read("layover.yml")).isEqualTo(outside);
    window.press("Cancel").press("Edit name").choose("full_name").press("Save").lacks("dialog");
    assertThat(project.read("layover.yml")).contains("P: company", "name: full_name");
  }

  @Test
  void aSaveChangesNothingThatWasNotEditedAndWhatIsSentIsNotCalledOmitted() {
    serve(
        "create table t (id int primary key, name text, code text, total text, note text); insert into t values (1, 'Ann', 'A', '1.5', 'secret')",
        "create table t (id serial primary key, name text, label text, code text, amount numeric, note text, copy text)",
        """
        tables:
          t:
            omit: [total, note]
            fields:
              code: {from: code, map: {A: "one\\ntwo", B: ""}, default: "x\\r\\ny"}
              copy: {from: code, map: {}, default: new}
        """);

    open("mapping")
        .press("Edit code")
        .press("Save")
        .lacks("dialog")
        .press("Edit copy")
        .press("Save")
        .lacks("dialog");
    assertThat(project.read("layover.yml"))
        .contains(
            "{from: code, map: {A: \"one\\ntwo\", B: \"\"}, default: \"x\\r\\ny\"}",
            "{from: code, map: {}, default: new}");
    window
        .press("Edit label")
        .choose("name")
        .press("Save")
        .lacks("dialog")
        .press("Edit amount")
        .choose("SQL")
        .fill("dialog textarea", "total::numeric")
        .press("Save")
        .lacks("dialog")
        .press("Omit name")
        .showsIn("dialog", "would still send it")
        .press("Close");
    window.press("Edit copy").choose("note").choose("Fails its row").press("Save").lacks("dialog");

    assertThat(project.read("layover.yml")).contains("omit: [note]");
    project.ok("restore");
    assertThat(destination.rows("select concat_ws('/', name, label, amount, note, copy) from t"))
        .containsExactly("Ann/Ann/1.5/secret");
    project.ok("verify");
    project.ok("report");
    assertThat(project.read("report.html")).containsPattern("Columns left behind</th>\\s*<td>None");
  }

  @Test
  void aColumnThatAFieldOnlyReadsDoesNotStartToGoToItsNamesakeAndCanBeOmitted() {
    serve(
        "create table t (id int primary key, ssn text, card text); insert into t values (1, '123456', '654321')",
        "create table t (id serial primary key, ssn text, card text, a text, b text)",
        "tables: {t: {fields: {a: ssn, b: {sql: 'right(card, 2)'}}}}");

    open("mapping")
        .press("Edit a")
        .choose("SQL")
        .fill("dialog textarea", "right(ssn, 2)")
        .press("Save")
        .lacks("dialog")
        .press("Omit card")
        .showsIn("[data-name=card]", "omitted and in a field");

    project.ok("restore");
    assertThat(destination.rows("select concat_ws('/', ssn, card, a, b) from t"))
        .containsExactly("56/21");
  }

  @Test
  void aWrongKeyIsRefusedAndTheFileStaysValid() {
    servePeople();
    String before = project.read("layover.yml");

    open("mapping")
        .press("Edit kind")
        .fill("dialog input.code", "lokup: {}")
        .press("Save")
        .showsIn("dialog", "unknown key \"lokup\"");

    assertThat(project.read("layover.yml")).isEqualTo(before);
  }
}
