package dev.layover.cli;

import static dev.layover.text.Words.count;
import static java.util.stream.Collectors.joining;

import dev.layover.postgres.ServerErrors;
import dev.layover.postgres.Sql;
import dev.layover.postgres.SqlFailure;
import dev.layover.postgres.SqlScript;
import dev.layover.project.Project;
import dev.layover.project.TextFiles;
import dev.layover.review.Recipe;
import dev.layover.run.RefusedException;
import dev.layover.staging.Staging;
import dev.layover.text.Json;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.List;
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
final class SqlCommand extends Subcommand {
  private static final int FETCH_ROWS = 100;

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

  @Mixin final Export export = new Export();

  private Optional<Export.Format> format = Optional.empty();
  private long changed;

  @Override
  public Integer call() throws IOException {
    if (recipes) {
      return showRecipes();
    }
    Project project = layover.project();
    format =
        export
            .chosen(layover)
            .or(() -> Optional.of(Export.Format.JSON).filter(json -> layover.json));
    List<SqlScript.Part> statements = SqlScript.split(script());
    if (statements.isEmpty()) {
      throw new RefusedException(
          "There is no statement to run. Give one, as in: layover sql \"select * from TABLE limit 10\"");
    }
    // A script with its own BEGIN and COMMIT, or with what no transaction may hold, runs as psql
    // would run it.
    boolean atomic =
        statements.stream()
            .noneMatch(part -> part.controlsTransaction() || part.needsOwnTransaction());
    try (Staging staging = Staging.open(project, console().progress);
        Sql sql = staging.connectAsUser()) {
      sql.setAutoCommit(!atomic);
      for (int i = 0; i < statements.size(); i++) {
        run(sql, statements.get(i), i == statements.size() - 1, atomic);
      }
      if (atomic) {
        run(
            sql,
            new SqlScript.Part("commit", statements.get(statements.size() - 1).line()),
            false,
            true);
      } else if (sql.exists("select where txid_current_if_assigned() is not null")) {
        throw new RefusedException(
            "The script ends inside a transaction, which was rolled back. End it with COMMIT.");
      }
    }
    return Exit.DONE;
  }

  private int showRecipes() {
    if (recipe != null) {
      Recipe one = Recipe.named(recipe);
      console().out.print(values.isEmpty() ? one.text() : one.filled(values));
      return Exit.DONE;
    }
    report(
        object(
            "recipes",
            Recipe.all().stream()
                .map(
                    each ->
                        object(
                            "name",
                            each.name(),
                            "summary",
                            each.summary(),
                            "variables",
                            each.variables()))
                .toList()),
        out -> {
          Recipe.all()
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
    return Exit.DONE;
  }

  private String script() throws IOException {
    if (Stream.of(query, file, recipe).filter(Objects::nonNull).count() > 1
        || (recipe == null && !values.isEmpty())) {
      throw new RefusedException(
          "Give either a query or -f FILE, or else --recipe NAME with its --var.");
    }
    if (recipe != null) {
      return Recipe.named(recipe).filled(values);
    }
    if (file != null) {
      return TextFiles.read(
          Files.exists(layover.path(file)) ? layover.path(file) : layover.folder().resolve(file));
    }
    if (query == null && console().isTerminal) {
      console()
          .progress
          .note(
              "Type SQL and end with Ctrl-D. For a prompt of your own: psql \"$(layover db url)\"");
    }
    return query != null ? query : TextFiles.decode(console().in.readAllBytes(), "Standard input");
  }

  private void run(Sql sql, SqlScript.Part part, boolean isLast, boolean atomic) {
    try {
      sql.with(
          connection -> {
            try (Statement statement = connection.createStatement()) {
              statement.setEscapeProcessing(false);
              statement.setFetchSize(FETCH_ROWS);
              boolean hasRows = statement.execute(part.text());
              for (SQLWarning notice = statement.getWarnings();
                  notice != null;
                  notice = notice.getNextWarning()) {
                console().progress.note(TextTable.printable(String.valueOf(notice.getMessage())));
              }
              show(statement, part, hasRows, isLast);
              return hasRows;
            }
          });
    } catch (SqlFailure e) {
      if (e.is("08", "57P")) {
        throw e;
      }
      String place = (file != null ? file + ":" : "line ") + part.lineOf(e.reason());
      String known =
          part.text().matches("(?is)copy\\b.*\\bstd(in|out)\\b.*")
              ? "\nFor COPY to or from this terminal, use: psql \"$(layover db url)\""
              : e.is("42P01") ? "\nSee the staged tables with: layover status" : "";
      throw new RefusedException(
          place
              + ": "
              + ServerErrors.inFull(e.reason())
              + known
              + (atomic ? "\nNothing was changed." : "\nWhat was committed before it stays."),
          e);
    }
  }

  /** In a format, only the last statement shows. */
  private void show(Statement statement, SqlScript.Part part, boolean hasRows, boolean isLast)
      throws SQLException {
    PrintWriter out = console().out;
    if (hasRows && format.isEmpty()) {
      RowPrinter.print(new ResultRows(statement.getResultSet()), out);
    } else if (hasRows && isLast) {
      export.write(layover, format.get(), statement.getResultSet());
    } else if (hasRows) {
      // Rows that are not fetched are not computed either, nor is anything they would do.
      ResultSet rows = statement.getResultSet();
      while (rows.next()) {
        console().stop.check();
      }
    } else {
      long rows = Math.max(0, statement.getLargeUpdateCount());
      changed += rows;
      if (layover.json && isLast) {
        out.println(Json.pretty(object("changed", changed)));
      } else if (format.isPresent() && isLast) {
        throw new RefusedException(
            "The last statement gives no rows to write. End with a SELECT, or leave out --format and -o.");
      } else if (format.isEmpty() && !part.controlsTransaction()) {
        out.println(
            rows > 0 || part.text().matches("(?is)(insert|update|delete|merge|with)\\b.*")
                ? count(rows, "row") + " changed"
                : "Done");
      }
    }
  }
}
