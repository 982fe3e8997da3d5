package dev.layover.cli.prepare;

import static dev.layover.text.Messages.count;
import static java.util.Objects.requireNonNullElse;

import dev.layover.api.request.SheetRequest;
import dev.layover.api.result.SheetResult;
import dev.layover.cli.option.Subcommand;
import dev.layover.cli.option.VariableOptions;
import dev.layover.cli.output.TextTable;
import dev.layover.run.RefusedException;
import dev.layover.sheet.SheetKind;
import dev.layover.text.Messages;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "sheet",
    description = "Write a workbook of questions for the client, or load the answers.")
public final class SheetCommand extends Subcommand {
  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "KIND",
      description = "users, values, duplicates, findings or mapping.")
  @Nullable String kind;

  @Parameters(
      index = "1..*",
      paramLabel = "TABLE",
      description = "Only these tables of layover.yml.")
  List<String> tables = new ArrayList<>();

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "The workbook to write. Default: KIND.xlsx.")
  @Nullable Path output;

  @Option(
      names = "--by",
      split = ",",
      paramLabel = "COLUMN",
      description = "For duplicates, take rows that are equal in these columns.")
  List<String> by = new ArrayList<>();

  @Option(
      names = "--load",
      paramLabel = "FILE",
      description = "Keep the answers of this workbook in the project.")
  @Nullable Path returned;

  @Option(
      names = "--partial",
      description = "With --load, keep the usable answers even if others are not.")
  boolean partial;

  @Mixin final VariableOptions variables = new VariableOptions();

  @Override
  public Integer call() {
    if (returned != null && kind == null && output == null && by.isEmpty()) {
      return print(layover().loadSheet(parent.path(returned), partial), SheetCommand::describe);
    }
    if (returned != null || kind == null || partial) {
      throw new RefusedException(
          "Either write a workbook, as in layover sheet users -o users.xlsx, or load one, as in: layover sheet --load users.xlsx");
    }
    String name = kind.toLowerCase(Locale.ROOT);
    List<String> kinds =
        Stream.of(SheetKind.values()).map(each -> each.name().toLowerCase(Locale.ROOT)).toList();
    if (!kinds.contains(name)) {
      throw new RefusedException(
          "There is no sheet \"" + kind + "\". " + Messages.suggest(name, kinds));
    }
    Path file = parent.path(requireNonNullElse(output, Path.of(name + ".xlsx")));
    return print(
        layover()
            .writeSheet(
                new SheetRequest(
                    SheetKind.valueOf(name.toUpperCase(Locale.ROOT)),
                    tables,
                    by,
                    variables.variables(),
                    file)),
        (result, out) ->
            out.println(
                result.file() == null
                    ? "There is nothing to ask, so no workbook was written."
                    : "Wrote "
                        + count(result.questions(), "question")
                        + " to "
                        + result.file()
                        + ". When it comes back: layover sheet --load FILE"));
  }

  private static void describe(SheetResult.Loaded loaded, PrintWriter out) {
    loaded.comments().forEach(comment -> out.println("Comment in " + TextTable.printable(comment)));
    loaded.unusable().forEach(problem -> out.println("Not used: " + TextTable.printable(problem)));
    out.println(
        "Kept "
            + count(loaded.answers(), "answer")
            + (loaded.changed().isEmpty()
                ? ", which changed nothing"
                : " in " + String.join(" and ", loaded.changed()))
            + ". Rows with no answer: "
            + Messages.number(loaded.unanswered())
            + ".");
  }
}
