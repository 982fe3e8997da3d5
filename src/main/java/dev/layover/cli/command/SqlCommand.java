package dev.layover.cli.command;

import static dev.layover.text.Messages.count;
import static java.util.stream.Collectors.joining;

import dev.layover.api.callback.SqlListener;
import dev.layover.api.export.ExportFormat;
import dev.layover.api.request.SqlRequest;
import dev.layover.api.result.ResultRows;
import dev.layover.api.result.StatementResult;
import dev.layover.cli.option.ExportOptions;
import dev.layover.cli.option.Subcommand;
import dev.layover.cli.output.RowPrinter;
import dev.layover.cli.output.TextTable;
import dev.layover.cli.terminal.ExitStatus;
import dev.layover.project.yaml.TextFiles;
import dev.layover.review.Recipe;
import dev.layover.run.RefusedException;
import dev.layover.text.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "sql", description = "Run SQL against staging, in one transaction.")
public final class SqlCommand extends Subcommand {

  @Parameters(
      paramLabel = "QUERY",
      arity = "0..1",
      description = "One or more statements. Default: standard input.")
  @Nullable String query;

  @Option(
      names = {"-f", "--file"},
      paramLabel = "FILE",
      description = "Read the statements from a file.")
  @Nullable Path file;

  @Option(
      names = "--recipes",
      description = "List the recipes. With --recipe, print that one instead of running it.")
  boolean recipes;

  @Option(names = "--recipe", paramLabel = "NAME", description = "Run a recipe.")
  @Nullable String recipe;

  @Option(names = "--var", paramLabel = "NAME=VALUE", description = "A value for the recipe.")
  Map<String, String> values = new LinkedHashMap<>();

  @Mixin final ExportOptions export = new ExportOptions();

  @Override
  public Integer call() {
    if (recipes) {
      return showRecipes();
    }
    Optional<ExportFormat> format =
        export
            .chosen(parent)
            .or(() -> Optional.of(ExportFormat.JSON).filter(json -> parent.json()));
    layover()
        .sql(
            new SqlRequest(this::script, file == null ? null : file.toString(), false),
            new Printer(format.orElse(null)));
    return ExitStatus.DONE;
  }

  private int showRecipes() {
    if (recipe != null) {
      Recipe one = layover().recipe(recipe);
      console().out().print(values.isEmpty() ? one.text() : one.filled(values));
      return ExitStatus.DONE;
    }
    return print(
        layover().recipes(),
        (all, out) -> {
          all.recipes()
              .forEach(
                  each ->
                      out.println(
                          each.name()
                              + each.variables().stream()
                                  .map(name -> " --var " + name + "=...")
                                  .collect(joining())
                              + "\n    "
                              + each.summary()));
          out.println(
              "Run one with: layover sql --recipe NAME. Add --recipes to print it instead, to read it or for the playbook.");
        });
  }

  private String script() {
    if (Stream.of(query, file, recipe).filter(Objects::nonNull).count() > 1
        || (recipe == null && !values.isEmpty())) {
      throw new RefusedException(
          "Give either a query or -f FILE, or else --recipe NAME with its --var.");
    }
    if (recipe != null) {
      return layover().recipe(recipe).filled(values);
    }
    if (file != null) {
      return TextFiles.read(
          Files.exists(parent.path(file)) ? parent.path(file) : parent.folder().resolve(file));
    }
    if (query == null && console().isTerminal()) {
      console()
          .progress()
          .note(
              "Type SQL and end with Ctrl-D. For a prompt of your own: psql \"$(layover db url)\"");
    }
    return query != null ? query : TextFiles.decode(console().readAll(), "Standard input");
  }

  /** Prints each statement's result as text or, in a format, only the last one's. */
  private final class Printer implements SqlListener {
    private final @Nullable ExportFormat format;

    Printer(@Nullable ExportFormat format) {
      this.format = format;
    }

    @Override
    public void checkCancelled() {
      console().stop().check();
    }

    @Override
    public void notice(String text) {
      console().progress().note(TextTable.printable(text));
    }

    @Override
    public void rows(ResultRows rows, boolean isLast) {
      if (format == null) {
        RowPrinter.print(rows, console().out());
      } else if (isLast) {
        export.write(parent, format, rows);
      }
    }

    @Override
    public void done(StatementResult result, boolean isLast) {
      if (parent.json() && isLast) {
        console().out().println(Json.pretty(result));
      } else if (format != null && isLast) {
        throw new RefusedException(
            "The last statement gives no rows to write. End with a SELECT, or leave out --format and -o.");
      } else if (format == null && !result.controlsTransaction()) {
        console()
            .out()
            .println(result.rows() == null ? "Done" : count(result.rows(), "row") + " changed");
      }
    }
  }
}
