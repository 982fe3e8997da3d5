package dev.layover.pack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.layover.project.Project;
import dev.layover.project.ProjectFile;
import dev.layover.project.ProjectSecrets;
import dev.layover.project.Secrets;
import dev.layover.run.RefusedException;
import dev.layover.text.SecretMask;
import dev.layover.text.UrlSecrets;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;

/** Chooses the files that go into a pack, and refuses one that has a password in it. */
final class ProjectFiles {
  /** Matches the names of files and folders that hold secrets, or that are no part of the work. */
  private static final Pattern LEFT_OUT =
      Pattern.compile(
          "(?i)\\.env.*|.*\\.env|\\.(git|hg|svn|ssh|aws|pgpass|netrc|my\\.cnf|venv|draft.*)|id_(rsa|ecdsa|ed25519)|.*\\.(pem|key|p12|pfx|jks|layover|orig|sw[op])|.*~|layover\\.ya?ml.+|.*\\.ya?ml\\.\\w+|__pycache__|.*\\p{Cc}.*");

  /** Matches the files that people write by hand, and so may have pasted a password into. */
  private static final Pattern WRITTEN =
      Pattern.compile("(?i).*\\.(ya?ml|sql|py|sh|bat|cmd|ps1|md|txt|properties|ini|conf|cfg|toml)");

  /** Matches a comment that gives a password. */
  private static final Pattern COMMENTED =
      Pattern.compile("(?i)(^|\\s)#.*\\b(password|pwd|token|secret)\\s*[:=]\\s*[\"']?[^\\s\"'$*•]");

  /** The parts of the work folder that outlast a command and hold no secret. */
  private static final List<String> WORK = List.of("apis", "runs");

  private static final Pattern RUN =
      Pattern.compile("playbook|answers|plugins|.*\\.(sql|py|sh|jar|ya?ml)");

  /**
   * How many characters of a file are searched at once, and how many of those again with the next.
   */
  private static final int WINDOW = 1 << 20;

  private static final int OVERLAP = 1 << 14;

  /** A shorter password could be a word that is there by chance. */
  private static final int SHORTEST_PASSWORD = 8;

  private final Project project;
  private final Path pack;
  private final List<String> passwords;
  private final List<String> shortPasswords;
  private final Map<String, Path> files = new TreeMap<>();
  private final Set<String> leftOut = new TreeSet<>();

  ProjectFiles(Project project, Path pack) throws IOException {
    this.project = project;
    this.pack = pack;
    SecretMask mask = ProjectSecrets.maskOf(project);
    Map<Boolean, List<String>> byLength =
        Stream.concat(
                project.passwords().stream(), new Secrets(project.folder()).credentials().stream())
            .filter(password -> !mask.apply(password).equals(password))
            .collect(Collectors.partitioningBy(password -> password.length() >= SHORTEST_PASSWORD));
    passwords = requireNonNull(byLength.get(true));
    shortPasswords = requireNonNull(byLength.get(false));
    add(project.folder(), "");
    for (String part : WORK) {
      add(project.workFolder().resolve(part), Project.WORK_FOLDER + "/" + part + "/");
    }
    for (Path file : project.fileStore().files()) {
      files.put(
          Project.WORK_FOLDER + "/files/" + FilenameUtils.separatorsToUnix(file.toString()),
          project.files().resolve(file));
    }
    files.remove(ProjectFile.NAME);
  }

  /** Returns the files by their paths in an unpacked project, without {@code layover.yml}. */
  Map<String, Path> files() {
    return files;
  }

  /** Returns the paths of what was passed over. */
  List<String> leftOut() {
    return List.copyOf(leftOut);
  }

  /** Refuses a text with one of the project's passwords, or with any URL that has a password. */
  void requireNoPassword(String name, String text) {
    requireNoPassword(name, text, 1);
  }

  /** Reads a file of any size, a window at a time. */
  private void requireNoPassword(String name, Path file) throws IOException {
    try (Reader reader = new InputStreamReader(Files.newInputStream(file), UTF_8)) {
      char[] buffer = new char[WINDOW];
      String kept = "";
      long line = 1;
      for (int read; (read = IOUtils.read(reader, buffer)) > 0; ) {
        String text = kept + new String(buffer, 0, read);
        requireNoPassword(name, text, line);
        kept = StringUtils.right(text, OVERLAP);
        line += StringUtils.countMatches(text, '\n') - StringUtils.countMatches(kept, '\n');
      }
    }
  }

  /**
   * In a file of data, a short password counts only after a word such as "password", or in a URL.
   */
  private static boolean hasShort(String line, String password, boolean isWritten) {
    String before =
        isWritten
            ? "(?<![\\p{L}\\p{N}])"
            : "((?i:pass\\w*|pwd|token|secret)\\W{1,4}|://[^\\s/:]*:)";
    return line.contains(password)
        && Pattern.compile(before + Pattern.quote(password) + "(?![\\p{L}\\p{N}])")
            .matcher(line)
            .find();
  }

  private void requireNoPassword(String name, String text, long firstLine) {
    boolean isWritten = WRITTEN.matcher(name).matches();
    List<String> lines = text.lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      String line = lines.get(i);
      boolean hasLogin =
          isWritten
              && line.contains("://")
              && Stream.of(line.split("[\\s'\"]+", -1))
                  .anyMatch(
                      word ->
                          word.contains("://")
                              && !word.contains("$")
                              && !UrlSecrets.withoutCredentials(word).equals(word));
      if (hasLogin
          || (name.equals(ProjectFile.NAME) && COMMENTED.matcher(line).find())
          || passwords.stream().anyMatch(line::contains)
          || shortPasswords.stream().anyMatch(password -> hasShort(line, password, isWritten))) {
        throw new RefusedException(
            name
                + ":"
                + (firstLine + i)
                + ": this line has a password, and a pack holds no secrets.\nMove it to .env, or take the file out of the project's folder.");
      }
    }
  }

  private void add(Path folder, String prefix) throws IOException {
    if (!Files.isDirectory(folder)) {
      return;
    }
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder)) {
      for (Path entry : entries) {
        String name = entry.getFileName().toString();
        if (name.equals(Project.WORK_FOLDER)
            || entry.equals(pack)
            || (prefix.isEmpty() && name.equals(ProjectFile.NAME))) {
          continue;
        }
        // A link may lead anywhere, so it is followed only to what the project runs.
        boolean isStrayLink =
            Files.isSymbolicLink(entry)
                && !(RUN.matcher(prefix + name).matches() && Files.exists(entry));
        if (LEFT_OUT.matcher(name).matches() || isStrayLink) {
          leftOut.add(prefix + name);
        } else if (Files.isDirectory(entry) && !entry.equals(project.files())) {
          add(entry, prefix + name + "/");
        } else if (Files.isRegularFile(entry)) {
          requireNoPassword(prefix + name, entry);
          files.put(prefix + name, entry);
        }
      }
    }
  }
}
