package dev.layover.api.result;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What writing and loading a workbook for the client return. */
public final class SheetResult {
  private SheetResult() {}

  /** A workbook of questions. With none, there is no file. */
  public record Written(@Nullable String file, long questions) {}

  /**
   * The answers that were kept.
   *
   * @param changed the project's files that they went into
   * @param unusable what is wrong with each of the other answers, after its cell
   */
  public record Loaded(
      long answers,
      long unanswered,
      List<String> changed,
      List<String> unusable,
      List<String> comments)
      implements CommandResult {
    @Override
    public boolean needsAttention() {
      return !unusable.isEmpty();
    }
  }
}
