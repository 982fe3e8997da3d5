package dev.layover.pack;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.layover.project.Project;
import dev.layover.project.ProjectFile;
import dev.layover.run.Operator;
import dev.layover.run.RefusedException;
import dev.layover.run.StopSignal;
import dev.layover.sql.Sql;
import dev.layover.staging.Staging;
import dev.layover.text.Digest;
import dev.layover.text.Json;
import dev.layover.text.OutputFiles;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Writes a project with its staging and its files as one ZIP archive. */
public final class PackWriter {
  private static final int BUFFER = 1 << 16;

  /**
   * What a pack holds.
   *
   * @param files how many files, those of the project and of the file store
   * @param leftOut the paths that were passed over
   */
  public record Packed(Manifest manifest, long files, List<String> leftOut) {}

  private final Project project;
  private final StopSignal stop;
  private final StringBuilder checksums = new StringBuilder();

  public PackWriter(Project project, StopSignal stop) {
    this.project = project;
    this.stop = stop;
  }

  /**
   * Writes the file whole or not at all. {@code sql} must be a connection that nothing else uses.
   */
  public Packed write(Sql sql, Path file, boolean handsOver) {
    PackedProject packed = new PackedProject(project);
    ProjectFiles files;
    try {
      files = new ProjectFiles(project, file);
    } catch (IOException e) {
      throw new RefusedException(
          "Cannot read the project's files: " + e + "\nCheck that they are all yours.", e);
    }
    files.requireNoPassword(ProjectFile.NAME, packed.text());
    Manifest manifest =
        new Manifest(
            Manifest.FORMAT,
            Staging.format(),
            String.valueOf(project.folder().getFileName()),
            Operator.current(),
            Instant.now().truncatedTo(ChronoUnit.SECONDS).toString(),
            handsOver,
            packed.secrets(),
            files.files().entrySet().stream()
                .filter(
                    each ->
                        !each.getKey().startsWith(Project.WORK_FOLDER)
                            && Files.isExecutable(each.getValue()))
                .map(Map.Entry::getKey)
                .toList());
    sql.transaction(
        () -> {
          sql.execute("set transaction isolation level repeatable read, read only");
          StagingDump dump = StagingDump.of(sql);
          OutputFiles.replace(
              file,
              out -> {
                ZipOutputStream zip = new ZipOutputStream(out);
                zip.setLevel(Deflater.BEST_SPEED);
                add(zip, Manifest.ENTRY, Json.pretty(manifest));
                add(zip, Manifest.PROJECT + ProjectFile.NAME, packed.text());
                addStaging(zip, sql, dump);
                for (Map.Entry<String, Path> each : files.files().entrySet()) {
                  add(
                      zip,
                      Manifest.PROJECT + each.getKey(),
                      Files.getLastModifiedTime(each.getValue()),
                      to -> Files.copy(each.getValue(), to));
                }
                add(zip, Manifest.CHECKSUMS, checksums.toString());
                zip.finish();
              });
        });
    return new Packed(manifest, files.files().size() + 1, files.leftOut());
  }

  private void addStaging(ZipOutputStream zip, Sql sql, StagingDump dump) throws IOException {
    add(zip, Manifest.DEFINITIONS, Json.write(dump));
    for (int i = 0; i < dump.tables().size(); i++) {
      StagingDump.Rows rows = dump.tables().get(i);
      add(
          zip,
          Manifest.rowsEntry(i),
          FileTime.from(Instant.now()),
          out ->
              sql.copyOut(
                  "select " + rows.columns() + " from " + rows.table(),
                  line -> {
                    stop.check();
                    try {
                      out.write(line);
                    } catch (IOException e) {
                      throw new UncheckedIOException(e);
                    }
                  }));
    }
  }

  private void add(ZipOutputStream zip, String name, String text) throws IOException {
    add(zip, name, FileTime.from(Instant.now()), out -> out.write(text.getBytes(UTF_8)));
  }

  private void add(ZipOutputStream zip, String name, FileTime time, OutputFiles.Content content)
      throws IOException {
    stop.check();
    zip.putNextEntry(new ZipEntry(name).setLastModifiedTime(time));
    MessageDigest digest = Digest.start();
    OutputStream out = new BufferedOutputStream(new DigestOutputStream(zip, digest), BUFFER);
    content.write(out);
    out.flush();
    zip.closeEntry();
    checksums
        .append(HexFormat.of().formatHex(digest.digest()))
        .append("  ")
        .append(name)
        .append('\n');
  }
}
