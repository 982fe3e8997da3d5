package dev.layover.python;

import static java.util.Objects.requireNonNullElse;

import dev.layover.run.RefusedException;
import dev.layover.text.PrivateFiles;
import dev.layover.text.Resources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.lang3.SystemUtils;

/**
 * Unpacks Layover's Python package and starts Python on it, with secrets removed from the
 * environment.
 */
final class PythonLauncher {
  private static final String PACKAGE = "layover_python";
  private static final List<String> MODULES =
      List.of(
          "__init__", "__main__", "helpers", "hooks", "members", "scripts", "session", "values");
  private static final Pattern DRIVERS_SECRET =
      Pattern.compile("PGPASSWORD|PGPASSFILE|MYSQL_PWD|SQLCMDPASSWORD");

  private PythonLauncher() {}

  static Process start(PythonEnvironment environment, Path output, String neededBy)
      throws IOException {
    String program =
        requireNonNullElse(
            System.getProperty("layover.python", System.getenv("LAYOVER_PYTHON")),
            SystemUtils.IS_OS_WINDOWS ? "python" : "python3");
    // The package's folder replaces the project's on sys.path, so that no project file can shadow a
    // module that is needed here.
    String bootstrap =
        "import sys; sys.path[:sys.path[0] == ''] = [sys.argv[1]]; import runpy; runpy.run_module('"
            + PACKAGE
            + "', run_name='__main__')";
    ProcessBuilder builder =
        new ProcessBuilder(
                program, "-u", "-B", "-X", "utf8", "-c", bootstrap, unpack(environment).toString())
            .directory(environment.folder().toFile())
            .redirectError(ProcessBuilder.Redirect.appendTo(output.toFile()));
    builder
        .environment()
        .entrySet()
        .removeIf(
            variable ->
                DRIVERS_SECRET.matcher(variable.getKey()).matches()
                    || environment.isSecret().test(variable.getKey(), variable.getValue()));
    try {
      return builder.start();
    } catch (IOException e) {
      throw new RefusedException(
          neededBy
              + " needs Python 3.8 or later, and \""
              + program
              + "\" cannot be run.\nInstall it, or set LAYOVER_PYTHON to its path. Fields and rules with \"sql:\" need no Python.",
          e);
    }
  }

  private static synchronized Path unpack(PythonEnvironment environment) throws IOException {
    Path root = environment.workFolder().resolve("python");
    Path folder = Files.createDirectories(root.resolve(PACKAGE));
    for (String module : MODULES) {
      String text = Resources.read(PACKAGE + "/" + module + ".py");
      Path file = folder.resolve(module + ".py");
      if (!Files.exists(file) || !Files.readString(file).equals(text)) {
        PrivateFiles.write(file, text);
      }
    }
    return root;
  }
}
