package dev.layover.api.result;

import dev.layover.setup.app.AppSummary;
import dev.layover.setup.app.ProbeResult;
import java.util.List;

/** What a call about an application's definition returns. */
public sealed interface AppResult extends CommandResult {
  /** The definitions that were asked for. */
  record Listed(List<AppSummary> applications) implements AppResult {}

  /** A new definition, which is in {@code file}. */
  record Drafted(String file, List<String> tables, List<String> notes) implements AppResult {}

  /** What a probe found. */
  record Probed(List<ProbeResult> tables) implements AppResult {
    @Override
    public boolean needsAttention() {
      return tables.stream().anyMatch(ProbeResult::hasFault);
    }
  }

  /** A finished sign-in through the browser. */
  record SignedIn(String connection) implements AppResult {}
}
