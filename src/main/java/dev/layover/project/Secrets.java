package dev.layover.project;

import dev.layover.project.yaml.TextFiles;
import dev.layover.run.RefusedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Resolves {@code ${NAME}} from the environment, or else from the project's {@code .env} file. */
public final class Secrets {
  public static final String FILE = ".env";
  private static final Pattern USE = Pattern.compile("\\$\\{(\\w+)}");
  private static final Pattern LINE =
      Pattern.compile("\\s*(?:export\\s+)?(\\w+)\\s*=\\s*(.*?)\\s*");
  private static final Pattern QUOTED = Pattern.compile("(['\"])(.*)\\1(?:\\s+#[^'\"]*)?");

  private final Path file;

  public Secrets(Path folder) {
    file = folder.resolve(FILE);
  }

  public static boolean isUsedIn(String text) {
    return USE.matcher(text).find();
  }

  /** Returns the name of each {@code ${NAME}} in a text. */
  public static List<String> namesIn(String text) {
    return USE.matcher(text).results().map(use -> use.group(1)).toList();
  }

  /** Returns a line for {@code .env}, quoted so that the value reads back exactly. */
  public static String line(String name, String value) {
    return name + "='" + value.replace("'", "'\\''") + "'\n";
  }

  /** Returns the text with every {@code ${NAME}} replaced, and refuses a name that has no value. */
  public String fill(String text, Function<String, RefusedException> refusal) {
    return USE.matcher(text)
        .replaceAll(
            use -> {
              String name = use.group(1);
              String value = System.getenv(name) != null ? System.getenv(name) : read().get(name);
              if (value == null) {
                throw refusal.apply(
                    "${"
                        + name
                        + "} has no value. Add the line "
                        + name
                        + "=... to "
                        + FILE
                        + ", or set it in the environment.");
              }
              return Matcher.quoteReplacement(value);
            });
  }

  /** Returns the names that {@code .env} defines, and those that these connections use. */
  public Set<String> names(Collection<ConnectionSpec> connections) {
    Set<String> names = new HashSet<>(read().keySet());
    connections.forEach(
        spec ->
            names.addAll(
                namesIn(
                    spec.url()
                        + " "
                        + spec.user()
                        + " "
                        + spec.password()
                        + " "
                        + spec.api().secrets())));
    return names;
  }

  /** Returns the values of those {@link #names}, both in the environment and in {@code .env}. */
  List<String> values(Collection<ConnectionSpec> connections) {
    return Stream.concat(
            read().values().stream(),
            names(connections).stream().flatMap(name -> Stream.ofNullable(System.getenv(name))))
        .toList();
  }

  /** Returns the values in {@code .env} whose names say that they are secret. */
  public List<String> credentials() {
    return read().entrySet().stream()
        .filter(each -> each.getKey().matches("(?i).*(pass|pwd|secret|token|key).*"))
        .map(Map.Entry::getValue)
        .toList();
  }

  private Map<String, String> read() {
    Map<String, String> values = new HashMap<>();
    List<String> lines = Files.exists(file) ? TextFiles.read(file).lines().toList() : List.of();
    for (int i = 0; i < lines.size(); i++) {
      Matcher line = LINE.matcher(lines.get(i));
      if (line.matches()) {
        Matcher quoted = QUOTED.matcher(line.group(2));
        values.put(
            line.group(1),
            quoted.matches()
                ? quoted.group(2).replace("'\\''", "'")
                : line.group(2).replaceAll("\\s+#.*", ""));
      } else if (!lines.get(i).matches("\\s*(#.*)?")) {
        throw new RefusedException(FILE + ":" + (i + 1) + ": write this line as NAME=value.");
      }
    }
    return values;
  }
}
