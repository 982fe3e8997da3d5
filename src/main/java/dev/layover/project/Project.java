package dev.layover.project;

import static java.util.Objects.requireNonNull;

import dev.layover.run.RefusedException;
import dev.layover.run.UserChannel;
import dev.layover.spi.Endpoint;
import dev.layover.spi.file.FileStore;
import dev.layover.text.Messages;
import dev.layover.text.Names;
import dev.layover.text.PrivateFiles;
import dev.layover.text.UrlSecrets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The contents of {@code layover.yml}.
 *
 * @param staging the name of the staging connection; null for embedded staging
 * @param maxErrors the number of failed rows that stops a run, or {@link Long#MAX_VALUE}
 */
public record Project(
    Path folder,
    Map<String, ConnectionSpec> connections,
    @Nullable String staging,
    Path files,
    List<TableSpec> tables,
    int chunkRows,
    long chunkBytes,
    long maxErrors,
    Duration overlap,
    List<ProcedureSpec> procedures) {
  public static final String WORK_FOLDER = ".layover";

  /**
   * Returns the folder for embedded staging, logs and temporary files. If it is missing, it is
   * created with access for its owner only.
   */
  public Path workFolder() {
    Path work = folder.resolve(WORK_FOLDER);
    try {
      return Files.isDirectory(work) ? work : PrivateFiles.folder(work);
    } catch (IOException e) {
      throw new RefusedException(
          "Cannot create " + work + ". Check that you may write to " + folder + ".", e);
    }
  }

  /**
   * Returns a connection with its secrets filled in. Secrets need not exist until this is called.
   */
  public Endpoint endpoint(String name) {
    ConnectionSpec spec = requireNonNull(connections.get(name));
    Secrets secrets = new Secrets(folder);
    Function<@Nullable String, @Nullable String> fill =
        text -> text == null ? null : secrets.fill(text, spec.location()::refuse);
    return new Endpoint(
        name,
        secrets.fill(spec.url(), spec.location()::refuse),
        fill.apply(spec.user()),
        fill.apply(spec.password()),
        folder,
        fill.apply(spec.driver()),
        spec.api().filled(text -> secrets.fill(text, spec.location()::refuse)),
        UserChannel.none());
  }

  public FileStore fileStore() {
    return new FileStore(files);
  }

  /**
   * Returns the attachments that go to a destination of this name, or empty if the name is that of
   * an ordinary connection.
   */
  public Optional<AttachmentsSpec> filesAt(String destination) {
    return tables.stream()
        .filter(table -> table.isAttachmentTable() && destination.equals(table.destination()))
        .map(table -> requireNonNull(table.attachments()))
        .findFirst();
  }

  /** Returns the passwords and other secrets of every connection whose secrets are all defined. */
  public List<String> passwords() {
    List<String> passwords = new ArrayList<>();
    for (String name : connections.keySet()) {
      try {
        Endpoint endpoint = endpoint(name);
        Optional.ofNullable(endpoint.password()).ifPresent(passwords::add);
        endpoint.api().secrets().stream()
            .filter(secret -> secret.length() >= 8)
            .forEach(passwords::add);
        passwords.addAll(UrlSecrets.in(endpoint.url()));
      } catch (RefusedException unused) {
        LoggerFactory.getLogger(Project.class).debug("{} cannot be used", name);
      }
    }
    return passwords.stream().filter(password -> !password.isEmpty()).toList();
  }

  /**
   * Returns the named procedure. If there is none, {@code refusal} is given the end of a sentence.
   */
  public ProcedureSpec procedure(String name, Function<String, RefusedException> refusal) {
    return Names.find(name, procedures, ProcedureSpec::name)
        .orElseThrow(
            () ->
                refusal.apply(
                    "names the procedure \""
                        + name
                        + "\", which layover.yml does not have. "
                        + Messages.suggest(
                            name, procedures.stream().map(ProcedureSpec::name).toList())));
  }

  public Optional<TableSpec> table(String name) {
    return Names.find(name, tables, TableSpec::name);
  }

  /**
   * Returns the named tables and their attachment tables, in the project's order. No names means
   * all tables.
   */
  public List<TableSpec> select(List<String> names) {
    Set<String> chosen = new HashSet<>();
    for (String name : names) {
      List<String> valid = tables.stream().map(TableSpec::name).toList();
      chosen.add(
          table(name)
              .orElseThrow(
                  () ->
                      new RefusedException(
                          ProjectFile.NAME
                              + " has no table \""
                              + name
                              + "\". "
                              + Messages.suggest(name, valid)))
              .name());
    }
    return tables.stream()
        .filter(
            table ->
                names.isEmpty()
                    || chosen.contains(table.name())
                    || (table.attachments() != null
                        && chosen.contains(table.attachments().owner())))
        .toList();
  }

  /**
   * Returns whether a connection has a definition, which may rely on the playbook that init wrote
   * for it.
   */
  public boolean hasApplication() {
    return connections.values().stream().anyMatch(connection -> connection.application() != null);
  }
}
