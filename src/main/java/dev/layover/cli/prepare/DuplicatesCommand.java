package dev.layover.cli.prepare;

import dev.layover.api.request.MergeRequest;
import dev.layover.cli.option.DryRunOption;
import dev.layover.cli.option.TablesCommand;
import dev.layover.cli.output.ProfileView;
import dev.layover.cli.output.WriteResultView;
import dev.layover.run.RefusedException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "duplicates", description = "Find the rows that may be duplicates, or merge them.")
public final class DuplicatesCommand extends TablesCommand {
  @Option(
      names = "--by",
      split = ",",
      paramLabel = "COLUMN",
      description =
          "Take rows that are equal in these columns for duplicates. Default: the same name with no contact detail against it, or the same values.")
  List<String> by = new ArrayList<>();

  @Option(
      names = "--merge",
      description =
          "Merge each group into its first row, and fill that row's blanks from the others.")
  boolean merges;

  @Option(
      names = "--rows",
      split = ",",
      paramLabel = "ROW_ID",
      description = "With --merge: merge just these rows into one, whatever their values.")
  List<Long> rowIds = new ArrayList<>();

  @Option(names = "--no-fill", description = "Merge, but leave the blanks.")
  boolean leavesBlanks;

  @Option(names = "--yes", description = "Merge without asking.")
  boolean yes;

  @Mixin final DryRunOption writes = new DryRunOption();

  @Override
  public Integer call() {
    if (!merges && !leavesBlanks && rowIds.isEmpty()) {
      return print(layover().duplicates(tables, by), ProfileView::printDuplicates);
    }
    if (!merges || tables.size() != 1) {
      throw new RefusedException(
          "Merge one table at a time, as in: layover duplicates contacts --merge");
    }
    if (!by.isEmpty() && !rowIds.isEmpty()) {
      throw new RefusedException("Give --by or --rows, not both.");
    }
    return print(
        layover()
            .merge(
                new MergeRequest(tables.get(0), by, rowIds, !leavesBlanks, writes.dryRun()),
                confirmation(yes)),
        (result, out) -> out.println(WriteResultView.outcomeOf(result, "Merged")));
  }
}
