package dev.layover.pack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.project.Project;
import dev.layover.project.ProjectFile;
import dev.layover.project.Secrets;
import dev.layover.project.yaml.YamlText;
import dev.layover.run.Progress;
import dev.layover.run.RefusedException;
import dev.layover.run.StopSignal;
import dev.layover.run.StoppedException;
import dev.layover.spi.file.DurableFiles;
import dev.layover.sql.DatabaseErrors;
import dev.layover.sql.PostgresLogin;
import dev.layover.sql.Sql;
import dev.layover.sql.SqlFailure;
import dev.layover.staging.Staging;
import dev.layover.staging.embedded.EmbeddedServer;
import dev.layover.text.Digest;
import dev.layover.text.Json;
import dev.layover.text.Messages;
import dev.layover.text.PrivateFiles;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.commons.lang3.StringUtils;

/** Opens a pack into a new project folder, with an embedded staging database of its own. */
public final class PackReader {
  private final Path file;
  private final Progress progress;
  private final StopSignal stop;

  public PackReader(Path file, Progress progress, StopSignal stop) {
    this.file = file;
    this.progress = progress;
    this.stop = stop;
  }

  /** Checks every checksum, and then unpacks. If anything fails, the folder is left as it was. */
  public Manifest unpack(Path folder) {
    if (!Files.isRegularFile(file)) {
      throw new RefusedException("There is no file " + file + ". Check the path.");
    }
    boolean existed = Files.exists(folder);
    if (existed && requireNonNullElse(folder.toFile().list(), new String[1]).length > 0) {
      throw new RefusedException(
          folder
              + " is there already, and is not an empty folder.\nName a new folder after the pack.");
    }
    try (ZipFile zip = new ZipFile(file.toFile())) {
      Manifest manifest = verified(zip, folder);
      try {
        extract(zip, manifest, folder);
        return manifest;
      } catch (IOException | RuntimeException e) {
        discard(folder, existed);
        throw e instanceof RefusedException || e instanceof StoppedException
            ? (RuntimeException) e
            : new RefusedException(
                "Cannot unpack into "
                    + folder
                    + ": "
                    + (e instanceof SqlFailure failure
                        ? DatabaseErrors.inFull(failure.reason())
                        : e.toString())
                    + "\nCheck that the folder is yours and that the disk has room.",
                e);
      }
    } catch (IOException | UncheckedIOException e) {
      throw damaged("it cannot be read as one").withOutcome("Nothing was written.");
    }
  }

  private Manifest verified(ZipFile zip, Path folder) throws IOException {
    JsonNode stated = Json.read(text(zip, Manifest.ENTRY));
    if (stated.path("format").asInt() > Manifest.FORMAT
        || stated.path("staging_format").asInt() > Staging.format()) {
      throw new RefusedException(
          file.getFileName() + " was packed by a newer Layover.\nUse the newer Layover.");
    }
    long bytes = zip.stream().mapToLong(ZipEntry::getSize).sum();
    Path existing =
        Stream.iterate(folder, Path::getParent).filter(Files::exists).findFirst().orElseThrow();
    if (bytes > Files.getFileStore(existing).getUsableSpace()) {
      throw new RefusedException(
          file.getFileName()
              + " unpacks to "
              + Messages.number(bytes)
              + " bytes, and the disk of "
              + existing
              + " has less room.\nName a folder on another disk.");
    }
    Map<String, String> checksums = new HashMap<>();
    text(zip, Manifest.CHECKSUMS)
        .lines()
        .forEach(
            line ->
                checksums.put(
                    StringUtils.substringAfter(line, "  "),
                    StringUtils.substringBefore(line, "  ")));
    for (ZipEntry entry : Collections.list(zip.entries())) {
      stop.check();
      try (InputStream in = open(zip, entry.getName())) {
        if (!entry.isDirectory()
            && !entry.getName().equals(Manifest.CHECKSUMS)
            && !Digest.of(in).equals(checksums.remove(entry.getName()))) {
          throw damaged(entry.getName() + " does not have its checksum");
        }
      }
    }
    if (!checksums.isEmpty()) {
      throw damaged("it lacks " + Messages.list(checksums.keySet()));
    }
    return Json.read(stated.toString(), Manifest.class);
  }

  /** {@code layover.yml} comes last, so that a folder which was left half done is no project. */
  private void extract(ZipFile zip, Manifest manifest, Path folder) throws IOException {
    Files.createDirectories(folder);
    Path work = PrivateFiles.folder(folder.resolve(Project.WORK_FOLDER));
    StagingDump dump = Json.read(text(zip, Manifest.DEFINITIONS), StagingDump.class);
    try (Sql sql = new Sql(new EmbeddedServer(work).start(progress::note).connect())) {
      sql.execute(PostgresLogin.SETTINGS);
      dump.load(sql, position -> open(zip, Manifest.rowsEntry(position)), stop::check);
    }
    PrivateFiles.write(
        folder.resolve(Secrets.FILE),
        "# The secrets that layover.yml names as ${NAME}. A pack holds none: fill them in, and remove each #.\n"
            + manifest.secrets().stream()
                .map(name -> "# " + YamlText.comment(name) + "=\n")
                .collect(joining()));
    List<? extends ZipEntry> entries =
        zip.stream()
            .filter(entry -> !entry.isDirectory() && entry.getName().startsWith(Manifest.PROJECT))
            .sorted(
                Comparator.comparing(
                    entry -> entry.getName().equals(Manifest.PROJECT + ProjectFile.NAME)))
            .toList();
    for (ZipEntry entry : entries) {
      stop.check();
      Path target =
          folder.resolve(entry.getName().substring(Manifest.PROJECT.length())).normalize();
      if (!target.startsWith(folder)) {
        throw damaged(entry.getName() + " leads outside the project");
      }
      try (InputStream in = open(zip, entry.getName())) {
        Files.copy(in, DurableFiles.inFolder(target));
      }
      if (manifest.executables().contains(entry.getName().substring(Manifest.PROJECT.length()))) {
        target.toFile().setExecutable(true);
      }
      Files.setLastModifiedTime(target, entry.getLastModifiedTime());
    }
  }

  private static void discard(Path folder, boolean existed) {
    Path work = folder.resolve(Project.WORK_FOLDER);
    if (Files.isDirectory(work)) {
      new EmbeddedServer(work).stop();
    }
    Stream.of(requireNonNullElse(folder.toFile().listFiles(), new File[0]))
        .forEach(FileUtils::deleteQuietly);
    if (!existed) {
      FileUtils.deleteQuietly(folder.toFile());
    }
  }

  private String text(ZipFile zip, String name) throws IOException {
    try (InputStream in = open(zip, name)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  /** An entry gives no more than its stated size, for which the disk has room. */
  private InputStream open(ZipFile zip, String name) throws IOException {
    ZipEntry entry =
        Optional.ofNullable(zip.getEntry(name)).orElseThrow(() -> damaged("it has no " + name));
    return BoundedInputStream.builder()
        .setInputStream(zip.getInputStream(entry))
        .setMaxCount(entry.getSize())
        .get();
  }

  private RefusedException damaged(String how) {
    return new RefusedException(
        file.getFileName()
            + " is damaged, or is no pack of Layover's: "
            + how
            + ".\nCopy it again, or have it packed again.");
  }
}
