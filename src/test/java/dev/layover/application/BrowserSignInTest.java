package dev.layover.application;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.layover.testing.Ran;
import dev.layover.testing.Spawned;
import dev.layover.testing.TestProject;
import dev.layover.testing.api.RestSimulator;
import dev.layover.testing.api.Simulator;
import dev.layover.testing.app.Projects;
import dev.layover.testing.app.RealApplication;
import dev.layover.text.Digest;
import dev.layover.text.Json;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

class BrowserSignInTest {
  @Test
  void aCodeFromTheBrowserBecomesTokensThatLaterCommandsUse() throws IOException {
    try (RestSimulator api = new RestSimulator()) {
      int port = RealApplication.freePort();
      api.wantsPassword = false;
      api.add("/contacts", Json.object().put("name", "Ann"));
      Map<String, String> redeemed = new ConcurrentHashMap<>();
      api.before =
          asked -> {
            if (asked.path().equals("/token")) {
              Simulator.form(new String(asked.body(), UTF_8)).forEach(redeemed::putIfAbsent);
              return Simulator.Answer.of(
                  200,
                  Map.of(
                      "access_token",
                      "the-access-token",
                      "refresh_token",
                      "the-refresh-token",
                      "expires_in",
                      3600));
            }
            return asked.header("Authorization").equals("Bearer the-access-token")
                ? null
                : Simulator.Answer.of(401, "{}");
          };
      TestProject project =
          Projects.connected(
                  api.connection(
                      "trace: true, oauth: {client_id: app, authorize_url: /authorize, token_url: /token, redirect_port: "
                          + port
                          + "}"),
                  null)
              .set("source: old\ntables: {contacts: {}}");
      assertThat(project.run("backup").err()).contains("layover app login old");

      Spawned login = project.spawn(List.of(), "app", "login", "old");
      String page =
          await()
              .atMost(Duration.ofMinutes(1))
              .until(
                  () ->
                      login
                          .errorsSoFar()
                          .lines()
                          .filter(line -> line.startsWith("http"))
                          .findFirst(),
                  Optional::isPresent)
              .orElseThrow();
      Map<String, String> asked = Simulator.form(URI.create(page).getRawQuery());
      String callback = asked.get("redirect_uri") + "?code=the-code&state=";
      assertThatThrownBy(() -> URI.create(callback + "another").toURL().openStream().close())
          .hasMessageContaining("400");
      URI.create(callback + asked.get("state")).toURL().openStream().close();
      Ran signedIn = login.finish().expect(0);

      assertThat(redeemed)
          .containsEntry("grant_type", "authorization_code")
          .containsEntry("code", "the-code");
      assertThat(Base64.getUrlDecoder().decode(asked.get("code_challenge")))
          .isEqualTo(Digest.start().digest(redeemed.get("code_verifier").getBytes(UTF_8)));
      assertThat(project.backedUp().staging().one("select name from contacts")).isEqualTo("Ann");
      assertThat(
              signedIn.out()
                  + signedIn.err()
                  + project.read(".layover/http.jsonl")
                  + project.read(".layover/layover.log"))
          .doesNotContain("the-access-token", "the-refresh-token", "the-code");
    }
  }
}
