package dev.layover.project;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Scratch;
import dev.layover.testing.TestProject;
import dev.layover.text.SecretMask;
import org.junit.jupiter.api.Test;

/** Which of a project's values are masked in a message, and where. */
class ProjectSecretsTest {
  @Test
  void masksVariablesAndCredentialsInEverySpelling() {
    SecretMask mask =
        maskOf(
            "{url: 'https://api.test/hook/${HOOK}', user: ann, password: 'p@ss \"w/rd', token: hunter}",
            "HOOK=T0-99-ab\nUNUSED=x7Kq\n");

    assertThat(
            mask.apply(
                "p@ss \"w/rd p%40ss+%22w%2Frd p%40ss%20%22w%2Frd p@ss \\\"w/rd YW5uOnBAc3MgIncvcmQ="
                    + " /hook/T0-99-ab x7Kq hunter, a%3Dhunter hunters"))
        .isEqualTo("*** *** *** *** *** /hook/*** *** ***, a%3D*** hunters");
  }

  @Test
  void masksTheStartOfAShortSecretInATextThatWasCut() {
    assertThat(maskOf("{url: 'postgresql://db/crm', password: hunter7}", "").apply("is hunte…"))
        .isEqualTo("is ***…");
  }

  @Test
  void masksAnOrdinaryWordOnlyAsACredential() {
    assertThat(
            maskOf("{url: 'postgresql://db/crm', user: ann, password: '1'}", "")
                .apply("1 row with key 1: password \"1\", ann:1, password 12"))
        .isEqualTo("1 row with key 1: password \"***\", ann:***, password 12");
    assertThat(
            maskOf("'postgresql://postgres:postgres@db/crm'", "")
                .apply("user \"postgres\" on postgresql: the password is postgres"))
        .isEqualTo("user \"postgres\" on postgresql: the password is ***");
    assertThat(
            maskOf("{url: 'postgresql://db/northwind', password: northwind}", "")
                .apply("northwind.orders, pwd=northwind"))
        .isEqualTo("northwind.orders, pwd=***");
  }

  @Test
  void leavesTheHostAndDatabaseThatVariablesName() {
    String message = "db-7.test:5433/crm_2024 refuses n0t-this";
    for (SecretMask mask :
        new SecretMask[] {
          maskOf("'${URL}'", "URL=postgresql://ann:n0t-this@db-7.test:5433/crm_2024"),
          maskOf("'postgresql://ann:${P}@${H}/${D}'", "P=n0t-this\nH=db-7.test:5433\nD=crm_2024")
        }) {
      assertThat(mask.apply(message)).isEqualTo("db-7.test:5433/crm_2024 refuses ***");
    }
  }

  private static SecretMask maskOf(String connection, String env) {
    TestProject project =
        new TestProject(Scratch.folder())
            .write(".env", env)
            .write(
                "layover.yml",
                "connections:\n  old: " + connection + "\nsource: old\ntables: {t: {}}\n");
    return ProjectSecrets.maskOf(ProjectFile.read(project.folder));
  }
}
