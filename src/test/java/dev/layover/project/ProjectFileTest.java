package dev.layover.project;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.connector.http.s3.S3Connector;
import dev.layover.spi.ConnectionKey;
import dev.layover.testing.Engine;
import dev.layover.testing.Practice;
import dev.layover.testing.Scratch;
import dev.layover.testing.TestProject;
import dev.layover.text.Json;
import dev.layover.text.Resources;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProjectFileTest {
  private static final Practice PRACTICE = Practice.of(Engine.POSTGRESQL, 1);

  private static TestProject copy() {
    return new TestProject(Scratch.folder())
        .write("layover.yml", PRACTICE.project().read("layover.yml"))
        .write(".env", PRACTICE.project().read(".env"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      refrences: {}                              | unknown key "refrences" in "contacts". Did you mean "references"?
      to: contacts                               | "to" is given twice
      order: [nmae]                              | has no column "nmae". Did you mean "name"?
      omit: [name]                               | it needs a value for name
      fields: {emial: email}                     | writes "emial", but public.contacts has no such column. Did you mean "email"?
      fields: {email: mail_address}              | has no column "mail_address"
      fields: {name: email}                      | has nowhere to send name
      fields: {email: {sql: lower(mail)}}        | column "mail" does not exist
      fields: {email: {sql: "unnest(array[email])"}} | set-returning functions are not allowed here
      references: {name: contcts}                | has no "contcts" to refer to. Did you mean "contacts"?
      destination: crm                           | there is no "crm"
      reference_code: code                       | has no such column
      restore: maybe                             | cannot be "maybe"
      parent: [a                                 | not valid YAML
      """)
  void aMistakeIsNamedWithItsLineAndNothingIsWritten(String line, String message) {
    TestProject project = copy().edit("    to: contacts\n", "    to: contacts\n    " + line + "\n");

    assertThat(project.run("restore").refused(message, "Nothing was written").err())
        .containsPattern("error: layover.yml:1\\d: ");

    assertThat(PRACTICE.destination().number("select count(*) from contacts")).isZero();
  }

  @Test
  void missingThingsAreNamed() {
    copy()
        .edit("to: matters", "to: mattres")
        .run("restore")
        .refused("has no such table. Did you mean \"matters\"?");
    copy()
        .edit("tables:\n", "tables:\n  contact: {}\n")
        .run("backup", "contact")
        .refused("has no such table. Did you mean \"contacts\"?");
    copy().write(".env", "").run("restore").refused("${DESTINATION_PASSWORD} has no value");
    copy().run("status", "matter").refused("Did you mean \"matters\"?");
    copy().run("restor").refused("Did you mean \"restore\"?");
    copy().run("restore", "--threads", "0").refused("from 1 to");
    new TestProject(Scratch.folder())
        .run("status")
        .refused("There is no layover.yml", "layover init");
  }

  @Test
  void sqlOverAReferenceMustSayWhoseKeyItGives() {
    copy()
        .edit(
            "    to: matters\n",
            "    to: matters\n    fields: {contact_id: {sql: \"coalesce(contact_id, 101)\"}}\n")
        .run("restore")
        .refused("holds source keys", "references: TABLE");

    Practice practice = Practice.of(Engine.SQLITE, 1);
    practice.project().staging().run("update matters set contact_id = null");
    practice
        .project()
        .edit(
            "    to: matters\n",
            "    to: matters\n    fields: {contact_id: {sql: \"coalesce(contact_id, 101)\", references: contacts}}\n")
        .ok("restore");
    practice.assertEveryRowArrivedOnce();
  }

  @Test
  void aBrokenLineThatHoldsAPasswordIsNotShown() {
    for (String line :
        List.of(
            "{url: x, password:hunter2}",
            "{url: x, password: \"hunter2}",
            "{url: postgresql://u:hunter2@h/d, password: *hunter2}")) {
      TestProject project =
          new TestProject(Scratch.folder())
              .write("layover.yml", "connections:\n  a: " + line + "\n");

      assertThat(project.run("status").refused("layover.yml:").err()).doesNotContain("hunter2");
    }
  }

  @Test
  void aFileSavedOnWindowsReadsTheSame() {
    TestProject project = copy();
    Project clean = ProjectFile.read(project.folder);

    project
        .write("layover.yml", "\uFEFF" + project.read("layover.yml").replace("\n", "  \r\n"))
        .write(".env", "\uFEFFexport SOURCE_PASSWORD = \"a #b\" # note\r\n");

    assertThat(ProjectFile.read(project.folder)).isEqualTo(clean);
    assertThat(clean.endpoint("source").password()).isEqualTo("a #b");
  }

  @Test
  void theSchemaForEditorsHasExactlyTheKeysThatAreRead() {
    JsonNode schema = Json.read(Resources.read("schema/layover.schema.json"));
    BiConsumer<String, List<String>> check =
        (path, keys) ->
            assertThat(schema.at(path + "/properties").fieldNames())
                .toIterable()
                .containsExactlyInAnyOrderElementsOf(keys);
    Map.of(
            "/definitions/variable",
            ValueReader.KEYS,
            "/definitions/table/properties/per_source/additionalProperties",
            TableReader.PER_SOURCE_KEYS,
            "/definitions/lookup",
            ValueReader.LOOKUP_KEYS,
            "/definitions/rule",
            RowLogicSpec.RULE_KEYS,
            "/definitions/procedure",
            ProcedureReader.KEYS,
            "/definitions/schedule",
            ProcedureReader.SCHEDULE_KEYS,
            "/definitions/procedure_variable",
            ProcedureReader.VARIABLE_KEYS,
            "/definitions/step",
            ProcedureReader.STEP_KEYS,
            "/definitions/step_value",
            ProcedureReader.VALUE_KEYS)
        .forEach(check);
    Map.of(
            "",
            ProjectFile.KEYS,
            "/definitions/connection",
            Stream.concat(
                    ConnectionSpecReader.BUILT_IN_KEYS.stream(),
                    new S3Connector().keys().stream().map(ConnectionKey::name))
                .distinct()
                .toList(),
            "/definitions/table",
            TableReader.KEYS,
            "/definitions/from",
            TableReader.FROM_KEYS,
            "/definitions/reference",
            TableReader.REFERENCE_KEYS,
            "/definitions/match",
            TableReader.MATCH_KEYS,
            "/definitions/field",
            TableReader.FIELD_KEYS)
        .forEach(check);
    Map.of(
            "/definitions/resource",
            ApiReader.RESOURCE_KEYS,
            "/definitions/oauth",
            ApiReader.OAUTH_KEYS,
            "/definitions/attachments",
            AttachmentsSpec.KEYS,
            "/definitions/files_from",
            AttachmentsSpec.FROM_KEYS,
            "/definitions/files_to",
            AttachmentsSpec.TO_KEYS)
        .forEach(check);
  }
}
