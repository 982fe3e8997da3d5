package dev.layover.api.usecase;

import static dev.layover.sql.Quoting.quote;
import static dev.layover.text.Messages.count;

import dev.layover.api.callback.Confirmation;
import dev.layover.api.callback.FrontEnd;
import dev.layover.api.result.Counts;
import dev.layover.api.result.Counts.Measure;
import dev.layover.api.result.PackResult;
import dev.layover.pack.Manifest;
import dev.layover.pack.PackReader;
import dev.layover.pack.PackWriter;
import dev.layover.pack.Purge;
import dev.layover.project.ProjectFile;
import dev.layover.run.RefusedException;
import dev.layover.schedule.ScheduleStore;
import dev.layover.sql.Sql;
import dev.layover.staging.Staging;
import dev.layover.staging.ledger.HandoverStore;
import dev.layover.staging.table.RowConditions;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Messages;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Moves a whole engagement into a file and out of it, and removes its data. */
public record PackUseCase(Workspace workspace) {
  public PackResult.Packed pack(Path file, boolean handsOver) {
    if (Files.exists(file)) {
      throw new RefusedException(
          file + " is there already. Name another file, or delete that one.");
    }
    workspace.frontEnd().writingStarts();
    return workspace.locked(
        () -> {
          HandoverStore handover = new HandoverStore(workspace.sql());
          handover.requireNone();
          // The mark comes first, so that a pack which is handed over never has a twin that can
          // write.
          if (handsOver) {
            handover.set(String.valueOf(file.getFileName()));
          }
          try (Sql sql = workspace.staging().connect()) {
            PackWriter.Packed packed =
                new PackWriter(workspace.project(), workspace.frontEnd().stop())
                    .write(sql, file, handsOver);
            return new PackResult.Packed(
                file.toString(),
                file.toFile().length(),
                total(rows(workspace.sql())),
                packed.files(),
                handsOver,
                packed.leftOut());
          } catch (RuntimeException e) {
            handover.clear();
            throw e;
          }
        });
  }

  public PackResult.TakenBack takeBack(Confirmation confirmation) {
    return workspace.locked(
        () -> {
          HandoverStore store = new HandoverStore(workspace.sql());
          Optional<String> handover = store.find();
          if (handover.isPresent()) {
            confirmation.present(
                handover.get(),
                new Counts(),
                "This copy knows nothing of what the other has restored since, and could create those records again.");
            confirmation.require("Has the other copy written nothing, and will it stay so?");
            store.clear();
          }
          return new PackResult.TakenBack(handover.isPresent());
        });
  }

  /** Opens the new project's staging too, which migrates it if an earlier version packed it. */
  public static PackResult.Unpacked unpack(Path file, Path folder, FrontEnd frontEnd) {
    frontEnd.writingStarts();
    Manifest manifest = new PackReader(file, frontEnd.progress(), frontEnd.stop()).unpack(folder);
    // The project's own file may name plugins, which must not run until the user works with it.
    try (Staging staging =
        Staging.open(ProjectFile.read(folder, "connections: {}"), frontEnd.progress())) {
      List<String> paused = new ScheduleStore(staging.sql()).pauseAll();
      if (!paused.isEmpty()) {
        frontEnd
            .progress()
            .note(
                "Paused here, so that two copies do not both run them: the schedules of "
                    + Messages.list(paused)
                    + ". See: layover schedules");
      }
      return new PackResult.Unpacked(folder.toString(), total(rows(staging.sql())), manifest);
    }
  }

  public PackResult.Purged purge(Confirmation confirmation) {
    Purge purge = new Purge(workspace.project());
    Sql sql = workspace.sql();
    long rows =
        workspace.locked(
            () -> {
              Map<String, Long> byTable = rows(sql);
              long unsent =
                  workspace.project().tables().stream()
                      .filter(
                          spec -> spec.destination() != null && byTable.containsKey(spec.name()))
                      .mapToLong(
                          spec ->
                              sql.number(
                                  "select count(*) from stage."
                                      + quote(spec.name())
                                      + " where "
                                      + RowConditions.UNSENT))
                      .sum();
              confirmation.present(
                  "To remove for good: staging, the stored files, the logs and the sign-in tokens.",
                  new Counts().add(Measure.TO_DELETE, byTable),
                  (unsent == 0
                          ? ""
                          : "The work is not finished: "
                              + count(unsent, "row")
                              + " not restored.\n")
                      + "No record in the destination is touched. Afterwards nothing can be undone, verified or reported.");
              confirmation.require("Remove the data?");
              purge.dropSchemas(sql);
              return total(byTable);
            });
    workspace.close();
    purge.deleteFiles();
    return new PackResult.Purged(rows, purge.remaining());
  }

  private static Map<String, Long> rows(Sql sql) {
    Map<String, Long> rows = new LinkedHashMap<>();
    StagedTable.all(sql)
        .forEach(
            (name, table) -> rows.put(name, sql.number("select count(*) from " + table.stage())));
    return rows;
  }

  private static long total(Map<String, Long> rows) {
    return rows.values().stream().mapToLong(Long::longValue).sum();
  }
}
